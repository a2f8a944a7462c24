//! The `__builtin_` names of functions that the library's table lacks, since nothing is known of them but their types.

use crate::{Builtin, StringQuery, Type};
use sancc_options::library::LibraryFunction;

pub(super) struct RareFunction {
    pub symbol: String,
    /// In the letters of the library's table, with `D` for `long double` and `W` for a pointer to `const T`.
    pub prototype: &'static str,
    /// The type for `T`; without one, `wchar_t`.
    pub family: Option<Type>,
    pub builtin: Option<Builtin>,
}

/// The row of `NAMEf`, if `name` is `NAME` with this suffix and is of real numbers.
fn float_row(name: &str, suffix: &str) -> Option<LibraryFunction> {
    let row = LibraryFunction::named(&format!("{}f", name.strip_suffix(suffix)?))?;
    (row.prototype.contains('T') && !row.prototype.contains('C')).then_some(row)
}

/// For a name such as `sqrtf16`.
pub(super) fn half_row(name: &str) -> Option<LibraryFunction> {
    const STEMS: &str = "acos asin atan ceil copysign cos cosh exp exp10 exp2 fabs floor fma fmax fmin fmod frexp ldexp log \
        log10 log2 pow rint round roundeven sin sinh sqrt tan tanh trunc";
    float_row(name, "f16").filter(|_| crate::attributes::is_listed(STEMS, name.trim_end_matches("f16")))
}

pub(super) fn describe(name: &str) -> Option<RareFunction> {
    let wide = |prototype: &'static str, query: StringQuery| (name, prototype, None, Some(Builtin::String(query)));
    let plain = |symbol, prototype: &'static str, family: Type| (symbol, prototype, Some(family), None);
    let (symbol, prototype, family, builtin) = match name {
        "powif" => plain("__powisf2", "TTi", Type::FLOAT),
        "powi" => plain("__powidf2", "TTi", Type::DOUBLE),
        "powil" => plain("__powixf2", "TTi", Type::LONG_DOUBLE),
        "nexttowardf" => plain(name, "TTD", Type::FLOAT),
        "nexttoward" => plain(name, "TTD", Type::DOUBLE),
        "nexttowardl" => plain(name, "TTD", Type::LONG_DOUBLE),
        "nexttowardf128" => plain("nextafterf128", "TTT", Type::FLOAT128),
        "vscanf" => plain(name, "iSV", Type::VOID),
        "vsscanf" => plain(name, "iSSV", Type::VOID),
        "vfscanf" => plain(name, "ipSV", Type::VOID),
        "__strlcpy_chk" | "__strlcat_chk" => plain(name, "LsSLL", Type::VOID),
        "char_memchr" => ("memchr", "sSiL", Some(Type::VOID), Some(Builtin::String(StringQuery::FindInMemory))),
        "wcslen" => wide("LW", StringQuery::Length),
        "wcscmp" => wide("iWW", StringQuery::Compare),
        "wcsncmp" => wide("iWWL", StringQuery::Compare),
        "wmemcmp" => wide("iWWL", StringQuery::CompareMemory),
        "wcschr" => wide("tWT", StringQuery::Find),
        "wmemchr" => wide("tWTL", StringQuery::FindInMemory),
        "wmemcpy" | "wmemmove" => (name, "ttWL", None, None),
        _ => plain(name, float_row(name, "f128")?.prototype, Type::FLOAT128),
    };
    Some(RareFunction { symbol: symbol.to_owned(), prototype, family, builtin })
}

pub(super) fn is_known(name: &str) -> bool {
    describe(name).is_some()
}
