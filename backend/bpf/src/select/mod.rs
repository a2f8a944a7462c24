//! Chooses instructions, in one pass over the blocks with each after those that dominate it.

mod arithmetic;
mod assembly;
mod branch;
mod call;
mod forms;
mod memory;
mod views;

use crate::machine::{BlockData, Constant, Function, Instruction, Kind, REGISTERS, Register};
use crate::prepare::find_indices;
use forms::Form;
use rustc_hash::FxHashMap;
use sancc_codegen::place_of;
use sancc_codegen::prepare::Order;
use sancc_ir::{self as ir, Attribute, Block, Dominators, EntityVec, Intrinsic, LocationId, Module, Op, Value};
use sancc_options::BpfVersion;
use sancc_support::Result;
use smallvec::SmallVec;
use views::Fill;

/// An instruction in a loop counts so many times more than one around it, up to some depth.
const LOOP_WEIGHT: u32 = 3;
const DEEPEST_WEIGHED: u32 = 3;

struct Selector<'a> {
    module: &'a Module,
    source: &'a ir::Function,
    dominators: Dominators,
    machine: Function,
    block: Block,
    location: LocationId,
    uses: EntityVec<Value, u32>,
    /// How its uses want the upper bits of each narrow value.
    wanted: EntityVec<Value, Fill>,
    is_index: EntityVec<Value, bool>,
    /// Which sums of a pointer and a constant are needed in a register, other than by a call.
    is_kept: EntityVec<Value, bool>,
    /// The registers that hold each value, the latest last.
    forms: EntityVec<Value, SmallVec<[Form; 2]>>,
    /// What the branch that leads to a block has shown.
    learned: FxHashMap<Block, (Value, Form)>,
    phis: FxHashMap<Value, Register>,
    /// The results of each assembly statement that has several.
    outputs: FxHashMap<Value, Vec<Register>>,
    /// The constants that were last made in this block, since its last call.
    constants: SmallVec<[(Constant, Register); 2]>,
}

pub fn select(module: &Module, source: &ir::Function, order: &Order, version: BpfVersion) -> Result<Function> {
    let mut blocks = source.blocks.side_table(BlockData::default());
    for &block in &order.blocks {
        let depth = order.frequencies.as_ref().map_or(0, |frequencies| frequencies.loops.depth(block));
        blocks[block].weight = LOOP_WEIGHT.pow(depth.min(DEEPEST_WEIGHED));
        blocks[block].successors = source[block].successors.iter().copied().collect();
    }
    let (statements, spill_words) = Default::default();
    let mut selector = Selector {
        module,
        source,
        dominators: Dominators::new(source),
        machine: Function {
            version,
            blocks,
            order: order.blocks.clone(),
            statements,
            register_count: REGISTERS,
            spill_words,
        },
        block: source.entry(),
        location: LocationId::NONE,
        uses: source.use_counts(),
        wanted: views::wanted_fills(source, version),
        is_index: find_indices(source),
        is_kept: memory::kept_addresses(source),
        forms: source.values.side_table(SmallVec::new()),
        learned: FxHashMap::default(),
        phis: FxHashMap::default(),
        outputs: FxHashMap::default(),
        constants: SmallVec::new(),
    };
    selector.take_parameters();
    for block in selector.dominators.preorder().to_vec() {
        selector.block = block;
        selector.constants.clear();
        if let Some((value, form)) = selector.learned.remove(&block) {
            selector.add_form(value, form);
        }
        for &value in &source[block].instructions {
            selector.location = source[value].location;
            selector.instruction(value).map_err(|error| error.at(place_of(module, source, selector.location)))?;
        }
    }
    Ok(selector.machine)
}

impl Selector<'_> {
    fn emit(&mut self, kind: Kind) {
        self.machine.blocks[self.block].instructions.push(Instruction { kind, location: self.location });
    }

    fn instruction(&mut self, value: Value) -> Result<()> {
        let operands = &self.source[value].operands[..];
        match self.source[value].op {
            Op::Phi => self.phi(value),
            Op::Binary(op) => self.binary(value, op),
            Op::PointerAdd => self.pointer_add(value),
            Op::Intrinsic(Intrinsic::ByteSwap) => self.swap_bytes(value),
            Op::Load(_) => self.load(value),
            Op::Store(_) => self.store(operands[0], operands[1]),
            Op::AtomicUpdate(op, _) => self.atomic_update(value, op),
            Op::CompareExchange(..) => self.compare_exchange(value),
            Op::Call(signature) => self.call(value, &self.source.signatures[signature])?,
            Op::Assembly(id) => self.assembly(value, id)?,
            Op::AssemblyGoto(id) => {
                self.assembly(value, id)?;
                self.emit(Kind::Jump);
            }
            Op::Extract(index) => self.define(value, self.outputs[&operands[0]][index as usize], 64, 64),
            Op::Jump => self.jump(),
            Op::Branch(_) => self.branch(operands[0]),
            Op::Return | Op::Unreachable
                if self.module.symbols.attributes(self.source.symbol).has(Attribute::NAKED) =>
            {
                self.emit(Kind::End);
            }
            Op::Return | Op::Unreachable => self.exit(operands.first().copied()),
            // Each use of these makes what it needs.
            Op::Cast(_) | Op::Compare(_) | Op::Intrinsic(Intrinsic::Relocated) => {}
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Prefetch) => {}
            Op::Fence(_, true) | Op::DebugAddress(_) | Op::Intrinsic(Intrinsic::LoopHints) => {}
            op => unreachable!("{op:?} was refused or rewritten"),
        }
        Ok(())
    }
}
