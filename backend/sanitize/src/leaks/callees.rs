//! What each function may do that matters to the search for leaks.

use sancc_ir::{Attribute, Block, EntityVec, Function, Module, Op, Symbol, SymbolId, Type, Value};
use sancc_options::library::{LibraryEffects, LibraryFunction};
use sancc_passes::analysis::library_function;

type Marks = EntityVec<SymbolId, bool>;

pub struct Callees {
    /// The library's functions that may call `exit`, and those of the module that lead to one by direct calls.
    pub may_exit: Marks,
    /// Those that never return, and may end in another file's call of `exit`.
    pub is_last: Marks,
    /// Those that may hand their caller a fresh block.
    pub may_allocate: Marks,
}

impl Callees {
    pub fn new(module: &Module) -> Self {
        let mut callers = module.symbols.table().side_table(Vec::new());
        let mut makes_pointers_indirectly = Vec::new();
        for (position, function) in module.functions.iter().enumerate() {
            for call in function.instructions().filter(|&value| matches!(function[value].op, Op::Call(_))) {
                match function.callee(call) {
                    Some(callee) if callers[callee].last() != Some(&position) => callers[callee].push(position),
                    None if function[call].ty == Type::Pointer => makes_pointers_indirectly.push(function.symbol),
                    _ => {}
                }
            }
        }
        let foreign = |test: fn(&Symbol, Option<LibraryFunction>) -> Option<bool>| -> Marks {
            let holds = |symbol: &Symbol| {
                let function = symbol.function().filter(|function| !function.is_defined)?;
                test(symbol, library_function(&symbol.name, &function.signature))
            };
            module.symbols.iter().map(|(_, symbol)| holds(symbol) == Some(true)).collect()
        };
        let spread = |mut marks: Marks, inherits: fn(&Function, &Marks) -> bool| {
            let mut pending: Vec<SymbolId> = marks.keys().filter(|&id| marks[id]).collect();
            while let Some(callee) = pending.pop() {
                for caller in callers[callee].iter().map(|&position| &module.functions[position]) {
                    if !marks[caller.symbol] && inherits(caller, &marks) {
                        marks[caller.symbol] = true;
                        pending.push(caller.symbol);
                    }
                }
            }
            marks
        };
        let is_last =
            foreign(|symbol, row| Some(row.is_none() && symbol.function()?.attributes.has(Attribute::NO_RETURN)));
        let mut may_allocate = foreign(|symbol, row| {
            let function = symbol.function()?;
            let is_known = row.is_some_and(|row| row.effects == LibraryEffects::Ranges)
                || function.attributes.has(Attribute::WRITES_NO_MEMORY);
            Some(!is_known && function.signature.result_type() == Type::Pointer)
        });
        makes_pointers_indirectly.into_iter().for_each(|id| may_allocate[id] = true);
        Self {
            may_exit: spread(foreign(|_, row| Some(row?.may_exit)), |_, _| true),
            is_last: spread(is_last, |function, marks| !returns_despite(function, marks)),
            may_allocate: spread(may_allocate, |_, _| true),
        }
    }

    pub fn is_fresh_block(&self, function: &Function, value: Value) -> bool {
        let is_result = |value: Value| {
            matches!(function[value].op, Op::Call(_))
                && function.callee(value).is_none_or(|callee| self.may_allocate[callee])
        };
        function[value].ty == Type::Pointer
            && (is_result(value)
                || (function[value].op == Op::Phi && function[value].operands.iter().copied().any(is_result)))
    }
}

/// Whether some path to a return calls none of the marked functions.
fn returns_despite(function: &Function, marks: &Marks) -> bool {
    let is_barred = |block: Block| {
        function[block].instructions.iter().any(|&call| function.callee(call).is_some_and(|id| marks[id]))
    };
    let (mut is_seen, mut pending) = (function.blocks.side_table(false), vec![function.entry()]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_seen[block], true) && !is_barred(block) {
            if function[function.terminator(block)].op == Op::Return {
                return true;
            }
            pending.extend_from_slice(&function[block].successors);
        }
    }
    false
}
