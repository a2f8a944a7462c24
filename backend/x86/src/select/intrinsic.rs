//! Intrinsics.

use super::*;
use Code::*;

/// More frames than any stack holds.
const DEEPEST_FRAME: u128 = 1 << 16;

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic) {
        use Intrinsic::*;
        let instruction = self.get(value);
        let (operands, size) = (&instruction.operands[..], Size::of(instruction.ty));
        let constant = |index: usize| self.source.constant_bits(operands[index]).unwrap_or(0);
        let stack_pointer = Part::Physical(Argument::Register(RSP, Size::Quad));
        let result = match intrinsic {
            CountLeadingZeros | CountTrailingZeros | CountOnes => self.count_bits(intrinsic, operands[0]),
            ByteSwap => self.swap_bytes(operands[0]),
            RotateLeft | RotateRight => {
                let input = self.register(operands[0]);
                let shift = if intrinsic == RotateLeft { &codes::ROTATE_LEFT } else { &codes::ROTATE_RIGHT };
                self.shift_register(shift, size, input, operands[1])
            }
            FloatAbsolute | SquareRoot | CopySign if instruction.ty == Type::F80 => return self.x87_arithmetic(value),
            FloatAbsolute => self.change_sign(Andps_xmm_xmmm128, operands[0], true),
            SquareRoot => self.square_root(operands[0]),
            CopySign => self.copy_sign(operands[0], operands[1]),
            ThreadLocalAddress => self.thread_local_address(operands[0]),
            ThreadPointer => self.thread_pointer(),
            MemoryCopy | MemoryMove | MemorySet => return self.bulk_memory(instruction, intrinsic),
            LifetimeStart | LifetimeEnd | LoopHints => return,
            VariadicStart => return self.start_variadic(operands[0]),
            StackSave => self.produce(Mov_r64_rm64, Size::Quad, stack_pointer),
            CleanupList => {
                let slot = self.machine.cleanup_slot.unwrap_or_else(|| self.machine.add_slot(16, 8));
                (self.machine.cleanup_slot, self.machine.makes_calls) = (Some(slot), true);
                self.produce(Lea_r64_m, Size::Quad, Part::Memory(Address::anchored(Anchor::Slot(slot))))
            }
            StackRestore => {
                let saved = self.register(operands[0]);
                return self.emit(Mov_r64_rm64, &[stack_pointer, Part::UseAnywhere(saved, Size::Quad)]);
            }
            ReturnAddress if constant(0) == 0 => {
                self.load_from(Type::Pointer, Address::anchored(Anchor::Incoming).plus(-8))
            }
            FrameAddress | ReturnAddress => {
                let depth = constant(0).min(DEEPEST_FRAME);
                self.machine.needs_frame_pointer = true;
                let own = self.produce(Mov_r64_rm64, Size::Quad, Part::Physical(Argument::Register(RBP, Size::Quad)));
                let frame = (0..depth).fold(own, |frame, _| self.load_from(Type::Pointer, Address::based(frame)));
                if intrinsic == FrameAddress {
                    frame
                } else {
                    self.load_from(Type::Pointer, Address::based(frame).plus(8))
                }
            }
            Prefetch => {
                let code = [Prefetchnta_m8, Prefetcht2_m8, Prefetcht1_m8, Prefetcht0_m8][constant(2) as usize & 3];
                let address = self.address(operands[0]);
                return self.emit(code, &[Part::Memory(address)]);
            }
            // `poison-tests` has not run, and to be unsure is always right.
            MayBePoisoned => self.number(1),
            ReportIf | AbortIf | ReportBadPointer | AbortOnBadPointer => return self.report(value),
            Trap => return self.emit(Ud2, &[]),
            DebugTrap => return self.emit(Int3, &[]),
            CheckTrap => {
                let eax = Argument::Register(RAX, Size::Long);
                let number = Address::fixed(Memory { base: eax, displacement: constant(0) as i32, ..Memory::NONE });
                return self.emit(Ud1_r32_rm32, &[Part::Physical(eax), Part::Memory(number)]);
            }
            _ if intrinsic.is_overflow_test() => self.boolean(value),
            _ => unreachable!("{intrinsic:?} was expanded"),
        };
        self.define(value, result);
    }
}
