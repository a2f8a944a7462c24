//! Improvements that depend on which registers were chosen. An instruction that goes becomes `Kind::Nothing`, so
//! that the others keep their numbers.

use crate::machine::*;
use iced_x86::Code;

/// How many instructions back a pattern may reach.
const LOOKBACK: usize = 6;

pub fn improve(function: &mut Function) {
    for block in &function.blocks {
        let body = &mut function.instructions[block.instructions.range()];
        for index in 0..body.len() {
            let (before, rest) = body.split_at_mut(index);
            let (current, after) = rest.split_first_mut().expect("the index is in range");
            let mut earlier = before.iter_mut().rev().take(LOOKBACK).filter(|each| !matches!(each.kind, Kind::Nothing));
            match current.kind {
                Kind::Commutative => improve_addition(earlier.next(), current),
                Kind::Copy if is_repeated(earlier.map(|each| &*each), current) => current.kind = Kind::Nothing,
                Kind::Plain => {
                    let previous =
                        before.iter().rev().take(LOOKBACK).find(|each| !leaves_flags_and(each, current.arguments[0]));
                    if previous.is_some_and(|previous| is_needless_test(previous, current, after)) {
                        current.kind = Kind::Nothing;
                    } else if current.code == Code::Movsxd_r64_rm32
                        && current.arguments.map(Argument::register) == [Some(RAX), Some(RAX), None]
                    {
                        (current.code, current.arguments) = (Code::Cdqe, [Argument::None; 3]);
                    }
                }
                _ => {}
            }
        }
    }
}

/// A copy and an addition make one `lea`, and adding one is an increment.
fn improve_addition(previous: Option<&mut Instruction>, add: &mut Instruction) {
    let [Argument::Register(sum, size), addend, _] = add.arguments else { return };
    let is_constant = [codes::ADD.small_immediate[size], codes::ADD.immediate[size]].contains(&add.code);
    if !is_constant
        && (add.code != codes::ADD.to_register[size] || addend.register().is_none_or(|addend| addend == sum))
    {
        return;
    }
    if let Some(copy) = previous.filter(|copy| copy.kind == Kind::Copy && copy.arguments[0].register() == Some(sum))
        && let Some(base) = copy.arguments[1].register()
    {
        add.memory = match addend.register() {
            Some(index) => Memory { index: Argument::Register(index, Size::Quad), ..Memory::based(base, 0) },
            None => Memory::based(base, add.immediate as i32),
        };
        (copy.kind, add.code, add.arguments[1]) = (Kind::Nothing, codes::LOAD_ADDRESS[size], Argument::Memory);
    } else if is_constant && add.immediate.abs() == 1 {
        add.code = if add.immediate == 1 { codes::INCREMENT[size] } else { codes::DECREMENT[size] };
        add.arguments[1] = Argument::None;
    }
}

/// Whether a copy's two places are known to hold the same already.
fn is_repeated<'a>(earlier: impl Iterator<Item = &'a Instruction>, copy: &Instruction) -> bool {
    let [to, from, _] = copy.arguments;
    let registers = [to, from].iter().filter_map(|argument| argument.register()).fold(0, |all, each| all | mask(each));
    for other in earlier {
        let is_copy = matches!(other.kind, Kind::Copy);
        if is_copy
            && other.memory == copy.memory
            && [[to, from], [from, to]].contains(&[other.arguments[0], other.arguments[1]])
        {
            return true;
        }
        let is_simple = is_copy || matches!(other.kind, Kind::Plain | Kind::Removable | Kind::Commutative);
        if !is_simple || other.clobbers & registers != 0 || (is_copy && other.arguments[0] == Argument::Memory) {
            break;
        }
    }
    false
}

/// Whether an instruction changes neither the flags nor the register.
fn leaves_flags_and(instruction: &Instruction, register: Argument) -> bool {
    let is_move = matches!(instruction.kind, Kind::Copy | Kind::Nothing)
        || (matches!(instruction.kind, Kind::Plain) && codes::STORE.0.contains(&instruction.code));
    is_move
        && register
            .register()
            .is_some_and(|register| instruction.kind == Kind::Nothing || instruction.clobbers & mask(register) == 0)
}

/// Whether a test of a register for a branch repeats what the instruction that made its value left in the flags.
fn is_needless_test(previous: &Instruction, test: &Instruction, after: &[Instruction]) -> bool {
    use Condition::*;
    let [tested @ Argument::Register(_, size @ (Size::Long | Size::Quad)), other, _] = test.arguments else {
        return false;
    };
    let sets_flags = |family: &codes::Family| {
        [family.to_register, family.small_immediate, family.immediate].iter().any(|codes| codes[size] == previous.code)
    };
    test.code == codes::TEST[size]
        && other == tested
        && matches!(after, [Instruction { kind: Kind::Branch(Equal | NotEqual | Sign | NoSign), .. }])
        && matches!(previous.kind, Kind::Plain | Kind::Commutative)
        && previous.arguments[0] == tested
        && ([&codes::ADD, &codes::SUBTRACT, &codes::AND, &codes::OR, &codes::XOR].into_iter().any(sets_flags)
            || [codes::INCREMENT[size], codes::DECREMENT[size]].contains(&previous.code))
}
