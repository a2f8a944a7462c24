//! GNU's `asm`: chooses a place for each operand from its constraint, and parses the template.

use crate::*;

const REGISTERS: [(&str, &str); 8] = [
    ("ax", "al ah"),
    ("bx", "bl bh"),
    ("cx", "cl ch"),
    ("dx", "dl dh"),
    ("si", "sil"),
    ("di", "dil"),
    ("bp", "bpl"),
    ("sp", "spl"),
];

/// The general registers, less the stack pointer and the frame pointer.
const USABLE_REGISTERS: usize = 14;

/// The one name that the IR has for a register, whatever part of it is named.
fn register_name(written: &str) -> Option<String> {
    let name = written.trim_start_matches('%');
    let legacy = REGISTERS
        .iter()
        .find(|(own, parts)| name.trim_start_matches(['r', 'e']) == *own || attributes::is_listed(parts, name));
    let numbered = |prefix: &str, range: std::ops::Range<u8>| {
        name.strip_prefix(prefix)?
            .trim_end_matches(['b', 'w', 'd'])
            .parse()
            .ok()
            .filter(|number| range.contains(number))
            .map(|number| number.to_string())
    };
    let is_other = matches!(name, "st" | "fpsr" | "fpcr" | "mxcsr" | "dirflag")
        || name.starts_with("st(")
        || numbered("mm", 0..8).is_some();
    legacy
        .map(|entry| entry.0.to_owned())
        .or_else(|| numbered("r", 8..16).map(|number| format!("r{number}")))
        .or_else(|| {
            ["xmm", "ymm", "zmm"].iter().find_map(|prefix| numbered(prefix, 0..32)).map(|number| format!("xmm{number}"))
        })
        .or_else(|| is_other.then(|| name.replace("(0)", "")))
}

impl<'a> Sema<'_, 'a> {
    pub(crate) fn top_level_assembly(&mut self, text: &syntax::Expr) {
        let text = self.escaped_text_of(text).unwrap_or_default();
        self.unit.assembly.extend([text, "\n"]);
    }

    pub(crate) fn assembly_statement(&mut self, syntax: &syntax::Asm, location: Location) -> Option<&'a Assembly<'a>> {
        let mut clobbers = Vec::new();
        for clobber in syntax.clobbers {
            match self.text_of(clobber)? {
                "" => {}
                name @ ("memory" | "cc") => clobbers.push(name),
                "flags" | "eflags" => clobbers.push("cc"),
                name => match register_name(name) {
                    Some(name) => clobbers.push(self.context.arena.alloc_str(&name)),
                    None => self.error(clobber.location, format!("unknown register name '{name}' in asm")),
                },
            }
        }
        let (mut operands, spilled) = (Vec::new(), self.spilled_operands(syntax, &clobbers)?);
        for (index, operand) in syntax.outputs.iter().chain(syntax.inputs).enumerate() {
            let is_output = index < syntax.outputs.len();
            operands.push(self.assembly_operand(operand, is_output, spilled[index], syntax, &operands)?);
        }
        let mut labels = Vec::new();
        for &name in syntax.labels {
            let (id, from) = (self.label_named(name), self.tick());
            self.jump_to(id, from, location);
            labels.push(id);
        }
        let is_on_x87_stack = |operand: &AssemblyOperand| matches!(operand.place, OperandPlace::Register(name) if name.starts_with("{st"));
        if !labels.is_empty() && operands.iter().any(is_on_x87_stack) {
            self.error(location, "'asm goto' cannot have x87 operands");
        }
        let text = self.escaped_text_of(&syntax.template)?;
        let template = if syntax.is_basic {
            Ok(text.chars().map(TemplatePiece::Character).collect())
        } else {
            self.assembly_template(text, syntax, &operands)
        };
        let template = template.map_err(|message| self.error(syntax.template.location, message)).ok()?;
        let is_volatile = syntax.is_volatile || syntax.outputs.is_empty();
        Some(self.keep(Assembly {
            template: self.keep_all(&template),
            is_volatile,
            operands: self.keep_all(&operands),
            clobbers: self.keep_all(&clobbers),
            labels: self.keep_all(&labels),
        }))
    }

    /// Tells, for each operand that may be in a register or in memory, whether registers are too scarce for it.
    fn spilled_operands(&mut self, syntax: &syntax::Asm, clobbers: &[&str]) -> Option<Vec<bool>> {
        let operands = || syntax.outputs.iter().chain(syntax.inputs);
        let constraints: Vec<&str> =
            operands().map(|operand| self.text_of(&operand.constraint)).collect::<Option<_>>()?;
        let has = |constraint: &str, set: &str| !constraint.contains('@') && constraint.contains(|it| set.contains(it));
        let is_general = |name: &&&str| name.starts_with('r') || REGISTERS.iter().any(|entry| entry.0 == **name);
        let wanted = constraints.iter().filter(|it| !it.starts_with('[') && has(it, "rRlpgqQaAbcdSD")).count();
        let is_scarce = wanted + clobbers.iter().filter(is_general).count() > USABLE_REGISTERS;
        // An input that matches an output passes its value in that output's register.
        let is_matched = |index: usize, name: &str| {
            constraints.iter().any(|it| it.trim_start_matches('%').parse() == Ok(index) || *it == format!("[{name}]"))
        };
        let spills = |(index, operand): (usize, &syntax::AsmOperand)| {
            is_scarce && has(constraints[index], "mog") && !is_matched(index, &self.name(operand.name))
        };
        Some(operands().enumerate().map(spills).collect())
    }

    fn assembly_operand(
        &mut self,
        syntax: &syntax::AsmOperand,
        is_output: bool,
        is_spilled: bool,
        statement: &syntax::Asm,
        earlier: &[AssemblyOperand],
    ) -> Option<AssemblyOperand<'a>> {
        let (constraint, location) = (self.text_of(&syntax.constraint)?, syntax.value.start());
        let mut value = self.expression(&syntax.value);
        let letters = constraint.trim_start_matches(['=', '+', '&', '%']);
        let (types, has) = (&self.unit.types, |set: &str| letters.contains(|letter| set.contains(letter)));
        let fits_register = types.is_scalar(value.ty) && !types.is_complex(value.ty)
            || matches!(types.size(value.ty), 1 | 2 | 4 | 8 | 16)
            || types.is_array(value.ty);
        let is_sse = types.float(value.ty).is_some() || types.vector(value.ty).is_some();
        let class = letters.chars().filter(|_| fits_register).find_map(|letter| {
            Some(match letter {
                'r' | 'R' | 'l' | 'p' | 'g' => "r",
                'X' => {
                    if is_sse {
                        "x"
                    } else {
                        "r"
                    }
                }
                'q' => "q",
                'Q' => "Q",
                'x' | 'v' | 'Y' => "x",
                'a' | 'A' => "{ax}",
                'b' => "{bx}",
                'c' => "{cx}",
                'd' => "{dx}",
                'S' => "{si}",
                'D' => "{di}",
                't' => "{st}",
                'u' => "{st(1)}",
                _ => return None,
            })
        });
        let named = |name: &str| statement.outputs.iter().position(|output| self.name(output.name) == name);
        let tied = letters
            .strip_prefix('[')
            .and_then(|name| named(name.trim_end_matches(']')))
            .or_else(|| letters.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok());
        let variable = if let ExprKind::Local(id) = value.kind {
            self.unit[id].register.and_then(|name| register_name(&self.name(name)))
        } else {
            None
        };
        let (arena, loaded) = (
            self.context.arena,
            if types.is_complete(value.ty) || types.is_array(value.ty) { self.rvalue(value) } else { value },
        );
        let constant = self.unit.evaluator(true, true).value(&loaded).filter(|constant| match constant {
            Constant::Integer(number) => i32::try_from(*number).is_ok() || class.is_none(),
            constant => matches!(constant, Constant::Address(..)) && class.is_none(),
        });
        let place = match (tied, class) {
            _ if is_output != constraint.starts_with(['=', '+']) => None,
            _ if letters.starts_with("@cc") => Some(OperandPlace::Register(arena.alloc_str(&format!("{{{letters}}}")))),
            (Some(index), _) => earlier.get(index).filter(|it| it.is_output && !is_output).map(|it| {
                if it.place == OperandPlace::Memory { OperandPlace::Memory } else { OperandPlace::SameAs(index) }
            }),
            _ if !is_output && has("inIJKLMNOeZsgX") && constant.is_some() => Some(OperandPlace::Immediate),
            _ if is_spilled
                && variable.is_none()
                && !matches!(value.kind, ExprKind::Member(_, Field { bits: Some(_), .. }))
                && !self.unit.types.is_array(value.ty) =>
            {
                Some(OperandPlace::Memory)
            }
            (_, Some(class)) if !(has("m") && self.unit.types.size(value.ty) > 8 && !is_sse) => {
                Some(OperandPlace::Register(variable.map_or(class, |name| arena.alloc_str(&format!("{{{name}}}")))))
            }
            _ if has("moVgX") => Some(OperandPlace::Memory),
            // The value may become a constant once the function is inlined.
            _ if !is_output && has("inIJKLMNOeZs") => Some(OperandPlace::Immediate),
            _ => None,
        };
        let Some(place) = place else {
            self.error(
                syntax.constraint.location,
                format!(
                    "constraint '{constraint}' is invalid or not supported for an operand of type {}",
                    self.show(value.ty)
                ),
            );
            return None;
        };
        if is_output
            && !(value.is_lvalue() && (self.unit.types.is_array(value.ty) || self.require_modifiable(&value, location)))
        {
            if !value.is_lvalue() {
                self.error(location, format!("invalid lvalue of type {} in asm output", self.show(value.ty)));
            }
            return None;
        }
        match place {
            OperandPlace::Memory if matches!(value.kind, ExprKind::Member(_, Field { bits: Some(_), .. })) => {
                self.error(location, "a bit-field cannot be a memory operand")
            }
            OperandPlace::Memory => {
                self.take_address(&value);
            }
            _ if is_output => {}
            _ if self.unit.types.is_void(value.ty) => self.error(location, "invalid type 'void' in asm input"),
            _ => value = loaded,
        }
        Some(AssemblyOperand {
            value,
            place,
            is_output,
            is_read: constraint.starts_with('+'),
            is_early_clobber: constraint.contains('&'),
        })
    }

    fn assembly_template(
        &self,
        text: &str,
        syntax: &syntax::Asm,
        operands: &[AssemblyOperand],
    ) -> Result<Vec<TemplatePiece>, &'static str> {
        let (mut pieces, mut characters) = (Vec::new(), text.chars().peekable());
        // In numbering the labels, an operand that is read and written counts twice.
        let first_label = operands.len() + operands.iter().filter(|operand| operand.is_read).count();
        let mut in_alternatives = false;
        while let Some(character) = characters.next() {
            match character {
                // Of `{AT&T|Intel}` the first is ours.
                '{' => in_alternatives = true,
                '|' if in_alternatives => in_alternatives = characters.find(|&it| it == '}').is_none(),
                '}' if in_alternatives => in_alternatives = false,
                '%' if characters.next_if_eq(&'=').is_some() => pieces.push(TemplatePiece::UniqueNumber),
                '%' if characters.peek().is_some_and(|&next| "%{|}".contains(next)) => {
                    pieces.extend(characters.next().map(TemplatePiece::Character))
                }
                '%' => {
                    let modifier = characters.next_if(char::is_ascii_alphabetic);
                    let number = if characters.next_if_eq(&'[').is_some() {
                        let name: String = characters.by_ref().take_while(|&it| it != ']').collect();
                        let operand = syntax
                            .outputs
                            .iter()
                            .chain(syntax.inputs)
                            .position(|operand| self.name(operand.name) == name);
                        operand
                            .or_else(|| {
                                Some(
                                    first_label
                                        + syntax.labels.iter().position(|label| self.name(label.symbol) == name)?,
                                )
                            })
                            .ok_or("unknown symbolic operand name in inline assembly string")?
                    } else {
                        std::iter::from_fn(|| characters.next_if(char::is_ascii_digit))
                            .collect::<String>()
                            .parse()
                            .map_err(|_| "invalid % escape in inline assembly string")?
                    };
                    pieces.push(match number.checked_sub(first_label) {
                        Some(label) if label < syntax.labels.len() => TemplatePiece::Label(label),
                        _ if number < operands.len() => TemplatePiece::Operand(number, modifier),
                        _ => return Err("invalid operand number in inline asm string"),
                    });
                }
                _ => pieces.push(TemplatePiece::Character(character)),
            }
        }
        Ok(pieces)
    }
}
