//! The one table of the C library's functions: their types, what they do, and which the sanitizers' runtimes see.
//!
//! A row speaks only of a function whose type agrees with its prototype. A program may give the name to another.

pub mod ranges;

use crate::Standard;

/// What is known of one function. Arguments are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LibraryFunction {
    /// The result's letter, then the parameters', then `.` if more may follow:
    ///
    /// `v` void, `b` bool, `i` int, `u` unsigned, `l` long, `L` size_t, `x` long long, `d` double, `p` and `P` pointers
    /// to anything, `s` and `S` to `char` (the capitals to `const`), `I` to int, `V` a `va_list`; `T` the type that
    /// `precision` names, `C` its complex type, and `t` a pointer to it.
    pub prototype: &'static str,
    pub precision: Precision,
    pub effects: LibraryEffects,
    /// With `LibraryEffects::Ranges`, all the memory that it touches.
    pub reads: &'static [MemoryRange],
    pub writes: Option<MemoryRange>,
    /// It writes just what it reads.
    pub copies: bool,
    /// The arguments whose product is the size of the block that it returns.
    pub allocates: &'static [u8],
    pub format: Option<Format>,
    /// Of a `__NAME_chk`: the arguments that `NAME` lacks.
    pub fortified_arguments: &'static [u8],
    /// Of a `__NAME_chk`: the argument that says how much room there is, and what must fit in it.
    pub limit: Option<(u8, Need)>,
    /// It ends the program, or may, by way of `exit`, which is when leaks are looked for.
    pub may_exit: bool,
    /// The runtimes replace it with one that checks its ranges.
    pub is_intercepted: bool,
    /// It has a `__builtin_` name, and a call declares it rightly.
    pub is_builtin: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Float,
    Double,
    LongDouble,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryEffects {
    Unknown,
    /// It does nothing but read and write its ranges. A fortified one may also end the program.
    Ranges,
    NeverReturns,
    ReturnsTwice,
}

/// The bytes that start at the argument `pointer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryRange {
    pub pointer: u8,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// As many as this argument says.
    Count(u8),
    /// As many as the string at this argument has, with its terminator.
    String(u8),
    /// It depends on the data in some other way.
    Some,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// The product of these arguments, times a constant.
    Product(&'static [u8], u8),
    /// The string that the call leaves at this argument, whose characters have so many bytes.
    String(u8, u8),
}

/// With the position of the format. Its arguments follow it, unless they come as a `va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Print(u8),
    Scan(u8),
}

const fn counted(pointer: u8, count: u8) -> MemoryRange {
    MemoryRange { pointer, extent: Extent::Count(count) }
}

const fn string(pointer: u8, measured: u8) -> MemoryRange {
    MemoryRange { pointer, extent: Extent::String(measured) }
}

const fn some(pointer: u8) -> MemoryRange {
    MemoryRange { pointer, extent: Extent::Some }
}

const fn row(prototype: &'static str) -> LibraryFunction {
    LibraryFunction {
        prototype,
        precision: Precision::Double,
        effects: LibraryEffects::Unknown,
        reads: &[],
        writes: None,
        copies: false,
        allocates: &[],
        format: None,
        fortified_arguments: &[],
        limit: None,
        may_exit: false,
        is_intercepted: false,
        is_builtin: true,
    }
}

/// A `__NAME_chk` that has no `__builtin_` name, and whose last added argument is the room for the product of `count`.
const fn checked(prototype: &'static str, added: &'static [u8], count: &'static [u8]) -> LibraryFunction {
    let row = row("").fortified(prototype, added).no_builtin();
    if count.is_empty() { row } else { row.limiting(added[added.len() - 1], Need::Product(count, 1)) }
}

impl LibraryFunction {
    const fn with(self, effects: LibraryEffects) -> Self {
        Self { effects, ..self }
    }

    const fn pure(self) -> Self {
        self.with(LibraryEffects::Ranges)
    }

    const fn reading(self, reads: &'static [MemoryRange]) -> Self {
        Self { reads, ..self.pure() }
    }

    const fn writing(self, range: MemoryRange) -> Self {
        Self { writes: Some(range), ..self.pure() }
    }

    const fn copying(self, source: &'static [MemoryRange; 1], destination: u8) -> Self {
        Self { copies: true, ..self.reading(source).writing(MemoryRange { pointer: destination, ..source[0] }) }
    }

    const fn allocating(self, allocates: &'static [u8]) -> Self {
        Self { allocates, ..self }
    }

    const fn formatting(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    const fn fortified(self, prototype: &'static str, fortified_arguments: &'static [u8]) -> Self {
        Self { prototype, fortified_arguments, is_intercepted: false, ..self }
    }

    const fn limiting(self, room: u8, need: Need) -> Self {
        Self { limit: Some((room, need)), ..self }
    }

    const fn exiting(self) -> Self {
        Self { may_exit: true, ..self }
    }

    const fn intercepted(self) -> Self {
        Self { is_intercepted: true, ..self }
    }

    const fn no_builtin(self) -> Self {
        Self { is_builtin: false, ..self }
    }

    pub fn named(name: &str) -> Option<Self> {
        let suffixed =
            |suffix: char, precision: Precision| Some(Self { precision, ..*mathematics(name.strip_suffix(suffix)?)? });
        let plain = general(name).or_else(|| mathematics(name)).copied();
        plain.or_else(|| suffixed('f', Precision::Float)).or_else(|| suffixed('l', Precision::LongDouble))
    }

    /// Every name in the table.
    pub fn names() -> impl Iterator<Item = String> {
        let suffixed = MATHEMATICS.iter().flat_map(|name| ["", "f", "l"].map(|suffix| format!("{name}{suffix}")));
        GENERAL.iter().map(|&name| name.to_owned()).chain(suffixed)
    }

    pub fn result(&self) -> u8 {
        self.prototype.as_bytes()[0]
    }

    pub fn parameters(&self) -> &'static [u8] {
        &self.prototype.trim_end_matches('.').as_bytes()[1..]
    }

    pub fn is_variadic(&self) -> bool {
        self.prototype.ends_with('.')
    }

    pub fn touches_memory(&self) -> bool {
        !self.reads.is_empty() || self.writes.is_some()
    }
}

/// `NAME`, for `__NAME_chk`.
pub fn plain_twin(fortified: &str) -> Option<&str> {
    fortified.strip_prefix("__")?.strip_suffix("_chk")
}

/// Makes a lookup, which every declaration in every header goes through, and the list of its names.
macro_rules! table {
    ($lookup:ident, $names:ident; $($($name:literal)+ => $row:expr;)*) => {
        fn $lookup(name: &str) -> Option<&'static LibraryFunction> {
            Some(match name {
                $($($name)|+ => &const { $row },)*
                _ => return None,
            })
        }

        const $names: &[&str] = &[$($($name,)+)*];
    };
}

const MEMCPY: LibraryFunction = row("ppPL").copying(&[counted(1, 2)], 0);
const MEMSET: LibraryFunction = row("ppiL").writing(counted(0, 2));
const STRCPY: LibraryFunction = row("ssS").copying(&[string(1, 1)], 0);
const STRCAT: LibraryFunction = row("ssS").reading(&const { [string(0, 0), string(1, 1)] }).writing(some(0));
const STRNCPY: LibraryFunction = row("ssSL").reading(&const { [some(1)] }).writing(counted(0, 2));
const STRNCAT: LibraryFunction = row("ssSL").reading(&const { [string(0, 0), some(1)] }).writing(some(0));

table! {
    general, GENERAL;
    "abort" => row("v").with(LibraryEffects::NeverReturns);
    "exit" => row("vi").with(LibraryEffects::NeverReturns).exiting();
    "_exit" "_Exit" => row("vi").with(LibraryEffects::NeverReturns);
    "err" "errx" => row("viS.").with(LibraryEffects::NeverReturns).exiting().no_builtin();
    "verr" "verrx" => row("viSV").with(LibraryEffects::NeverReturns).exiting().no_builtin();
    "error" => row("viiS.").exiting().no_builtin();
    "error_at_line" => row("viiSuS.").exiting().no_builtin();
    "__assert_fail" => row("vSSuS").with(LibraryEffects::NeverReturns).no_builtin();
    "__longjmp_chk" => row("vpi").with(LibraryEffects::NeverReturns).no_builtin();
    "longjmp" "_longjmp" "siglongjmp" => row("vpi").with(LibraryEffects::NeverReturns).no_builtin();
    "setjmp" "_setjmp" "__setjmp" "getcontext" "savectx" => row("ip").with(LibraryEffects::ReturnsTwice).no_builtin();
    "sigsetjmp" "__sigsetjmp" => row("ipi").with(LibraryEffects::ReturnsTwice).no_builtin();
    "vfork" "__vfork" => row("i").with(LibraryEffects::ReturnsTwice).no_builtin();

    "alloca" => row("pL");
    "malloc" => row("pL").allocating(&[0]).intercepted();
    "calloc" => row("pLL").allocating(&[0, 1]).intercepted();
    "aligned_alloc" => row("pLL").allocating(&[1]).intercepted();
    "memalign" => row("pLL").allocating(&[1]).intercepted().no_builtin();
    "realloc" => row("ppL").allocating(&[1]).intercepted();
    "reallocarray" => row("ppLL").allocating(&[1, 2]).intercepted().no_builtin();
    "free" => row("vp").intercepted();

    "memcpy" "memmove" => MEMCPY.intercepted();
    "mempcpy" => MEMCPY;
    "__mempcpy" => MEMCPY.no_builtin();
    "bcopy" => row("vPpL").copying(&const { [counted(0, 2)] }, 1);
    "memset" => MEMSET.intercepted();
    "bzero" => row("vpL").writing(counted(0, 1)).intercepted();
    "memcmp" "bcmp" => row("iPPL").reading(&const { [counted(0, 2), counted(1, 2)] }).intercepted();
    "memchr" => row("pPiL").reading(&const { [some(0)] }).intercepted();
    "memrchr" => row("pPiL").reading(&const { [some(0)] }).intercepted().no_builtin();
    "strcpy" => STRCPY.intercepted();
    "stpcpy" => STRCPY;
    "strcat" => STRCAT.intercepted();
    "strncpy" => STRNCPY.intercepted();
    "stpncpy" => STRNCPY;
    "strncat" => STRNCAT.intercepted();
    "strcmp" => row("iSS").reading(&const { [some(0), some(1)] }).intercepted();
    "strncmp" => row("iSSL").reading(&const { [some(0), some(1)] }).intercepted();
    "strcasecmp" => row("iSS").intercepted();
    "strncasecmp" => row("iSSL").intercepted();
    "strlen" => row("LS").reading(&const { [string(0, 0)] }).intercepted();
    "strnlen" => row("LSL").reading(&const { [some(0)] }).intercepted();
    "strspn" "strcspn" => row("LSS").reading(&const { [some(0), string(1, 1)] }).intercepted();
    "strchr" "strrchr" => row("sSi").reading(&const { [some(0)] }).intercepted();
    "index" "rindex" => row("sSi");
    "strstr" "strpbrk" => row("sSS").reading(&const { [some(0), string(1, 1)] }).intercepted();
    "strdup" => row("sS").intercepted();
    "strndup" => row("sSL").intercepted();

    "printf" => row("iS.").formatting(Format::Print(0)).intercepted();
    "fprintf" => row("ipS.").formatting(Format::Print(1)).intercepted();
    "sprintf" => row("isS.").formatting(Format::Print(1)).intercepted();
    "snprintf" => row("isLS.").formatting(Format::Print(2)).intercepted();
    "scanf" => row("iS.").formatting(Format::Scan(0)).intercepted();
    "fscanf" => row("ipS.").formatting(Format::Scan(1)).intercepted();
    "sscanf" => row("iSS.").formatting(Format::Scan(1)).intercepted();
    "vprintf" => row("iSV").intercepted();
    "vfprintf" => row("ipSV").intercepted();
    "vsprintf" => row("isSV").intercepted();
    "vsnprintf" => row("isLSV").intercepted();
    "puts" => row("iS").intercepted();
    "fputs" => row("iSp").intercepted();
    "fputc" => row("iip");
    "fwrite" => row("LPLLp").intercepted();

    "putchar" "isalnum" "isalpha" "isdigit" "islower" "isprint" "isspace" "isupper" "isxdigit" "tolower" "toupper"
        => row("ii");
    "abs" => row("ii").pure();
    "labs" => row("ll").pure();
    "llabs" => row("xx").pure();

    "__memcpy_chk" "__memmove_chk" "__mempcpy_chk" => MEMCPY.fortified("ppPLL", &[3]).limiting(3, Need::Product(&[2], 1));
    "__memset_chk" => MEMSET.fortified("ppiLL", &[3]).limiting(3, Need::Product(&[2], 1));
    "__strcpy_chk" "__stpcpy_chk" => STRCPY.fortified("ssSL", &[2]).limiting(2, Need::String(0, 1));
    "__strcat_chk" => STRCAT.fortified("ssSL", &[2]).limiting(2, Need::String(0, 1));
    "__strncpy_chk" "__stpncpy_chk" => STRNCPY.fortified("ssSLL", &[3]).limiting(3, Need::Product(&[2], 1));
    "__strncat_chk" => STRNCAT.fortified("ssSLL", &[3]).limiting(3, Need::String(0, 1));
    "__printf_chk" => row("").formatting(Format::Print(1)).fortified("iiS.", &[0]);
    "__fprintf_chk" => row("").formatting(Format::Print(2)).fortified("ipiS.", &[1]);
    "__sprintf_chk" => row("").formatting(Format::Print(3)).fortified("isiLS.", &[1, 2]).limiting(2, Need::String(0, 1));
    "__snprintf_chk" => row("").formatting(Format::Print(4)).fortified("isLiLS.", &[2, 3]).limiting(3, Need::Product(&[1], 1));
    "__vprintf_chk" => row("").fortified("iiSV", &[0]);
    "__vfprintf_chk" => row("").fortified("ipiSV", &[1]);
    "__vsprintf_chk" => row("").fortified("isiLSV", &[1, 2]).limiting(2, Need::String(0, 1));
    "__vsnprintf_chk" => row("").fortified("isLiLSV", &[2, 3]).limiting(3, Need::Product(&[1], 1));
    "__asprintf_chk" "__fwprintf_chk" => checked("ipiP.", &[1], &[]);
    "__vasprintf_chk" "__vfwprintf_chk" => checked("ipiPV", &[1], &[]);
    "__dprintf_chk" => checked("iiiS.", &[1], &[]);
    "__vdprintf_chk" => checked("iiiSV", &[1], &[]);
    "__syslog_chk" => checked("viiS.", &[1], &[]);
    "__vsyslog_chk" => checked("viiSV", &[1], &[]);
    "__wprintf_chk" => checked("iiP.", &[0], &[]);
    "__vwprintf_chk" => checked("iiPV", &[0], &[]);
    "__swprintf_chk" => checked("ipLiLP.", &[2, 3], &[1]);
    "__vswprintf_chk" => checked("ipLiLPV", &[2, 3], &[1]);
    "__explicit_bzero_chk" => checked("vpLL", &[2], &[1]);
    "__strlcpy_chk" "__strlcat_chk" "__wcslcpy_chk" "__wcslcat_chk" "__mbstowcs_chk" "__wcstombs_chk"
        => checked("LpPLL", &[3], &[2]);
    "__wmemcpy_chk" "__wmemmove_chk" "__wmempcpy_chk" "__wcsncpy_chk" "__wcpncpy_chk" => checked("ppPLL", &[3], &[2]);
    "__wmemset_chk" => checked("ppiLL", &[3], &[2]);
    "__wcscpy_chk" "__wcpcpy_chk" "__wcscat_chk" => checked("ppPL", &[2], &[]).limiting(2, Need::String(0, 4));
    "__wcsncat_chk" => checked("ppPLL", &[3], &[]).limiting(3, Need::String(0, 4));
    "__mbsrtowcs_chk" "__wcsrtombs_chk" => checked("LppLpL", &[4], &[2]);
    "__mbsnrtowcs_chk" "__wcsnrtombs_chk" => checked("LppLLpL", &[5], &[3]);
    "__wctomb_chk" => checked("isiL", &[2], &[]);
    "__wcrtomb_chk" => checked("LsipL", &[3], &[]);
    "__fgets_chk" "__fgets_unlocked_chk" "__fgetws_chk" "__fgetws_unlocked_chk" => checked("ppLip", &[1], &[2]);
    "__fread_chk" "__fread_unlocked_chk" => checked("LpLLLp", &[1], &[2, 3]);
    "__read_chk" => checked("lipLL", &[3], &[2]);
    "__pread_chk" "__pread64_chk" => checked("lipLlL", &[4], &[2]);
    "__recv_chk" => checked("lipLLi", &[3], &[2]);
    "__recvfrom_chk" => checked("lipLLipp", &[3], &[2]);
    "__readlink_chk" => checked("lSsLL", &[3], &[2]);
    "__readlinkat_chk" => checked("liSsLL", &[4], &[3]);
    "__realpath_chk" => checked("sSsL", &[2], &[]);
    "__getcwd_chk" => checked("ssLL", &[2], &[1]);
    "__confstr_chk" => checked("LisLL", &[3], &[2]);
    "__ttyname_r_chk" "__ptsname_r_chk" => checked("iisLL", &[3], &[2]);
    "__getlogin_r_chk" "__gethostname_chk" "__getdomainname_chk" => checked("isLL", &[2], &[1]);
    "__getgroups_chk" => checked("iipL", &[2], &[]).limiting(2, Need::Product(&[0], 4));
    "__poll_chk" => checked("ipLiL", &[3], &[]).limiting(3, Need::Product(&[1], 8));
    "__ppoll_chk" => checked("ipLPPL", &[4], &[]).limiting(4, Need::Product(&[1], 8));
    "__inet_ntop_chk" => checked("SiPsuL", &[4], &[3]);
    "__inet_pton_chk" => checked("iiSpL", &[3], &[]);
}

// These come for `double`, and with `f` and `l` after the name.
table! {
    mathematics, MATHEMATICS;
    "ceil" "fabs" "floor" "round" "trunc" => row("TT").pure();
    "acos" "acosh" "asin" "asinh" "atan" "atanh" "cbrt" "cos" "cosh" "erf" "erfc" "exp" "exp2" "exp10" "expm1" "lgamma"
    "log" "log10" "log1p" "log2" "logb" "nearbyint" "rint" "roundeven" "sin" "sinh" "sqrt" "tan" "tanh" "tgamma"
        => row("TT");
    "atan2" "copysign" "fdim" "fmax" "fmin" "fmod" "hypot" "nextafter" "pow" "remainder" => row("TTT");
    "fma" => row("TTTT");
    "sincos" => row("vTtt");
    "ldexp" "scalbn" => row("TTi");
    "scalbln" => row("TTl");
    "frexp" => row("TTI");
    "modf" => row("TTt");
    "remquo" => row("TTTI");
    "ilogb" => row("iT");
    "lrint" "lround" => row("lT");
    "llrint" "llround" => row("xT");
    "cabs" "carg" "cimag" "creal" => row("TC");
    "cacos" "cacosh" "casin" "casinh" "catan" "catanh" "ccos" "ccosh" "cexp" "clog" "conj" "cproj" "csin" "csinh" "csqrt"
    "ctan" "ctanh" => row("CC");
    "cpow" => row("CCC");
}

/// The first standard that takes a function's name from programs, if any does.
pub fn first_standard(name: &str) -> Option<Standard> {
    let stem = if mathematics(name).is_some() { name } else { name.strip_suffix(['f', 'l']).unwrap_or(name) };
    match (name, mathematics(stem).map(|_| stem)) {
        (_, Some("sincos")) => None,
        ("strdup" | "strndup", _) | (_, Some("exp10" | "roundeven")) => Some(Standard::C23),
        (
            "acos" | "asin" | "atan" | "atan2" | "ceil" | "cos" | "cosh" | "exp" | "fabs" | "floor" | "fmod" | "frexp"
            | "ldexp" | "log" | "log10" | "modf" | "pow" | "sin" | "sinh" | "sqrt" | "tan" | "tanh",
            _,
        ) => Some(Standard::C89),
        ("llabs" | "snprintf" | "vsnprintf", _) | (_, Some(_)) => Some(Standard::C99),
        ("aligned_alloc", _) => Some(Standard::C11),
        (
            "_exit" | "_longjmp" | "alloca" | "bcmp" | "bcopy" | "bzero" | "getcontext" | "index" | "memalign"
            | "mempcpy" | "memrchr" | "reallocarray" | "rindex" | "savectx" | "siglongjmp" | "sigsetjmp" | "stpcpy"
            | "stpncpy" | "strcasecmp" | "strncasecmp" | "strnlen" | "vfork",
            _,
        ) => None,
        _ => Some(Standard::C89),
    }
}
