//! Inline assembly: turns a statement's constraints into operands for the register allocator.

use super::*;
use regalloc2::{OperandConstraint, OperandKind, OperandPos};
use sancc_support::error;

/// The registers that have a high byte.
const LEGACY_BYTES: Mask = 0xf;
const LEGACY: Mask = 0xff;

#[derive(Clone, Copy, PartialEq)]
enum Constraint {
    /// Any of these registers.
    Among(Mask),
    Stack(u8),
    Mmx(u8),
    Flag(Condition),
    SameAs(usize),
    Constant,
    Memory,
}

fn register_named(name: &str) -> Option<PReg> {
    const LEGACY_NAMES: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let name = name.trim_start_matches('%');
    if let Some(number) = ["xmm", "ymm", "zmm"].iter().find_map(|prefix| name.strip_prefix(prefix)) {
        return number.parse().ok().filter(|&number| number < 16).map(machine::vector);
    }
    if let Some(number) = name.strip_prefix('k') {
        return number.parse().ok().filter(|number| (1..8).contains(number)).map(machine::predicate);
    }
    let numbered = name.strip_prefix('r').and_then(|rest| rest.trim_end_matches(['b', 'w', 'd', 'l']).parse().ok());
    let is_spelling = |core: &&str| {
        let byte = core.trim_end_matches('x');
        name == *core || name.strip_prefix(['e', 'r']) == Some(core) || name.strip_suffix(['l', 'h']) == Some(byte)
    };
    numbered
        .filter(|number| (8..16).contains(number))
        .or_else(|| LEGACY_NAMES.iter().position(is_spelling))
        .map(general)
}

fn stack_depth(name: &str) -> Option<u8> {
    match name.strip_prefix("st")? {
        "" => Some(0),
        rest => rest.strip_prefix('(')?.strip_suffix(')')?.parse().ok().filter(|&depth| depth < 8),
    }
}

fn parse(text: &str, ty: Type) -> Result<Constraint> {
    let unsupported = || error!("the assembly constraint '{text}' is not supported for type '{}'", ty.keyword());
    let constraint = match text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some(name) if name.starts_with("st") => Constraint::Stack(stack_depth(name).ok_or_else(unsupported)?),
        Some(name) if name.starts_with("@cc") => {
            Constraint::Flag(Condition::named(&name[3..]).ok_or_else(unsupported)?)
        }
        Some(name) => Constraint::Among(mask(register_named(name).ok_or_else(unsupported)?)),
        None => match text {
            "r" | "q" | "l" => Constraint::Among(GENERAL),
            "Q" => Constraint::Among(LEGACY_BYTES),
            "R" => Constraint::Among(LEGACY),
            "x" | "v" => Constraint::Among(LOW_VECTORS),
            "y" => Constraint::Mmx(0),
            "k" | "^Yk" => Constraint::Among(WRITE_MASKS),
            _ if text.starts_with('*') => Constraint::Memory,
            _ => Constraint::SameAs(text.parse().map_err(|_| unsupported())?),
        },
    };
    let fits = match constraint {
        Constraint::Among(set) if set & GENERAL != 0 => ty.bits() <= 64,
        Constraint::Among(set) if set & PREDICATES != 0 => ty.is_integer() && ty.bits() <= 64,
        Constraint::Among(_) => !matches!(ty, Type::I128 | Type::F80),
        Constraint::Mmx(_) => ty.bits() <= 64,
        Constraint::Stack(_) => matches!(ty, Type::F32 | Type::F64 | Type::F80),
        _ => true,
    };
    if fits { Ok(constraint) } else { Err(unsupported()) }
}

/// The width at which the text names a register of the set that holds this type.
fn width(set: Mask, ty: Type) -> Size {
    match () {
        () if set & VECTORS != 0 => Size::of_vector(ty.bits()),
        () if set & PREDICATES != 0 => Size::Predicate,
        () => Size::of(Type::integer(ty.bits()).unwrap_or(Type::I64)),
    }
}

/// A statement's constraints, with a register chosen wherever the allocator could not be left to choose.
struct Constraints {
    outputs: Vec<Constraint>,
    inputs: Vec<Constraint>,
    clobbers: Mask,
}

impl Selector<'_> {
    /// Only now is it known whether an input is constant.
    fn input_constraint(&mut self, text: &str, value: Value) -> Result<Constraint> {
        let otherwise = text.trim_start_matches(|letter| matches!(letter, 'i' | 'n' | 's' | 'e' | 'Z' | 'I'..='O'));
        let (letters, ty) = (&text[..text.len() - otherwise.len()], self.ty(value));
        let constant = if letters.is_empty() { None } else { self.constant_operand(value) };
        let (is_taken, shown) = match constant {
            Some(StatementOperand::Number(number)) => {
                let is_taken = letters.chars().any(|letter| {
                    sancc_options::constraint_takes_number(letter, number, number as u64 & ty.mask() as u64)
                });
                // Only `mov` takes a wider immediate.
                (is_taken && (otherwise.is_empty() || i32::try_from(number).is_ok()), format!("the value {number}"))
            }
            Some(_) => (otherwise.is_empty() && letters.contains(['i', 's', 'e', 'Z']), "an address".to_owned()),
            None => (false, "a value that is not constant".to_owned()),
        };
        match otherwise {
            _ if is_taken => Ok(Constraint::Constant),
            "" => Err(error!("the assembly constraint '{text}' does not take {shown}")),
            _ => parse(otherwise, ty),
        }
    }

    fn constraints(&mut self, statement: &ir::InlineAssembly, values: &[Value]) -> Result<Constraints> {
        let outputs = statement.outputs.iter().map(|output| parse(&output.constraint, output.ty));
        let inputs = statement.inputs.iter().zip(values).map(|(text, &value)| self.input_constraint(text, value));
        let (mut outputs, mut inputs): (Vec<_>, Vec<_>) =
            (outputs.collect::<Result<_>>()?, inputs.collect::<Result<_>>()?);
        let mut free = (0..8).filter(|number| !statement.clobbers.contains(&format!("mm{number}")));
        for constraint in outputs.iter_mut().chain(&mut inputs) {
            if let Constraint::Mmx(number) = constraint {
                *number = free.next().ok_or("an assembly statement needs more registers than there are")?;
            }
        }
        let named = |all: &[Constraint]| {
            all.iter().fold(0, |named, each| match *each {
                Constraint::Among(set) if set.is_power_of_two() => named | set,
                _ => named,
            })
        };
        let operands = named(&outputs) | named(&inputs);
        let clobbers =
            statement.clobbers.iter().filter_map(|name| register_named(name)).fold(0, |set, each| set | mask(each));
        let absent = if self.attributes.code.has(CodeFlags::NO_SSE) { VECTORS } else { 0 };
        let clobbers = clobbers & !operands & !mask(RSP) & !absent;
        if operands & mask(RBP) != 0 {
            self.frame_pointer_user = Some(self.current);
        }

        let ties: Vec<usize> = inputs
            .iter()
            .filter_map(|input| if let Constraint::SameAs(index) = input { Some(*index) } else { None })
            .collect();
        if ties.iter().any(|&index| {
            !matches!(outputs.get(index), Some(Constraint::Among(_) | Constraint::Stack(_) | Constraint::Mmx(_)))
        }) {
            return Err("an assembly input matches no register output".into());
        }
        // The allocator knows only whole classes, and one tied pair to an instruction.
        let usable = !(clobbers | mask(RSP) | mask(RBP));
        let is_simple_tie = ties.len() == 1 && statement.outputs.len() == 1 && clobbers == 0;
        // What is needed before the statement and what is needed after it may share a register, if they must.
        let spans = |index: usize| statement.outputs[index].early_clobber || ties.contains(&index);
        let spanning =
            (0..outputs.len()).filter(|&index| spans(index)).fold(0, |set, index| set | named(&outputs[index..=index]));
        let (mut before, mut after) = (named(&inputs) | spanning, named(&outputs));
        let output_count = outputs.len();
        let mut pending: Vec<(usize, &mut Constraint)> = outputs.iter_mut().chain(&mut inputs).enumerate().collect();
        pending.sort_by_key(|entry| if let Constraint::Among(set) = *entry.1 { set.count_ones() } else { 0 });
        for (index, constraint) in pending {
            let is_output = index < output_count;
            if let Constraint::Among(set) = constraint
                && !set.is_power_of_two()
                && (set.count_ones() < 16 || (is_output && ties.contains(&index) && !is_simple_tie))
            {
                let is_before = !is_output || spans(index);
                let unused = *set & usable & !(before | after);
                let shared = *set & usable & !if is_before { before } else { 0 } & !if is_output { after } else { 0 };
                let preferred = [unused & CALLER_SAVED, unused, shared].into_iter().find_map(|set| members(set).next());
                *set = mask(preferred.ok_or("an assembly statement needs more registers than there are")?);
                before |= if is_before { *set } else { 0 };
                after |= if is_output { *set } else { 0 };
            }
        }
        Ok(Constraints { outputs, inputs, clobbers })
    }

    /// Gives a value the register class that a constraint asks for.
    fn moved_to(&mut self, class: RegClass, register: VReg) -> VReg {
        match class {
            _ if register.class() == class => register,
            RegClass::Vector => self.move_to_predicate(register),
            RegClass::Int if register.class() == RegClass::Vector => self.move_from_predicate(register),
            RegClass::Int => self.move_to_general(register, Size::Quad),
            _ => self.move_to_vector(register, Size::Quad),
        }
    }

    pub(super) fn assembly(&mut self, value: Value, id: ir::AssemblyId, labels: &[BlockId]) {
        if let Err(error) = self.try_assembly(value, id, labels) {
            self.refuse_assembly(value, error);
            self.emit_kind(Kind::Nothing, Code::INVALID, &[]);
        }
    }

    pub(super) fn refuse_assembly(&mut self, statement: Value, error: Error) {
        self.location = self.get(statement).location;
        match self.get(statement).op {
            Op::Assembly(id) | Op::AssemblyGoto(id) => self.fail(error.at(self.source.assemblies[id].place.clone())),
            _ => self.fail(error),
        }
    }

    fn try_assembly(&mut self, value: Value, id: ir::AssemblyId, labels: &[BlockId]) -> Result<()> {
        let (statement, values) = (&self.source.assemblies[id], &self.get(value).operands[..]);
        let Constraints { outputs, inputs, clobbers } = self.constraints(statement, values)?;
        let is_goto = self.get(value).op.is_terminator();
        let clobbers_frame_pointer = clobbers & mask(RBP) != 0;
        if clobbers_frame_pointer && is_goto {
            self.frame_pointer_user = Some(value);
        }
        // What is selected later must not take away a register that this statement defines.
        self.machine.needs_frame_pointer |= clobbers_frame_pointer && self.facts.may_need_frame_pointer;
        let resolved = |constraint: Constraint| {
            if let Constraint::SameAs(index) = constraint { outputs[index] } else { constraint }
        };
        let mut operands: Vec<Operand> = Vec::new();
        let mut add = |register: VReg, constraint: OperandConstraint, kind: OperandKind, is_late: bool, size: Size| {
            operands.push(Operand::new(
                register,
                constraint,
                kind,
                if is_late { OperandPos::Late } else { OperandPos::Early },
            ));
            Argument::Operand(operands.len() as u8 - 1, size)
        };
        let among = |set: Mask| match members(set).next() {
            Some(only) if set.is_power_of_two() => OperandConstraint::FixedReg(only),
            _ => OperandConstraint::Reg,
        };

        let mut shown = vec![StatementOperand::None; outputs.len()];
        let mut tied_to = vec![None; outputs.len()];
        let mut used = Vec::new();
        let mut filled: Vec<(Mask, u8)> = Vec::new();
        for (&constraint, &input) in inputs.iter().zip(values) {
            shown.push(match resolved(constraint) {
                Constraint::Among(set) if set == mask(RSP) => {
                    StatementOperand::Register(Argument::Register(RSP, Size::Quad))
                }
                Constraint::Among(set) => {
                    let size = width(set, self.ty(input));
                    // Two inputs name one register only if they have one value.
                    let earlier = filled.iter().find(|entry| entry.0 == set && set.is_power_of_two());
                    let argument = if let Some(&(_, index)) = earlier {
                        Argument::Operand(index, size)
                    } else {
                        let register = self.register(input);
                        let mut register = self.moved_to(size.class(), register);
                        // Two operands that hold one value still need a register each, if either is overwritten.
                        let is_repeated = values.iter().filter(|&&other| other == input).count() > 1;
                        if used.contains(&register) || (!set.is_power_of_two() && is_repeated) {
                            register = self.copy(register);
                        }
                        used.push(register);
                        add(register, among(set), OperandKind::Use, is_goto, size)
                    };
                    if let Argument::Operand(index, _) = argument {
                        filled.push((set, index));
                    }
                    if let Constraint::SameAs(index) = constraint {
                        tied_to[index] = Some(argument);
                    }
                    StatementOperand::Register(argument)
                }
                Constraint::Memory => {
                    let address =
                        if clobbers_frame_pointer { Address::based(self.register(input)) } else { self.address(input) };
                    let mut memory = address.memory;
                    for (register, argument) in [(address.base, &mut memory.base), (address.index, &mut memory.index)] {
                        if let Some(register) = register {
                            // It may be used after an output is written, and an `asm goto` writes its outputs to inputs.
                            let register = if outputs.is_empty() && !is_goto { register } else { self.copy(register) };
                            *argument = add(register, OperandConstraint::Reg, OperandKind::Use, true, Size::Quad);
                        }
                    }
                    StatementOperand::Memory(memory)
                }
                Constraint::Stack(depth) => StatementOperand::Register(Argument::Stack(depth)),
                Constraint::Mmx(number) => {
                    let register = self.register(input);
                    let general = Part::Use(self.moved_to(RegClass::Int, register), Size::Quad);
                    self.emit(Code::Movq_mm_rm64, &[Part::Physical(Argument::Mmx(number)), general]);
                    StatementOperand::Register(Argument::Mmx(number))
                }
                _ => self.constant_operand(input).ok_or("an assembly operand that must be a constant is not one")?,
            });
        }
        let mut results = vec![VReg::invalid(); outputs.len()];
        for (index, output) in statement.outputs.iter().enumerate() {
            shown[index] = match outputs[index] {
                Constraint::Among(set) if set == mask(RSP) => {
                    StatementOperand::Register(Argument::Register(RSP, Size::Quad))
                }
                Constraint::Among(set) => {
                    let size = width(set, output.ty);
                    results[index] = self.fresh(size.class());
                    let constraint = match tied_to[index] {
                        Some(Argument::Operand(input, _)) if !set.is_power_of_two() => {
                            OperandConstraint::Reuse(input.into())
                        }
                        _ => among(set),
                    };
                    let is_shared = inputs.contains(&outputs[index]) && set.is_power_of_two();
                    let is_late = !output.early_clobber || tied_to[index].is_some() || is_shared;
                    StatementOperand::Register(add(results[index], constraint, OperandKind::Def, is_late, size))
                }
                Constraint::Stack(depth) => StatementOperand::Register(Argument::Stack(depth)),
                Constraint::Mmx(number) => StatementOperand::Register(Argument::Mmx(number)),
                Constraint::Flag(_) => StatementOperand::None,
                _ => return Err("an assembly output must be a register".into()),
            };
        }
        // No input may sit in a clobbered register either, which an early definition ensures.
        let unavailable = if self.machine.needs_frame_pointer { mask(RBP) } else { 0 };
        for register in members(if is_goto { 0 } else { clobbers & !unavailable }) {
            add(
                self.fresh(register.class()),
                OperandConstraint::FixedReg(register),
                OperandKind::Def,
                false,
                Size::Quad,
            );
        }
        self.check_register_supply(&operands, if is_goto { clobbers } else { 0 })?;

        let mut stacked: Vec<(u8, Value, bool)> = Vec::new();
        for (&constraint, &input) in inputs.iter().zip(values) {
            if let Constraint::Stack(depth) = resolved(constraint) {
                let is_popped = matches!(constraint, Constraint::SameAs(_))
                    || statement.clobbers.iter().any(|name| stack_depth(name) == Some(depth));
                stacked.push((depth, input, is_popped));
            }
        }
        stacked.sort_by_key(|entry| std::cmp::Reverse(entry.0));
        stacked.iter().for_each(|entry| self.x87_push_float(entry.1));

        shown.extend(labels.iter().copied().map(StatementOperand::Block));
        self.machine.statements.push(Statement {
            template: statement.template.clone(),
            operands: shown,
            clobbers_frame_pointer,
            place: statement.place.clone().or_else(|| self.place()).or_else(|| self.source.place.clone()),
        });
        let start = self.machine.operands.len();
        self.machine.operands.extend(operands);
        let instruction = Instruction {
            kind: Kind::Assembly,
            clobbers: if is_goto { clobbers } else { 0 },
            ..Instruction::new(Code::INVALID, &[])
        };
        self.push(start, instruction.with(self.machine.statements.len() as i64 - 1));
        if is_goto {
            return if stacked.is_empty() { Ok(()) } else { Err("'asm goto' cannot have x87 operands".into()) };
        }
        self.collect_outputs(value, statement, &outputs, &results);
        for _ in stacked.iter().filter(|entry| !entry.2) {
            self.emit(Code::Fstp_sti, &[Part::Physical(Argument::Stack(0))]);
        }
        Ok(())
    }

    fn check_register_supply(&self, operands: &[Operand], clobbers: Mask) -> Result<()> {
        // Something not yet selected may still ask for a frame pointer.
        let allocatable = self.machine.allocatable() & !if self.facts.may_need_frame_pointer { mask(RBP) } else { 0 };
        for (class, all) in [(RegClass::Int, GENERAL), (RegClass::Float, VECTORS)] {
            let live_at = |position: OperandPos, spanning: OperandKind| {
                let is_live = |operand: &&Operand| {
                    operand.class() == class && (operand.pos() == position || operand.kind() == spanning)
                };
                operands.iter().filter(is_live).count() as u32
            };
            let demand = live_at(OperandPos::Early, OperandKind::Use).max(live_at(OperandPos::Late, OperandKind::Def));
            if demand > (allocatable & all & !clobbers).count_ones() {
                return Err("an assembly statement needs more registers than there are".into());
            }
        }
        Ok(())
    }

    fn collect_outputs(
        &mut self,
        value: Value,
        statement: &ir::InlineAssembly,
        outputs: &[Constraint],
        results: &[VReg],
    ) {
        let mut order: Vec<usize> = (0..outputs.len()).collect();
        order.sort_by_key(|&index| if let Constraint::Stack(depth) = outputs[index] { 1 + depth } else { 0 });
        for index in order {
            let (number, ty) = (self.register_number(value) + 2 * index, statement.outputs[index].ty);
            let result = match outputs[index] {
                Constraint::Flag(condition) if ty.bits() > 8 => {
                    let byte = self.set(condition);
                    self.produce(Code::Movzx_r32_rm8, Size::Long, Part::Use(byte, Size::Byte))
                }
                Constraint::Flag(condition) => self.set(condition),
                Constraint::Stack(_) if ty == Type::F80 => {
                    let home = self.x87_slot(number);
                    self.emit(Code::Fstp_m80fp, &[Part::Memory(home)]);
                    continue;
                }
                Constraint::Stack(_) => self.x87_pop_float(ty),
                Constraint::Mmx(number) => {
                    let general = self.produce(Code::Movq_rm64_mm, Size::Quad, Part::Physical(Argument::Mmx(number)));
                    self.moved_to(Size::of(ty).class(), general)
                }
                Constraint::Among(set) if set == mask(RSP) => {
                    self.produce(Code::Mov_r64_rm64, Size::Quad, Part::Physical(Argument::Register(RSP, Size::Quad)))
                }
                _ => self.moved_to(Size::of(ty).class(), results[index]),
            };
            self.aliases[number] = result.vreg() as u32;
        }
    }

    fn constant_operand(&mut self, value: Value) -> Option<StatementOperand> {
        if let Some(number) = self.source.signed_constant(value) {
            return Some(StatementOperand::Number(if self.ty(value) == Type::I1 { -number } else { number }));
        }
        let instruction = self.get(value);
        match instruction.op {
            Op::Symbol(symbol) => Some(StatementOperand::Symbol(sancc_mc::target_of(symbol), 0)),
            Op::LabelAddress(label) => {
                Some(StatementOperand::Symbol(Target::Label(label_of(self.machine.label_blocks[label.0 as usize])), 0))
            }
            Op::Cast(CastOp::PointerToInteger | CastOp::IntegerToPointer) => {
                self.constant_operand(instruction.operands[0])
            }
            Op::PointerAdd | Op::Binary(BinaryOp::Add) => {
                let step = self.source.signed_constant(instruction.operands[1])?;
                match self.constant_operand(instruction.operands[0])? {
                    StatementOperand::Symbol(target, offset) => {
                        Some(StatementOperand::Symbol(target, offset.wrapping_add(step)))
                    }
                    StatementOperand::Number(number) => Some(StatementOperand::Number(number.wrapping_add(step))),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
