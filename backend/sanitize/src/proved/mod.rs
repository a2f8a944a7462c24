//! Finds the checks that must fail once they are reached, for `-Wproved-fault`.
//!
//! It looks at a marked module in which constants have been propagated but no code has been copied, so what it finds
//! holds for the source's statement, and not for one call of a function or one path through it.

mod counters;
mod reach;
mod sieve;

use counters::Counter;
use rustc_hash::FxHashMap;
use sancc_ir::{
    Attribute, Block, CheckKind, Dominators, Failure, Flags, Function, Intrinsic, Loops, Module, Op, Symbols, Value,
};
use sancc_options::library::{Extent, MemoryRange};
use sancc_passes::analysis::{Place, UNKNOWN_SIZE, constant_size, library_callee, underlying_object};
pub use sieve::may_have_fault;

pub enum Fault {
    /// Of `length` bytes at `offset` in an object of `size` bytes.
    OutOfBounds {
        object: Value,
        size: u64,
        offset: i64,
        length: i64,
        is_write: bool,
        in_loop: bool,
    },
    UseAfterFree {
        free: Value,
        is_write: bool,
    },
    DoubleFree {
        free: Value,
    },
    /// A check of the language's rules, with what it would report.
    Undefined(&'static str),
}

pub struct Finding {
    /// Its index in the module.
    pub function: usize,
    pub instruction: Value,
    pub fault: Fault,
}

/// The bytes that a sanitizer checks. A length of 1 may stand for more.
struct Access {
    pointer: Value,
    length: i64,
    is_write: bool,
}

/// A function, and what is known of its shape.
struct Body<'m> {
    function: &'m Function,
    symbols: &'m Symbols,
    dominators: Dominators,
    loops: Loops,
    /// By the header of their loop.
    counters: FxHashMap<Block, Counter>,
}

/// Unless the module `is_whole`, each function is taken to have a caller.
pub fn find(module: &Module, is_whole: bool) -> Vec<Finding> {
    let (mut findings, mut runnable) = (Vec::new(), FxHashMap::default());
    for (index, function) in module.functions.iter().enumerate() {
        let body = Body::new(function, &module.symbols);
        let mut faults = body.faults();
        // The search for a way takes as long as the function is.
        faults.truncate(32);
        for (instruction, fault) in faults {
            let freed = match fault {
                Fault::UseAfterFree { free, .. } | Fault::DoubleFree { free } => Some(function.operand(free, 1)),
                _ => None,
            };
            if body.can_surely_reach(function[instruction].block, freed)
                && (!is_whole || reach::can_surely_run(module, function.symbol, &mut runnable))
            {
                findings.push(Finding { function: index, instruction, fault });
            }
        }
    }
    findings
}

/// The name of the handler that an instruction calls to report a failed check.
fn handler<'m>(function: &Function, value: Value, symbols: &'m Symbols) -> Option<&'m str> {
    let is_call = matches!(function[value].op, Op::Call(_)) && function[value].flags.contains(Flags::NO_SANITIZE);
    let index = if is_call { 0 } else { function[value].op.is_report().then_some(1)? };
    let Op::Symbol(callee) = function[function.operand(value, index)].op else { return None };
    Some(symbols[callee].name.strip_prefix("__ubsan_handle_")?.trim_end_matches("_abort").trim_end_matches("_minimal"))
}

impl<'m> Body<'m> {
    fn new(function: &'m Function, symbols: &'m Symbols) -> Self {
        let dominators = Dominators::new(function);
        let loops = Loops::new(function, &dominators);
        let mut body = Self { function, symbols, dominators, loops, counters: FxHashMap::default() };
        body.counters = body.loops.all.iter().filter_map(|(id, it)| Some((it.header, body.counter(id)?))).collect();
        body
    }

    fn faults(&self) -> Vec<(Value, Fault)> {
        let (function, mut faults) = (self.function, Vec::new());
        let watches_heap =
            self.symbols.attributes(function.symbol).has(Attribute::SANITIZE_ADDRESS | Attribute::SANITIZE_HWADDRESS);
        // Each pointer's latest calls of `free`. The walk comes to those that dominate a use before the use.
        let mut frees = FxHashMap::<Value, Vec<Value>>::default();
        for &block in self.dominators.preorder() {
            for &value in &function[block].instructions {
                let mut free_of = |pointer: Value| {
                    let calls = frees.get_mut(&pointer)?;
                    while calls.pop_if(|free| !self.dominators.dominates(function[*free].block, block)).is_some() {}
                    calls.last().copied()
                };
                if let Some(name) = handler(function, value, self.symbols) {
                    faults.extend(self.broken_rule(value, name).map(|rule| (value, Fault::Undefined(rule))));
                    continue;
                }
                let library = library_callee(function, value, self.symbols).filter(|_| watches_heap);
                if let Some(("free", _)) = library {
                    let pointer = function.operand(value, 1);
                    faults.extend(free_of(pointer).map(|free| (value, Fault::DoubleFree { free })));
                    if function.constant_bits(pointer).is_none() && function[pointer].op != Op::Undefined {
                        frees.entry(pointer).or_default().push(value);
                    }
                    continue;
                }
                let accesses = match library {
                    Some((_, row)) if row.is_intercepted => {
                        let ranges = row
                            .reads
                            .iter()
                            .map(|range| (range, false))
                            .chain(row.writes.iter().map(|range| (range, true)));
                        ranges.filter_map(|(&range, is_write)| self.library_access(value, range, is_write)).collect()
                    }
                    _ => self.accesses(value),
                };
                let fault =
                    accesses.iter().find_map(|access| match free_of(underlying_object(function, access.pointer)) {
                        Some(free) => Some(Fault::UseAfterFree { free, is_write: access.is_write }),
                        None => self.overrun(access, block),
                    });
                faults.extend(fault.map(|fault| (value, fault)));
            }
        }
        faults
    }

    fn accesses(&self, value: Value) -> Vec<Access> {
        let function = self.function;
        let access = |index: usize, length: i64, is_write: bool| Access {
            pointer: function.operand(value, index),
            length,
            is_write,
        };
        match function[value].op {
            Op::Check(check) if matches!(check.kind, CheckKind::Address | CheckKind::Tag | CheckKind::Bounds) => {
                vec![access(0, check.size.into(), check.is_write)]
            }
            Op::Intrinsic(intrinsic)
                if intrinsic.is_bulk_memory() && function[value].flags.contains(Flags::OBSERVED) =>
            {
                let length =
                    Place::of(function, value).map(|place| place.size).filter(|size| (1..UNKNOWN_SIZE).contains(size));
                let sides = if intrinsic == Intrinsic::MemorySet { 0..1 } else { 0..2 };
                sides.filter_map(|index| Some(access(index, length?, index == 0))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A count may be only a limit, as `fgets` and `strncmp` have one, so just the first byte is sure to be touched.
    fn library_access(&self, call: Value, range: MemoryRange, is_write: bool) -> Option<Access> {
        let argument = |index: u8| self.function.operand(call, usize::from(index) + 1);
        let is_touched = match range.extent {
            Extent::Count(count) => self.function.signed_constant(argument(count))? > 0,
            Extent::String(_) => true,
            Extent::Some => false,
        };
        is_touched.then(|| Access { pointer: argument(range.pointer), length: 1, is_write })
    }

    fn overrun(&self, &Access { pointer, length, is_write }: &Access, block: Block) -> Option<Fault> {
        let function = self.function;
        let object = underlying_object(function, pointer);
        // A table that the linker gathers in a section is walked from one of its parts.
        if let Op::Symbol(symbol) = function[object].op
            && (self.symbols[symbol].section.is_some() || self.symbols[symbol].variable()?.no_sanitize)
        {
            return None;
        }
        let size = constant_size(function, object, self.symbols)?;
        let rounds = self.rounds_of(block);
        std::iter::once(None).chain(rounds.into_iter().flatten().map(Some)).find_map(|round| {
            let offset = self.offset_in(object, pointer, round)?;
            let is_outside = offset < 0 || offset as u64 + length as u64 > size;
            is_outside.then_some(Fault::OutOfBounds {
                object,
                size,
                offset,
                length,
                is_write,
                in_loop: round.is_some(),
            })
        })
    }

    /// What a handler reports, unless its call still waits on a test.
    fn broken_rule(&self, call: Value, handler: &str) -> Option<&'static str> {
        let function = self.function;
        let rule = match handler {
            "out_of_bounds" => "the index is outside the bounds of the array",
            "add_overflow" => "the addition overflows",
            "sub_overflow" => "the subtraction overflows",
            "mul_overflow" => "the multiplication overflows",
            "negate_overflow" => "the negation overflows",
            "divrem_overflow" => "the division is by zero or overflows",
            "shift_out_of_bounds" => "the shift is out of range",
            "float_cast_overflow" => "the value does not fit in the integer type",
            "vla_bound_not_positive" => "the length of the array is not positive",
            "type_mismatch_v1" => "the pointer is null",
            _ => return None,
        };
        match function.report(call).map(|report| report.failure) {
            Some(Failure::When(condition)) => return (function.constant_bits(condition) == Some(1)).then_some(rule),
            Some(Failure::Unless(pointer, demands)) => {
                return (demands.is_not_null && function.is_zero(pointer)).then_some(rule);
            }
            None if handler == "type_mismatch_v1" => return None,
            None => {}
        }
        let block = function[call].block;
        let avoids_it = |&earlier: &Block| self.only_successor(earlier).is_some_and(|next| next != block);
        (!function[block].predecessors.iter().any(avoids_it)).then_some(rule)
    }

    /// Where a block goes on if its condition is a constant, or a sanitizer's test that is taken to pass.
    fn only_successor(&self, block: Block) -> Option<Block> {
        let (function, branch) = (self.function, self.function.terminator(block));
        let Op::Branch(_) = function[branch].op else { return None };
        match function.constant_bits(function.operand(branch, 0)) {
            Some(bits) => Some(function[block].successors[usize::from(bits == 0)]),
            None => self.passing_successor(block),
        }
    }

    fn passing_successor(&self, block: Block) -> Option<Block> {
        let function = self.function;
        let terminator = &function[function.terminator(block)];
        let (Op::Branch(_), true) = (terminator.op, terminator.flags.contains(Flags::NO_SANITIZE)) else { return None };
        let reports = |&value: &Value| {
            (!function[value].op.is_report() && handler(function, value, self.symbols).is_some())
                || function[value].op == Op::Intrinsic(Intrinsic::CheckTrap)
        };
        let (failing, passing) = (function[block].successors[0], function[block].successors[1]);
        function[failing].instructions.iter().any(reports).then_some(passing)
    }
}
