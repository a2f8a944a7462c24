//! Cases that are missing from a `switch`, or that do not belong in it.

use super::Written;
use crate::{Case, Expr, LabelId, Sema, Type, TypeKind};
use sancc_source::{Location, Symbol, Warning};

/// How many missing enumerators a message names.
const MOST_NAMED: usize = 3;

impl<'a> Sema<'_, 'a> {
    pub(crate) fn inspect_switch_value(&mut self, written: &Written, statement: Location) {
        self.inspect_value(written);
        if self.is_inspected() && self.is_boolean(written) {
            self.flag_types(Warning::SwitchBool, statement, &[written], "this 'switch' is on a truth value");
        }
    }

    /// `ty` is that of the switch's value before its promotion.
    #[inline]
    pub(crate) fn check_case(&mut self, written: &Written, number: i128, ty: Type) {
        if !self.is_inspected() {
            return;
        }
        if self.variable(written).is_some() && self.unit.types.same(self.typed(written).ty, ty) {
            self.inspection.named_cases.insert(written.start());
        }
        self.check_conversion_if_any(written.without_parens(), self.unit.types.promoted(ty), written.location);
        let types = &self.unit.types;
        if let Some(integer) = types.integer(ty).filter(|integer| integer.wrap(number) != number && !types.is_bool(ty))
            && let Some(promoted) = types.integer(types.promoted(ty))
            && (integer.wrap(number) != promoted.wrap(number) || types.size(self.typed(written).ty) > promoted.size())
        {
            let text = format!("no {} has the value {number}", self.show(ty));
            self.flag(Warning::Switch, written.start(), &[written], text);
        } else if let TypeKind::Enum(own) = self.unit.types.kind(ty)
            && let TypeKind::Enum(other) = self.unit.types.kind(self.typed(written).ty)
            && other != own
            && let (Some(name), Some(_)) = (self.enumeration_name(other), self.enumeration_name(own))
        {
            let text = format!("this case is from the enumeration '{name}', but the value is {}", self.show(ty));
            self.flag(Warning::EnumCompareSwitch, written.start(), &[written], text);
        }
    }

    pub(crate) fn check_empty_range(&mut self, location: Location) {
        self.flag(Warning::Unnamed, location, &[], "this range of cases is empty");
    }

    /// Says whether a `switch` on an enumeration has a case for every enumerator. The cases are sorted.
    pub(crate) fn check_switch(
        &mut self,
        (written, value): (&Written, &Expr<'a>),
        cases: &[Case],
        default: Option<LabelId>,
        statement: Location,
    ) -> bool {
        if !self.is_inspected() {
            return false;
        }
        let has_case = |number: i128| {
            cases.get(cases.partition_point(|case| case.last < number)).is_some_and(|case| case.first <= number)
        };
        if default.is_none() {
            self.flag(Warning::SwitchDefault, statement, &[], "this 'switch' has no 'default'");
        }
        if let Some(number) = self.number_of(value) {
            if default.is_none() && !has_case(number) {
                self.flag(
                    Warning::Unnamed,
                    written.start(),
                    &[written],
                    format!("no case matches the constant {number}"),
                );
            }
            return false;
        }
        let TypeKind::Enum(id) = self.unit.types.kind(value.ty) else { return false };
        self.check_foreign_cases(id, value.ty, cases);
        let is_missing = |entry: &&(Symbol, i128)| !has_case(entry.1) && !self.spare_names.contains(&entry.0);
        let missing = Vec::from_iter(self.unit.types.enums[id as usize].enumerators.iter().filter(is_missing).copied());
        let warning = if default.is_some() { Warning::SwitchEnum } else { Warning::Switch };
        if let (Some(label), []) = (default, &missing[..]) {
            self.flag(
                Warning::CoveredSwitchDefault,
                self.unit[label].location,
                &[],
                "the cases before this 'default' cover every enumerator",
            );
        } else if !missing.is_empty() && self.may_warn(warning) {
            let names =
                Vec::from_iter(missing.iter().take(MOST_NAMED).map(|entry| format!("'{}'", self.name(entry.0))));
            let more = if missing.len() > MOST_NAMED {
                format!(" and {} more", missing.len() - MOST_NAMED)
            } else {
                String::new()
            };
            let text = format!(
                "enumeration value{} {}{more} not handled in switch",
                if missing.len() > 1 { "s" } else { "" },
                names.join(", ")
            );
            self.flag(warning, super::written::place_of(written), &[written], text);
        }
        missing.is_empty() && !cases.is_empty()
    }

    fn check_foreign_cases(&mut self, id: u32, ty: Type, cases: &[Case]) {
        let enumeration = &self.unit.types.enums[id as usize];
        let mut values = Vec::from_iter(enumeration.enumerators.iter().map(|entry| entry.1));
        values.sort_unstable();
        let is_known = |number: i128| values.binary_search(&number).is_ok();
        let is_open = enumeration.is_open || values.is_empty();
        for case in cases.iter().filter(|case| !(is_open || [case.first, case.last].into_iter().all(is_known))) {
            if self.inspection.named_cases.contains(&self.unit[case.label].location) {
                continue;
            }
            let text = format!("this case is no enumerator of {}", self.show(ty));
            self.flag(Warning::Switch, self.unit[case.label].location, &[], text);
        }
    }
}
