//! Tells the runtime, at no cost to code that meets nothing unset, which loads a value can have come from.
//!
//! The runtime remembers the latest loads of unset bits, each with its key: a hash of the function, and one bit for the
//! load. A value's key has the bits of all the loads that flow into it.

use rustc_hash::FxBuildHasher;
use sancc_ir::{EntityVec, Function, Intrinsic, Op, Symbols, Type, Value};
use std::hash::BuildHasher;

const LOAD_BITS: u32 = 23;
/// It may come from another function.
pub const PASSED: u32 = 1 << LOAD_BITS;
const FUNCTION_SHIFT: u32 = LOAD_BITS + 1;
/// It may come from a variable in registers. This bit is in no key.
const VARIABLE: u32 = 1 << 31;
/// Each takes the bits round one more loop. A bit that is missing only costs a report its origin.
const MOST_ROUNDS: usize = 4;

pub struct Sources {
    bits: EntityVec<Value, u32>,
    function: u32,
}

impl Sources {
    pub fn new(function: &Function, symbols: &Symbols) -> Self {
        let mut loads = (0..LOAD_BITS).cycle();
        let own = |(_, instruction): (Value, &sancc_ir::Instruction)| match instruction.op {
            Op::Load(_) => loads.next().map_or(0, |number| 1 << number),
            Op::Parameter(index) if !function.signature.parameters[index as usize].no_undefined => PASSED,
            Op::Call(_) => PASSED,
            Op::Intrinsic(Intrinsic::Unset) => VARIABLE,
            _ => 0,
        };
        let mut bits: EntityVec<Value, u32> = function.values.iter().map(own).collect();
        let order = function.reverse_postorder();
        let flows = |&value: &Value| function[value].op == Op::Phi || function[value].op.plain().is_pure();
        let flowing: Vec<Value> =
            order.iter().flat_map(|&block| function[block].instructions.iter().copied()).filter(flows).collect();
        for _ in 0..MOST_ROUNDS {
            let mut has_changed = false;
            for &value in &flowing {
                let all = function[value].operands.iter().fold(bits[value], |all, &operand| all | bits[operand]);
                has_changed |= std::mem::replace(&mut bits[value], all) != all;
            }
            if !has_changed {
                break;
            }
        }
        Self { bits, function: (FxBuildHasher.hash_one(&symbols[function.symbol].name) as u32) << FUNCTION_SHIFT }
    }

    pub fn has_variable(&self, value: Value) -> bool {
        self.bits.get(value).is_some_and(|bits| bits & VARIABLE != 0)
    }

    pub fn key(&self, function: &mut Function, value: Value) -> Value {
        function.constant(Type::I32, (self.bits.get(value).map_or(0, |bits| bits & !VARIABLE) | self.function).into())
    }
}
