//! The C library's functions that the compiler knows by name, with or without `__builtin_` in front.

use super::Builtin;
use crate::attributes::FormatKind;
use crate::attributes::is_listed;
use crate::*;

/// Names by signature. A signature is the result's letter, then the parameters'; see `type_of_letter`.
const FUNCTIONS: &[(&str, &str)] = &[
    ("v", "abort"),
    ("vi", "exit _exit _Exit"),
    ("pL", "malloc alloca"),
    ("pLL", "calloc aligned_alloc"),
    ("ppL", "realloc"),
    ("vp", "free"),
    ("ppPL", "memcpy memmove mempcpy"),
    ("ppiL", "memset"),
    ("iPPL", "memcmp bcmp"),
    ("pPiL", "memchr"),
    ("vpL", "bzero"),
    ("vPpL", "bcopy"),
    ("ssS", "strcpy stpcpy strcat"),
    ("ssSL", "strncpy stpncpy strncat"),
    ("iSS", "strcmp strcasecmp"),
    ("iSSL", "strncmp strncasecmp"),
    ("LS", "strlen"),
    ("LSL", "strnlen"),
    ("LSS", "strspn strcspn"),
    ("sSi", "strchr strrchr index rindex"),
    ("sSS", "strstr strpbrk"),
    ("sS", "strdup"),
    ("sSL", "strndup"),
    ("iS.", "printf scanf"),
    ("isS.", "sprintf"),
    ("isLS.", "snprintf"),
    ("ipS.", "fprintf"),
    ("iSS.", "sscanf"),
    ("iS", "puts"),
    ("iSp", "fputs"),
    ("iip", "fputc"),
    ("LPLLp", "fwrite"),
    ("iSV", "vprintf"),
    ("isSV", "vsprintf"),
    ("isLSV", "vsnprintf"),
    ("ipSV", "vfprintf"),
    ("ii", "abs putchar isalnum isalpha isdigit islower isprint isspace isupper isxdigit tolower toupper"),
    ("ll", "labs"),
    ("xx", "llabs"),
    ("ppPLL", "__memcpy_chk __memmove_chk __mempcpy_chk"),
    ("ppiLL", "__memset_chk"),
    ("ssSL", "__strcpy_chk __stpcpy_chk __strcat_chk"),
    ("ssSLL", "__strncpy_chk __stpncpy_chk __strncat_chk"),
    ("isiLS.", "__sprintf_chk"),
    ("isLiLS.", "__snprintf_chk"),
    ("isiLSV", "__vsprintf_chk"),
    ("isLiLSV", "__vsnprintf_chk"),
    ("iiS.", "__printf_chk"),
    ("ipiS.", "__fprintf_chk"),
    ("iiSV", "__vprintf_chk"),
    ("ipiSV", "__vfprintf_chk"),
];

/// These come for `double`, and with `f` and `l` after the name.
/// `T` is that type, `C` its complex type, `t` a pointer to it.
const MATHEMATICS: &[(&str, &str)] = &[
    (
        "TT",
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 fabs floor lgamma log log10 \
        log1p log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh tgamma trunc",
    ),
    ("TTT", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    ("TTTT", "fma"),
    ("vTtt", "sincos"),
    ("TTi", "ldexp scalbn"),
    ("TTl", "scalbln"),
    ("TTI", "frexp"),
    ("TTt", "modf"),
    ("TTTI", "remquo"),
    ("iT", "ilogb"),
    ("lT", "lrint lround"),
    ("xT", "llrint llround"),
    ("TC", "cabs carg cimag creal"),
    ("CC", "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj csin csinh csqrt ctan ctanh"),
    ("CCC", "cpow"),
];

/// The signature, and the type that its `T` stands for.
pub(super) fn signature(name: &str) -> Option<(&'static str, Type)> {
    let find = |table: &[(&'static str, &str)], name: &str| {
        table.iter().find(|entry| is_listed(entry.1, name)).map(|entry| entry.0)
    };
    let suffixed = |suffix: char, ty: Type| Some((find(MATHEMATICS, name.strip_suffix(suffix)?)?, ty));
    find(FUNCTIONS, name)
        .or_else(|| find(MATHEMATICS, name))
        .map(|letters| (letters, Type::DOUBLE))
        .or_else(|| suffixed('f', Type::FLOAT))
        .or_else(|| suffixed('l', Type::LONG_DOUBLE))
}

impl<'a> Sema<'_, 'a> {
    fn type_of_letter(&mut self, letter: u8, family: Type) -> Type {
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

    fn knows_library_name(&self, name: &str) -> bool {
        self.language.builtins
            && !self.language.freestanding
            && !self.language.disabled_builtins.iter().any(|disabled| disabled == name)
    }

    /// Adds what is known of a library function to its first declaration.
    pub(crate) fn recognize_library_function(&mut self, global: &mut Global<'a>) {
        if !global.is_external || self.unit.types.function(global.ty).is_none() {
            return;
        }
        let spelling = self.name(global.label.filter(|_| global.is_implicit).unwrap_or(global.name));
        let (name, attributes) = (&*spelling, &mut global.attributes);
        if matches!(name.trim_start_matches('_'), "setjmp" | "sigsetjmp" | "savectx" | "vfork" | "getcontext") {
            attributes.flags |= Attribute::RETURNS_TWICE;
        }
        // A `__builtin_` name, which has the library's as its label, is known whatever the flags say.
        let is_known = || if global.label.is_some() { global.is_implicit } else { self.knows_library_name(name) };
        let mut builtin = None;
        match name {
            "abort" | "exit" | "_exit" | "_Exit" | "longjmp" | "siglongjmp" if is_known() => {
                attributes.flags |= Attribute::NORETURN
            }
            "printf" if is_known() => attributes.format = Some((FormatKind::Print, 1, 2)),
            "fprintf" | "sprintf" if is_known() => attributes.format = Some((FormatKind::Print, 2, 3)),
            "scanf" if is_known() => attributes.format = Some((FormatKind::Scan, 1, 2)),
            "fscanf" | "sscanf" if is_known() => attributes.format = Some((FormatKind::Scan, 2, 3)),
            "memcpy" => builtin = Some(Builtin::MemoryCopy),
            "memmove" => builtin = Some(Builtin::MemoryMove),
            "memset" => builtin = Some(Builtin::MemorySet),
            "alloca" => builtin = Some(Builtin::Alloca),
            "strlen" => builtin = Some(Builtin::StringLength),
            "strcmp" => builtin = Some(Builtin::StringCompare),
            "abs" | "labs" | "llabs" | "fabs" | "fabsf" | "fabsl" => builtin = Some(Builtin::Absolute),
            "copysign" | "copysignf" | "copysignl" => builtin = Some(Builtin::CopySign),
            "sqrt" | "sqrtf" | "sqrtl" if !self.language.math_errno => builtin = Some(Builtin::SquareRoot),
            "creal" | "crealf" | "creall" => builtin = Some(Builtin::ComplexPart(false)),
            "cimag" | "cimagf" | "cimagl" => builtin = Some(Builtin::ComplexPart(true)),
            "conj" | "conjf" | "conjl" => builtin = Some(Builtin::Conjugate),
            _ => {}
        }
        if let Some((letters, family)) = builtin.and_then(|_| signature(name))
            && is_known()
        {
            let expected = self.type_of_signature(letters, family);
            let types = &self.unit.types;
            let alike = |first: &Type, second: &Type| {
                types.same(*first, *second) || (types.is_pointer(*first) && types.is_pointer(*second))
            };
            let agrees = types.function(expected).zip(types.function(global.ty)).is_some_and(|(expected, actual)| {
                alike(&expected.result, &actual.result)
                    && expected.parameters.len() == actual.parameters.len()
                    && expected.parameters.iter().zip(actual.parameters).all(|(first, second)| alike(first, second))
            });
            global.builtin = builtin.filter(|_| agrees);
            // There is no such function in the library, so even a declaration without a prototype means the builtin.
            if name == "alloca" && !agrees {
                (global.ty, global.builtin) = (expected, builtin);
            }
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

    /// The library function that a name such as `__builtin_memcpy` stands for.
    pub(crate) fn declare_builtin_function(&mut self, name: syntax::Name) -> Option<GlobalId> {
        let spelling = self.name(name.symbol);
        let plain = spelling.strip_prefix("__builtin_")?;
        self.linked.get(name.symbol).or_else(|| {
            let (letters, family) = signature(plain)?;
            let (ty, label) = (self.type_of_signature(letters, family), self.context.names.intern(plain.as_bytes()));
            Some(self.add_implicit_function(name, ty, Some(label)))
        })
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
            self.warn(
            warning,
            name.location,
            format!(
                "call to undeclared function '{spelling}'; C99 and later do not support implicit function declarations"
            ),
        );
        }
        let id = self.linked.get(name.symbol).unwrap_or_else(|| {
            let ty = match signature(&spelling).filter(|_| self.knows_library_name(&spelling)) {
                Some((letters, family)) => self.type_of_signature(letters, family),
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
        let kind = match builtin {
            Builtin::StringLength | Builtin::StringCompare => {
                ExprKind::Integer(Bits::new(self.unit.evaluator(true, false).builtin(builtin, arguments, ty)?.bits()?))
            }
            Builtin::ComplexPart(is_imaginary) => ExprKind::Part(arguments.first()?, is_imaginary),
            Builtin::Conjugate => ExprKind::Complement(arguments.first()?),
            _ => ExprKind::Builtin(builtin, arguments),
        };
        Some(Expr { kind, ty, location })
    }
}
