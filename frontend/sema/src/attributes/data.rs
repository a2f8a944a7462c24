//! What the attributes of one declaration come to.

use crate::{CallCondition, GlobalId, PassedSize, ResultAlignment, Sema, Type, syntax};
use sancc_options::{CodeOverrides, Features, MacosVersion, Sanitizers, Visibility};
use sancc_source::{Location, Symbol};

bitflags::bitflags! {
    /// The attributes that take no arguments worth keeping. Each constant is its attribute's name in capitals.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Attribute: u64 {
        const NO_PROFILE_INSTRUMENT_FUNCTION = 1 << 59;
        const NO_INSTRUMENT_FUNCTION = 1 << 60;
        const MS_STRUCT = 1 << 61;
        const ALWAYS_INLINE = 1 << 0;
        const COLD = 1 << 1;
        const HOT = 1 << 46;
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
        const FLATTEN = 1 << 37;
        const FORCE_ALIGN_ARG_POINTER = 1 << 38;
        const MUSTTAIL = 1 << 39;
        const NODEBUG = 1 << 40;
        /// `diagnose_if` or `enable_if`, which are read once the parameters are known.
        const HAS_CONDITIONS = 1 << 41;
        /// On Darwin: it may be null, unless this file defines it.
        const WEAK_IMPORT = 1 << 42;
        /// The oldest system that the code is for does not have it yet.
        const INTRODUCED_LATER = 1 << 43;
        const PRESERVE_ACCESS_INDEX = 1 << 44;
        const PRESERVE_STATIC_OFFSET = 1 << 45;
    }
}

const _: () = assert!(
    Attribute::all().bits().count_ones() as usize == <Attribute as bitflags::Flags>::FLAGS.len(),
    "two attributes have one bit"
);

impl Attribute {
    /// A use of what has one of these is reported.
    pub(crate) const DISCOURAGED: Self = Self::DEPRECATED.union(Self::UNAVAILABLE).union(Self::INTRODUCED_LATER);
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
    pub(crate) rare: Option<&'a RareAttributes<'a>>,
}

#[derive(Clone, Copy)]
pub struct RareAttributes<'a> {
    pub section: Option<&'a str>,
    pub tls_model: Option<&'a str>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub no_sanitize: Sanitizers,
    pub no_coverage: bool,
    /// Sorted, each once.
    pub disabled_passes: &'a [&'a str],
    /// Those of `btf_decl_tag`.
    pub tags: &'a [&'a str],
    pub features: Features,
    pub removed_features: Features,
    /// Those of `target("arch=")`, which take the place of the command line's.
    pub processor_features: Option<Features>,
    /// The best first, and last the one for any processor.
    pub clones: &'a [super::TargetClone<'a>],
    pub code: CodeOverrides,
    pub result_alignment: Option<ResultAlignment>,
    /// `alloc_size`: the arguments, counted from 0, whose product is the size of the result's block.
    pub allocation_size: &'a [usize],
    /// What to say of a call that survives optimization, and whether that is an error.
    pub complaint: Option<(&'a str, bool)>,
    pub passed_sizes: &'a [PassedSize],
    /// The function's type with the parameters that carry those sizes.
    pub full_type: Option<Type>,
    pub(crate) conditions: &'a [CallCondition<'a>],
    /// Why it is deprecated or unavailable.
    pub(crate) reason: Option<&'a str>,
    /// With `INTRODUCED_LATER`, the first system that has it.
    pub(crate) introduced: Option<MacosVersion>,
    pub(crate) counted_by: Option<syntax::Name>,
    /// How many arguments follow the null one, and how many named parameters count as variable arguments.
    pub(crate) sentinel: Option<(u32, u32)>,
    /// `format_arg`: the position, from 1, of the format that the result is a translation of.
    pub(crate) format_argument: Option<u8>,
    /// Each parameter, counted from 0, that is written `[static N]`, with its N.
    pub(crate) least_lengths: &'a [(u32, u64)],
    pub(crate) alias: Option<Symbol>,
    pub(crate) resolver: Option<Symbol>,
    pub(crate) cleanup: Option<(GlobalId, Location)>,
}

impl RareAttributes<'_> {
    pub(crate) const NONE: Self = Self {
        section: None,
        tls_model: None,
        constructor: None,
        destructor: None,
        no_sanitize: Sanitizers::empty(),
        no_coverage: false,
        disabled_passes: &[],
        tags: &[],
        features: Features::empty(),
        removed_features: Features::empty(),
        processor_features: None,
        clones: &[],
        code: CodeOverrides::NONE,
        result_alignment: None,
        allocation_size: &[],
        complaint: None,
        passed_sizes: &[],
        full_type: None,
        conditions: &[],
        reason: None,
        introduced: None,
        counted_by: None,
        sentinel: None,
        format_argument: None,
        least_lengths: &[],
        alias: None,
        resolver: None,
        cleanup: None,
    };

    /// Which of the arguments that the source shows a call's `index`th is. A passed size is none of them.
    pub fn written_position(&self, index: usize) -> Option<usize> {
        let places = || self.passed_sizes.iter().zip(1..).map(|(size, hidden)| size.parameter + hidden);
        places().all(|place| place != index).then(|| index - places().filter(|&place| place < index).count())
    }
}

fn later_or_earlier<'a, T>(later: &'a [T], earlier: &'a [T]) -> &'a [T] {
    if later.is_empty() { earlier } else { later }
}

impl<'a> Attributes<'a> {
    #[inline]
    pub fn has(&self, attribute: Attribute) -> bool {
        self.flags.intersects(attribute)
    }

    #[inline]
    pub fn rare(&self) -> &'a RareAttributes<'a> {
        self.rare.unwrap_or(&RareAttributes::NONE)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FormatKind {
    Print,
    Scan,
    /// `strftime`, whose format takes no arguments.
    Time,
}

impl<'a> Sema<'_, 'a> {
    pub(super) fn sorted_union(&self, left: &[&'a str], right: &[&'a str]) -> &'a [&'a str] {
        let mut names = [left, right].concat();
        names.sort_unstable();
        names.dedup();
        self.keep_all(&names)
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
                disabled_passes: self.sorted_union(new.disabled_passes, old.disabled_passes),
                tags: self.joined_tags(old.tags, new.tags),
                features: new.features | old.features,
                code: new.code.after(old.code),
                result_alignment: new.result_alignment.or(old.result_alignment),
                removed_features: new.removed_features | old.removed_features,
                clones: later_or_earlier(new.clones, old.clones),
                processor_features: new.processor_features.or(old.processor_features),
                allocation_size: later_or_earlier(new.allocation_size, old.allocation_size),
                complaint: new.complaint.or(old.complaint),
                passed_sizes: later_or_earlier(new.passed_sizes, old.passed_sizes),
                full_type: new.full_type.or(old.full_type),
                conditions: later_or_earlier(new.conditions, old.conditions),
                reason: new.reason.or(old.reason),
                introduced: new.introduced.or(old.introduced),
                counted_by: None,
                sentinel: new.sentinel.or(old.sentinel),
                format_argument: new.format_argument.or(old.format_argument),
                least_lengths: later_or_earlier(new.least_lengths, old.least_lengths),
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
}
