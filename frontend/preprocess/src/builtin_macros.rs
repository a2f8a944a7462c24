//! Macros whose value is computed: `__LINE__`, `__DATE__`, `_Pragma`, the `__has_*` tests and the like.

use crate::define::Macro;
use crate::token::{self, Token, TokenKind, flag};
use crate::{Preprocessor, literal};
use sancc_options::{Sanitizers, Standard};
use sancc_source::Warning;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BuiltinMacro {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    Pragma,
    UnquotedPragma,
    HasDeclspecAttribute,
    HasInclude,
    HasIncludeNext,
    HasEmbed,
    HasBuiltin,
    HasAttribute,
    HasStandardAttribute,
    HasFeature,
    HasExtension,
    HasWarning,
    IsIdentifier,
    /// A test that is never true here.
    Never,
    /// A test of this part of the target's triple, counted from 0.
    IsTarget(u8),
}

const BUILTIN_MACROS: &[(&str, BuiltinMacro)] = &[
    ("__FILE__", BuiltinMacro::File),
    ("__FILE_NAME__", BuiltinMacro::FileName),
    ("__BASE_FILE__", BuiltinMacro::BaseFile),
    ("__LINE__", BuiltinMacro::Line),
    ("__COUNTER__", BuiltinMacro::Counter),
    ("__INCLUDE_LEVEL__", BuiltinMacro::IncludeLevel),
    ("__DATE__", BuiltinMacro::Date),
    ("__TIME__", BuiltinMacro::Time),
    ("__TIMESTAMP__", BuiltinMacro::Timestamp),
    ("_Pragma", BuiltinMacro::Pragma),
    ("__has_include", BuiltinMacro::HasInclude),
    ("__has_include_next", BuiltinMacro::HasIncludeNext),
    ("__has_embed", BuiltinMacro::HasEmbed),
    ("__has_builtin", BuiltinMacro::HasBuiltin),
    ("__has_attribute", BuiltinMacro::HasAttribute),
    ("__has_c_attribute", BuiltinMacro::HasStandardAttribute),
    ("__has_feature", BuiltinMacro::HasFeature),
    ("__has_extension", BuiltinMacro::HasExtension),
    ("__has_warning", BuiltinMacro::HasWarning),
    ("__is_identifier", BuiltinMacro::IsIdentifier),
    ("__has_declspec_attribute", BuiltinMacro::HasDeclspecAttribute),
    ("__has_constexpr_builtin", BuiltinMacro::Never),
    ("__building_module", BuiltinMacro::Never),
    ("__is_target_arch", BuiltinMacro::IsTarget(0)),
    ("__is_target_vendor", BuiltinMacro::IsTarget(1)),
    ("__is_target_os", BuiltinMacro::IsTarget(2)),
    ("__is_target_environment", BuiltinMacro::IsTarget(3)),
];

const AVAILABILITY_FEATURES: [&str; 10] = [
    "attribute_availability",
    "attribute_availability_app_extension",
    "attribute_availability_driverkit",
    "attribute_availability_in_templates",
    "attribute_availability_tvos",
    "attribute_availability_watchos",
    "attribute_availability_with_message",
    "attribute_availability_with_replacement",
    "attribute_availability_with_strict",
    "attribute_availability_with_version_underscores",
];

impl Preprocessor<'_, '_> {
    pub(crate) fn define_builtin_macros(&mut self) {
        let microsoft =
            self.options.language.microsoft_extensions.then_some(&("__pragma", BuiltinMacro::UnquotedPragma));
        for &(name, builtin) in BUILTIN_MACROS.iter().chain(microsoft) {
            let name = self.context.names.intern(name.as_bytes());
            self.set_definition(
                name,
                Some(self.context.arena.alloc(Macro { builtin: Some(builtin), ..Macro::default() })),
            );
        }
    }

    fn replacement(&mut self, kind: TokenKind, spelling: &[u8], replaced: Token) -> Token {
        Token {
            kind,
            symbol: self.context.names.intern(spelling),
            flags: (replaced.flags & flag::SPACING) | flag::MADE,
            ..replaced
        }
    }

    pub(crate) fn number_token(&mut self, value: u64, replaced: Token) -> Token {
        self.replacement(TokenKind::Number, value.to_string().as_bytes(), replaced)
    }

    pub(crate) fn expand_builtin(&mut self, builtin: BuiltinMacro, name: Token) -> Option<Token> {
        let file = || self.context.sources.position(name.location).file;
        let text = match builtin {
            BuiltinMacro::File => self.options.preprocessor.map_path(file()),
            BuiltinMacro::BaseFile => self.options.preprocessor.map_path(self.main_file_path()),
            BuiltinMacro::FileName => file().rsplit(|&byte| byte == b'/').next().unwrap_or_default().to_vec(),
            BuiltinMacro::Date | BuiltinMacro::Time | BuiltinMacro::Timestamp => {
                self.context.warn(
                    Warning::DateTime,
                    name.location,
                    "expansion of date or time macro is not reproducible",
                );
                self.time(builtin).into_bytes()
            }
            BuiltinMacro::Line => {
                let is_in_body = name.location.is_in_macro_body() && self.argument_depth == 0;
                let line = self.context.sources.position(if is_in_body { self.call_end } else { name.location }).line;
                return Some(self.number_token(line.into(), name));
            }
            BuiltinMacro::Counter => {
                self.counter += 1;
                return Some(self.number_token(u64::from(self.counter) - 1, name));
            }
            BuiltinMacro::IncludeLevel => return Some(self.number_token(self.files.len() as u64 - 1, name)),
            // In an argument the operator waits for the rescan, so that it takes effect where it ends up.
            BuiltinMacro::Pragma | BuiltinMacro::UnquotedPragma if self.argument_depth > 0 => return Some(name),
            BuiltinMacro::UnquotedPragma => return self.unquoted_pragma_operator(name),
            BuiltinMacro::Pragma => return self.pragma_operator(name),
            _ => {
                let value = self.feature_test(builtin, name).unwrap_or(0);
                return Some(self.number_token(value, name));
            }
        };
        Some(self.replacement(TokenKind::String, &literal::quote(&text), name))
    }

    fn time(&self, builtin: BuiltinMacro) -> String {
        let options = &self.options.preprocessor;
        let Some(zone_offset) = options.zone_offset else { return format_time(options.timestamp, builtin) };
        match if builtin == BuiltinMacro::Timestamp { self.modification_time() } else { Some(options.timestamp) } {
            Some(seconds) => format_time(seconds.saturating_add(zone_offset(seconds)), builtin),
            None => "??? ??? ?? ??:??:?? ????".to_owned(),
        }
    }

    /// The tokens up to the parenthesis that closes the call of `name`.
    pub(crate) fn read_to_right_paren(&mut self, name: Token, expand: bool) -> Option<Vec<Token>> {
        let (mut tokens, mut depth) = (Vec::new(), 0);
        self.argument_depth += 1;
        let expand = expand && self.argument_depth < sancc_source::limits::MACRO_NESTING;
        let last = loop {
            let token = if expand { self.next_expanded() } else { self.next_unexpanded() };
            match token.kind {
                TokenKind::End | TokenKind::LineEnd => break token,
                TokenKind::RightParen if depth == 0 => break token,
                TokenKind::RightParen => depth -= 1,
                TokenKind::LeftParen => depth += 1,
                _ => {}
            }
            tokens.push(token);
        };
        self.argument_depth -= 1;
        if last.kind != TokenKind::RightParen {
            self.pending.push(last);
            self.context.error(name.location, format!("missing ')' after '{}'", self.text(name)));
            return None;
        }
        Some(tokens)
    }

    fn feature_test(&mut self, builtin: BuiltinMacro, name: Token) -> Option<u64> {
        use BuiltinMacro::*;
        if !self.take_left_paren() {
            self.context.error(name.location, format!("missing '(' after '{}'", self.text(name)));
            return None;
        }
        if matches!(builtin, HasInclude | HasIncludeNext | HasEmbed) {
            if !self.lexer.in_directive {
                self.context.error(name.location, format!("'{}' must be used within a directive", self.text(name)));
                return None;
            }
            if builtin == HasIncludeNext {
                self.check_next_search(name.location);
            }
            let (header, is_angled) = self.header_name()?;
            let parameters = self.read_to_right_paren(name, true)?;
            return Some(match builtin {
                HasEmbed => self.has_embed(&header, is_angled, &parameters),
                _ => self.has_header(&header, is_angled, builtin == HasIncludeNext).into(),
            });
        }
        let tokens = self.read_to_right_paren(name, matches!(builtin, HasAttribute | HasStandardAttribute))?;
        let argument = String::from_utf8_lossy(&self.join(&tokens)).replace(' ', "");
        let word = without_underscores(&argument);
        let is_keyword = || token::KEYWORDS.iter().any(|keyword| keyword.0 == argument);
        Some(u64::from(match builtin {
            HasBuiltin => {
                (argument.starts_with("__builtin_") && is_keyword())
                    || (self.capabilities.has_builtin)(&argument, self.codegen.target.record())
            }
            HasAttribute => self.has_attribute(word),
            HasDeclspecAttribute => {
                self.options.language.declspec && self.has_attribute(&format!("__declspec::{argument}"))
            }
            HasStandardAttribute => return Some(self.standard_attribute_version(&argument)),
            HasFeature => self.has_feature(word, false),
            HasExtension => self.has_feature(word, !self.options.diagnostics.pedantic_errors),
            HasWarning if !argument.starts_with("\"-W") => {
                self.context.warn(
                    Warning::MalformedWarningCheck,
                    name.location,
                    "the operand must be a flag, such as \"-Wundef\"",
                );
                false
            }
            HasWarning => argument.trim_matches('"').strip_prefix("-W").is_some_and(Warning::is_known_name),
            IsIdentifier => !(is_keyword() && token::is_keyword_in(&argument, &self.options.language)),
            IsTarget(part) => {
                let words = self.codegen.target.record().part_names[usize::from(part)];
                words.iter().any(|known| known.eq_ignore_ascii_case(&argument))
            }
            _ => false,
        }))
    }

    fn has_attribute(&self, name: &str) -> bool {
        (self.capabilities.has_attribute)(name, self.codegen.target.record())
    }

    fn standard_attribute_version(&self, name: &str) -> u64 {
        if let Some((vendor, name)) = name.split_once("::") {
            let vendor = if vendor == "_Clang" { "clang" } else { without_underscores(vendor) };
            return self.has_attribute(&format!("{vendor}::{}", without_underscores(name))).into();
        }
        match without_underscores(name) {
            "deprecated" => 201_904,
            "fallthrough" => 201_910,
            "nodiscard" => 202_003,
            "maybe_unused" => 202_106,
            "noreturn" | "_Noreturn" => 202_202,
            _ => 0,
        }
    }

    fn has_feature(&self, name: &str, as_extension: bool) -> bool {
        let sanitizes = |set: Sanitizers| self.codegen.sanitizers.enabled.intersects(set);
        match name {
            "address_sanitizer" => sanitizes(Sanitizers::ADDRESS | Sanitizers::KERNEL_ADDRESS),
            "hwaddress_sanitizer" => sanitizes(Sanitizers::HWADDRESS | Sanitizers::KERNEL_HWADDRESS),
            "leak_sanitizer" => sanitizes(Sanitizers::LEAK),
            "memory_sanitizer" => sanitizes(Sanitizers::MEMORY),
            "thread_sanitizer" => sanitizes(Sanitizers::THREAD),
            "safe_stack" => sanitizes(Sanitizers::SAFE_STACK),
            "undefined_behavior_sanitizer" => sanitizes(Sanitizers::UNDEFINED),
            "coverage_sanitizer" => !self.codegen.sanitizers.coverage.is_empty(),
            "c_alignas" | "c_alignof" | "c_atomic" | "c_generic_selections" | "c_static_assert" | "c_thread_local" => {
                as_extension || self.options.language.standard >= Standard::C11
            }
            "attribute_deprecated_with_message"
            | "attribute_unavailable_with_message"
            | "attribute_overloadable"
            | "attribute_ext_vector_type"
            | "enumerator_attributes"
            | "nullability"
            | "pragma_stdc_cx_limited_range"
            | "tls" => true,
            _ if name.starts_with("attribute_availability") => AVAILABILITY_FEATURES.contains(&name),
            "c_attributes"
            | "c_fixed_enum"
            | "cxx_fixed_enum"
            | "cxx_binary_literals"
            | "gnu_asm"
            | "gnu_asm_goto_with_outputs"
            | "gnu_asm_goto_with_outputs_full"
            | "overloadable_unmarked" => as_extension,
            _ => false,
        }
    }
}

fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

/// Formats seconds since 1970 as `builtin` spells them.
fn format_time(seconds: i64, builtin: BuiltinMacro) -> String {
    const LAST_SECOND_OF_9999: i64 = 253_402_300_799;
    let seconds = seconds.clamp(0, LAST_SECOND_OF_9999);
    let time = format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    let mut day = seconds / 86_400;
    let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][day as usize % 7];
    let (mut year, mut month) = (1970, 0);
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length {
            break;
        }
        day -= length;
        (year, month) = if month == 11 { (year + 1, 0) } else { (year, month + 1) };
    }
    let month = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"][month];
    match builtin {
        BuiltinMacro::Time => time,
        BuiltinMacro::Date => format!("{month} {:2} {year}", day + 1),
        _ => format!("{weekday} {month} {:2} {time} {year}", day + 1),
    }
}
