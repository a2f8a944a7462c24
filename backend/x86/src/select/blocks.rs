//! The machine function's control flow: blocks, split edges, phis and terminators.

use super::*;
use regalloc2::OperandKind;

/// Up to so many predecessors, finding one among them is quicker than hashing.
const FEW_PREDECESSORS: usize = 8;

/// The IR that a machine block comes from: a block, or the edge from `block` to `target`.
#[derive(Clone, Copy)]
struct Origin {
    block: ir::Block,
    target: ir::Block,
}

struct Plan {
    origins: Vec<Origin>,
    number: EntityVec<ir::Block, BlockId>,
    /// The machine successor that each IR block has as a successor of the block in hand.
    route: EntityVec<ir::Block, BlockId>,
    predecessor_index: FxHashMap<(ir::Block, ir::Block), usize>,
}

impl Selector<'_> {
    pub(super) fn select_blocks(&mut self) {
        let mut plan = self.plan_blocks();
        for id in self.machine.block_ids().rev() {
            let start = self.machine.instructions.len();
            let Origin { block, target } = plan.origins[id.index()];
            if target.is_some() {
                self.select_at(self.source.terminator(block), |selector| selector.jump(&plan, id, block, target));
            } else {
                self.select_block(&mut plan, id, block);
            }
            self.machine.blocks[id.index()].instructions = Span::new(start, self.machine.instructions.len());
        }
        self.finish();
    }

    /// Instructions are gathered last to first, and so each one's own code is reversed.
    #[inline]
    fn select_at(&mut self, value: Value, select: impl FnOnce(&mut Self)) {
        let start = self.machine.instructions.len();
        self.current = value;
        self.location = self.get(value).location;
        select(self);
        self.machine.instructions[start..].reverse();
    }

    /// Numbers the blocks, with one more for each edge that needs a place for moves.
    fn plan_blocks(&mut self) -> Plan {
        let (source, frequencies) = (self.source, self.order.frequencies.as_ref());
        let mut plan = Plan {
            origins: Vec::with_capacity(self.order.blocks.len() * 3 / 2),
            number: source.blocks.side_table(BlockId::invalid()),
            route: source.blocks.side_table(BlockId::invalid()),
            predecessor_index: FxHashMap::default(),
        };
        let mut position = source.blocks.side_table(0);
        source.layout.iter().zip(0..).for_each(|(&block, index)| position[block] = index);
        let mut listed_by = source.blocks.side_table(ir::Block::NONE);
        // Each edge is noted as the IR block that it leads to, or the machine block that splits it.
        let mut edges: Vec<Result<BlockId, ir::Block>> = Vec::with_capacity(self.order.blocks.len() * 2);
        let blocks = &mut self.machine.blocks;
        blocks.reserve(plan.origins.capacity());
        for &block in &self.order.blocks {
            let id = blocks.len();
            plan.number[block] = BlockId::new(id);
            plan.origins.push(Origin { block, target: ir::Block::NONE });
            let frequency = frequencies.map_or(1.0, |known| known.of_block[block]);
            blocks.push(machine::Block {
                frequency,
                is_cold: frequencies.is_some_and(|known| known.is_cold[block]),
                in_loop: frequencies.map_or(ir::LoopId::NONE, |known| known.loops.of(block)),
                heads_inner_loop: frequencies.is_some_and(|known| {
                    known.loops.is_header(block) && known.loops.all[known.loops.of(block)].is_innermost
                }),
                is_loop_header: frequencies.is_some_and(|known| known.loops.is_header(block)),
                source_position: position[block],
                ..machine::Block::default()
            });
            let is_jump = source[source.terminator(block)].op == Op::Jump;
            let first = edges.len();
            let mut splits = Vec::new();
            for (index, &target) in source[block].successors.iter().enumerate() {
                if std::mem::replace(&mut listed_by[target], block) == block {
                    continue;
                }
                let has_phis = || source[source[target].instructions[0]].op == Op::Phi;
                if is_jump || (source[target].predecessors.len() == 1 && !has_phis()) {
                    edges.push(Err(target));
                    continue;
                }
                edges.push(Ok(BlockId::new(blocks.len())));
                splits.push(target);
                plan.origins.push(Origin { block, target });
                blocks.push(machine::Block {
                    frequency: frequency * frequencies.map_or(1.0, |known| known.edge_chance(source, block, index)),
                    is_cold: frequencies
                        .is_some_and(|known| known.is_cold[target] || known.is_edge_cold(source, block, index)),
                    is_edge: true,
                    in_loop: frequencies.map_or(ir::LoopId::NONE, |known| {
                        known.loops.of(if known.loops.depth(target) < known.loops.depth(block) {
                            target
                        } else {
                            block
                        })
                    }),
                    source_position: position[block],
                    ..machine::Block::default()
                });
            }
            blocks[id].successors = Span::new(first, edges.len());
            for (split, target) in blocks[id + 1..].iter_mut().zip(splits) {
                split.successors = Span::new(edges.len(), edges.len() + 1);
                edges.push(Err(target));
            }
            if source[block].predecessors.len() > FEW_PREDECESSORS && source.phis(block).next().is_some() {
                let predecessors = source[block].predecessors.iter().enumerate();
                plan.predecessor_index.extend(predecessors.map(|(index, &from)| ((from, block), index)));
            }
        }
        self.machine.edges = edges.into_iter().map(|edge| edge.unwrap_or_else(|block| plan.number[block])).collect();
        let unplaced = LocalLabel::At { piece: 0, position: sancc_mc::Position::default() };
        self.machine.labels = EntityVec::filled(self.machine.blocks.len(), unplaced);
        self.find_predecessors();
        if !source.labels.is_empty() {
            self.place_labels(&plan);
        }
        if !source.assemblies.is_empty() {
            self.mark_assembly_targets(&plan);
        }
        plan
    }

    fn find_predecessors(&mut self) {
        let machine = &mut self.machine;
        let edge_count = machine.edges.len();
        machine.edges.iter().for_each(|target| machine.blocks[target.index()].predecessors.end += 1);
        let mut next = edge_count as u32;
        for block in &mut machine.blocks {
            let count = block.predecessors.end;
            block.predecessors = Span { start: next, end: next };
            next += count;
        }
        machine.edges.resize(2 * edge_count, BlockId::invalid());
        for from in machine.block_ids() {
            for edge in machine.blocks[from.index()].successors.range() {
                let span = &mut machine.blocks[machine.edges[edge].index()].predecessors;
                machine.edges[span.end as usize] = from;
                span.end += 1;
            }
        }
    }

    /// A statement may jump to its labels through a register.
    fn mark_assembly_targets(&mut self, plan: &Plan) {
        for &block in &self.order.blocks {
            if matches!(self.get(self.source.terminator(block)).op, Op::AssemblyGoto(_)) {
                for edge in self.machine.blocks[plan.number[block].index()].successors.range().skip(1) {
                    let successor = self.machine.edges[edge];
                    self.machine.blocks[successor.index()].is_indirect_target = true;
                }
            }
        }
    }

    /// The label of a computed goto's target is on the edge that leads there, since that is where its moves are.
    fn place_labels(&mut self, plan: &Plan) {
        let mut entry = plan.number.clone();
        for &block in &self.order.blocks {
            if !matches!(self.get(self.source.terminator(block)).op, Op::IndirectJump(_)) {
                continue;
            }
            for edge in self.machine.blocks[plan.number[block].index()].successors.range() {
                let successor = self.machine.edges[edge];
                let origin = plan.origins[successor.index()];
                let target = if origin.target.is_some() { origin.target } else { origin.block };
                if self.machine.blocks[entry[target].index()].is_indirect_target {
                    self.fail("a label that more than one 'indirectbr' leads to is not supported");
                }
                entry[target] = successor;
                self.machine.blocks[successor.index()].is_indirect_target = true;
            }
        }
        let block_of =
            |&block: &ir::Block| entry.get(block).copied().filter(|id| id.is_valid()).unwrap_or(BlockId::new(0));
        self.machine.label_blocks = self.source.labels.as_slice().iter().map(block_of).collect();
    }

    fn select_block(&mut self, plan: &mut Plan, id: BlockId, block: ir::Block) {
        let (&terminator, mut body) = self.source[block].instructions.split_last().expect("a block has a terminator");
        if let Some(position) = self.tail_call_in(block) {
            self.select_at(body[position], |selector| selector.call(body[position], true));
            body = &body[..position];
        } else {
            self.select_at(terminator, |selector| selector.terminator(plan, id, block));
        }
        let phi_count = body.iter().take_while(|&&value| self.get(value).op == Op::Phi).count();
        let prologue_length = if id.index() == 0 && !self.goals.optimize { self.parameter_stores(body) } else { 0 };
        for (index, &value) in body.iter().enumerate().skip(phi_count).rev() {
            self.select_at(value, |selector| {
                selector.location = if index < prologue_length { LocationId::NONE } else { selector.location };
                selector.select_instruction(value);
            });
        }
        let start = self.machine.block_values.len();
        for &phi in &body[..phi_count] {
            match self.ty(phi) {
                _ if self.facts[phi].uses == 0 => {}
                Type::F80 if !self.may_borrow_vectors() => self.select_at(phi, |selector| {
                    let home = selector.x87_address(phi);
                    for offset in [0, 8] {
                        let parameter = selector.fresh(RegClass::Int);
                        selector.machine.block_values.push(parameter);
                        selector.store_register(Type::I64, home.plus(offset), parameter);
                    }
                }),
                Type::F80 => self.select_at(phi, |selector| {
                    let (parameter, home) = (selector.fresh(RegClass::Float), selector.x87_address(phi));
                    selector.machine.block_values.push(parameter);
                    selector.store_register(Type::F128, home, parameter);
                }),
                _ => self.push_block_value(phi),
            }
        }
        self.machine.blocks[id.index()].parameters = Span::new(start, self.machine.block_values.len());
        if id.index() == 0 {
            self.select_at(terminator, Self::receive_parameters);
        }
    }

    /// How many of the entry's instructions put parameters in their slots. A debugger should stop after them.
    fn parameter_stores(&self, body: &[Value]) -> usize {
        let is_parameter = |value: Value| matches!(self.get(value).op, Op::Parameter(_));
        let stores_parameter = |&value: &Value| {
            let stored = matches!(self.get(value).op, Op::Store(_)).then(|| self.get(value).operands[1]);
            stored.is_some_and(|stored| {
                is_parameter(stored)
                    || (matches!(self.get(stored).op, Op::Cast(_)) && is_parameter(self.get(stored).operands[0]))
            })
        };
        let line = self.module.debug.scopes.get(self.source.scope).map(|scope| scope.line);
        let is_on_first_line = |&&value: &&Value| {
            self.get(value).op.is_debug()
                || self
                    .source
                    .locations
                    .get(self.get(value).location)
                    .is_none_or(|place| Some(place.line) == line && place.inlined_at.is_none())
        };
        let leading = if line.is_some() { body.iter().take_while(is_on_first_line).count() } else { 0 };
        body[..leading].iter().rposition(stores_parameter).map_or(0, |last| last + 1)
    }

    fn push_block_value(&mut self, value: Value) {
        if self.ty(value) == Type::I128 {
            let pair = self.pair(value);
            self.machine.block_values.extend(pair);
        } else if self.ty(value) == Type::F80 && !self.may_borrow_vectors() {
            let home = self.x87_address(value);
            let halves = [0, 8].map(|offset| self.load_from(Type::I64, home.plus(offset)));
            self.machine.block_values.extend(halves);
        } else {
            let register = self.register(value);
            self.machine.block_values.push(register);
        }
    }

    fn jump(&mut self, plan: &Plan, id: BlockId, from: ir::Block, target: ir::Block) {
        let (source, start) = (self.source, self.machine.block_values.len());
        let mut index = None;
        for phi in source.phis(target) {
            if self.facts[phi].uses > 0 {
                let known = || plan.predecessor_index.get(&(from, target)).copied();
                let index =
                    *index.get_or_insert_with(|| known().unwrap_or_else(|| source.predecessor_index(target, from)));
                self.push_block_value(source[phi].operands[index]);
            }
        }
        self.machine.blocks[id.index()].arguments = Span::new(start, self.machine.block_values.len());
        self.emit_kind(Kind::Jump, Code::INVALID, &[]);
    }

    fn terminator(&mut self, plan: &mut Plan, id: BlockId, block: ir::Block) {
        let instruction = self.get(self.current);
        let successors = &self.source[block].successors;
        let routed = |selector: &Self, plan: &mut Plan| -> Vec<BlockId> {
            for &successor in selector.machine.successors(id) {
                let origin = plan.origins[successor.index()];
                plan.route[if origin.target.is_some() { origin.target } else { origin.block }] = successor;
            }
            successors[1..].iter().map(|&successor| plan.route[successor]).collect()
        };
        match instruction.op {
            Op::Jump => self.jump(plan, id, block, successors[0]),
            Op::Branch(_) | Op::Switch(_) if self.machine.successors(id).len() == 1 => {
                self.emit_kind(Kind::Jump, Code::INVALID, &[]);
            }
            Op::Branch(_) => {
                let condition = self.condition(instruction.operands[0]);
                self.emit_kind(Kind::Branch(condition), Code::INVALID, &[]);
            }
            Op::Switch(_) => {
                let entries = routed(self, plan).into_iter().map(label_of).collect();
                let table = Target::Label(self.machine.labels.push(LocalLabel::JumpTable(entries)));
                let index = self.register(instruction.operands[0]);
                let table = Part::Memory(Address::anchored(Anchor::Target(table, Modifier::None)));
                let table = self.produce(Code::Lea_r64_m, Size::Quad, table);
                let entry =
                    self.produce(Code::Movsxd_r64_rm32, Size::Quad, Part::Memory(Address::indexed(table, index, 4)));
                let target = self.arithmetic(&codes::ADD, Size::Quad, entry, Source::Register(table));
                self.emit_kind(Kind::TableJump, Code::Jmp_rm64, &[Part::Use(target, Size::Quad)]);
            }
            Op::IndirectJump(_) if !successors.is_empty() && self.attributes.code.has(CodeFlags::RETPOLINE) => {
                let target = Operand::reg_fixed_use(self.register(instruction.operands[0]), R11);
                self.emit_kind(Kind::IndirectJump, Code::INVALID, &[Part::Implicit(target)]);
            }
            Op::IndirectJump(_) if !successors.is_empty() => {
                let target = self.register_or_memory(instruction.operands[0]).part(Size::Quad);
                self.emit_kind(Kind::IndirectJump, Code::Jmp_rm64, &[target]);
            }
            Op::AssemblyGoto(statement) => {
                let labels = routed(self, plan);
                self.assembly(self.current, statement, &labels);
                self.last_instruction().kind = Kind::AssemblyGoto;
            }
            Op::Return => self.return_values(&instruction.operands),
            _ => self.emit_kind(Kind::Unreachable, Code::INVALID, &[]),
        }
    }

    /// Puts the instructions in order, drops unused constants, and numbers the registers without gaps or aliases.
    fn finish(&mut self) {
        let mut numbers = vec![NO_REGISTER; self.aliases.len()];
        let aliases = &mut self.aliases;
        let mut count = 0;
        // Gives the final name of a register that is wanted or was met before.
        let mut rename = |register: VReg, is_wanted: bool| {
            let mut root = register.vreg();
            while aliases[root] != NO_REGISTER {
                let next = aliases[root] as usize;
                if aliases[next] != NO_REGISTER {
                    aliases[root] = aliases[next];
                }
                root = next;
            }
            if numbers[root] == NO_REGISTER && is_wanted {
                numbers[root] = count;
                count += 1;
            }
            (numbers[root] != NO_REGISTER).then(|| VReg::new(numbers[root] as usize, register.class()))
        };
        let machine = &mut self.machine;
        for register in &mut machine.block_values {
            *register = rename(*register, true).expect("it is wanted");
        }
        // Every use comes before its definition in this order, save through a block's arguments.
        let mut kept = 0;
        let mut records = Vec::new();
        for block in machine.blocks.iter_mut().rev() {
            let start = kept;
            for index in block.instructions.range() {
                if matches!(machine.instructions[index].kind, Kind::Record) {
                    records.push((Value(machine.instructions[index].immediate as u32), kept));
                    continue;
                }
                let is_removable = matches!(machine.instructions[index].kind, Kind::Removable);
                let mut is_used = true;
                for operand in &mut machine.operands[machine.instructions[index].operands.range()] {
                    match rename(operand.vreg(), !is_removable || operand.kind() == OperandKind::Use) {
                        Some(register) => {
                            *operand = Operand::new(register, operand.constraint(), operand.kind(), operand.pos())
                        }
                        None => is_used = false,
                    }
                }
                if is_used {
                    machine.instructions.copy_within(index..=index, kept);
                    kept += 1;
                }
            }
            block.instructions = Span::new(start, kept);
        }
        machine.instructions.truncate(kept);
        machine.instructions.reverse();
        for block in &mut machine.blocks {
            block.instructions =
                Span { start: kept as u32 - block.instructions.end, end: kept as u32 - block.instructions.start };
        }
        machine.register_count = count as usize;
        if !records.is_empty() {
            let records = records.into_iter().rev().map(|(record, following)| (record, (kept - following) as u32));
            self.machine.tracking = self.read_records(records, &numbers);
        }
    }
}
