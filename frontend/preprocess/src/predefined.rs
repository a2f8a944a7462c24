//! The text that is read before the main file: predefined macros, then `-D`, `-U`, `-imacros` and `-include`.

use sancc_options::{
    Architecture, CodeFlags, CodeGenOptions, DebugLevel, FrontendOptions, LanguageOptions, LongDouble, Machine,
    MacroOption, PreprocessorOptions, RelocationModel, StackProtector, Standard, Target, TypeLayouts,
};
use std::fmt::{Display, Write};
use std::os::unix::ffi::OsStrExt;

/// What holds for every target and every option.
const COMMON: &str = include_str!("predefined.h");

#[derive(Default)]
struct Definitions(String);

impl Definitions {
    fn define(&mut self, name: impl Display, value: impl Display) {
        let _ = writeln!(self.0, "#define {name} {value}");
    }

    /// Defines each of the space-separated names as 1, if `condition` holds.
    fn flags(&mut self, condition: bool, names: &str) {
        names.split(' ').filter(|_| condition).for_each(|name| self.define(name, 1));
    }

    /// Defines the macros that describe one of the standard's integer typedefs.
    fn integer_type(&mut self, name: &str, bits: u32, is_signed: bool, is_long_long: bool, is_c23: bool) {
        let (spelling, suffix, length) = match (bits, is_signed) {
            (8, true) => ("signed char", "", "hh"),
            (8, false) => ("unsigned char", "", "hh"),
            (16, true) => ("short", "", "h"),
            (16, false) => ("unsigned short", "", "h"),
            (32, true) => ("int", "", ""),
            (32, false) => ("unsigned int", "U", ""),
            (_, true) if is_long_long => ("long long int", "LL", "ll"),
            (_, false) if is_long_long => ("long long unsigned int", "ULL", "ll"),
            (_, true) => ("long int", "L", "l"),
            (_, false) => ("long unsigned int", "UL", "l"),
        };
        let maximum = u64::MAX >> (64 - bits + u32::from(is_signed));
        self.define(format_args!("__{name}_TYPE__"), spelling);
        self.define(format_args!("__{name}_MAX__"), format_args!("{maximum}{suffix}"));
        self.define(format_args!("__{name}_WIDTH__"), bits);
        self.define(format_args!("__{name}_C_SUFFIX__"), suffix);
        for conversion in if is_signed {
            "di"
        } else if is_c23 {
            "ouxXbB"
        } else {
            "ouxX"
        }
        .chars()
        {
            self.define(format_args!("__{name}_FMT{conversion}__"), format_args!("\"{length}{conversion}\""));
        }
    }
}

pub(crate) fn macros(options: &FrontendOptions, codegen: &CodeGenOptions) -> Vec<u8> {
    let mut text = Definitions::default();
    standard_macros(&mut text, options);
    text.flags(!codegen.no_unwind_tables || codegen.debug.level != DebugLevel::None, "__GCC_HAVE_DWARF2_CFI_ASM");
    if options.preprocessor.standard_macros_only {
        return text.0.into_bytes();
    }
    text.0 += COMMON;
    let version = options.preprocessor.gnu_version.unwrap_or([4, 2, 1]);
    if version != [0; 3] {
        let names = ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"];
        names.into_iter().zip(version).for_each(|(name, number)| text.define(name, number));
    }
    text.define("__sancc_version__", concat!('"', env!("CARGO_PKG_VERSION"), '"'));
    let is_c23 = options.language.standard >= Standard::C23;
    let is_long_long = codegen.target.record().types.is_int64_long_long;
    for bits in [8, 16, 32, 64] {
        for family in ["INT", "INT_LEAST", "INT_FAST"] {
            text.integer_type(&format!("{family}{bits}"), bits, true, is_long_long, is_c23);
            text.integer_type(&format!("U{family}{bits}"), bits, false, is_long_long, is_c23);
        }
    }
    for (signed, unsigned) in [("INTMAX", "UINTMAX"), ("INTPTR", "UINTPTR"), ("PTRDIFF", "SIZE")] {
        text.integer_type(signed, 64, true, false, is_c23);
        text.integer_type(unsigned, 64, false, false, is_c23);
    }
    if is_c23 {
        text.define("__CHAR8_TYPE__", "unsigned char");
    }
    let atomics = ["BOOL", "CHAR", "CHAR16_T", "CHAR32_T", "WCHAR_T", "SHORT", "INT", "LONG", "LLONG", "POINTER"];
    for name in atomics.into_iter().chain(is_c23.then_some("CHAR8_T")) {
        text.define(format_args!("__GCC_ATOMIC_{name}_LOCK_FREE"), 2);
        text.define(format_args!("__CLANG_ATOMIC_{name}_LOCK_FREE"), 2);
    }
    let classes = "SNAN QNAN NEGINF NEGNORMAL NEGSUBNORMAL NEGZERO POSZERO POSSUBNORMAL POSNORMAL POSINF";
    for (bit, class) in classes.split(' ').enumerate() {
        text.define(format_args!("__FPCLASS_{class}"), format_args!("{:#06x}", 1 << bit));
    }
    for (number, scope) in ["SYSTEM", "DEVICE", "WRKGRP", "WVFRNT", "SINGLE"].into_iter().enumerate() {
        text.define(format_args!("__MEMORY_SCOPE_{scope}"), number);
    }
    language_macros(&mut text, &options.language);
    target_macros(&mut text, &codegen.target, options.language.gnu_extensions);
    code_generation_macros(&mut text, codegen);
    text.0.into_bytes()
}

fn standard_macros(text: &mut Definitions, options: &FrontendOptions) {
    let language = &options.language;
    let version = match language.standard {
        Standard::C89 => language.amendment_1.then_some("199409L"),
        Standard::C99 => Some("199901L"),
        Standard::C11 => Some("201112L"),
        Standard::C17 => Some("201710L"),
        Standard::C23 => Some("202311L"),
    };
    if let Some(version) = version.filter(|_| !options.preprocessor.assembly) {
        text.define("__STDC_VERSION__", version);
    }
    text.define("__STDC_HOSTED__", u8::from(!language.freestanding));
    text.flags(!options.preprocessor.traditional, "__STDC__");
    text.flags(true, "__STDC_UTF_16__ __STDC_UTF_32__ __STDC_EMBED_FOUND__");
    text.define("__STDC_EMBED_NOT_FOUND__", 0);
    text.define("__STDC_EMBED_EMPTY__", 2);
    text.flags(options.preprocessor.assembly, "__ASSEMBLER__");
}

fn language_macros(text: &mut Definitions, language: &LanguageOptions) {
    text.define(if language.uses_gnu89_inline() { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" }, 1);
    text.flags(!language.gnu_extensions, "__STRICT_ANSI__");
    text.flags(language.unsigned_char, "__CHAR_UNSIGNED__");
    text.flags(language.threads, "_REENTRANT");
    let (size, maximum, ty) = if language.short_wchar { (2, 65535, "unsigned short") } else { (4, i32::MAX, "int") };
    text.define("__SIZEOF_WCHAR_T__", size);
    text.define("__WCHAR_MAX__", maximum);
    text.define("__WCHAR_TYPE__", ty);
    text.define("__WCHAR_WIDTH__", 8 * size);
    text.define("__clang_wide_literal_encoding__", format_args!("\"UTF-{}\"", 8 * size));
    text.flags(language.short_wchar, "__WCHAR_UNSIGNED__");
    text.flags(!language.math_errno, "__NO_MATH_ERRNO__");
    text.flags(language.fast_math, "__FAST_MATH__");
    text.define(
        "__FINITE_MATH_ONLY__",
        u8::from(language.liberties.contains(sancc_options::Liberties::INFINITIES_AND_NANS)),
    );
}

fn target_macros(text: &mut Definitions, target: &Target, gnu_extensions: bool) {
    let record = target.record();
    text.0 += record.macros;
    for definition in (record.optional_macros)(target, gnu_extensions) {
        let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
        text.define(name, value);
    }
    text.define("__USER_LABEL_PREFIX__", record.symbols.prefix);
    if let Machine::X86_64Darwin(version) = target.machine {
        text.define("__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__", version.macro_value());
        text.define("__ENVIRONMENT_OS_VERSION_MIN_REQUIRED__", version.macro_value());
    }
    type_macros(text, &record.types);
}

fn type_macros(text: &mut Definitions, types: &TypeLayouts) {
    text.define("__BIGGEST_ALIGNMENT__", types.biggest_alignment);
    text.0 += match types.is_wint_signed {
        true => "#define __WINT_TYPE__ int\n#define __WINT_MAX__ 2147483647\n",
        false => "#define __WINT_TYPE__ unsigned int\n#define __WINT_MAX__ 4294967295U\n#define __WINT_UNSIGNED__ 1\n",
    };
    if types.has_halves {
        text.0 += include_str!("predefined_half.h");
    }
    if types.has_float128 {
        text.0 += "#define __FLOAT128__ 1\n#define __SIZEOF_FLOAT128__ 16\n";
    }
    match types.long_double {
        LongDouble::X87 => text.0 += include_str!("predefined_x87.h"),
        LongDouble::Double => {
            text.define("__SIZEOF_LONG_DOUBLE__", 8);
            for (name, value) in COMMON.lines().filter_map(|line| line.strip_prefix("#define __DBL_")?.split_once(' '))
            {
                text.define(
                    format_args!("__LDBL_{name}"),
                    format_args!("{value}{}", if value.contains('.') { "L" } else { "" }),
                );
            }
        }
    }
}

fn code_generation_macros(text: &mut Definitions, codegen: &CodeGenOptions) {
    text.flags(codegen.optimization.optimizes(), "__OPTIMIZE__");
    text.flags(codegen.profile.counts_regions, "__LLVM_INSTR_PROFILE_GENERATE");
    text.flags(codegen.profile.used.is_some(), "__LLVM_INSTR_PROFILE_USE");
    text.flags(codegen.optimization.favors_size(), "__OPTIMIZE_SIZE__");
    text.flags(!codegen.optimization.optimizes() || codegen.no_inlining, "__NO_INLINE__");
    let position_independence: &[&str] = match codegen.relocation_model {
        RelocationModel::Static => &[],
        RelocationModel::Pic => &["__PIC__", "__pic__"],
        RelocationModel::Pie => &["__PIC__", "__pic__", "__PIE__", "__pie__"],
    };
    position_independence.iter().for_each(|name| text.define(name, if codegen.is_small_pic { 1 } else { 2 }));
    if codegen.target.record().architecture == Architecture::X86_64 {
        text.define(format_args!("__code_model_{}__", codegen.layout.model.name()), 1);
        text.flags(!codegen.code.has(CodeFlags::NO_SSE), "__SSE__ __SSE_MATH__");
        text.flags(!codegen.code.has(CodeFlags::NO_SSE2), "__SSE2__ __SSE2_MATH__");
    }
    text.flags(codegen.code.has(CodeFlags::UNWINDS), "__EXCEPTIONS");
    let hardening = codegen.hardening;
    match hardening.stack_protector {
        StackProtector::None => {}
        StackProtector::Basic => text.define("__SSP__", 1),
        StackProtector::Strong => text.define("__SSP_STRONG__", 2),
        StackProtector::All => text.define("__SSP_ALL__", 3),
    }
    if hardening.branch_protection || hardening.return_protection {
        text.define("__CET__", u8::from(hardening.branch_protection) + 2 * u8::from(hardening.return_protection));
    }
}

pub(crate) fn command_line(options: &PreprocessorOptions) -> Vec<u8> {
    let mut text = Vec::new();
    for option in &options.macros {
        let line = match option {
            MacroOption::Define(definition) => match memchr::memchr(b'=', definition) {
                Some(equals) => [b"#define ", &definition[..equals], b" ", &definition[equals + 1..]].concat(),
                None => [b"#define ", &definition[..], b" 1"].concat(),
            },
            MacroOption::Undefine(name) => [b"#undef ", name.as_bytes()].concat(),
        };
        text.extend(line.iter().take_while(|byte| !b"\r\n".contains(byte)).chain(b"\n"));
    }
    if !options.macro_files.is_empty() {
        text.extend(options.macro_files.iter().flat_map(|path| include_directive(path)).chain(*b";\n"));
    }
    text.extend(options.forced_includes.iter().flat_map(|path| include_directive(path)));
    text
}

/// The line that includes a file.
pub fn include_directive(path: &std::path::Path) -> Vec<u8> {
    let path = path.as_os_str().as_bytes();
    let (open, close) = if path.contains(&b'"') { (b"<", b">") } else { (b"\"", b"\"") };
    [&b"#include "[..], open, path, close, b"\n"].concat()
}
