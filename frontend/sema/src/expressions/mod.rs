//! Expressions (C17 6.5): the dispatch, names, and the forms that need few rules.

mod access;
mod calls;
mod conversions;
mod extended_vectors;
mod literals;
mod operators;

pub(crate) use conversions::{Purpose, bit_field_width};

use crate::*;
use syntax::{ExprKind as Syntax, Name, Operand};

impl<'a> Sema<'_, 'a> {
    /// Checks an expression and converts it to a value (C17 6.3.2.1).
    #[inline]
    pub(crate) fn value(&mut self, syntax: &syntax::Expr) -> Expr<'a> {
        let expression = self.expression(syntax);
        self.rvalue(expression)
    }

    /// The result may be an lvalue.
    pub(crate) fn expression(&mut self, syntax: &syntax::Expr) -> Expr<'a> {
        let location = syntax.location;
        let result = match syntax.kind {
            Syntax::Binary(..) | Syntax::Conditional(_) | Syntax::Call(_) if self.counting.is_some() => {
                self.counted_expression(syntax)
            }
            Syntax::Identifier(symbol) => self.identifier(Name { symbol, location }),
            Syntax::Number(spelling) => self.number(spelling, location),
            Syntax::Paren(inner) => return self.expression(inner),
            Syntax::Unary(operator, operand) => self.unary(operator, operand, location),
            Syntax::Binary(operator, left, right) => self.binary_expression(operator, left, right, location),
            Syntax::Assign(operator, target, value) => self.assignment(operator, target, value, location),
            Syntax::Conditional(conditional) => self.conditional(conditional, location),
            Syntax::Call(call) => self.call(call),
            Syntax::Index(base, index) => self.subscript(base, index, location),
            Syntax::Member { base, name, is_arrow } => self.member_access(base, name, is_arrow, syntax.position),
            _ => {
                let lengths = self.pending_lengths.len();
                let result = self.uncommon_expression(syntax);
                self.after_pending_lengths(lengths, result)
            }
        };
        self.inspection.typed.record(syntax.position, &result);
        self.underline_operands(syntax);
        result
    }

    #[cold]
    fn counted_expression(&mut self, syntax: &syntax::Expr) -> Expr<'a> {
        let result = match syntax.kind {
            Syntax::Binary(operator, left, right) => self.binary_expression(operator, left, right, syntax.location),
            Syntax::Conditional(conditional) => self.conditional(conditional, syntax.location),
            Syntax::Call(call) => self.call(call),
            _ => return self.expression(syntax),
        };
        self.count_expression(syntax, &result);
        result
    }

    #[inline(never)]
    fn uncommon_expression(&mut self, syntax: &syntax::Expr) -> Expr<'a> {
        let location = syntax.location;
        match syntax.kind {
            Syntax::Character(spelling) => self.character(spelling, location),
            Syntax::String(tokens) => self.string(tokens),
            Syntax::Boolean(truth) => Expr::integer(truth.into(), Type::BOOL, location),
            Syntax::Nullptr => Expr::integer(0, Type::NULLPTR, location),
            Syntax::FunctionName(_) => self.function_name(location),
            Syntax::Cast(name, operand) => {
                let (ty, value) = (self.type_name(name), self.value(operand));
                self.cast(value, ty, location)
            }
            Syntax::CompoundLiteral(name, list) => self.compound_literal(name, list, location),
            Syntax::Sizeof(operand) => self.for_its_type(|sema| sema.size_of(operand, syntax)),
            Syntax::Alignof(operand) => {
                let is_standard = self.tokens[syntax.position as usize].kind == sancc_preprocess::TokenKind::Alignof;
                if is_standard && matches!(operand, Operand::Expression(_)) {
                    self.extension(
                        Warning::GnuAlignofExpression,
                        location,
                        "'_Alignof' of an expression is a GNU extension",
                    );
                }
                self.for_its_type(|sema| sema.alignment_of(operand, location))
            }
            Syntax::VectorElements(operand) => {
                let measured =
                    self.unevaluated_if(true, |sema| sema.measured(operand, "__builtin_vectorelements", location));
                match measured.map(|(ty, _)| self.unit.types.vector(ty)) {
                    Some(Some((_, count))) => Expr::integer(count.into(), Type::SIZE, location),
                    Some(None) => self.invalid(location, "argument to '__builtin_vectorelements' is not a vector"),
                    None => Expr::invalid(location),
                }
            }
            Syntax::Generic(selection) => self.generic_selection(selection, location),
            Syntax::Statements(block) => self.statement_expression(block, location),
            Syntax::LabelAddress(name) => {
                self.extension(Warning::GnuLabelAsValue, location, "the address of a label is a GNU extension");
                self.label_address(name)
            }
            Syntax::VaArg(list, name) => self.variable_argument(list, name, location),
            Syntax::Offsetof(name, path) => self.offset_of(name, path, location),
            Syntax::TypesCompatible(first, second) => {
                let (first, second) = (self.type_name(first), self.type_name(second));
                Expr::integer(self.unit.types.compatible_unqualified(first, second).into(), Type::INT, location)
            }
            Syntax::Available(platforms) => self.availability_test(platforms, location),
            Syntax::Choose([condition, first, second]) => {
                let condition = self.integer_constant(condition, "the condition of '__builtin_choose_expr'");
                let (first, second) = (self.expression(first), self.expression(second));
                condition.map_or(Expr::invalid(location), |(truth, _)| if truth != 0 { first } else { second })
            }
            Syntax::ConvertVector(operand, name) | Syntax::BitCast(name, operand) => {
                let (value, ty) = (self.value(operand), self.type_name(name).bare());
                let (types, operand) = (&self.unit.types, self.keep(value));
                let kind = match (syntax.kind, types.vector(value.ty), types.vector(ty)) {
                    (Syntax::ConvertVector(..), Some(from), Some(to)) if from.1 == to.1 => {
                        ExprKind::Convert { operand, is_implicit: false }
                    }
                    (Syntax::BitCast(..), ..)
                        if types.size(ty) == types.size(value.ty)
                            && types.is_complete(ty)
                            && types.is_complete(value.ty) =>
                    {
                        ExprKind::Reinterpret(operand)
                    }
                    _ => {
                        return self.invalid(
                            location,
                            format!(
                                "cannot convert {} to {}, which has another size",
                                self.show(value.ty),
                                self.show(ty)
                            ),
                        );
                    }
                };
                Expr { kind, ty, location }
            }
            _ => self.expression(syntax),
        }
    }

    /// Makes `result` first set the lengths of the variable arrays that its type name declared.
    fn after_pending_lengths(&mut self, from: usize, result: Expr<'a>) -> Expr<'a> {
        if self.pending_lengths.len() <= from
            || result.as_integer().is_some_and(|_| !self.unit.types.is_variably_modified(result.ty))
        {
            self.pending_lengths.truncate(from);
            return result;
        }
        let mut value = if result.is_lvalue() { self.address_of(result, result.location) } else { result };
        for length in self.pending_lengths.split_off(from).into_iter().rev() {
            value.kind = ExprKind::Binary(BinaryOperator::Comma, self.keep(length), self.keep(value));
        }
        if result.is_lvalue() { self.dereference(value, result.location) } else { value }
    }

    #[inline]
    fn identifier(&mut self, name: Name) -> Expr<'a> {
        let location = name.location;
        let binding = self.scopes.find(Namespace::Ordinary, name.symbol);
        match binding.entity {
            Entity::Local(id) => {
                self.unit[id].references += 1;
                Expr { kind: ExprKind::Local(id), ty: self.unit[id].ty, location }
            }
            Entity::Global(id) if self.unit[id].is_overloaded => self.overloaded_name(name),
            Entity::Global(id) => self.global(id, location),
            Entity::Enumerator(id, index, ty) => {
                self.check_discouraged(name, binding.location);
                Expr::integer(self.unit.types.enums[id as usize].enumerators[index as usize].1, ty, location)
            }
            Entity::Type(_) => self
                .invalid(location, format!("unexpected type name '{}': expected expression", self.name(name.symbol))),
            Entity::Invalid => Expr::invalid(location),
            Entity::None => match self.declare_builtin_function(name) {
                Some(id) => self.global(id, location),
                None => {
                    self.report_undeclared(name.symbol, location, false);
                    self.bind(name, Entity::Invalid);
                    Expr::invalid(location)
                }
            },
        }
    }

    pub(crate) fn global(&mut self, id: GlobalId, location: Location) -> Expr<'a> {
        self.unit[id].is_referenced = true;
        self.note_use(id, location);
        if self.unit[id].attributes.has(Attribute::DISCOURAGED) {
            self.report_discouraged(self.unit[id].name, self.unit[id].attributes, location);
        }
        Expr { kind: ExprKind::Global(id), ty: self.unit[id].ty, location }
    }

    fn compound_literal(
        &mut self,
        name: &syntax::TypeName,
        list: &syntax::Initializer,
        location: Location,
    ) -> Expr<'a> {
        self.feature_of(Standard::C99, location, "a compound literal");
        let ty = self.type_name(name);
        if self.unit.types.has_variable_size(ty) {
            return self.invalid(location, "variable-sized object may not be initialized");
        }
        if !self.require_object_type(ty, true, location) {
            return Expr::invalid(location);
        }
        self.inspection.typed.open += 1;
        let (initializer, ty) = self.initializer(ty, list, self.function.is_none());
        self.inspection.typed.open -= 1;
        let literal = self.unnamed_object(ty, initializer, location);
        if let ExprKind::CompoundLiteral(id, _) = literal.kind {
            self.note_literal(id);
        }
        literal
    }

    pub(crate) fn unnamed_object(
        &mut self,
        ty: Type,
        initializer: &'a Initializer<'a>,
        location: Location,
    ) -> Expr<'a> {
        let kind = if self.function.is_some() || self.prototype == declarations::Prototype::Definition {
            ExprKind::CompoundLiteral(self.add_local(Symbol::EMPTY, ty, location), initializer)
        } else {
            let definition = Definition::Data(self.static_data(ty, initializer, location));
            ExprKind::Global(self.add_global(Global { ty, location, definition, ..Global::default() }))
        };
        Expr { kind, ty, location }
    }

    /// The type of what `sizeof` or `_Alignof` applies to, and the expression if it is one.
    fn measured(&mut self, operand: Operand, keyword: &str, location: Location) -> Option<(Type, Option<Expr<'a>>)> {
        let (ty, value) = match operand {
            Operand::Type(name) => (self.type_name(name), None),
            Operand::Expression(syntax) => {
                let value = self.expression(syntax);
                (value.ty, Some(value))
            }
        };
        let types = &self.unit.types;
        if let Some(ExprKind::Member(_, Field { bits: Some(_), .. })) = value.map(|value| value.kind) {
            self.error(location, format!("invalid application of '{keyword}' to bit-field"));
        } else if types.is_void(ty) || types.function(ty).is_some() {
            self.extension(
                Warning::PointerArithmeticOfSizeof,
                location,
                "measuring 'void' or a function is a GNU extension",
            );
        } else if !(types.is_complete(ty) || (keyword == "alignof" && types.is_array(ty))) {
            self.error(location, format!("invalid application of '{keyword}' to an incomplete type {}", self.show(ty)));
            return None;
        }
        (!ty.is_error()).then_some((ty, value))
    }

    fn size_of(&mut self, operand: Operand, syntax: &syntax::Expr) -> Expr<'a> {
        let location = syntax.location;
        let Some((ty, value)) = self.measured(operand, "sizeof", location) else { return Expr::invalid(location) };
        if value.is_none() {
            self.inspection.typed.record(syntax.position + 1, &Expr { ty, ..Expr::invalid(location) });
        }
        if !self.unit.types.has_variable_size(ty) {
            return Expr::integer(self.unit.types.size(ty).into(), Type::SIZE, location);
        }
        let size = Expr { kind: ExprKind::SizeOf(ty), ty: Type::SIZE, location };
        let Some(operand) = value.map(|value| self.rvalue(value)) else { return size };
        Expr { kind: ExprKind::Binary(BinaryOperator::Comma, self.keep(operand), self.keep(size)), ..size }
    }

    fn alignment_of(&mut self, operand: Operand, location: Location) -> Expr<'a> {
        let Some((ty, value)) = self.measured(operand, "alignof", location) else { return Expr::invalid(location) };
        let alignment = match value.map(|value| value.kind) {
            Some(ExprKind::Local(id)) => self.unit[id].alignment,
            Some(ExprKind::Global(id)) if self.unit[id].attributes.alignment != 0 => self.unit[id].attributes.alignment,
            Some(ExprKind::Member(_, field)) => field.alignment,
            _ => self.unit.types.alignment(ty),
        };
        Expr::integer(alignment.into(), Type::SIZE, location)
    }

    /// C17 6.5.1.1.
    fn generic_selection(&mut self, selection: &syntax::Generic, location: Location) -> Expr<'a> {
        self.feature_of(Standard::C11, location, "'_Generic'");
        let controlling = match selection.controlling {
            Operand::Type(name) => self.type_name(name),
            Operand::Expression(syntax) => self.for_its_type(|sema| sema.value(syntax)).ty,
        };
        let (mut chosen, mut default, mut seen) = (None, None, Vec::new());
        for (name, syntax) in selection.associations {
            let (ty, value) = (name.map(|name| self.type_name(name)), self.expression(syntax));
            let (types, place) = (&self.unit.types, name.map_or(syntax.start(), |name| name.specifiers.location));
            match ty {
                None if default.replace(value).is_some() => self.error(place, "duplicate default generic association"),
                Some(ty) if !types.is_complete(ty) => self.error(place, "type in generic association is incomplete"),
                Some(ty) if types.is_variably_modified(ty) => {
                    self.error(place, "type in generic association is variably modified")
                }
                Some(ty) if seen.iter().any(|&earlier| types.compatible(ty, earlier)) => self.error(
                    place,
                    format!("type {} in generic association is compatible with an earlier one", self.show(ty)),
                ),
                Some(ty) if types.compatible(ty, controlling) => chosen = Some(value),
                Some(ty)
                    if matches!(selection.controlling, Operand::Expression(_))
                        && (types.is_array(ty)
                            || ty.has(Qualifiers::CONST | Qualifiers::VOLATILE | Qualifiers::RESTRICT)) =>
                {
                    let message = format!("no value has the type {}, so this is never chosen", self.show(ty));
                    self.warn(Warning::UnreachableCodeGenericAssoc, syntax.start(), message)
                }
                _ => {}
            }
            seen.extend(ty.filter(|ty| !ty.is_error()));
        }
        match chosen.or(default) {
            Some(value) if !controlling.is_error() => value,
            _ => self.invalid(
                location,
                format!(
                    "controlling expression type {} not compatible with any generic association type",
                    self.show(controlling)
                ),
            ),
        }
    }
}
