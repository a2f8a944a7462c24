//! Reads GNU and standard attributes: what each means for a declaration or its type.

mod availability;
mod bpf;
mod code;
mod conventions;
mod data;
mod discouraged;
mod microsoft;
mod pragma;
mod table;
mod target;
mod types;

pub(crate) use bpf::is_bpf_only;
pub use data::{Attribute, Attributes};
pub(crate) use data::{FormatKind, RareAttributes};
pub(crate) use pragma::PragmaAttributes;
pub(crate) use table::is_known;
pub use target::TargetClone;

use crate::*;
use sancc_options::{MachoSection, Sanitizers, Visibility};
use syntax::Derivation;
use table::{Spellings, Treatment};

pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

pub(crate) fn flag_named(name: &str) -> Option<Attribute> {
    <Attribute as bitflags::Flags>::FLAGS
        .iter()
        .find(|flag| flag.name().eq_ignore_ascii_case(name))
        .map(|flag| *flag.value())
}

fn plain_name(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

/// The attribute's name in the table, however it is spelt. Empty for a `__declspec` that has none.
fn table_name<'n>(spelling: &'n str, attribute: &syntax::Attribute) -> &'n str {
    if microsoft::is_declspec(attribute) {
        return microsoft::declspec_meaning(spelling).unwrap_or_default();
    }
    microsoft::keyword_meaning(spelling).unwrap_or_else(|| plain_name(spelling))
}

impl<'a> Sema<'_, 'a> {
    /// Adds the written attributes to `result`.
    #[inline]
    pub(crate) fn attributes(&mut self, mut result: Attributes<'a>, list: syntax::Attributes) -> Attributes<'a> {
        for attribute in list {
            self.attribute(&mut result, attribute);
            self.refuse_relocation(&mut result, attribute.name.location);
        }
        result
    }

    pub(crate) fn record_attributes(&mut self, mut result: Attributes<'a>, list: syntax::Attributes) -> Attributes<'a> {
        list.iter().for_each(|attribute| self.attribute(&mut result, attribute));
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
            self.refuse_relocation(&mut result, attribute.name.location);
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
        result = self.with_pragma_attributes(self.pragma_attributes.for_functions, result);
        let Some(Derivation::Function(parameters)) = declarator.derivations.first() else {
            let mut typedefs = self.unit.types.typedefs_of(base);
            result.flags.extend(typedefs.any(|typedef| typedef.is_noreturn).then_some(Attribute::NORETURN));
            return result;
        };
        for (index, parameter) in parameters.declarations.iter().enumerate().take(32) {
            let mut written = parameter.specifiers.attributes.iter().chain(parameter.declarator.attributes);
            let is_nonnull = |attribute: &syntax::Attribute| {
                attribute.arguments.is_empty() && self.is_attribute(attribute, "nonnull")
            };
            result.nonnull |= u32::from(written.any(is_nonnull)) << index;
        }
        result
    }

    /// Nothing if the attribute is unknown, or unknown in this spelling.
    fn look_up(&self, attribute: &syntax::Attribute) -> Option<Treatment> {
        let (treatment, spellings) =
            table::look_up_for(table_name(&self.name(attribute.name.symbol), attribute), self.unit.types.target)?;
        let spelling = match attribute.is_standard {
            true => Spellings::of_vendor(plain_name(&self.name(attribute.namespace))),
            false => Spellings::KEYWORD,
        };
        spellings.intersects(spelling).then_some(treatment)
    }

    pub(crate) fn is_attribute(&self, attribute: &syntax::Attribute, name: &str) -> bool {
        table_name(&self.name(attribute.name.symbol), attribute) == name && self.look_up(attribute).is_some()
    }

    /// Its name in the table, if it is there.
    pub(crate) fn known_name(&self, attribute: &syntax::Attribute) -> Option<String> {
        self.look_up(attribute)?;
        Some(table_name(&self.name(attribute.name.symbol), attribute).to_owned())
    }

    /// Whether it is written with `__attribute__`, and gcc has it too.
    pub(crate) fn is_known_to_gcc(&self, attribute: &syntax::Attribute) -> bool {
        let row = table::look_up(plain_name(&self.name(attribute.name.symbol)));
        !attribute.is_standard
            && row.is_some_and(|row| row.1.contains(Spellings::GNU) && !row.1.contains(Spellings::SANCC))
    }

    fn attribute(&mut self, result: &mut Attributes<'a>, attribute: &syntax::Attribute) {
        let (spelling, location) = (self.name(attribute.name.symbol), attribute.name.location);
        let name = table_name(&spelling, attribute);
        if attribute.is_garbled && matches!(self.look_up(attribute), Some(Treatment::Flag | Treatment::Special)) {
            return self.error(location, format!("the arguments of '{spelling}' are not expressions"));
        }
        match self.look_up(attribute) {
            Some(Treatment::Flag) => result.flags.extend(flag_named(name)),
            Some(Treatment::Special) => _ = self.special_attribute(result, name, attribute),
            Some(Treatment::Hint | Treatment::Annotation) => {}
            Some(Treatment::Refused) => self.error(location, format!("the '{name}' attribute is not supported")),
            None => self.warn(Warning::UnknownAttributes, location, format!("unknown attribute '{spelling}' ignored")),
        }
    }

    fn special_attribute(
        &mut self,
        result: &mut Attributes<'a>,
        name: &str,
        attribute: &syntax::Attribute,
    ) -> Option<()> {
        let location = attribute.name.location;
        match name {
            // These are read along with the type.
            "address_space"
            | "btf_type_tag"
            | "mode"
            | "vector_size"
            | "ext_vector_type"
            | "pass_object_size"
            | "pass_dynamic_object_size" => {}
            "ms_abi" | "sysv_abi" | "preserve_most" | "preserve_all" | "preserve_none" => {}
            "diagnose_if" | "enable_if" => result.flags |= Attribute::HAS_CONDITIONS,
            "deprecated" | "unavailable" => {
                result.flags.extend(flag_named(name));
                attribute.arguments.first()?;
                result.rare = self.rare_attribute(*result.rare(), name, attribute);
            }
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
                    "printf" | "printf0" | "gnu_printf" | "syslog" => Some((FormatKind::Print, text, first)),
                    "scanf" | "gnu_scanf" => Some((FormatKind::Scan, text, first)),
                    "strftime" | "gnu_strftime" => Some((FormatKind::Time, text, first)),
                    _ => None,
                };
            }
            "visibility" => match Visibility::named(self.string_argument(attribute, 0)?.as_bytes()) {
                None => self.warn(Warning::IgnoredAttributes, location, "unknown visibility ignored"),
                Some(Visibility::Protected) if self.machine.is_darwin() => {
                    self.warn(
                        Warning::IgnoredAttributes,
                        location,
                        "Darwin has no protected visibility; it is the default",
                    );
                    result.visibility = Some(Visibility::Default);
                }
                visibility => result.visibility = visibility,
            },
            "maybe_unused" => result.flags |= Attribute::UNUSED,
            "nodiscard" => result.flags |= Attribute::WARN_UNUSED_RESULT,
            "_Noreturn" => result.flags |= Attribute::NORETURN,
            "availability" => self.availability_attribute(result, attribute),
            "weak_import" if self.machine.is_darwin() => result.flags |= Attribute::WEAK_IMPORT,
            "ifunc" | "target_clones" | "patchable_function_entry" if self.machine.is_darwin() => {
                self.error(location, format!("the '{name}' attribute is not supported on Darwin"))
            }
            "weak_import" | "selectany" => result.flags |= Attribute::WEAK,
            "weakref" => {
                result.flags |= Attribute::WEAKREF | Attribute::WEAK;
                attribute.arguments.first()?;
                result.rare = self.rare_attribute(*result.rare(), "alias", attribute);
            }
            _ => result.rare = self.rare_attribute(*result.rare(), name, attribute),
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
            "section" => {
                rare.section = Some(self.string_argument(attribute, 0)?);
                if self.machine.is_darwin()
                    && let Err(error) = MachoSection::parse(rare.section?)
                {
                    self.error(location, error.message());
                }
            }
            "sentinel" => {
                let mut number =
                    |index: usize| if index < count { self.number_argument(attribute, index) } else { Some(0) };
                rare.sentinel = Some((u32::try_from(number(0)?).ok()?, u32::try_from(number(1)?).ok()?));
            }
            "format_arg" => rare.format_argument = u8::try_from(self.number_argument(attribute, 0)?).ok(),
            // Read with the enumeration.
            "enum_extensibility" | "flag_enum" => {}
            "btf_decl_tag" => {
                let tag = self.string_argument(attribute, 0)?;
                rare.tags = self.joined_tags(rare.tags, &[tag]);
            }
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
            "alloc_size" => {
                let position = |index: usize| Some((self.number_argument(attribute, index)? as usize).wrapping_sub(1));
                let positions: Vec<usize> = (0..count.clamp(1, 2)).map(position).collect::<Option<_>>()?;
                rare.allocation_size = self.keep_all(&positions);
            }
            "error" | "warning" => rare.complaint = Some((self.string_argument(attribute, 0)?, name == "error")),
            "deprecated" | "unavailable" => {
                rare.reason = self
                    .escaped_text_of(attribute.arguments[0].without_parens())
                    .map(|text| &*self.context.arena.alloc_str(text));
            }
            "function_return" | "patchable_function_entry" | "zero_call_used_regs" => {
                self.code_attribute(&mut rare.code, name, attribute)?
            }
            "target_clones" => rare.clones = self.target_clones(attribute)?,
            "counted_by" => {
                let counter = self.word_argument(attribute)?;
                rare.counted_by =
                    Some(syntax::Name { symbol: self.context.names.intern(counter.as_bytes()), location });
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
    fn listed_word(&mut self, rare: &mut RareAttributes<'a>, attribute: &str, word: &str, location: Location) {
        match attribute {
            "no_sanitize" => match Sanitizers::named(word) {
                Some(sanitizers) => rare.no_sanitize |= sanitizers,
                None if word == "coverage" => rare.no_coverage = true,
                None if word.starts_with("cfi") => {}
                None => self.warn(Warning::UnknownSanitizers, location, format!("unknown sanitizer '{word}' ignored")),
            },
            "disable_passes" => {
                let passes = (self.passes_that_can_be_disabled)();
                if passes.iter().any(|pass| pass == word) {
                    let name = &*self.context.arena.alloc_str(word);
                    rare.disabled_passes = self.sorted_union(rare.disabled_passes, &[name]);
                } else {
                    let passes = passes.join(", ");
                    self.error(location, format!("'{word}' is not a pass that can be disabled; those are: {passes}"));
                }
            }
            _ => {
                code::apply_target_word(&mut rare.code, word);
                self.target_word(rare, word, location)
            }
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

    pub(crate) fn argument<'s>(
        &mut self,
        attribute: &syntax::Attribute<'s>,
        index: usize,
    ) -> Option<&'s syntax::Expr<'s>> {
        if index >= attribute.arguments.len() {
            self.error(
                attribute.name.location,
                format!("'{}' attribute needs more arguments", self.name(attribute.name.symbol)),
            );
        }
        attribute.arguments.get(index)
    }

    pub(crate) fn number_argument(&mut self, attribute: &syntax::Attribute, index: usize) -> Option<i128> {
        let argument = self.argument(attribute, index)?;
        Some(self.integer_constant(argument, "attribute argument")?.0)
    }

    pub(crate) fn string_argument(&mut self, attribute: &syntax::Attribute, index: usize) -> Option<&'a str> {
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
}
