//! A function as machine instructions, in the form that the register allocators read.

pub mod codes;
mod condition;
mod instruction;
mod registers;
mod roles;
pub mod vex;

pub use condition::Condition;
pub use instruction::*;
pub use registers::*;
pub use roles::*;

use crate::tracking::Tracking;
use iced_x86::Code;
use regalloc2::{Inst, InstRange, Operand, PRegSet, RegClass, VReg};
use sancc_ir::{self as ir, EntityVec};
use sancc_mc::{Label, LocalLabel, Target};
use std::borrow::Cow;

pub type BlockId = regalloc2::Block;

/// A selected block's label has the block's own number.
pub fn label_of(block: BlockId) -> Label {
    Label(block.raw_u32())
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub instructions: Span,
    /// In `Function::edges`. Each successor is listed once, save by a branch after allocation.
    pub successors: Span,
    pub predecessors: Span,
    /// In `Function::block_values`. Only a block that ends in `Kind::Jump` passes arguments.
    pub parameters: Span,
    pub arguments: Span,
    /// How often it is thought to run for each run of the entry.
    pub frequency: f32,
    pub is_cold: bool,
    /// Whether it only splits an edge.
    pub is_edge: bool,
    pub is_loop_header: bool,
    pub heads_inner_loop: bool,
    /// Whether a profile shows it to run often, and nothing falls into it.
    pub is_hot_target: bool,
    /// The innermost loop around it.
    pub in_loop: ir::LoopId,
    /// Whether a computed goto can lead here.
    pub is_indirect_target: bool,
    /// Its place in the source's order.
    pub source_position: u32,
    /// Whether it runs without the prologue.
    pub is_bare: bool,
    /// If it was made after selection.
    pub label: Option<Label>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    /// Zero if nothing refers to the slot.
    pub size: u64,
    /// At most 16; a local that needs more is aligned within a larger slot.
    pub alignment: u32,
    pub holds_array: bool,
    /// The positions, in the order of the blocks, outside which it holds nothing.
    pub lifetime: Option<(u32, u32)>,
}

/// An operand of an assembly statement.
#[derive(Clone, Copy, Debug)]
pub enum StatementOperand {
    Register(Argument),
    Memory(Memory),
    Number(i64),
    Symbol(Target, i64),
    Block(BlockId),
    /// A flag output, which the text cannot name.
    None,
}

#[derive(Debug)]
pub struct Statement {
    pub template: String,
    pub operands: Vec<StatementOperand>,
    pub clobbers_frame_pointer: bool,
    pub place: Option<sancc_support::Place>,
}

/// A call that is made out of line if a test fails. Its parts are among the setup instructions, and name the operands of the
/// instruction that stands for it.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    pub handler: Target,
    /// Each puts one in its register.
    pub arguments: Span,
    /// A failure that the flags show as it starts.
    pub on_flags: Option<Condition>,
    /// Each sets the flags, and its kind is the branch that a failure takes.
    pub tests: Span,
    pub recovers: bool,
    /// The registers that the handler may change, and later code needs.
    pub saved: Mask,
}

/// What a variable's place is known by until the frame is laid out.
#[derive(Clone, Copy, Debug)]
pub struct FrameVariable {
    pub variable: ir::VariableId,
    pub inlined_at: ir::LocationId,
    pub memory: Memory,
    pub alignment: u32,
    /// Whether the memory holds the variable's address rather than the variable.
    pub is_indirect: bool,
}

/// The registers that a variadic function saves on entry.
#[derive(Clone, Copy, Debug)]
pub struct RegisterSaveArea {
    pub slot: u32,
    pub named_integers: usize,
    pub named_vectors: usize,
}

#[derive(Debug, Default)]
pub struct Function {
    pub blocks: Vec<Block>,
    pub instructions: Vec<Instruction>,
    pub operands: Vec<Operand>,
    pub edges: Vec<BlockId>,
    pub block_values: Vec<VReg>,
    pub register_count: usize,
    /// Runs of `setup_instructions`: constants and addresses that go straight into a call's registers, and so
    /// never trouble the allocator.
    pub setups: Vec<Span>,
    pub setup_instructions: Vec<Instruction>,
    pub statements: Vec<Statement>,
    pub reports: Vec<Report>,
    /// Where they save registers, if there are any.
    pub report_slot: u32,
    pub labels: EntityVec<Label, LocalLabel>,
    pub names: Vec<Label>,
    /// The block of each of the IR's labels.
    pub label_blocks: Vec<BlockId>,
    pub slots: Vec<Slot>,
    pub variables: Vec<FrameVariable>,
    /// Of the other variables.
    pub tracking: Tracking,
    /// A byte for the slow paths of checks.
    pub check_slot: Option<u32>,
    /// The pointer to the innermost cleanup, and room for the exception that is passing.
    pub cleanup_slot: Option<u32>,
    pub save_area: Option<RegisterSaveArea>,
    /// The bytes, and the alignment, that calls need at the bottom of the frame.
    pub outgoing_size: u64,
    pub outgoing_alignment: u32,
    pub spill_count: usize,
    /// The most bytes that any vector register holds, if that is over eight.
    pub vector_size: u32,
    /// Whether masks have 64 bits, and not 16.
    pub has_long_masks: bool,
    pub makes_calls: bool,
    /// Whether a profile gave the blocks' frequencies, and speed is the goal.
    pub has_measured_frequencies: bool,
    /// Its callees that return twice.
    pub returning_twice: Vec<Target>,
    /// Its frame starts clear.
    pub is_seen_at_exit: bool,
    /// No spill slot or preserved register may hold a dead value at a call.
    pub clears_dead_values: bool,
    pub needs_frame_pointer: bool,
    pub moves_stack_pointer: bool,
    pub is_protected: bool,
    pub roles: Roles,
    /// The bytes that it preserves of each vector register, if any.
    pub preserved_vector_size: u32,
    /// Whether it must align the stack itself, and what the stack pointer is a multiple of at its calls.
    pub realigns_stack: bool,
    pub stack_alignment: u32,
    pub uses_x87: bool,
    /// Every register that the function writes, known after allocation.
    pub written: Mask,
    /// Those that ever hold a value, if the function has checks.
    pub held: Mask,
    /// The block that starts with the prologue, if the entry does not.
    pub frame_start: Option<BlockId>,
}

impl Function {
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.edges[self.blocks[block.index()].successors.range()]
    }

    #[inline]
    pub fn body(&self, block: BlockId) -> &[Instruction] {
        &self.instructions[self.blocks[block.index()].instructions.range()]
    }

    #[inline]
    pub fn terminator(&self, block: BlockId) -> &Instruction {
        &self.instructions[self.blocks[block.index()].instructions.end as usize - 1]
    }

    #[inline]
    pub fn label(&self, block: BlockId) -> Label {
        self.blocks[block.index()].label.unwrap_or(label_of(block))
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::new)
    }

    pub fn returns_twice(&self, call: &Instruction) -> bool {
        matches!(call.memory.anchor, Anchor::Target(callee, _) if self.returning_twice.contains(&callee))
    }

    /// Whether it has checks or reports.
    pub fn calls_out_of_line(&self) -> bool {
        self.check_slot.is_some() || !self.reports.is_empty()
    }

    pub fn allocatable(&self) -> Mask {
        (BASIC | WRITE_MASKS) & !(mask(RSP) | if self.needs_frame_pointer { mask(RBP) } else { 0 })
    }

    /// How to move all that a register of the class holds: its size, and the codes to copy, load and store it.
    pub fn moves(&self, class: RegClass) -> (Size, [Code; 3]) {
        use Code::*;
        match (class, self.vector_size) {
            (RegClass::Int, _) => (Size::Quad, [Mov_r64_rm64, Mov_r64_rm64, Mov_rm64_r64]),
            (RegClass::Vector, _) if self.has_long_masks => {
                (Size::Predicate, [VEX_Kmovq_kr_km64, VEX_Kmovq_kr_km64, VEX_Kmovq_m64_kr])
            }
            (RegClass::Vector, _) => (Size::Predicate, [VEX_Kmovw_kr_km16, VEX_Kmovw_kr_km16, VEX_Kmovw_m16_kr]),
            (_, ..16) => (Size::Vector, [Movaps_xmm_xmmm128, Movsd_xmm_xmmm64, Movsd_xmmm64_xmm]),
            (_, 16) => (Size::Vector, [Movaps_xmm_xmmm128, Movaps_xmm_xmmm128, Movaps_xmmm128_xmm]),
            // The frame is aligned to only 16 bytes.
            (_, size) => (Size::of_vector(8 * size), [Movaps_xmm_xmmm128, Movups_xmm_xmmm128, Movups_xmmm128_xmm]),
        }
    }

    /// The bytes that `moves` stores of a register.
    pub fn saved_size(&self, register: regalloc2::PReg) -> u32 {
        8 * regalloc2::Function::spillslot_size(self, register.class()) as u32
    }

    /// The registers that an instruction's operands had to be in.
    pub fn fixed_registers(&self, instruction: &Instruction) -> Mask {
        let fixed = |operand: &Operand| match operand.constraint() {
            regalloc2::OperandConstraint::FixedReg(register) => mask(register),
            _ => 0,
        };
        self.operands[instruction.operands.range()].iter().map(fixed).fold(0, |all, one| all | one)
    }

    pub fn add_slot(&mut self, size: u64, alignment: u32) -> u32 {
        self.slots.push(Slot { size, alignment, ..Slot::default() });
        self.slots.len() as u32 - 1
    }

    /// The symbol of this name, which the module need not declare.
    pub fn named(&mut self, name: Cow<'static, str>) -> Target {
        let is_same = |label: &Label| matches!(&self.labels[*label], LocalLabel::Named(known) if *known == name);
        Target::Label(self.names.iter().copied().find(is_same).unwrap_or_else(|| {
            let label = self.labels.push(LocalLabel::Named(name));
            self.names.push(label);
            label
        }))
    }
}

impl regalloc2::Function for Function {
    fn num_insts(&self) -> usize {
        self.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> BlockId {
        BlockId::new(0)
    }

    #[inline]
    fn block_insns(&self, block: BlockId) -> InstRange {
        let span = self.blocks[block.index()].instructions;
        InstRange::new(Inst(span.start), Inst(span.end))
    }

    #[inline]
    fn block_succs(&self, block: BlockId) -> &[BlockId] {
        self.successors(block)
    }

    #[inline]
    fn block_preds(&self, block: BlockId) -> &[BlockId] {
        &self.edges[self.blocks[block.index()].predecessors.range()]
    }

    #[inline]
    fn block_params(&self, block: BlockId) -> &[VReg] {
        &self.block_values[self.blocks[block.index()].parameters.range()]
    }

    #[inline]
    fn is_ret(&self, instruction: Inst) -> bool {
        self.instructions[instruction.index()].kind.leaves_function()
    }

    #[inline]
    fn is_branch(&self, instruction: Inst) -> bool {
        self.instructions[instruction.index()].kind.is_branch()
    }

    #[inline]
    fn branch_blockparams(&self, block: BlockId, _: Inst, _: usize) -> &[VReg] {
        &self.block_values[self.blocks[block.index()].arguments.range()]
    }

    #[inline]
    fn inst_operands(&self, instruction: Inst) -> &[Operand] {
        &self.operands[self.instructions[instruction.index()].operands.range()]
    }

    #[inline]
    fn inst_clobbers(&self, instruction: Inst) -> PRegSet {
        to_set(self.instructions[instruction.index()].clobbers)
    }

    fn num_vregs(&self) -> usize {
        self.register_count
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Float { self.vector_size.max(8) as usize / 8 } else { 1 }
    }

    #[inline]
    fn is_block_cold(&self, block: BlockId) -> bool {
        self.blocks[block.index()].is_cold
    }
}
