//! Finds each virtual register's live ranges and references.

use super::occupancy::Occupancy;
use super::*;
use regalloc2::{Function as _, Operand, OperandConstraint, OperandKind, OperandPos};

/// Added to each block's frequency, so that the size of code counts for something even where it is rarely run.
pub(super) const STATIC_WEIGHT: f32 = 0.02;

pub(super) struct Liveness {
    pub ranges: Vec<Ranges>,
    pub classes: Vec<RegClass>,
    /// Last to first.
    pub references: Vec<Reference>,
    /// Pairs of virtual registers that a move joins, with its frequency.
    pub ties: Vec<(f32, u32, u32)>,
    pub block_of: Vec<u32>,
    pub parameter_of: Vec<u32>,
    pub occupancy: Occupancy,
}

/// Lists of numbers, each newest first.
struct Lists {
    heads: Vec<u32>,
    links: Vec<(u32, u32)>,
}

impl Lists {
    fn new(count: usize) -> Self {
        Self { heads: vec![NONE; count], links: Vec::new() }
    }

    #[inline]
    fn add_unless_newest(&mut self, list: usize, item: u32) {
        if self.links.get(self.heads[list] as usize).is_none_or(|link| link.0 != item) {
            self.links.push((item, self.heads[list]));
            self.heads[list] = self.links.len() as u32 - 1;
        }
    }

    fn items(&self, list: usize) -> impl Iterator<Item = u32> {
        let first = self.links.get(self.heads[list] as usize);
        std::iter::successors(first, |link| self.links.get(link.1 as usize)).map(|link| link.0)
    }
}

/// The virtual registers that are live at the end of each block, found by walking back from each use.
fn live_outs(function: &Function, budget: &mut Budget) -> Option<Lists> {
    let mut home = vec![NONE; function.register_count];
    let mut users = Lists::new(function.register_count);
    for (block, number) in function.blocks.iter().zip(0..) {
        function.block_values[block.parameters.range()].iter().for_each(|value| home[value.vreg()] = number);
        for instruction in &function.instructions[block.instructions.range()] {
            for operand in &function.operands[instruction.operands.range()] {
                let value = operand.vreg().vreg();
                if operand.kind() == OperandKind::Def {
                    home[value] = number;
                } else if home[value] != number {
                    users.add_unless_newest(value, number);
                }
            }
        }
        for argument in
            function.block_values[block.arguments.range()].iter().filter(|value| home[value.vreg()] != number)
        {
            users.add_unless_newest(argument.vreg(), number);
        }
    }
    let mut live_out = Lists::new(function.blocks.len());
    let mut last_live_in = vec![NONE; function.blocks.len()];
    let mut pending = Vec::new();
    for value in (0..function.register_count as u32).filter(|&value| users.heads[value as usize] != NONE) {
        pending.extend(users.items(value as usize));
        while let Some(block) = pending.pop() {
            if block != home[value as usize] && std::mem::replace(&mut last_live_in[block as usize], value) != value {
                let predecessors = function.block_preds(BlockId::new(block as usize));
                budget.spend(4 * predecessors.len())?;
                predecessors.iter().for_each(|each| live_out.add_unless_newest(each.index(), value));
                pending.extend(predecessors.iter().map(|each| each.raw_u32()));
            }
        }
    }
    Some(live_out)
}

impl Liveness {
    /// May exchange the operands of commutative instructions.
    pub fn new(function: &mut Function, budget: &mut Budget) -> Option<Self> {
        let live_out = live_outs(function, budget)?;
        let mut liveness = Self {
            ranges: vec![Ranges::new(); function.register_count],
            classes: vec![RegClass::Int; function.register_count],
            references: Vec::with_capacity(function.operands.len() + 2 * function.block_values.len()),
            ties: Vec::new(),
            block_of: vec![0; function.instructions.len()],
            parameter_of: vec![NONE; function.register_count],
            occupancy: Occupancy::new(4 * function.instructions.len()),
        };
        for id in function.block_ids().rev() {
            let block = &function.blocks[id.index()];
            let (start, end) = (position(block.instructions.start, BEFORE), position(block.instructions.end, BEFORE));
            let frequency = block.frequency + STATIC_WEIGHT;
            liveness.block_of[block.instructions.range()].fill(id.raw_u32());
            live_out.items(id.index()).for_each(|value| liveness.extend(value, start, end));
            for (index, argument) in function.block_values[block.arguments.range()].iter().enumerate() {
                let (value, partner) =
                    (argument.vreg() as u32, function.block_params(function.successors(id)[0])[index].vreg() as u32);
                let at = position(block.instructions.end - 1, BEFORE);
                liveness.extend(value, start, end);
                liveness.ties.push((frequency * if block.is_edge { 2.0 } else { 1.0 }, value, partner));
                let (is_definition, needs_register) = (false, false);
                liveness.references.push(Reference {
                    start: at,
                    end: at + 1,
                    value,
                    frequency,
                    is_definition,
                    needs_register,
                    fixed: None,
                    partner,
                });
            }
            for index in block.instructions.range().rev() {
                let instruction = &function.instructions[index];
                let operands = &mut function.operands[instruction.operands.range()];
                if matches!(instruction.kind, Kind::Commutative) {
                    liveness.commute(operands, start);
                }
                liveness.occupancy.reserve(position(index as u32, LATE), instruction.clobbers);
                liveness.instruction(index as u32, operands, start, frequency);
            }
            for parameter in &function.block_values[block.parameters.range()] {
                liveness.extend(parameter.vreg() as u32, start, start + 1);
                liveness.classes[parameter.vreg()] = parameter.class();
                liveness.parameter_of[parameter.vreg()] = id.raw_u32();
            }
        }
        liveness.ranges.iter_mut().for_each(|ranges| ranges.reverse());
        Some(liveness)
    }

    /// Ranges are added last to first. One starts with its block until the definition is met.
    #[inline]
    fn extend(&mut self, value: u32, start: Position, end: Position) {
        let ranges = &mut self.ranges[value as usize];
        match ranges.last_mut() {
            Some(last) if last.start <= end => (last.start, last.end) = (start, last.end.max(end)),
            _ => ranges.push(Range { start, end, value }),
        }
    }

    /// Overwrites the operand that dies, if only the other one does.
    fn commute(&self, operands: &mut [Operand], block_start: Position) {
        let lives_on =
            |operand: Operand| self.ranges[operand.vreg().vreg()].last().is_some_and(|last| last.start == block_start);
        if let [first, _, second] = operands
            && second.constraint() == OperandConstraint::Any
            && lives_on(*first)
            && !lives_on(*second)
        {
            (*first, *second) = (Operand::reg_use(second.vreg()), Operand::any_use(first.vreg()));
        }
    }

    fn instruction(&mut self, index: u32, operands: &[Operand], block_start: Position, frequency: f32) {
        let first = self.references.len();
        let mut reused = None;
        for operand in operands.iter().filter(|operand| operand.kind() == OperandKind::Def) {
            let (value, mut fixed, mut partner) = (operand.vreg().vreg() as u32, None, NONE);
            let written = position(index, if operand.pos() == OperandPos::Early { EARLY } else { LATE });
            let (start, end) = match operand.constraint() {
                OperandConstraint::FixedReg(register) => {
                    fixed = Some(register);
                    (written..position(index, AFTER)).for_each(|at| self.occupancy.reserve(at, mask(register)));
                    if self.ranges[value as usize].is_empty() {
                        continue;
                    }
                    (position(index, AFTER), position(index + 1, BEFORE))
                }
                // The input is moved to the result's register first.
                OperandConstraint::Reuse(input) => {
                    (reused, partner) = (Some((input, value)), operands[input].vreg().vreg() as u32);
                    self.ties.push((frequency, partner, value));
                    (position(index, EARLY), position(index, AFTER))
                }
                _ => (written, position(index, AFTER)),
            };
            match self.ranges[value as usize].last_mut() {
                Some(last) => last.start = start,
                None => self.ranges[value as usize].push(Range { start, end, value }),
            }
            self.classes[value as usize] = operand.class();
            let needs_register = fixed.is_none();
            self.references.push(Reference {
                start,
                end,
                value,
                frequency,
                is_definition: true,
                needs_register,
                fixed,
                partner,
            });
        }
        for (number, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.kind() == OperandKind::Use) {
            let value = operand.vreg().vreg() as u32;
            let read =
                position(index, EARLY)..position(index, if operand.pos() == OperandPos::Late { AFTER } else { LATE });
            let fixed =
                if let OperandConstraint::FixedReg(register) = operand.constraint() { Some(register) } else { None };
            let partner = reused.filter(|pair| pair.0 == number).map_or(NONE, |pair| pair.1);
            if let Some(register) = fixed {
                read.clone().for_each(|at| self.occupancy.reserve(at, mask(register)));
            }
            let is_moved = fixed.is_some() || partner != NONE;
            let (start, end) = if is_moved { (position(index, BEFORE), read.start) } else { (read.start, read.end) };
            self.extend(value, block_start, end);
            let needs_register = !is_moved && operand.constraint() != OperandConstraint::Any;
            self.references.push(Reference {
                start,
                end,
                value,
                frequency,
                is_definition: false,
                needs_register,
                fixed,
                partner,
            });
        }
        self.references[first..].sort_unstable_by_key(|reference| std::cmp::Reverse((reference.start, reference.end)));
    }
}
