//! The attributes that speak of a call's arguments: `pass_object_size`, `diagnose_if` and `enable_if`.

use crate::attributes::RareAttributes;
use crate::*;
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use syntax::{Declarator, Derivation, Specifiers};

/// A `size_t` that each call passes, unseen, just after a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PassedSize {
    /// The pointer's position among the parameters that the source shows.
    pub parameter: usize,
    pub(crate) query: SizeQuery,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Consequence {
    /// Without it, the function is not a candidate for the call.
    Enables,
    Warns,
    Fails,
}

#[derive(Clone, Copy)]
pub(crate) struct CallCondition<'a> {
    test: Expr<'a>,
    /// The local that stands for the first parameter in `test`. Those for the others follow it.
    first_parameter: LocalId,
    pub consequence: Consequence,
    pub message: &'a str,
}

impl CallCondition<'_> {
    /// Equal for conditions that are written alike.
    pub fn hash(&self, hasher: &mut impl Hasher) {
        let mut pending = vec![&self.test];
        while let Some(part) = pending.pop() {
            std::mem::discriminant(&part.kind).hash(hasher);
            match part.kind {
                ExprKind::Integer(bits) | ExprKind::Float(bits) => bits.get().hash(hasher),
                ExprKind::Local(id) => id.0.wrapping_sub(self.first_parameter.0).hash(hasher),
                ExprKind::Binary(operator, ..) => (operator as u8).hash(hasher),
                ExprKind::Builtin(builtin, _) => std::mem::discriminant(&builtin).hash(hasher),
                _ => {}
            }
            pending.extend(part.operands());
        }
    }
}

impl<'a> Sema<'_, 'a> {
    /// Adds these attributes to those of a function of type `ty`.
    pub(crate) fn call_attributes(
        &mut self,
        mut attributes: Attributes<'a>,
        ty: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Attributes<'a> {
        let Some(function) = self.unit.types.function(ty) else { return attributes };
        let written = match declarator.derivations.first() {
            Some(Derivation::Function(parameters)) => parameters.declarations,
            _ => &[],
        };
        let sizes = self.passed_sizes(function, written);
        if !sizes.is_empty() {
            let mut all = function.parameters.to_vec();
            sizes.iter().rev().for_each(|size| all.insert(size.parameter + 1, Type::SIZE));
            let full_type = self.unit.types.function_of(function.result, &all, function.is_variadic, true);
            let full_type = Some(self.unit.types.with_abi(full_type, function.abi));
            let passed_sizes = self.keep_all(&sizes);
            attributes.rare = Some(self.keep(RareAttributes { passed_sizes, full_type, ..*attributes.rare() }));
        }
        if !self.declaration_warnings.array_parameters.is_empty() {
            attributes = self.with_least_lengths(attributes, written);
        }
        if attributes.has(Attribute::HAS_CONDITIONS) {
            let conditions =
                self.conditions(function, written, specifiers.attributes.iter().chain(declarator.attributes));
            attributes.rare = Some(self.keep(RareAttributes { conditions, ..*attributes.rare() }));
        }
        attributes
    }

    fn with_least_lengths(&self, mut attributes: Attributes<'a>, written: &[syntax::TypeName]) -> Attributes<'a> {
        let arrays = &self.declaration_warnings.array_parameters;
        let mut lengths = Vec::new();
        for (index, syntax::TypeName { declarator, .. }) in (0..).zip(written) {
            if matches!(declarator.derivations.first(), Some(Derivation::Array(array)) if array.is_static)
                && let Some(&(_, ty)) = arrays.iter().rfind(|array| array.0 == declarator.name.location)
                && let TypeKind::Array(_, Length::Fixed(length)) = self.unit.types.kind(ty)
            {
                lengths.push((index, length));
            }
        }
        if !lengths.is_empty() {
            let least_lengths = self.keep_all(&lengths);
            attributes.rare = Some(self.keep(RareAttributes { least_lengths, ..*attributes.rare() }));
        }
        attributes
    }

    fn passed_sizes(&mut self, function: &FunctionType, written: &[syntax::TypeName]) -> SmallVec<[PassedSize; 2]> {
        let mut sizes = SmallVec::new();
        for (parameter, (syntax, &ty)) in written.iter().zip(function.parameters).enumerate() {
            let mut list = syntax.specifiers.attributes.iter().chain(syntax.declarator.attributes);
            let is_dynamic = |attribute: &syntax::Attribute| self.is_attribute(attribute, "pass_dynamic_object_size");
            let Some(attribute) = list.find(|it| is_dynamic(it) || self.is_attribute(it, "pass_object_size")) else {
                continue;
            };
            let is_dynamic = is_dynamic(attribute);
            match self.number_argument(attribute, 0).map(|kind| SizeQuery::new(kind, is_dynamic)) {
                Some(Some(query)) if self.unit.types.is_pointer(ty) => sizes.push(PassedSize { parameter, query }),
                Some(_) => {
                    self.error(attribute.name.location, "this attribute needs a pointer, and a kind from 0 to 3")
                }
                None => {}
            }
        }
        sizes
    }

    fn conditions<'s>(
        &mut self,
        function: &FunctionType,
        written: &[syntax::TypeName],
        list: impl Iterator<Item = &'s syntax::Attribute<'s>>,
    ) -> &'a [CallCondition<'a>] {
        let first_parameter = LocalId(self.unit.locals.len() as u32);
        self.scopes.enter();
        for (syntax, &ty) in written.iter().zip(function.parameters) {
            let id = self.add_local(Symbol::EMPTY, ty, syntax.declarator.name.location);
            self.bind(syntax.declarator.name, Entity::Local(id));
        }
        let conditions: Vec<_> = list.filter_map(|attribute| self.call_condition(attribute, first_parameter)).collect();
        self.scopes.leave();
        self.keep_all(&conditions)
    }

    fn call_condition(&mut self, attribute: &syntax::Attribute, first_parameter: LocalId) -> Option<CallCondition<'a>> {
        let consequence = if self.is_attribute(attribute, "diagnose_if") {
            match self.string_argument(attribute, 2)? {
                "warning" => Consequence::Warns,
                "error" => Consequence::Fails,
                _ => {
                    self.error(
                        attribute.name.location,
                        "the third argument of 'diagnose_if' is \"error\" or \"warning\"",
                    );
                    return None;
                }
            }
        } else {
            self.is_attribute(attribute, "enable_if").then_some(Consequence::Enables)?
        };
        let (message, syntax) = (self.string_argument(attribute, 1)?, self.argument(attribute, 0)?);
        let test = self.unevaluated_if(true, |sema| sema.value(syntax));
        Some(CallCondition { test: self.require_scalar(test, syntax.start()), first_parameter, consequence, message })
    }

    /// Whether the condition is known to hold for these arguments.
    pub(crate) fn holds(&self, condition: &CallCondition<'a>, arguments: &[Expr<'a>]) -> bool {
        let mut evaluator = self.unit.evaluator(true, true);
        evaluator.arguments = (condition.first_parameter, arguments);
        evaluator.truth(&condition.test) == Some(true)
    }

    /// Reports what the conditions of a function say about a call, and puts the passed sizes among its `parts`.
    pub(crate) fn apply_call_attributes(
        &mut self,
        id: GlobalId,
        parts: &mut SmallVec<[Expr<'a>; 8]>,
        location: Location,
    ) {
        let rare = self.unit[id].attributes.rare();
        let count = self.unit.types.function(self.unit[id].ty).map_or(0, |function| function.parameters.len());
        for condition in rare.conditions {
            match (condition.consequence, self.holds(condition, &parts[1..=count])) {
                (Consequence::Warns, true) => self.warn(Warning::UserDefinedWarnings, location, condition.message),
                (Consequence::Fails, true) => self.error(location, condition.message),
                (Consequence::Enables, false) => {
                    let name = self.name(self.unit[id].name);
                    self.error(location, format!("'{name}' is disabled for this call: {}", condition.message));
                }
                _ => {}
            }
        }
        for size in rare.passed_sizes.iter().rev() {
            let pointer = parts[size.parameter + 1];
            parts.insert(size.parameter + 2, self.passed_size(pointer, size.query));
        }
        if let Some(ty) = rare.full_type {
            parts[0].ty = self.unit.types.pointer_to(ty);
        }
    }

    /// Adds the parameters that carry sizes to those of a definition.
    pub(crate) fn receive_sizes(&mut self, id: GlobalId, parameters: &mut Vec<(LocalId, Type)>) {
        for size in self.unit[id].attributes.rare().passed_sizes.iter().rev() {
            let Some(&(pointer, _)) = parameters.get(size.parameter) else { continue };
            let Local { ty, location, .. } = self.unit[pointer];
            if !ty.has(Qualifiers::CONST) {
                self.error(location, "a parameter whose size is passed must be a constant pointer");
            }
            let carrier = self.add_local(Symbol::EMPTY, Type::SIZE, location);
            self.unit[carrier].is_parameter = true;
            self.state().passed_sizes.push((pointer, size.query, carrier));
            parameters.insert(size.parameter + 1, (carrier, Type::SIZE));
        }
    }
}
