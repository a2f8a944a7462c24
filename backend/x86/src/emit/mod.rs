//! Emits an allocated function: its blocks in order, with the prologue, epilogues and slow paths.

mod check;
mod everyday;
mod forms;
mod instruction;
mod prologue;
mod report;
mod statement;
mod transfer;
mod unwinding;
mod variables;
mod zeroing;

use crate::Form;
use crate::arrange::{self, Arrangement};
use crate::encode::{Encoding, Printing};
use crate::frame::Frame;
use crate::machine::*;
use crate::prepare::Goals;
use iced_x86::Code;
use sancc_ir::{self as ir, Attribute, LocationId};
use sancc_mc::{
    Contents, FrameRule, FunctionCode, InlineText, Label, LocalLabel, Modifier, Piece, Position, StretchKind, Target,
};
use sancc_options::{Abi, CodeFlags};
use sancc_support::{Error, Result};

const FUNCTION_ALIGNMENT: u32 = 16;
/// A cache line. The padding is worth it only for what is known to run.
const PROFILED_ALIGNMENT: u32 = 64;
const LOOP_ALIGNMENT_LOG2: u8 = 4;
const TARGET_ALIGNMENT_LOG2: u8 = 5;
const MOST_LOOP_PADDING: u32 = 10;
/// That of `endbr64`.
const LANDING_SIZE: u8 = 4;

enum Output {
    Bytes(Encoding),
    Text(Box<Printing>),
}

struct Emitter<'a> {
    module: &'a ir::Module,
    attributes: &'a ir::Attributes,
    function: &'a Function,
    frame: &'a Frame,
    arrangement: &'a Arrangement,
    goals: Goals,
    output: Output,
    code: FunctionCode,
    /// The piece being written.
    out: Contents,
    names: Vec<Label>,
    slow_paths: Vec<check::SlowPath>,
    detours: Vec<report::Detour>,
    /// Whether the code in hand runs without the prologue, which is put off.
    is_bare: bool,
    /// The epilogue that returns share, once there is one.
    epilogue: Option<Label>,
    canary_failure: Option<Label>,
    location: LocationId,
    /// Unless all variables have a place in the frame.
    locator: Option<Box<variables::Locator<'a>>>,
    statement_count: u32,
    error: Option<Error>,
}

pub fn emit(
    module: &ir::Module,
    source: ir::Function,
    mut function: Function,
    goals: Goals,
    form: Form,
) -> Result<FunctionCode> {
    let attributes = module.symbols.attributes(source.symbol);
    // A retpoline's own call would overwrite the red zone.
    let has_red_zone = !attributes.has(Attribute::NO_RED_ZONE) && !attributes.code.has(CodeFlags::RETPOLINE);
    let frame = Frame::new(&function, has_red_zone && source.signature.abi != Abi::Microsoft)?;
    let mut arrangement = arrange::arrange(&function, goals.optimize, module.settings.branch_protection);
    if goals.optimize && attributes.has(Attribute::PROFILED) {
        crate::chains::rearrange(&mut function, &mut arrangement);
    }
    let alignment = match () {
        _ if goals.favors_size || attributes.has(Attribute::COLD) => 1,
        _ if attributes.has(Attribute::PROFILED) => PROFILED_ALIGNMENT,
        _ => FUNCTION_ALIGNMENT,
    };
    let mut code = FunctionCode {
        symbol: source.symbol,
        place: source.place,
        alignment,
        landing_size: if module.settings.branch_protection { LANDING_SIZE } else { 0 },
        stack_usage: (frame.depth - 8, function.moves_stack_pointer),
        has_checks: function.check_slot.is_some(),
        labels: std::mem::take(&mut function.labels),
        ..FunctionCode::default()
    };
    (code.debug.scope, code.debug.locations) = (source.scope, source.locations);
    let mut emitter = Emitter {
        module,
        attributes,
        function: &function,
        frame: &frame,
        arrangement: &arrangement,
        goals,
        output: if form == Form::Text {
            Output::Text(Box::new(Printing::new()))
        } else {
            Output::Bytes(Encoding::new())
        },
        code,
        out: Contents { bytes: Vec::with_capacity(function.instructions.len() * 4), ..Contents::default() },
        names: Vec::new(),
        slow_paths: Vec::new(),
        detours: Vec::new(),
        is_bare: function.frame_start.is_some(),
        epilogue: None,
        canary_failure: None,
        location: LocationId::NONE,
        locator: variables::Locator::new(&function),
        statement_count: 0,
        error: None,
    };
    emitter.function();
    emitter.code.release_spare_memory();
    emitter.error.map_or(Ok(emitter.code), Err)
}

impl Emitter<'_> {
    fn function(&mut self) {
        let (function, arrangement) = (self.function, self.arrangement);
        self.follow_into(BlockId::new(0));
        self.follow_to(0);
        self.landing_pad();
        if self.attributes.flags.contains(Attribute::ADDRESS_AND_MEMORY) {
            self.out.bytes.extend(ir::TRACKING_MARK);
        }
        if let Some([_, count]) = self.attributes.code.patch_room {
            crate::object_facts::write_no_ops(&mut self.out.bytes, count.into());
        }
        if self.attributes.code.has(CodeFlags::CALLS_FENTRY) {
            let function = self.named("__fentry__");
            self.go_nearby(function, transfer::Way::Call);
        }
        if !self.attributes.has(Attribute::NAKED) && function.frame_start.is_none() {
            self.prologue();
            self.start_cleanups();
        }
        let mut is_placed = vec![false; function.blocks.len()];
        for (position, &block) in arrangement.order.iter().enumerate() {
            let data = &function.blocks[block.index()];
            if data.is_hot_target && !self.goals.favors_size && self.attributes.code.loop_alignment.is_none() {
                self.out.stretch(StretchKind::Align { log2: TARGET_ALIGNMENT_LOG2, fill: None, limit: u32::MAX });
            } else if data.heads_inner_loop
                && !data.is_cold
                && !arrange::is_duplicated(function, block)
                && !self.goals.favors_size
            {
                let asked = self.attributes.code.loop_alignment.map(|size| (size.ilog2() as u8, u32::MAX));
                let (log2, limit) = asked.unwrap_or((LOOP_ALIGNMENT_LOG2, MOST_LOOP_PADDING));
                self.out.stretch(StretchKind::Align { log2, fill: None, limit });
                self.code.alignment = self.code.alignment.max(asked.map_or(0, |_| 1 << log2));
            }
            self.place(function.label(block));
            self.describe_frame(data.is_bare || function.frame_start == Some(block));
            if function.frame_start == Some(block) {
                self.follow_into(block);
                self.follow_to(data.instructions.start as usize);
                self.prologue();
            }
            is_placed[block.index()] = true;
            if data.is_indirect_target {
                self.landing_pad();
            }
            self.block(block, arrangement.order.get(position + 1).copied());
        }
        self.describe_frame(false);
        self.emit_detours();
        self.emit_slow_paths();
        self.show_variables(&[], false);
        self.emit_canary_failure();
        // The return address of a last call must lie within the function, for the sake of unwinders.
        let ends_open =
            arrangement.order.last().is_some_and(|&last| function.terminator(last).kind == Kind::Unreachable);
        if ends_open && !self.attributes.has(Attribute::NAKED) {
            self.plain(Code::Ud2, &[]);
        }
        self.emit_cleanups();
        self.end_piece(None);

        for block in function.block_ids().filter(|block| !is_placed[block.index()]) {
            self.code.labels[function.label(block)] =
                self.code.labels[function.label(arrangement.destination[block.index()])].clone();
        }
        for (&block, label) in function.label_blocks.iter().zip(0..) {
            self.code
                .exported
                .push((sancc_mc::label_name(self.module, self.code.symbol, ir::Label(label)), function.label(block)));
        }
        self.locate_variables();
    }

    /// Marks a place that an indirect branch may reach.
    fn landing_pad(&mut self) {
        if self.module.settings.branch_protection {
            self.plain(Code::Endbr64, &[]);
        }
    }

    /// Emits a block, given the one that follows it.
    fn block(&mut self, block: BlockId, next: Option<BlockId>) {
        self.up_to_terminator(block);
        if let Some(copied) = self.end_block(block, next) {
            self.up_to_terminator(copied);
            self.instruction(self.function.terminator(copied));
        }
    }

    fn up_to_terminator(&mut self, block: BlockId) {
        let span = self.function.blocks[block.index()].instructions.range();
        self.follow_into(block);
        for index in span.start..span.end - 1 {
            self.follow_to(index);
            self.instruction(&self.function.instructions[index]);
            self.follow_past(index);
        }
        self.follow_to(span.end - 1);
    }

    /// Emits a terminator, or names a block to copy in place of a jump to it.
    fn end_block(&mut self, block: BlockId, next: Option<BlockId>) -> Option<BlockId> {
        let terminator = self.function.terminator(block);
        let successor = |index: usize| self.arrangement.destination[self.function.successors(block)[index].index()];
        let target = match terminator.kind {
            Kind::Jump => successor(0),
            Kind::Branch(_) if successor(0) == successor(1) => successor(0),
            Kind::Branch(condition) => {
                let (taken, other) = (successor(0), successor(1));
                let frequency =
                    |index: usize| self.function.blocks[self.function.successors(block)[index].index()].frequency;
                let is_inverted = Some(taken) == next || (Some(other) != next && frequency(1) > frequency(0));
                let (condition, taken, other) =
                    if is_inverted { (condition.inverse(), other, taken) } else { (condition, taken, other) };
                self.locate(terminator.location);
                self.branch(condition, self.function.label(taken), self.function.label(other));
                other
            }
            Kind::AssemblyGoto => {
                let following = successor(0);
                self.instruction(terminator);
                following
            }
            _ => {
                self.instruction(terminator);
                return None;
            }
        };
        if Some(target) == next {
            return None;
        }
        if self.goals.optimize && !self.goals.favors_size && arrange::is_duplicated(self.function, target) {
            return Some(target);
        }
        self.locate(terminator.location);
        self.jump(None, self.function.label(target));
        None
    }

    /// Jumps to `taken` if the condition holds, and else goes on, or to `other`.
    fn branch(&mut self, condition: Condition, taken: Label, other: Label) {
        match condition {
            Condition::EqualAndNoParity => {
                self.jump(Some(Condition::Parity), other);
                self.jump(Some(Condition::Equal), taken);
            }
            Condition::NotEqualOrParity => {
                self.jump(Some(Condition::NotEqual), taken);
                self.jump(Some(Condition::Parity), taken);
            }
            _ => self.jump(Some(condition), taken),
        }
    }

    fn jump(&mut self, condition: Option<Condition>, label: Label) {
        let condition = condition.map(|condition| condition as u8);
        self.out.stretch(StretchKind::Branch { condition, target: Target::Label(label), origin: 0 });
    }

    fn new_label(&mut self) -> Label {
        self.code.labels.push(LocalLabel::At { piece: 0, position: Position::default() })
    }

    fn place(&mut self, label: Label) {
        self.code.labels[label] =
            LocalLabel::At { piece: self.code.pieces.len() as u32, position: self.out.position() };
    }

    fn here(&mut self) -> Label {
        self.code.labels.push(LocalLabel::At { piece: self.code.pieces.len() as u32, position: self.out.position() })
    }

    fn end_piece(&mut self, assembly: Option<InlineText>) {
        self.code.pieces.push(Piece { contents: std::mem::take(&mut self.out), assembly });
    }

    fn rule(&mut self, rule: FrameRule) {
        let label = self.here();
        self.code.frame_rules.push((label, rule));
    }

    /// Says where in the source the code that follows comes from.
    #[inline]
    fn locate(&mut self, location: LocationId) {
        if location != self.location && location.is_some() && self.code.debug.scope.is_some() {
            self.location = location;
            let label = self.here();
            self.code.debug.rows.push((label, location));
        }
    }

    fn signature(&self) -> &ir::Signature {
        &self.module.symbols[self.code.symbol].function().expect("a body belongs to a function").signature
    }

    /// The symbol of this name, which the module need not declare.
    fn named(&mut self, name: &str) -> Target {
        let is_same = |label: &Label| matches!(&self.code.labels[*label], LocalLabel::Named(known) if known == name);
        let label = self.names.iter().copied().find(is_same).unwrap_or_else(|| {
            self.names.push(self.code.labels.push(LocalLabel::Named(name.to_owned().into())));
            self.names[self.names.len() - 1]
        });
        Target::Label(label)
    }
}

#[cfg(test)]
mod tests {
    use super::emit;
    use crate::prepare::{Goals, Order};
    use crate::{Form, allocate, select};
    use iced_x86::Code;
    use sancc_support::{ErrorKind, fault};

    #[test]
    fn an_instruction_that_cannot_be_encoded_is_our_fault() {
        let text = "define i64 @f(i64 %0, i64 %1) {\n2:\n  %3 = sub i64 %0, %1\n  ret i64 %3\n}\n";
        let mut module = sancc_ir::parse_module(text).expect("the text is valid");
        let source = module.functions.remove(0);
        let goals = Goals { optimize: false, favors_size: false, features: Default::default(), has_jump_tables: true };
        let mut function = select::select(&module, &source, &Order::plain(&source), goals).expect("it is selected");
        allocate::allocate(&mut function, false, true);
        let subtraction = function.instructions.iter_mut().find(|each| each.code.mnemonic() == iced_x86::Mnemonic::Sub);
        // It exists only outside 64-bit mode.
        subtraction.expect("there is one").code = Code::Arpl_rm16_r16;
        let outcome = fault::catch(|| "emitting".into(), || emit(&module, source, function, goals, Form::Object));
        assert_eq!(outcome.expect_err("it is refused").kind(), ErrorKind::Fault);
    }
}
