//! Reads the attributes of functions, calls and parameters. One that only helps an optimizer may be dropped.

use super::*;
use sancc_options::Features;

/// To drop one of these would change what the code does.
const REFUSED: [&str; 7] = [
    "alignstack",
    "presplitcoroutine",
    "sanitize_memtag",
    "sanitize_numerical_stability",
    "shadowcallstack",
    "speculative_load_hardening",
    "split-stack",
];

/// What may follow the attributes on their line.
const SUCCESSORS: [&str; 9] =
    ["align", "comdat", "gc", "partition", "personality", "prefix", "prologue", "section", "to"];

const DROPPED_FROM_PARAMETERS: [&str; 18] = [
    "allocalign",
    "allocptr",
    "captures",
    "dead_on_unwind",
    "dereferenceable",
    "dereferenceable_or_null",
    "elementtype",
    "immarg",
    "initializes",
    "nocapture",
    "nofpclass",
    "nofree",
    "nonnull",
    "range",
    "readnone",
    "readonly",
    "returned",
    "writeonly",
];

/// The attributes of a function or of a call.
#[derive(Clone, Default)]
pub struct Group {
    pub attributes: Attributes,
    pub is_no_builtin: bool,
    /// The description of a sanitizer's check.
    pub check: Option<String>,
    /// The name of a target operation.
    pub operation: Option<String>,
    /// The name of an intrinsic that LLVM lacks, and perhaps a constant operand.
    pub intrinsic: Option<String>,
}

impl Group {
    fn include(&mut self, other: &Self) {
        let (own, added) = (&mut self.attributes, &other.attributes);
        own.flags |= added.flags;
        own.features |= added.features;
        added.code.words().iter().for_each(|word| _ = own.code.accept(word));
        own.disabled_passes.extend(added.disabled_passes.iter().cloned());
        self.is_no_builtin |= other.is_no_builtin;
        self.check = self.check.take().or(other.check.clone());
        self.operation = self.operation.take().or(other.operation.clone());
    }

    fn accept(&mut self, spelling: &str) -> Option<()> {
        match ATTRIBUTE_WORDS.iter().find(|entry| entry.1 == spelling) {
            Some(&(flag, _)) => self.attributes.flags |= flag,
            None => self.attributes.code.accept(spelling)?,
        }
        Some(())
    }

    fn accept_pair(&mut self, key: &str, value: String) {
        let own = &mut self.attributes;
        match key {
            "sancc-check" => self.check = Some(value),
            crate::text::INTRINSIC_ATTRIBUTE => self.intrinsic = Some(value),
            OPERATION_ATTRIBUTE => self.operation = Some(value),
            "frame-pointer" if value == "non-leaf" => own.flags |= Attribute::FRAME_POINTER,
            "target-features" => {
                for (sign, name) in value.split(',').filter_map(|entry| entry.split_at_checked(1)) {
                    match Features::named(name) {
                        Some(feature) if sign == "+" => own.features |= feature.with_needed(),
                        Some(feature) => own.features -= feature.with_dependents(),
                        // To do without an extension is right.
                        None => _ = own.code.accept(&[sign, name].concat()),
                    }
                }
            }
            _ => match key.strip_prefix("disable-") {
                Some(pass) if pass != "tail-calls" && value != "false" => own.disabled_passes.push(pass.to_owned()),
                _ => _ = self.accept(&format!("\"{key}\"=\"{value}\"")).or_else(|| self.accept(&format!("\"{key}\""))),
            },
        }
    }
}

impl Parser<'_> {
    /// Written out, or as a group's number. Outside a group's braces they end with their line.
    pub(super) fn attributes(&mut self, is_in_braces: bool) -> Parsed<Group> {
        let mut group = Group::default();
        while is_in_braces || !self.cursor.starts_line() {
            match self.cursor.token {
                Token::Word(name) | Token::Text(name) if REFUSED.contains(&name) => {
                    return self.cursor.error(format!("the attribute '{name}' is not supported"));
                }
                Token::Word(word) if is_in_braces || !SUCCESSORS.contains(&word) => {
                    self.attribute_word(word, &mut group)?
                }
                Token::Named(b'#', name) => {
                    let Some(named) = self.attribute_groups.get(name) else {
                        return self.cursor.expected("a known group");
                    };
                    group.include(named);
                    self.cursor.advance();
                }
                Token::Text(key) => {
                    self.cursor.advance();
                    group.accept_pair(key, if self.cursor.eat("=") { self.cursor.string()? } else { String::new() });
                }
                _ => break,
            }
        }
        group.attributes.disabled_passes.sort_unstable();
        Ok(group)
    }

    fn attribute_word(&mut self, word: &str, group: &mut Group) -> Parsed<()> {
        self.cursor.advance();
        match word {
            "nobuiltin" => group.is_no_builtin = true,
            "memory" => group.attributes.flags |= self.memory_effects()?,
            "allocsize" => {
                self.cursor.expect("(")?;
                let positions = self.list(")", |parser| parser.cursor.number())?;
                group.attributes.flags |= Attribute::with_allocation_size(&positions).unwrap_or_default();
            }
            _ if group.accept(word).is_some() => {}
            _ => self.cursor.skip_parentheses(),
        }
        Ok(())
    }

    /// What holds for all kinds of memory together.
    fn memory_effects(&mut self) -> Parsed<Attribute> {
        self.cursor.expect("(")?;
        let effects = self.list(")", |parser| {
            if parser.cursor.peek() == Token::Punctuation(b':') {
                parser.cursor.advance();
                parser.cursor.advance();
            }
            parser.cursor.word("an effect", |word| {
                let known = MEMORY_EFFECTS.iter().find(|entry| entry.1 == word).map(|entry| entry.0);
                known.or((word == "readwrite").then(Attribute::empty))
            })
        })?;
        Ok(effects.into_iter().reduce(Attribute::intersection).unwrap_or_default())
    }

    /// The parameter has no type yet. With it comes the alignment that a pointer promises.
    pub(super) fn parameter_attributes(&mut self) -> Parsed<(Parameter, u32)> {
        let (mut parameter, mut given_alignment) = (Parameter::direct(Type::Void), None);
        while let Token::Word(word) = self.cursor.token {
            match word {
                "noalias" => parameter.no_alias = true,
                "noundef" => parameter.no_undefined = true,
                "signext" => parameter.passing = Passing::SignExtended,
                "zeroext" => parameter.passing = Passing::ZeroExtended,
                "align" | "byval" | "sret" | "writable" => {}
                _ if DROPPED_FROM_PARAMETERS.contains(&word) => {}
                _ => break,
            }
            self.cursor.advance();
            match word {
                "align" => given_alignment = Some(self.cursor.alignment()?),
                "byval" | "sret" => {
                    self.cursor.expect("(")?;
                    let (size, alignment) = self.form().map(|form| (form.size(), form.alignment()))?;
                    self.cursor.expect(")")?;
                    parameter.passing = match word {
                        "byval" => Passing::ByValue { size, alignment },
                        _ => Passing::StructReturn { size, alignment },
                    };
                }
                _ => self.cursor.skip_parentheses(),
            }
        }
        if let Passing::ByValue { alignment, .. } | Passing::StructReturn { alignment, .. } = &mut parameter.passing {
            *alignment = given_alignment.unwrap_or(*alignment);
        }
        Ok((parameter, given_alignment.unwrap_or(1)))
    }
}
