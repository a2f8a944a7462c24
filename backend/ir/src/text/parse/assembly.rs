//! Reads inline assembly, and the target operations that are spelt as it.

use super::body::Body;
use super::forms::Form;
use super::values::Meaning;
use super::*;
use sancc_options::operations::{Effect, TargetOp};

/// One place for an operand that may have several. A value that could go in memory goes in a register.
fn settled(constraint: &str) -> String {
    let first = constraint.split('|').next().unwrap_or(constraint).trim_start_matches('%');
    match first {
        _ if first.contains(['{', '^']) => first.to_owned(),
        _ if first.starts_with('*') && first.contains(['m', 'o', 'g']) => "*m".to_owned(),
        "g" | "X" => "r".to_owned(),
        _ if first.len() > 1 => first.replace(['m', 'o', 'V'], ""),
        _ => first.to_owned(),
    }
}

/// Gives each `$N` and `${N:…}` its number in `numbers`.
fn renumbered(template: &str, numbers: &[usize]) -> String {
    let (mut done, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('$') {
        let (mark, after) = after.split_at(usize::from(after.starts_with(['$', '{'])));
        let digits = if mark == "$" { 0 } else { after.bytes().take_while(u8::is_ascii_digit).count() };
        let number = after[..digits].parse().ok().and_then(|number: usize| numbers.get(number));
        done.extend([before, "$", mark, &number.map_or(after[..digits].to_owned(), usize::to_string)]);
        rest = &after[digits..];
    }
    done + rest
}

impl Body<'_, '_, '_> {
    /// What follows `asm`.
    pub(super) fn assembly(&mut self, result: &Form, has_labels: bool) -> Parsed<Meaning> {
        let mut assembly = InlineAssembly { is_volatile: self.eat("sideeffect"), ..InlineAssembly::default() };
        let (is_intel, template) = (self.eat("inteldialect"), self.parser.cursor.string()?);
        self.expect(",")?;
        let constraints = self.parser.cursor.string()?;
        if self.leaves(result)?.iter().any(|leaf| matches!(leaf.1, Form::Odd(_))) {
            return self.refuse("an output of this type is not supported");
        }
        let (types, mut numbers) = (self.part_types(result)?, Vec::new());
        for constraint in constraints.split(',').filter(|each| !each.is_empty() && *each != "!i") {
            if let Some(clobber) = constraint.strip_prefix('~') {
                assembly.clobbers.push(clobber.trim_matches(['{', '}']).to_owned());
            } else if let Some(output) = constraint.strip_prefix('=').filter(|output| !output.contains('*')) {
                let Some(&ty) = types.get(assembly.outputs.len()) else { return self.refuse("an output has no type") };
                numbers.push(assembly.outputs.len());
                let constraint = settled(output.trim_start_matches('&'));
                assembly.outputs.push(AssemblyOutput { constraint, ty, early_clobber: output.starts_with('&') });
            } else {
                // The address of an output in memory is an input, and so follows all the outputs.
                numbers.push(types.len() + assembly.inputs.len());
                let matched = constraint.parse().ok().and_then(|output: usize| numbers.get(output));
                assembly
                    .inputs
                    .push(matched.map_or_else(|| settled(&constraint.replace(['=', '&'], "")), usize::to_string));
            }
        }
        if assembly.outputs.len() != types.len() {
            return self.refuse("a result has no constraint");
        }
        assembly.template = renumbered(&template, &numbers);
        let (ty, (_, arguments)) = (assembly.result_type(), self.arguments()?);
        let arguments = self.singles(&arguments)?;
        if let Some(name) = self.parser.attributes(false)?.operation.filter(|_| !has_labels) {
            let Some(op) = TargetOp::named(&name) else {
                return self.refuse(format!("the target operation '{}' is unknown", name.escape_debug()));
            };
            let value = self.builder.emit(Op::Target(op), ty, &arguments);
            self.builder[value].flags.set(Flags::VOLATILE, assembly.is_volatile && op.row().effect == Effect::Rounds);
            return Ok(self.result_of(value));
        }
        if is_intel {
            return self.refuse("assembly in Intel's syntax is not supported");
        }
        let id = self.builder.assemblies.push(assembly);
        if !has_labels {
            let value = self.builder.emit(Op::Assembly(id), ty, &arguments);
            return Ok(self.result_of(value));
        }
        self.expect("to")?;
        let mut targets = vec![self.label()?];
        self.expect("[")?;
        targets.extend(self.list("]", Self::label)?);
        self.builder.terminate(Op::AssemblyGoto(id), &arguments, &targets);
        Ok(Meaning::nothing())
    }
}
