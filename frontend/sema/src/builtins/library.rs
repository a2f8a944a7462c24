//! The C library's functions that the compiler knows by name, with or without `__builtin_` in front.

use super::Builtin;
use crate::attributes::FormatKind;
use crate::*;
use sancc_options::library::{Format, LibraryEffects, LibraryFunction, Precision, first_standard};

/// The row of a function that has a `__builtin_` name.
pub(super) fn builtin_row(name: &str) -> Option<LibraryFunction> {
    LibraryFunction::named(name).filter(|row| row.is_builtin)
}

pub(crate) fn family_of(row: &LibraryFunction) -> Type {
    match row.precision {
        Precision::Float => Type::FLOAT,
        Precision::Double => Type::DOUBLE,
        Precision::LongDouble => Type::LONG_DOUBLE,
    }
}

/// What stands in for a call, where the compiler does the function's work itself.
fn replacement(name: &str, sets_errno: bool) -> Option<Builtin> {
    Some(match name {
        "memcpy" => Builtin::MemoryCopy,
        "memmove" => Builtin::MemoryMove,
        "memset" => Builtin::MemorySet,
        "alloca" => Builtin::Alloca { is_filled: true },
        "strlen" => Builtin::String(StringQuery::Length),
        "strcmp" | "strncmp" => Builtin::String(StringQuery::Compare),
        "memcmp" | "bcmp" => Builtin::String(StringQuery::CompareMemory),
        "strchr" => Builtin::String(StringQuery::Find),
        "memchr" => Builtin::String(StringQuery::FindInMemory),
        "abs" | "labs" | "llabs" | "fabs" | "fabsf" | "fabsl" => Builtin::Absolute,
        "copysign" | "copysignf" | "copysignl" => Builtin::CopySign,
        "sqrt" | "sqrtf" | "sqrtl" if !sets_errno => Builtin::SquareRoot,
        "creal" | "crealf" | "creall" => Builtin::ComplexPart(false),
        "cimag" | "cimagf" | "cimagl" => Builtin::ComplexPart(true),
        "conj" | "conjf" | "conjl" => Builtin::Conjugate,
        _ => return None,
    })
}

impl<'a> Sema<'_, 'a> {
    pub(crate) fn type_of_letter(&mut self, letter: u8, family: Type) -> Type {
        let types = &mut self.unit.types;
        let target = match letter {
            b'v' => return Type::VOID,
            b'b' => return Type::BOOL,
            b'i' => return Type::INT,
            b'u' => return Type::UNSIGNED,
            b'l' => return Type::LONG,
            b'L' => return Type::SIZE,
            b'x' => return Type::LONG_LONG,
            b'd' => return Type::DOUBLE,
            b'V' => return self.va_list,
            b'D' => return Type::LONG_DOUBLE,
            b'W' => types.qualified(family, Qualifiers::CONST),
            b'T' => return family,
            b'C' => return types.intern(TypeKind::Complex(family)),
            b'P' => types.qualified(Type::VOID, Qualifiers::CONST | Qualifiers::VOLATILE),
            b'S' => types.qualified(Type::CHAR, Qualifiers::CONST),
            b's' => Type::CHAR,
            b'I' => Type::INT,
            b't' => family,
            _ => Type::VOID,
        };
        types.pointer_to(target)
    }

    pub(super) fn type_of_signature(&mut self, letters: &str, family: Type) -> Type {
        let types: Vec<Type> =
            letters.trim_end_matches('.').bytes().map(|letter| self.type_of_letter(letter, family)).collect();
        self.unit.types.function_of(types[0], &types[1..], letters.ends_with('.'), true)
    }

    pub(crate) fn knows_library_name(&self, name: &str) -> bool {
        self.language.builtins
            && !self.language.freestanding
            && !self.language.disabled_builtins.iter().any(|disabled| disabled == name)
    }

    /// Qualifiers do not count, and old declarations have `char *` for `void *`.
    fn suits_letter(&mut self, ty: Type, letter: u8, family: Type) -> bool {
        let types = &self.unit.types;
        match (letter, types.pointee(ty)) {
            (b'p' | b'P' | b'V', target) => target.is_some(),
            (b's' | b'S', target) => target.is_some_and(|it| types.size(it) == 1 && types.record(it).is_none()),
            (b'I', target) => target.is_some_and(|it| types.same(it, Type::INT)),
            (b't', target) => target.is_some_and(|it| types.same(it, family)),
            _ => {
                let expected = self.type_of_letter(letter, family);
                self.unit.types.same(ty, expected)
            }
        }
    }

    fn agrees_with(&mut self, function: &FunctionType, row: &LibraryFunction) -> bool {
        if function.abi != sancc_options::Abi::Usual {
            return false;
        }
        let mut suits = |(&ty, &letter): (&Type, &u8)| self.suits_letter(ty, letter, family_of(row));
        let has_shape =
            (function.parameters.len(), function.is_variadic) == (row.parameters().len(), row.is_variadic());
        suits((&function.result, &row.result()))
            && (!function.has_prototype || (has_shape && function.parameters.iter().zip(row.parameters()).all(suits)))
    }

    /// Adds what is known of a library function to its first declaration.
    pub(crate) fn recognize_library_function(&mut self, global: &mut Global<'a>) {
        let Some(function) = self.unit.types.function(global.ty).filter(|_| global.is_external) else { return };
        let name = self.name(global.label.unwrap_or(global.name));
        let own_row = || LibraryFunction::named(&self.name(global.name));
        let row = LibraryFunction::named(&name);
        // To take a function for one that returns twice costs only speed, so the name is enough.
        if row
            .or_else(|| global.label.and_then(|_| own_row()))
            .is_some_and(|row| row.effects == LibraryEffects::ReturnsTwice)
        {
            global.attributes.flags |= Attribute::RETURNS_TWICE;
        }
        let Some(row) = row else { return };
        // A `__builtin_` name, which has the library's as its label, is known whatever the flags say.
        let is_known = if global.label.is_some() { global.is_implicit } else { self.knows_library_name(&name) };
        // Under a strict standard, a name that it does not take is the program's, unless a system header declares it.
        if !self.language.gnu_extensions
            && global.label.is_none()
            && !first_standard(&name).is_some_and(|standard| self.is_at_least(standard))
            && !self.context.sources.is_in_system_header(global.location)
        {
            return global.contradicts_library = true;
        }
        // There is no such function in the library, so even an old declaration means the builtin.
        if name == "alloca" && is_known && (!function.has_prototype || function.parameters.len() == 1) {
            global.ty = self.type_of_signature(row.prototype, Type::DOUBLE);
            return global.builtin = replacement(&name, true);
        }
        global.contradicts_library = !self.agrees_with(function, &row);
        if global.contradicts_library || !is_known {
            return;
        }
        global.attributes.flags.extend((row.effects == LibraryEffects::NeverReturns).then_some(Attribute::NORETURN));
        global.attributes.format = global.attributes.format.or(row.format.map(|format| match format {
            Format::Print(position) => (FormatKind::Print, position + 1, position + 2),
            Format::Scan(position) => (FormatKind::Scan, position + 1, position + 2),
        }));
        if function.has_prototype {
            global.builtin = replacement(&name, self.language.math_errno);
        }
    }

    fn add_implicit_function(&mut self, name: syntax::Name, ty: Type, label: Option<Symbol>) -> GlobalId {
        let mut global = Global {
            name: name.symbol,
            label,
            ty,
            location: name.location,
            is_external: true,
            is_implicit: true,
            ..Global::default()
        };
        self.recognize_library_function(&mut global);
        let id = self.add_global(global);
        self.linked.set(name.symbol, Some(id));
        id
    }

    /// A function that the compiler itself calls.
    pub(super) fn runtime_function(&mut self, name: syntax::Name, ty: Type) -> GlobalId {
        self.linked.get(name.symbol).unwrap_or_else(|| self.add_implicit_function(name, ty, None))
    }

    /// The function that an undeclared name stands for, if the compiler knows it.
    pub(crate) fn declare_builtin_function(&mut self, name: syntax::Name) -> Option<GlobalId> {
        self.declare_library_builtin(name).or_else(|| self.declare_target_operation(name))
    }

    /// For a name such as `__builtin_memcpy`.
    fn declare_library_builtin(&mut self, name: syntax::Name) -> Option<GlobalId> {
        let spelling = self.name(name.symbol);
        let plain = spelling.strip_prefix("__builtin_")?;
        self.linked.get(name.symbol).or_else(|| {
            let Some(row) = builtin_row(plain) else { return self.declare_rare_function(name, plain) };
            let ty = self.type_of_signature(row.prototype, family_of(&row));
            let label = self.context.names.intern(plain.as_bytes());
            Some(self.add_implicit_function(name, ty, Some(label)))
        })
    }

    fn declare_rare_function(&mut self, name: syntax::Name, plain: &str) -> Option<GlobalId> {
        let function = super::rare_functions::describe(plain)?;

        let ty = self.type_of_signature(function.prototype, function.family.unwrap_or(self.wide_character()));
        let label = self.context.names.intern(function.symbol.as_bytes());
        let id = self.add_implicit_function(name, ty, Some(label));
        self.unit[id].builtin = function.builtin;
        Some(id)
    }

    /// Declares a function at its call (C89 3.3.2.2).
    pub(crate) fn declare_implicitly(&mut self, name: syntax::Name) {
        let spelling = self.name(name.symbol);
        if self.declare_builtin_function(name).is_some()
            || self.scopes.doubtful.get(name.symbol)
            || self.is_at_least(Standard::C23)
        {
            return;
        }
        if ["__builtin_", "__atomic_", "__sync_"].iter().any(|prefix| spelling.starts_with(prefix)) {
            self.error(name.location, format!("use of unknown or unsupported builtin '{spelling}'"));
            return self.bind(name, Entity::Invalid);
        }
        let warning = if self.is_at_least(Standard::C99) {
            Warning::ImplicitFunctionDeclaration
        } else {
            Warning::ImplicitFunctionDeclarationInC89
        };
        if self.linked.get(name.symbol).is_none_or(|id| !self.unit[id].is_implicit) {
            self.report_undeclared_function(warning, name);
        }
        let id = self.linked.get(name.symbol).unwrap_or_else(|| {
            let ty = match builtin_row(&spelling).filter(|_| self.knows_library_name(&spelling)) {
                Some(row) => self.type_of_signature(row.prototype, family_of(&row)),
                None => self.unit.types.function_of(Type::INT, &[], false, false),
            };
            self.add_implicit_function(name, ty, None)
        });
        self.bind(name, Entity::Global(id));
    }

    /// What stands in for a call of a library function, if anything does.
    pub(crate) fn library_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Expr<'a>],
        ty: Type,
        location: Location,
    ) -> Option<Expr<'a>> {
        let arguments = self.keep_all(arguments);
        if matches!(builtin, Builtin::Alloca { .. }) {
            self.check_alloca(location);
        }
        let kind = match builtin {
            Builtin::String(query) => {
                let mut evaluator = self.unit.evaluator(true, false);
                match (evaluator.string_query(query, arguments)?, evaluator.value(&arguments[0])?) {
                    (Constant::Address(_, found), Constant::Address(_, start)) => {
                        let bytes = self.unit.types.pointer_to(Type::CHAR);
                        let (pointer, distance) = (self.convert(arguments[0], bytes), (found - start).into());
                        let found =
                            self.pointer_add(pointer, Expr::integer(distance, Type::LONG, location), false, location);
                        return Some(self.convert(found, ty));
                    }
                    // A null result is no null pointer constant.
                    _ if matches!(query, StringQuery::Find | StringQuery::FindInMemory) => ExprKind::Convert {
                        operand: self.keep(Expr::integer(0, Type::LONG, location)),
                        is_implicit: false,
                    },
                    (number, _) => ExprKind::Integer(Bits::new(number.bits()?)),
                }
            }
            Builtin::ComplexPart(is_imaginary) => ExprKind::Part(arguments.first()?, is_imaginary),
            Builtin::Conjugate => ExprKind::Complement(arguments.first()?),
            _ => ExprKind::Builtin(builtin, arguments),
        };
        Some(Expr { kind, ty, location })
    }
}
