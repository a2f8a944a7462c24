//! GNU and standard attributes: what each means for a declaration or its type.

use crate::*;
use sancc_options::{Features, OPTIONAL_PASSES, Sanitizers, Visibility};
use syntax::Derivation;

bitflags::bitflags! {
    /// The attributes that take no arguments worth keeping. Each constant is its attribute's name in capitals.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Attribute: u64 {
        const ALWAYS_INLINE = 1 << 0;
        const COLD = 1 << 1;
        const COMMON = 1 << 2;
        const CONST = 1 << 3;
        const DEPRECATED = 1 << 4;
        const DISABLE_SANITIZER_INSTRUMENTATION = 1 << 5;
        const DISABLE_TAIL_CALLS = 1 << 6;
        const FALLTHROUGH = 1 << 7;
        const GNU_INLINE = 1 << 8;
        const MALLOC = 1 << 9;
        const MAY_ALIAS = 1 << 10;
        const MINSIZE = 1 << 11;
        const NAKED = 1 << 12;
        const NO_BUILTIN = 1 << 13;
        const NO_SIMPLIFY_CFG = 1 << 14;
        const NO_SPECULATIVE_CODE_MOTION = 1 << 15;
        const NO_STACK_PROTECTOR = 1 << 16;
        const NOCOMMON = 1 << 17;
        const NOINLINE = 1 << 18;
        const NORETURN = 1 << 19;
        const OPTIMIZE_FOR_FUZZING = 1 << 20;
        const OPTNONE = 1 << 21;
        const PACKED = 1 << 22;
        const PURE = 1 << 23;
        const REFINE_VALUE_RANGE_WITH_ORIGINAL_VAR = 1 << 24;
        const RETAIN = 1 << 25;
        const RETURNS_NONNULL = 1 << 26;
        const RETURNS_TWICE = 1 << 27;
        const TRANSPARENT_UNION = 1 << 28;
        const UNAVAILABLE = 1 << 29;
        const UNINITIALIZED = 1 << 30;
        const UNUSED = 1 << 31;
        const USED = 1 << 32;
        const WARN_UNUSED_RESULT = 1 << 33;
        const WEAK = 1 << 34;
        const WEAKREF = 1 << 35;
        const OVERLOADABLE = 1 << 36;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attributes<'a> {
    pub flags: Attribute,
    /// 0 if none was asked for.
    pub alignment: u32,
    pub visibility: Option<Visibility>,
    /// Bit N says that argument N, counted from 0, may not be null.
    pub nonnull: u32,
    /// For a function like `printf` or `scanf`: the positions, from 1, of the format and of its first argument.
    pub(crate) format: Option<(FormatKind, u8, u8)>,
    rare: Option<&'a RareAttributes<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct RareAttributes<'a> {
    pub section: Option<&'a str>,
    pub tls_model: Option<&'a str>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub no_sanitize: Sanitizers,
    pub no_coverage: bool,
    /// Bit N stands for entry N of `OPTIONAL_PASSES`.
    pub disabled_passes: u64,
    pub features: Features,
    pub result_alignment: Option<ResultAlignment>,
    pub(crate) alias: Option<Symbol>,
    pub(crate) resolver: Option<Symbol>,
    pub(crate) cleanup: Option<(GlobalId, Location)>,
}

impl<'a> Attributes<'a> {
    #[inline]
    pub fn has(&self, attribute: Attribute) -> bool {
        self.flags.intersects(attribute)
    }

    pub fn rare(&self) -> RareAttributes<'a> {
        self.rare.copied().unwrap_or_default()
    }
}

/// Attributes that have arguments or other names.
const SPECIAL: &str = "alias aligned alloc_align assume_aligned cleanup constructor destructor disable_passes format \
    ifunc maybe_unused mode no_address_safety_analysis no_sanitize no_sanitize_address no_sanitize_memory \
    no_sanitize_thread nodiscard nonnull section target tls_model vector_size visibility weak_import";

/// Hints, which no correct program can tell from their absence.
const HINTS: &str = "align_value alloc_size analyzer_noreturn annotate artificial cdecl counted_by diagnose_if \
    enum_extensibility error fastcall flag_enum flatten force_align_arg_pointer format_arg hot leaf min_vector_width \
    no_instrument_function no_profile_instrument_function no_split_stack nodebug noduplicate noescape nomerge nothrow \
    regparm sentinel stdcall sysv_abi warn_unused warning";

/// These speak only to clang's analyses of locks and of ownership, and headers use them wherever they see `__clang__`.
const ANNOTATIONS: &str = "acquire_capability acquire_shared_capability acquired_after acquired_before \
    assert_capability assert_exclusive_lock assert_shared_capability assert_shared_lock capability \
    exclusive_lock_function exclusive_locks_required exclusive_trylock_function guarded_by guarded_var lock_returned \
    lockable locks_excluded no_thread_safety_analysis ownership_holds ownership_returns ownership_takes pt_guarded_by \
    pt_guarded_var release_capability release_generic_capability release_shared_capability requires_capability \
    requires_shared_capability scoped_lockable shared_capability shared_lock_function shared_locks_required \
    shared_trylock_function try_acquire_capability try_acquire_shared_capability unlock_function";

/// To ignore these would change what the program does.
const UNSUPPORTED: &str = "address_space ext_vector_type interrupt ms_abi ms_struct musttail no_caller_saved_registers \
    pass_object_size preserve_all preserve_most preserve_none regcall target_clones vectorcall";

pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

fn flag_named(name: &str) -> Option<Attribute> {
    <Attribute as bitflags::Flags>::FLAGS
        .iter()
        .find(|flag| flag.name().eq_ignore_ascii_case(name))
        .map(|flag| *flag.value())
}

pub(crate) fn is_known(name: &str) -> bool {
    flag_named(name).is_some() || is_listed(SPECIAL, name) || is_listed(HINTS, name) || is_listed(ANNOTATIONS, name)
}

fn plain_name(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

impl<'a> Sema<'_, 'a> {
    /// Adds the written attributes to `result`.
    #[inline]
    pub(crate) fn attributes(&mut self, mut result: Attributes<'a>, list: syntax::Attributes) -> Attributes<'a> {
        for attribute in list {
            self.attribute(&mut result, attribute);
        }
        result
    }

    /// Adds those of a function's declarator, with what its parameters and the typedefs of `base` say about it.
    pub(crate) fn function_attributes(
        &mut self,
        mut result: Attributes<'a>,
        base: Type,
        declarator: &syntax::Declarator,
    ) -> Attributes<'a> {
        let is_function = |derivation: &Derivation| matches!(derivation, Derivation::Function(_));
        for attribute in declarator.attributes {
            let (earlier, inner) = (result.flags, usize::from(attribute.inner_derivations));
            self.attribute(&mut result, attribute);
            // In `void (NORETURN *handler(void))(int)`, it is the result that does not return.
            let types = &self.unit.types;
            let targets = || std::iter::successors(Some(base), |&ty| types.pointee(ty));
            if inner > 0
                && (declarator.derivations.iter().skip(inner).any(is_function)
                    || targets().any(|ty| types.function(ty).is_some()))
            {
                result.flags.set(Attribute::NORETURN, earlier.contains(Attribute::NORETURN));
            }
        }
        let Some(Derivation::Function(parameters)) = declarator.derivations.first() else {
            let mut typedefs = self.unit.types.typedefs_of(base);
            result.flags.extend(typedefs.any(|typedef| typedef.is_noreturn).then_some(Attribute::NORETURN));
            return result;
        };
        for (index, parameter) in parameters.declarations.iter().enumerate().take(32) {
            let mut written = parameter.specifiers.attributes.iter().chain(parameter.declarator.attributes);
            let is_nonnull = |attribute: &syntax::Attribute| {
                attribute.arguments.is_empty() && plain_name(&self.name(attribute.name.symbol)) == "nonnull"
            };
            result.nonnull |= u32::from(written.any(is_nonnull)) << index;
        }
        result
    }

    fn attribute(&mut self, result: &mut Attributes<'a>, attribute: &syntax::Attribute) -> Option<()> {
        let (spelling, location) = (self.name(attribute.name.symbol), attribute.name.location);
        let is_ours = matches!(plain_name(&self.name(attribute.namespace)), "" | "gnu" | "clang" | "_Clang" | "sancc");
        let name = if is_ours { plain_name(&spelling) } else { "" };
        match name {
            "nothrow" | "leaf" | "mode" | "vector_size" => {}
            "nonnull" if attribute.arguments.is_empty() => result.nonnull = u32::MAX,
            "nonnull" => {
                for index in 0..attribute.arguments.len() {
                    result.nonnull |=
                        1u32.checked_shl((self.number_argument(attribute, index)? as u32).wrapping_sub(1)).unwrap_or(0);
                }
            }
            "aligned" if attribute.arguments.is_empty() => result.alignment = result.alignment.max(16),
            "aligned" => {
                let alignment = self.number_argument(attribute, 0)?;
                result.alignment = result.alignment.max(self.checked_alignment(alignment, location)?);
            }
            "format" => {
                let (text, first) =
                    (self.number_argument(attribute, 1)? as u8, self.number_argument(attribute, 2)? as u8);
                result.format = match plain_name(&self.word_argument(attribute)?) {
                    "printf" => Some((FormatKind::Print, text, first)),
                    "scanf" => Some((FormatKind::Scan, text, first)),
                    _ => None,
                };
            }
            "visibility" => match Visibility::named(self.string_argument(attribute, 0)?.as_bytes()) {
                None => self.warn(Warning::IgnoredAttributes, location, "unknown visibility ignored"),
                visibility => result.visibility = visibility,
            },
            "maybe_unused" => result.flags |= Attribute::UNUSED,
            "nodiscard" => result.flags |= Attribute::WARN_UNUSED_RESULT,
            "_Noreturn" => result.flags |= Attribute::NORETURN,
            "weak_import" => result.flags |= Attribute::WEAK,
            "weakref" => {
                result.flags |= Attribute::WEAKREF | Attribute::WEAK;
                attribute.arguments.first()?;
                result.rare = self.rare_attribute(result.rare(), "alias", attribute);
            }
            _ => match flag_named(name) {
                Some(flag) => result.flags |= flag,
                None if is_listed(SPECIAL, name) => result.rare = self.rare_attribute(result.rare(), name, attribute),
                None if is_listed(HINTS, name) || is_listed(ANNOTATIONS, name) => {}
                None if is_listed(UNSUPPORTED, name) => {
                    self.error(location, format!("the '{name}' attribute is not supported"))
                }
                None => {
                    self.warn(Warning::UnknownAttributes, location, format!("unknown attribute '{spelling}' ignored"))
                }
            },
        }
        Some(())
    }

    fn rare_attribute(
        &mut self,
        mut rare: RareAttributes<'a>,
        name: &str,
        attribute: &syntax::Attribute,
    ) -> Option<&'a RareAttributes<'a>> {
        let (location, count) = (attribute.name.location, attribute.arguments.len());
        match name {
            "section" => rare.section = Some(self.string_argument(attribute, 0)?),
            "tls_model" => {
                rare.tls_model = Some(self.string_argument(attribute, 0)?);
                if !matches!(rare.tls_model?, "global-dynamic" | "local-dynamic" | "initial-exec" | "local-exec") {
                    self.error(location, "unknown tls_model");
                }
            }
            "alias" | "ifunc" => {
                let target = self.string_argument(attribute, 0)?;
                *(if name == "ifunc" { &mut rare.resolver } else { &mut rare.alias }) =
                    Some(self.context.names.intern(target.as_bytes()));
            }
            "constructor" | "destructor" => {
                let priority =
                    if count == 0 { u16::MAX } else { self.number_argument(attribute, 0)?.clamp(0, 65535) as u16 };
                *(if name == "constructor" { &mut rare.constructor } else { &mut rare.destructor }) = Some(priority);
            }
            "cleanup" => {
                if self.language.exceptions {
                    self.error(
                        location,
                        "'cleanup' is not supported with -fexceptions: it would not run during unwinding",
                    );
                }
                let function = self.argument(attribute, 0).map(|argument| self.value(argument))?;
                rare.cleanup = function.addressed_global().map(|id| (id, location));
                if rare.cleanup.is_none() && !function.ty.is_error() {
                    self.error(location, "'cleanup' argument is not a function");
                }
            }
            "assume_aligned" => {
                let alignment = self.number_argument(attribute, 0)?;
                let offset = if count > 1 { self.number_argument(attribute, 1)? as i64 } else { 0 };
                rare.result_alignment =
                    Some(ResultAlignment::Fixed { alignment: self.checked_alignment(alignment, location)?, offset });
            }
            "alloc_align" => {
                let index = (self.number_argument(attribute, 0)? as u32).wrapping_sub(1);
                rare.result_alignment = Some(ResultAlignment::Argument(index));
            }
            "no_sanitize_address" | "no_address_safety_analysis" => rare.no_sanitize |= Sanitizers::ADDRESS,
            "no_sanitize_memory" => rare.no_sanitize |= Sanitizers::MEMORY,
            "no_sanitize_thread" => rare.no_sanitize |= Sanitizers::THREAD,
            _ => {
                for index in 0..count.max(1) {
                    for word in self.string_argument(attribute, index)?.split(',').map(str::trim) {
                        self.listed_word(&mut rare, name, word, location);
                    }
                }
            }
        }
        Some(self.keep(rare))
    }

    /// One of the names that `no_sanitize`, `disable_passes` or `target` lists.
    fn listed_word(&mut self, rare: &mut RareAttributes, attribute: &str, word: &str, location: Location) {
        match attribute {
            "no_sanitize" => match Sanitizers::named(word) {
                Some(sanitizers) => rare.no_sanitize |= sanitizers,
                None if word == "coverage" => rare.no_coverage = true,
                None if word.starts_with("cfi") || word.starts_with("nullability") => {}
                None => self.warn(Warning::UnknownSanitizers, location, format!("unknown sanitizer '{word}' ignored")),
            },
            "disable_passes" => match OPTIONAL_PASSES.iter().position(|&pass| pass == word) {
                Some(index) => rare.disabled_passes |= 1 << index,
                None => self.error(
                    location,
                    format!("'{word}' is not a pass that can be disabled; those are: {}", OPTIONAL_PASSES.join(", ")),
                ),
            },
            // Code that uses fewer extensions than it may is still right.
            _ => rare.features |= Features::named(word).unwrap_or_default().with_implied(),
        }
    }

    /// What holds after a redeclaration.
    pub(crate) fn merge_attributes(&self, old: Attributes<'a>, new: Attributes<'a>) -> Attributes<'a> {
        let rare = match (old.rare, new.rare) {
            (Some(old), Some(new)) => Some(self.keep(RareAttributes {
                section: new.section.or(old.section),
                tls_model: new.tls_model.or(old.tls_model),
                constructor: new.constructor.or(old.constructor),
                destructor: new.destructor.or(old.destructor),
                no_sanitize: new.no_sanitize | old.no_sanitize,
                no_coverage: new.no_coverage || old.no_coverage,
                disabled_passes: new.disabled_passes | old.disabled_passes,
                features: new.features | old.features,
                result_alignment: new.result_alignment.or(old.result_alignment),
                alias: new.alias.or(old.alias),
                resolver: new.resolver.or(old.resolver),
                cleanup: None,
            })),
            (old, new) => new.or(old),
        };
        Attributes {
            flags: old.flags | new.flags,
            alignment: old.alignment.max(new.alignment),
            visibility: old.visibility.or(new.visibility),
            nonnull: old.nonnull | new.nonnull,
            format: new.format.or(old.format),
            rare,
        }
    }

    pub(crate) fn checked_alignment(&mut self, alignment: i128, location: Location) -> Option<u32> {
        match u32::try_from(alignment).ok().filter(|&alignment| alignment <= 1 << 28) {
            Some(alignment) if alignment.is_power_of_two() => return Some(alignment),
            None if alignment > 0 => self.error(location, "requested alignment exceeds the limit of 268435456 bytes"),
            _ => self.error(location, "requested alignment is not a power of 2"),
        }
        None
    }

    fn argument<'s>(&mut self, attribute: &syntax::Attribute<'s>, index: usize) -> Option<&'s syntax::Expr<'s>> {
        if index >= attribute.arguments.len() {
            self.error(
                attribute.name.location,
                format!("'{}' attribute needs more arguments", self.name(attribute.name.symbol)),
            );
        }
        attribute.arguments.get(index)
    }

    fn number_argument(&mut self, attribute: &syntax::Attribute, index: usize) -> Option<i128> {
        let argument = self.argument(attribute, index)?;
        Some(self.integer_constant(argument, "attribute argument")?.0)
    }

    fn string_argument(&mut self, attribute: &syntax::Attribute, index: usize) -> Option<&'a str> {
        let argument = self.argument(attribute, index)?;
        self.text_of(argument.without_parens())
    }

    fn word_argument(&mut self, attribute: &syntax::Attribute) -> Option<std::borrow::Cow<'a, str>> {
        let syntax::ExprKind::Identifier(word) = self.argument(attribute, 0)?.kind else {
            self.error(
                attribute.name.location,
                format!("'{}' attribute requires an identifier", self.name(attribute.name.symbol)),
            );
            return None;
        };
        Some(self.name(word))
    }

    /// Applies `mode` and `vector_size`, which change the type that a declarator starts from.
    #[inline]
    pub(crate) fn apply_type_attributes(&mut self, mut ty: Type, list: syntax::Attributes) -> Type {
        for attribute in list {
            let changed = match self.context.names.bytes(attribute.name.symbol) {
                b"mode" | b"__mode__" => self.type_of_mode(ty, attribute),
                b"vector_size" | b"__vector_size__" => self
                    .number_argument(attribute, 0)
                    .and_then(|size| self.vector_type(ty.bare(), size, attribute.name.location)),
                _ => continue,
            };
            ty = self.unit.types.qualified(changed.unwrap_or(Type::ERROR), ty.qualifiers());
        }
        ty
    }

    pub(crate) fn vector_type(&mut self, element: Type, size: i128, location: Location) -> Option<Type> {
        let types = &self.unit.types;
        let lane = i128::from(types.size(element));
        let message = if !types.is_real(element) || types.integer(element).is_some_and(|it| it.rank <= Rank::Bool) {
            format!("invalid vector element type {}", self.show(element))
        } else if size <= 0 || size % lane != 0 {
            "vector size is not a positive multiple of the element's size".to_owned()
        } else if size > 4096 || size.count_ones() != 1 {
            "vectors whose size is not a power of 2 of at most 4096 bytes are not supported".to_owned()
        } else {
            let element = types.canonical(element);
            return Some(self.unit.types.intern(TypeKind::Vector(element, (size / lane) as u32)));
        };
        self.error(location, message);
        None
    }

    fn type_of_mode(&mut self, ty: Type, attribute: &syntax::Attribute) -> Option<Type> {
        let word = self.word_argument(attribute)?;
        let mode = plain_name(&word);
        let lane_mode =
            mode.strip_prefix('V').map_or(mode, |rest| rest.trim_start_matches(|digit: char| digit.is_ascii_digit()));
        let types = &mut self.unit.types;
        let integer = |bits: u64| Types::integer_of(bits, types.is_signed(ty));
        let lane = match lane_mode {
            "QI" | "byte" => integer(8),
            "HI" => integer(16),
            "SI" => integer(32),
            "DI" | "word" | "pointer" | "unwind_word" => integer(64),
            "TI" => integer(128),
            "SF" | "SC" => Some(Type::FLOAT),
            "DF" | "DC" => Some(Type::DOUBLE),
            "XF" | "XC" => Some(Type::LONG_DOUBLE),
            "TF" | "TC" => Some(Type::FLOAT128),
            _ => None,
        };
        let Some(lane) = lane.filter(|&lane| types.is_arithmetic(ty) && types.is_integer(lane) == types.is_integer(ty))
        else {
            self.error(
                attribute.name.location,
                format!("machine mode '{mode}' is unknown or does not suit {}", self.show(ty)),
            );
            return None;
        };
        match mode[..mode.len() - lane_mode.len()].trim_start_matches('V').parse::<u16>() {
            Ok(count) => self.vector_type(
                lane,
                i128::from(count) * i128::from(self.unit.types.size(lane)),
                attribute.name.location,
            ),
            Err(_) if mode.ends_with('C') => Some(types.intern(TypeKind::Complex(lane))),
            Err(_) => Some(lane),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FormatKind {
    Print,
    Scan,
}
