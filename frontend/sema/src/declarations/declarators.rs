//! Works out types from specifiers and declarators (C17 6.7.2, 6.7.3, 6.7.6).

use crate::warnings::declarations::Subject;
use crate::*;
use sancc_preprocess::TokenKind;
use smallvec::SmallVec;
use syntax::{ArrayDeclarator, BaseType, Declarator, Derivation, Operand, Specifiers, Storage, TypeName};

/// Which kind of parameter or member list is being checked, for the sake of arrays whose length is not constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prototype {
    None,
    Declaration,
    Definition,
    Members,
}

pub(crate) type ParameterList = SmallVec<[LocalId; 8]>;

impl Sema<'_, '_> {
    pub(crate) fn type_name(&mut self, name: &TypeName) -> Type {
        let specifiers = &name.specifiers;
        if specifiers.storage != Storage::None || specifiers.is_auto || specifiers.is_inline {
            self.error(specifiers.location, "type name does not allow a storage class or function specifier");
        }
        let mut base = self.base_type(specifiers);
        if self.attributes(Attributes::default(), specifiers.attributes).has(Attribute::MAY_ALIAS) {
            base =
                self.unit.types.typedef(Typedef { location: specifiers.location, base, ..Typedef::default() }, 0, true);
        }
        let ty = self.declarator_type(base, specifiers, &name.declarator);
        self.with_written_abi(ty, specifiers.attributes, &name.declarator, false)
    }

    #[inline]
    pub(crate) fn base_type(&mut self, specifiers: &Specifiers) -> Type {
        let is_plain =
            !specifiers.is_short && specifiers.longs == 0 && specifiers.is_signed.is_none() && !specifiers.is_complex;
        let ty = match specifiers.base {
            BaseType::Typedef(name) if is_plain => self.typedef_named(name),
            BaseType::Record(record) if is_plain => self.record_type(record),
            _ => self.unqualified_base_type(specifiers),
        };
        let ty = if specifiers.attributes.is_empty() { ty } else { self.with_attributes_of_specifiers(ty, specifiers) };
        self.qualify(ty, specifiers.qualifiers, specifiers.location)
    }

    #[inline(never)]
    fn with_attributes_of_specifiers(&mut self, ty: Type, specifiers: &Specifiers) -> Type {
        let ty = self.apply_type_attributes(ty, specifiers.attributes);
        self.with_type_tags(ty, specifiers.attributes, |_| true)
    }

    #[inline(never)]
    fn unqualified_base_type(&mut self, specifiers: &Specifiers) -> Type {
        let (location, has_size) = (specifiers.location, specifiers.is_short || specifiers.longs > 0);
        let is_plain = !has_size && specifiers.is_signed.is_none();
        let by_sign =
            |signed: Type| if specifiers.is_signed == Some(false) { Types::unsigned_twin(signed) } else { signed };
        let mut ty = match specifiers.base {
            BaseType::Invalid => Type::ERROR,
            BaseType::None if is_plain && specifiers.is_complex => {
                self.extension(Warning::UnnamedExtension, location, "'_Complex' alone is taken for '_Complex double'");
                Type::DOUBLE
            }
            BaseType::None if is_plain => self.implicit_int(location),
            BaseType::None | BaseType::Keyword(TokenKind::Int) if specifiers.is_short => by_sign(Type::SHORT),
            BaseType::None | BaseType::Keyword(TokenKind::Int) => {
                if specifiers.longs == 2 && !self.is_at_least(Standard::C99) {
                    self.extension(Warning::LongLong, location, "'long long' is a C99 extension");
                }
                by_sign([Type::INT, Type::LONG, Type::LONG_LONG][usize::from(specifiers.longs)])
            }
            BaseType::Keyword(TokenKind::Char) if is_plain => Type::CHAR,
            BaseType::Keyword(TokenKind::Char) if !has_size => by_sign(Type::SIGNED_CHAR),
            BaseType::Keyword(TokenKind::Int128) if !has_size => by_sign(Type::INT128),
            BaseType::Keyword(TokenKind::Double) if specifiers.longs == 1 && specifiers.is_signed.is_none() => {
                Type::LONG_DOUBLE
            }
            BaseType::BitInt(width) if !has_size => self.bit_precise_type(width, specifiers.is_signed != Some(false)),
            _ if !is_plain => self.invalid(location, "this type cannot be 'signed', 'unsigned', 'short' or 'long'").ty,
            BaseType::Keyword(TokenKind::Void) => Type::VOID,
            BaseType::Keyword(TokenKind::Bool) => Type::BOOL,
            BaseType::Keyword(keyword @ (TokenKind::Float16 | TokenKind::BFloat16 | TokenKind::StoredFloat16))
                if !self.unit.types.target.types.has_halves =>
            {
                self.unsupported_here(location, &format!("'{}'", keyword.spelling())).ty
            }
            BaseType::Keyword(TokenKind::Float16) => Type::FLOAT16,
            BaseType::Keyword(TokenKind::BFloat16) => Type::BFLOAT16,
            BaseType::Keyword(TokenKind::StoredFloat16) => Type::STORED_FLOAT16,
            BaseType::Keyword(TokenKind::Float) => Type::FLOAT,
            BaseType::Keyword(TokenKind::Double) => Type::DOUBLE,
            BaseType::Keyword(TokenKind::Float128) if self.unit.types.target.types.has_float128 => Type::FLOAT128,
            BaseType::Keyword(TokenKind::Float128) => self.unsupported_here(location, "'__float128'").ty,
            BaseType::Keyword(_) | BaseType::BitInt(_) => {
                self.invalid(location, "'__auto_type' is not allowed here").ty
            }
            BaseType::Typedef(name) => self.typedef_named(name),
            BaseType::Record(record) => self.record_type(record),
            BaseType::Enum(enumeration) => self.enum_type(enumeration),
            BaseType::Typeof { operand, is_unqualified } => {
                let ty = self.type_of(operand);
                if is_unqualified { self.unit.types.unqualified(ty) } else { ty }
            }
            BaseType::Atomic(name) => {
                let ty = self.type_name(name);
                if ty != ty.bare() {
                    self.error(location, format!("_Atomic cannot be applied to qualified type {}", self.show(ty)));
                }
                self.qualify(ty, syntax::Qualifiers { is_atomic: true, ..Default::default() }, location)
            }
        };
        if specifiers.is_complex {
            ty = match specifiers.base {
                BaseType::None | BaseType::Keyword(_)
                    if self.unit.types.is_real(ty)
                        && ![Type::BOOL, Type::BFLOAT16, Type::STORED_FLOAT16].contains(&ty) =>
                {
                    if self.unit.types.is_integer(ty) {
                        self.extension(Warning::GnuComplexInteger, location, "complex integers are a GNU extension");
                    }
                    self.unit.types.intern(TypeKind::Complex(ty))
                }
                _ => self.invalid(location, format!("{} cannot be '_Complex'", self.show(ty))).ty,
            };
        }
        ty
    }

    pub(crate) fn implicit_int(&mut self, location: Location) -> Type {
        if self.is_at_least(Standard::C23) {
            self.error(location, "a type specifier is required for all declarations");
        } else if self.is_at_least(Standard::C99) {
            self.warn(
                Warning::ImplicitInt,
                location,
                "type specifier missing; C99 and later do not support implicit int",
            );
        } else {
            self.warn(Warning::ImplicitIntInC89, location, "type specifier missing, so it is 'int'");
        }
        Type::INT
    }

    fn bit_precise_type(&mut self, width: &syntax::Expr, is_signed: bool) -> Type {
        match self.integer_constant(width, "width of _BitInt") {
            Some((bits, _)) if bits > WideInteger::MOST_BITS.into() => {
                self.invalid(width.start(), format!("_BitInt exceeds the limit of {} bits", WideInteger::MOST_BITS)).ty
            }
            Some((bits @ 129.., _)) => {
                self.unit.types.intern(TypeKind::WideInteger(WideInteger { bits: bits as u32, is_signed }))
            }
            Some((bits, _)) if bits > i128::from(is_signed) => self.unit.types.intern(TypeKind::Integer(Integer {
                rank: Rank::BitPrecise,
                bits: bits as u8,
                is_signed,
            })),
            Some(_) => self.invalid(width.start(), "_BitInt must have at least 1 bit, or 2 if it is signed").ty,
            None => Type::ERROR,
        }
    }

    #[inline]
    fn typedef_named(&mut self, name: syntax::Name) -> Type {
        let binding = self.scopes.find(Namespace::Ordinary, name.symbol);
        let Entity::Type(ty) = binding.entity else { return self.unknown_type(name) };
        self.check_discouraged(name, binding.location);
        if binding.depth > 0 {
            self.note_use_of_local_typedef(binding.location);
        }
        ty
    }

    #[cold]
    fn unknown_type(&mut self, name: syntax::Name) -> Type {
        match (
            self.scopes.find(Namespace::Ordinary, name.symbol).entity,
            self.scopes.find(Namespace::Tag, name.symbol).entity,
        ) {
            (Entity::Invalid, _) => {}
            (_, Entity::Type(ty)) => self.error(
                name.location,
                format!("must write {} to refer to type '{}'", self.show(ty), self.name(name.symbol)),
            ),
            _ => self.report_undeclared(name.symbol, name.location, true),
        }
        Type::ERROR
    }

    fn type_of(&mut self, operand: Operand) -> Type {
        let value = match operand {
            Operand::Type(name) => return self.type_name(name),
            Operand::Expression(syntax) => self.for_its_type(|sema| sema.expression(syntax)),
        };
        if matches!(value.kind, ExprKind::Member(_, Field { bits: Some(_), .. })) {
            self.error(value.location, "invalid application of 'typeof' to bit-field");
        }
        if self.function.is_some() && self.unit.types.is_variably_modified(value.ty) && value.has_side_effects() {
            let value = self.rvalue(value);
            self.pending_lengths.push(value);
        }
        if matches!(value.kind, ExprKind::Global(id) if self.unit[id].attributes.has(Attribute::NORETURN)) {
            return self.unit.types.typedef(
                Typedef { base: value.ty, is_like_noreturn: true, ..Typedef::default() },
                0,
                false,
            );
        }
        value.ty
    }

    #[inline]
    pub(crate) fn qualify(&mut self, ty: Type, written: syntax::Qualifiers, location: Location) -> Type {
        if written == syntax::Qualifiers::NONE { ty } else { self.add_qualifiers(ty, written, location) }
    }

    #[inline(never)]
    fn add_qualifiers(&mut self, ty: Type, written: syntax::Qualifiers, location: Location) -> Type {
        let mut qualifiers = Qualifiers::empty();
        qualifiers.set(Qualifiers::CONST, written.is_const);
        qualifiers.set(Qualifiers::VOLATILE, written.is_volatile);
        qualifiers.set(Qualifiers::RESTRICT, written.is_restrict);
        qualifiers.set(Qualifiers::ATOMIC, written.is_atomic);
        let types = &self.unit.types;
        if written.is_restrict
            && types.pointee(types.innermost_element(ty)).is_none_or(|target| types.function(target).is_some())
        {
            self.error(location, format!("restrict requires a pointer to an object, not {}", self.show(ty)));
        } else if written.is_atomic && (types.is_array(ty) || !types.is_complete(ty) || types.function(ty).is_some()) {
            return self.invalid(location, format!("_Atomic cannot be applied to {}", self.show(ty))).ty;
        }
        if (written.is_const || written.is_volatile) && self.unit.types.function(ty).is_some() {
            self.warn(Warning::Unnamed, location, "the effect of a qualifier on a function type is undefined");
        }
        let mut ty = self.unit.types.qualified(ty, qualifiers);
        if written.is_in_fs || written.is_in_gs || (written.is_atomic && ty.has(Qualifiers::SEGMENT)) {
            let mut segment = Qualifiers::empty();
            segment.set(Qualifiers::FS, written.is_in_fs);
            segment.set(Qualifiers::GS, written.is_in_gs);
            ty = self.in_segment(ty, segment, location);
        }
        if written.is_unaligned {
            ty = self.unit.types.typedef(
                Typedef { location, base: ty, is_unaligned: true, ..Typedef::default() },
                0,
                false,
            );
        }
        if written.is_nonnull {
            return self.unit.types.typedef(
                Typedef { location, base: ty, is_nonnull: true, ..Typedef::default() },
                0,
                false,
            );
        }
        ty
    }

    #[inline]
    pub(crate) fn declarator_type(&mut self, base: Type, specifiers: &Specifiers, declarator: &Declarator) -> Type {
        self.derived_type(base, specifiers, declarator, false)
    }

    #[inline]
    fn derived_type(
        &mut self,
        base: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
        is_parameter: bool,
    ) -> Type {
        match declarator.derivations {
            _ if !declarator.attributes.is_empty() => self.apply_declarator(base, specifiers, declarator, is_parameter),
            [] => base,
            // Only a typedef, or what stands for one, says anything of the pointer to it.
            [Derivation::Pointer(syntax::Qualifiers::NONE)] if self.unit.types.typedef_of(base).is_none() => {
                let pointer = self.unit.types.pointer_to(base);
                self.checked_depth(pointer, declarator.name.location)
            }
            _ => self.apply_declarator(base, specifiers, declarator, is_parameter),
        }
    }

    #[inline(never)]
    fn apply_declarator(
        &mut self,
        base: Type,
        specifiers: &Specifiers,
        declarator: &Declarator,
        is_parameter: bool,
    ) -> Type {
        let mut ty = self.apply_type_attributes(base, declarator.attributes);
        if ty.has(Qualifiers::SEGMENT)
            && !base.has(Qualifiers::SEGMENT)
            && declarator.derivations.iter().any(|derivation| matches!(derivation, Derivation::Pointer(_)))
        {
            self.error(declarator.name.location, "'address_space' is not supported here; write __seg_fs or __seg_gs");
        }
        for (index, derivation) in declarator.derivations.iter().enumerate().rev() {
            ty = match *derivation {
                Derivation::Pointer(mut qualifiers) => {
                    if !declarator.attributes.is_empty() {
                        let is_here = |it: &syntax::Attribute| {
                            usize::from(it.inner_derivations) + usize::from(it.stars_after) == index + 1
                        };
                        ty = self.with_type_tags(ty, declarator.attributes, is_here);
                    }
                    // As in clang, `_Nonnull int *` marks the pointer.
                    let types = &self.unit.types;
                    qualifiers.is_nonnull |=
                        types.typedef_of(ty).is_some_and(|it| it.is_nonnull) && !types.is_pointer(ty);
                    if self.language.microsoft_extensions && types.typedefs_of(ty).any(|it| it.is_unaligned) {
                        ty = self.unit.types.typedef(Typedef { base: ty, ..Typedef::default() }, 1, false);
                    }
                    let pointer = self.unit.types.pointer_to(ty);
                    self.qualify(pointer, qualifiers, declarator.name.location)
                }
                Derivation::Array(array) => {
                    if (array.is_static || array.qualifiers.is_const || array.qualifiers.is_restrict)
                        && !(is_parameter && index == 0)
                    {
                        self.error(
                            array.location,
                            "'static' and qualifiers may appear only in the outermost array of a parameter",
                        );
                    }
                    self.array_type(ty, array, declarator.name)
                }
                Derivation::Function(parameters) => {
                    if let Some(name) = parameters.names.first() {
                        self.error(
                            name.location,
                            "a parameter list without types is only allowed in a function definition",
                        );
                    }
                    self.check_result_qualifiers(
                        ty,
                        specifiers,
                        &declarator.derivations[index + 1..],
                        parameters,
                        false,
                    );
                    let locals = self.unit.locals.len();
                    self.scopes.enter();
                    let (function, _) = self.function_type(ty, parameters, Prototype::Declaration);
                    self.scopes.leave();
                    // In a function, a statement expression may have put locals of its own among the parameters.
                    if self.function.is_none() {
                        self.unit.locals.truncate(locals);
                    }
                    function
                }
            };
        }
        self.checked_depth(ty, declarator.name.location)
    }

    #[inline]
    pub(crate) fn checked_depth(&mut self, ty: Type, location: Location) -> Type {
        if self.unit.types.depth(ty) > limits::TYPE_DEPTH {
            let message = format!("the nesting of this type exceeds the limit of {}", limits::TYPE_DEPTH);
            return self.invalid(location, message).ty;
        }
        ty
    }

    fn array_type(&mut self, element: Type, array: &ArrayDeclarator, name: syntax::Name) -> Type {
        if array.is_static || array.is_star || array.qualifiers != syntax::Qualifiers::NONE {
            self.feature_of(Standard::C99, array.location, "'static', '*' or a qualifier in an array's brackets");
        }
        self.check_array_element(element, array.location);
        let length = match &array.length {
            Some(length) => self.array_length(length, name),
            None if array.is_star && self.prototype == Prototype::Declaration => Some(Length::Unspecified),
            None if array.is_star => {
                return self.invalid(array.location, "'[*]' is allowed only in a function prototype").ty;
            }
            None => Some(Length::Unknown),
        };
        if self.unit.types.function(element).is_some() {
            return self
                .invalid(array.location, format!("array of functions of type {} is not allowed", self.show(element)))
                .ty;
        }
        if !self.unit.types.is_complete(element) {
            return self
                .invalid(array.location, format!("array has incomplete element type {}", self.show(element)))
                .ty;
        }
        if !self.unit.types.size(element).is_multiple_of(self.unit.types.alignment(element).into()) {
            return self
                .invalid(
                    array.location,
                    format!("size of array element of type {} is not a multiple of its alignment", self.show(element)),
                )
                .ty;
        }
        length.map_or(Type::ERROR, |length| self.checked_array(element, length, array.location))
    }

    pub(crate) fn checked_array(&mut self, element: Type, length: Length, location: Location) -> Type {
        let ty = self.unit.types.array_of(element, length);
        if self.unit.types.size(ty) > limits::OBJECT_SIZE {
            return self
                .invalid(location, format!("array is too large; the limit is {} bytes", limits::OBJECT_SIZE))
                .ty;
        }
        ty
    }

    fn array_length(&mut self, syntax: &syntax::Expr, name: syntax::Name) -> Option<Length> {
        let (location, prototype) = (syntax.start(), self.prototype);
        // In a parameter's bound, as in a function, a type name may have a variable length.
        if prototype == Prototype::Members || self.function.is_some() {
            self.prototype = Prototype::None;
        }
        let wants_only_type = std::mem::take(&mut self.declaration_warnings.wants_only_type);
        let value = self.value(syntax);
        (self.prototype, self.declaration_warnings.wants_only_type) = (prototype, wants_only_type);
        self.note_if_constant(syntax, &value);
        if !self.unit.types.is_integer(value.ty) {
            self.error(location, format!("size of array has non-integer type {}", self.show(value.ty)));
            return None;
        }
        let value = self.at_most_128_bits(value);
        let may_vary = prototype != Prototype::Members && (self.function.is_some() || prototype != Prototype::None);
        let count = self.unit.evaluator(!may_vary, true).integer(&value);
        if count.is_none() || (!matches!(syntax.kind, syntax::ExprKind::Number(_)) && self.needs_folding(syntax)) {
            match self.is_at_least(Standard::C99) {
                true => self.warn(Warning::VariableLengthArray, location, "variable length array used"),
                false => self.extension(Warning::VlaExtension, location, "a variable length array is a C99 extension"),
            }
            self.underline(syntax);
            if count.is_some() && !may_vary && !name.symbol.is_empty() {
                self.extension(
                    Warning::GnuFoldingConstant,
                    name.location,
                    "variable length array folded to constant array",
                );
            }
        }
        let message = match count {
            Some(..0) => "array has a negative size",
            Some(count) => {
                if count == 0 {
                    self.extension(Warning::ZeroLengthArray, location, "zero size arrays are an extension");
                }
                return Some(Length::Fixed(u64::try_from(count).unwrap_or(u64::MAX)));
            }
            None if prototype == Prototype::Members => "members must have a constant size",
            None if !may_vary => "variable length array declaration not allowed at file scope",
            None if prototype == Prototype::Declaration => return Some(Length::Unspecified),
            None => {
                let id = self.add_local(Symbol::EMPTY, Type::SIZE, location);
                self.unit[id].constant = self.unit.evaluate(&value).map(|count| self.keep(count));
                let length = Expr {
                    kind: ExprKind::Builtin(Builtin::ArrayLength, self.keep_all(&[value])),
                    ty: Type::SIZE,
                    location,
                };
                let target = Expr { kind: ExprKind::Local(id), ..length };
                self.pending_lengths
                    .push(Expr { kind: ExprKind::Assign(self.keep(target), self.keep(length)), ..length });
                return Some(Length::Variable(id));
            }
        };
        self.error(location, message);
        None
    }

    /// Declares the parameters in the current scope.
    pub(crate) fn function_type(
        &mut self,
        mut result: Type,
        syntax: &syntax::Parameters,
        prototype: Prototype,
    ) -> (Type, ParameterList) {
        if self.unit.types.is_array(result) || self.unit.types.function(result).is_some() {
            result = self.invalid(syntax.location, format!("function cannot return {}", self.show(result))).ty;
        }
        let outer = std::mem::replace(&mut self.prototype, prototype);
        let (mut locals, mut types) = (ParameterList::new(), SmallVec::<[Type; 8]>::new());
        let mut dropped = DroppedQualifiers { of_result: result.qualifiers(), atomic_parameters: 0 };
        for parameter in syntax.declarations {
            let base = self.base_type(&parameter.specifiers);
            let id = self.parameter(&parameter.specifiers, base, &parameter.declarator);
            let ty = self.unit[id].ty;
            if !self.unit.types.is_void(ty) {
                if ty.has(Qualifiers::ATOMIC) && types.len() < 64 {
                    dropped.atomic_parameters |= 1 << types.len();
                }
                locals.push(id);
                types.push(ty.bare());
            } else if syntax.declarations.len() > 1
                || syntax.is_variadic
                || !parameter.declarator.name.symbol.is_empty()
                || ty != ty.bare()
            {
                self.unit[id].ty = self
                    .invalid(
                        parameter.specifiers.location,
                        "'void' must be the only parameter, with no name and no qualifier",
                    )
                    .ty;
            }
        }
        self.prototype = outer;
        let has_prototype = !syntax.declarations.is_empty() || self.is_at_least(Standard::C23);
        if syntax.is_variadic && !has_prototype {
            self.report_bare_ellipsis();
            self.bare_ellipsis = Some(syntax.location);
        } else if !has_prototype {
            self.check_empty_parameters(syntax);
        }
        let ty =
            self.unit.types.function_of(result.bare(), &types, syntax.is_variadic, has_prototype || syntax.is_variadic);
        (self.unit.types.with_dropped_qualifiers(ty, dropped), locals)
    }

    /// On a pointer to a function, `noreturn` belongs to the type.
    #[inline]
    pub(crate) fn with_noreturn(&mut self, ty: Type, attributes: Attributes) -> Type {
        if !attributes.has(Attribute::NORETURN) || !self.unit.types.is_pointer(ty) {
            return ty;
        }
        self.unit.types.typedef(Typedef { base: ty, is_noreturn: true, ..Typedef::default() }, 0, false)
    }

    /// Before C23 only an overloadable function may have `(...)`, and its attributes come after that.
    pub(crate) fn report_bare_ellipsis(&mut self) {
        if let Some(location) = self.bare_ellipsis.take() {
            self.error(location, "ISO C requires a named parameter before '...'");
        }
    }

    pub(crate) fn parameter(&mut self, specifiers: &Specifiers, base: Type, declarator: &Declarator) -> LocalId {
        if !matches!(specifiers.storage, Storage::None | Storage::Register)
            || specifiers.is_auto
            || specifiers.is_inline
            || specifiers.is_thread_local
        {
            self.error(specifiers.location, "invalid storage class specifier in function declarator");
        }
        if !specifiers.alignments.is_empty() {
            self.error(specifiers.location, "'_Alignas' cannot be applied to a function parameter");
        }
        let written = self.derived_type(base, specifiers, declarator, true);
        let written = self.with_written_abi(written, specifiers.attributes, declarator, false);
        // C17 6.7.6.3p7 and p8.
        let mut ty = match self.unit.types.kind(written) {
            TypeKind::Array(element, _) => self.unit.types.pointer_to(element),
            TypeKind::Function(_) => self.unit.types.pointer_to(written),
            _ => written,
        };
        if let Some(Derivation::Array(array)) = declarator.derivations.first() {
            ty = self.qualify(ty, array.qualifiers, array.location);
        }
        let attributes = self.attributes(Attributes::default(), specifiers.attributes);
        let attributes = self.attributes(attributes, declarator.attributes);
        if self.prototype == Prototype::Definition {
            self.check_shadowing(declarator.name);
        }
        let ty = self.with_noreturn(ty, attributes);
        let id = self.add_local(declarator.name.symbol, ty, declarator.name.location);
        self.bind_unique(declarator.name, Entity::Local(id));
        if self.prototype == Prototype::Definition {
            self.note_tags(Tagged::Parameter(id), attributes.rare().tags);
        }
        self.check_attributes([specifiers.attributes, declarator.attributes], Subject::PARAMETER, ty);
        let (was_array, local) = (self.unit.types.is_array(written), &mut self.unit[id]);
        if was_array {
            self.declaration_warnings.array_parameters.push((declarator.name.location, written));
        }
        (local.is_parameter, local.was_array, local.is_register) =
            (true, was_array, specifiers.storage == Storage::Register);
        local.may_be_unused = attributes.has(Attribute::UNUSED);
        local.alignment = local.alignment.max(attributes.alignment);
        id
    }
}
