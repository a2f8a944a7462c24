//! Warnings about an initializer's braces, and about the parts that it leaves out or sets twice.

use super::{Cursor, Resolver, Target};
use crate::syntax::{self, InitializerItem};
use crate::{EntryValue, Initializer, Length, Qualifiers, Sema, Type, TypeKind};
use sancc_options::Standard;
use sancc_source::{Location, Warning};
use std::collections::BTreeMap;
use std::ops::Range;

/// The bits that have been given a value. Only a designator that goes back asks, so this catches up with the entries then.
#[derive(Default)]
pub(super) struct Written {
    /// By their starts, the ends of ranges that do not overlap.
    ranges: BTreeMap<u128, u128>,
    entries_seen: usize,
}

fn bits_of(offset: u64, size: u64, field: Option<crate::BitField>) -> Range<u128> {
    let start = 8 * u128::from(offset) + field.map_or(0, |field| field.shift.into());
    start..start + field.map_or(8 * u128::from(size), |field| field.width.into())
}

impl Written {
    fn clear(&mut self, bits: Range<u128>) {
        while let Some((&start, &end)) = self.ranges.range(..bits.end).next_back()
            && end > bits.start
        {
            self.ranges.remove(&start);
            self.ranges.extend([(start, bits.start), (bits.end, end)].into_iter().filter(|rest| rest.0 < rest.1));
        }
    }

    fn add(&mut self, bits: Range<u128>) {
        if !bits.is_empty() {
            self.clear(bits.clone());
            self.ranges.insert(bits.start, bits.end);
        }
    }

    fn overlaps(&self, bits: Range<u128>) -> bool {
        self.ranges.range(..bits.end).next_back().is_some_and(|(_, &end)| end > bits.start)
    }
}

/// `{0}`, which is how C says "all zeros".
pub(super) fn is_zero_idiom(items: &[InitializerItem], names: &sancc_source::Names) -> bool {
    let [InitializerItem { designators: [], value: syntax::Initializer::Expression(value) }] = items else {
        return false;
    };
    let is_zero = |spelling: &[u8]| spelling.iter().all(|byte| b"0xXuUlL".contains(byte));
    matches!(value.kind, syntax::ExprKind::Number(spelling) if is_zero(names.bytes(spelling)))
}

impl<'a> Sema<'_, 'a> {
    /// Before `target` is given a value.
    #[inline]
    pub(super) fn check_override(&mut self, resolver: &mut Resolver, target: Target, location: Location) {
        if resolver.has_designators && target.offset < resolver.high_water {
            self.check_written(
                resolver,
                bits_of(target.offset, self.unit.types.size(target.ty), target.bits),
                location,
            );
        }
    }

    /// Before the earlier elements of a range are given what its `last` has.
    pub(super) fn check_range_override(
        &mut self,
        resolver: &mut Resolver,
        last: Target,
        stride: u64,
        count: u64,
        location: Location,
    ) {
        if self.unit.types.size(last.ty) == stride && last.bits.is_none() {
            let size = stride * (count - 1);
            self.check_written(resolver, bits_of(last.offset - size, size, None), location);
        }
    }

    #[inline(never)]
    fn check_written(&mut self, resolver: &mut Resolver, bits: Range<u128>, location: Location) {
        if bits.is_empty() || !self.context.diagnostics.may_warn(Warning::InitializerOverrides) {
            return;
        }
        let written = &mut resolver.written;
        for entry in &resolver.entries[written.entries_seen..] {
            let offset = entry.offset;
            match entry.value {
                EntryValue::Expression(value, field) => {
                    written.add(bits_of(offset, self.unit.types.size(value.ty), field))
                }
                EntryValue::Bytes(bytes, _) => written.add(bits_of(offset, bytes.len() as u64, None)),
                EntryValue::Zeros(size) => written.clear(bits_of(offset, size, None)),
                EntryValue::Repeat { from, size, stride, count } => {
                    // Only where the copies are whole elements, and have no gaps.
                    let copied = bits_of(from, size, None);
                    if size == stride
                        && written.ranges.range(..=copied.start).next_back().is_some_and(|it| *it.1 >= copied.end)
                    {
                        written.add(bits_of(offset, stride * count, None));
                    }
                }
            }
        }
        written.entries_seen = resolver.entries.len();
        let run = bits_of(resolver.run_end - resolver.run.len() as u64, resolver.run.len() as u64, None);
        if written.overlaps(bits.clone()) || run.start.max(bits.start) < run.end.min(bits.end) {
            self.warn(
                Warning::InitializerOverrides,
                location,
                "this replaces a value that the initializer has already given",
            );
        }
    }

    /// For a list that is an item of another, whose object is `parent`.
    pub(super) fn check_inner_braces(&mut self, parent: Type, target: Target, list: &syntax::Initializer) {
        let (&syntax::Initializer::List(location, items), types) = (list, &self.unit.types) else { return };
        if !types.is_scalar(target.ty) || target.ty.has(Qualifiers::ATOMIC) {
            return;
        }
        if types.is_scalar(parent) {
            self.warn(Warning::ManyBracesAroundScalarInit, location, "a scalar's initializer has too many braces");
        } else if let [InitializerItem { value: syntax::Initializer::Expression(_), .. }] = items {
            self.warn(Warning::BracedScalarInit, location, "these braces stand around a scalar");
        }
    }

    /// For an aggregate whose first value stands at `location` without braces.
    #[cold]
    pub(super) fn check_elided_braces(&mut self, cursor: &Cursor, target: Target, location: Location) {
        let types = &self.unit.types;
        let parent = cursor.frames.last().and_then(|frame| types.record(frame.target.ty));
        if !cursor.is_zero_idiom
            && types.vector(target.ty).is_none()
            && parent.is_none_or(|parent| parent.fields.len() > 1)
        {
            self.warn(
                Warning::MissingBraces,
                location,
                format!("the values for this {} have no braces of their own", self.show(target.ty)),
            );
        }
    }

    /// At the end of a list that is not empty.
    #[cold]
    pub(super) fn check_missing_fields(&mut self, cursor: &Cursor, open: Location, items: &[InitializerItem]) {
        if cursor.is_zero_idiom || items.iter().any(|item| !item.designators.is_empty()) {
            return;
        }
        let types = &self.unit.types;
        let missing = cursor.frames.iter().enumerate().rev().find_map(|(depth, frame)| {
            let record = types.record(frame.target.ty).filter(|record| !record.is_union)?;
            let next = frame.index.saturating_add((depth + 1 < cursor.frames.len()).into());
            let is_flexible = |ty: Type| matches!(types.kind(ty), TypeKind::Array(_, Length::Unknown));
            record.fields.get(next as usize..)?.iter().find(|field| !field.is_padding() && !is_flexible(field.ty))
        });
        if let Some(field) = missing
            && let Some(open) = self.token_at(open)
        {
            let close = self.tokens[self.closing_token(open as u32) as usize].location;
            let message = format!("the initializer ends before the member '{}'", self.name(field.name));
            self.warn(Warning::MissingFieldInitializers, close, message);
            self.context.note(field.location, "the member is declared here");
        }
    }

    /// For the whole initializer of a variable.
    #[inline]
    pub(crate) fn check_variable_initializer(
        &mut self,
        syntax: &syntax::Initializer,
        resolved: &Initializer<'a>,
        ty: Type,
        is_static: bool,
    ) {
        let &syntax::Initializer::List(location, items) = syntax else { return };
        if items.len() > 2
            && self.context.diagnostics.may_warn(Warning::StringConcatenation)
            && self.unit.types.is_array(ty)
        {
            self.check_missing_comma(items);
        }
        if resolved.flexible_size > 0 {
            self.extension(
                Warning::GnuFlexibleArrayInitializer,
                items.last().map_or(location, |last| last.value.start()),
                "giving a flexible array elements is a GNU extension",
            );
        }
        if !is_static
            && !self.is_at_least(Standard::C99)
            && self.context.diagnostics.may_warn(Warning::C99Extensions)
            && !self.unit.types.is_scalar(ty)
            && let Some(value) =
                resolved.expressions().find(|value| self.unit.evaluator(true, true).value(value).is_none())
        {
            self.feature_of(Standard::C99, value.location, "a value in braces that is no constant");
        }
    }

    /// In a list of strings, the only item that is two literals has probably lost a comma.
    fn check_missing_comma(&mut self, items: &[InitializerItem]) {
        fn pieces<'s>(item: &InitializerItem<'s>) -> Option<&'s [sancc_preprocess::Token]> {
            match item.value {
                syntax::Initializer::Expression(syntax::Expr { kind: syntax::ExprKind::String(tokens), .. })
                    if item.designators.is_empty() =>
                {
                    Some(tokens)
                }
                _ => None,
            }
        }
        let is_pair = |tokens: &[sancc_preprocess::Token]| tokens.len() == 2 && !tokens[0].location.is_in_macro();
        let mut strings = items.iter().map_while(pieces).enumerate();
        if let Some((index, &[first, second])) = strings.find(|string| is_pair(string.1))
            && items[index + 1..].iter().all(|item| pieces(item).is_some_and(|tokens| tokens.len() == 1))
        {
            let message = "this literal is joined to the one before it; a comma may be missing";
            self.warn(Warning::StringConcatenation, second.location, message);
            self.context.fix(&[(self.context.name_span(first.symbol, first.location).after(), ",")]);
        }
    }
}
