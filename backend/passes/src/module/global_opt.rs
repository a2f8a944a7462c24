//! Uses the fact that every use of a local symbol is in sight: a variable that is never written is a constant,
//! and a parameter that every call gives the same constant is that constant.

use crate::analysis::underlying_object;
use sancc_ir::*;
use sancc_support::parallel;
use smallvec::SmallVec;

crate::register_pass!("globalopt", Optional, Module(run));

#[derive(Clone, Default)]
struct Uses {
    /// A variable may be written; a function may be called from somewhere unknown.
    is_open: bool,
    /// For each parameter, the floating value that every call so far has passed.
    arguments: Option<SmallVec<[Option<Op>; 4]>>,
}

impl Uses {
    fn join(&mut self, other: Self) {
        self.is_open |= other.is_open;
        match (&mut self.arguments, other.arguments) {
            (Some(known), Some(passed)) => {
                known.iter_mut().zip(passed).for_each(|(known, passed)| *known = known.filter(|_| *known == passed))
            }
            (None, passed) => self.arguments = passed,
            (_, None) => {}
        }
    }
}

pub fn run(module: &mut Module) {
    let symbols = &module.symbols;
    let is_open = |symbol: &Symbol| {
        !symbol.linkage.is_local() || symbol.is_used || symbol.is_retained || symbol.section.is_some()
    };
    let mut uses: EntityVec<SymbolId, Uses> =
        symbols.iter().map(|(_, symbol)| Uses { is_open: is_open(symbol), arguments: None }).collect();
    symbols.iter().for_each(|(_, symbol)| symbol.for_each_reference(|target| uses[target].is_open = true));
    module.constructors.iter().chain(&module.destructors).for_each(|each| uses[each.function].is_open = true);
    for (symbol, found) in
        parallel::inspect(&module.functions, |function| uses_in(function, symbols)).into_iter().flatten()
    {
        uses[symbol].join(found);
    }

    for (id, &is_named_by_assembly) in module.named_by_assembly().iter() {
        uses[id].is_open |= is_named_by_assembly;
        if let Some(variable) = module.symbols[id].variable_mut().filter(|_| !uses[id].is_open) {
            variable.is_constant |= variable.thread_local.is_none()
                && !variable.data.as_ref().is_some_and(|data| data.size() > 64 && data.is_all_zero());
        }
    }
    for function in &mut module.functions {
        let Uses { is_open: false, arguments: Some(arguments) } = &uses[function.symbol] else { continue };
        let is_exempt = module.symbols.attributes(function.symbol).has(Attribute::OPTIMIZE_NONE | Attribute::NAKED);
        if is_exempt || arguments.iter().all(Option::is_none) {
            continue;
        }
        let constants: Vec<Option<Value>> = arguments
            .iter()
            .enumerate()
            .map(|(index, op)| op.map(|op| function.floating_value(op, function.signature.parameters[index].ty)))
            .collect();
        for operand in function.values.as_mut_slice().iter_mut().flat_map(|instruction| &mut instruction.operands) {
            *operand = constants.get(operand.index()).copied().flatten().unwrap_or(*operand);
        }
    }
}

fn uses_in(function: &Function, symbols: &Symbols) -> Vec<(SymbolId, Uses)> {
    let mut uses = Vec::new();
    for value in function.instructions() {
        let instruction = &function[value];
        for (index, &operand) in instruction.operands.iter().enumerate() {
            if !matches!(function[operand].op, Op::Symbol(_) | Op::PointerAdd | Op::Phi)
                || function[operand].ty != Type::Pointer
            {
                continue;
            }
            let Op::Symbol(symbol) = function[underlying_object(function, operand)].op else { continue };
            match (instruction.op, index) {
                _ if !symbols[symbol].linkage.is_local() => {}
                (Op::Call(signature), 0)
                    if symbols[symbol]
                        .function()
                        .is_some_and(|callee| callee.signature.matches(&function.signatures[signature])) =>
                {
                    let passed = function.signatures[signature].parameters.iter().zip(&instruction.operands[1..]).map(
                        |(parameter, &argument)| {
                            Some(function[argument].op).filter(|op| {
                                matches!(op, Op::Constant(_) | Op::Symbol(_))
                                    && !matches!(parameter.passing, Passing::ByValue { .. })
                            })
                        },
                    );
                    uses.push((symbol, Uses { is_open: false, arguments: Some(passed.collect()) }));
                }
                (Op::Load(_), _) if instruction.is_plain_access() => {}
                (Op::PointerAdd | Op::Check(_) | Op::DebugValue(_), _) | (Op::Intrinsic(Intrinsic::MemoryCopy), 1) => {}
                _ => uses.push((symbol, Uses { is_open: true, arguments: None })),
            }
        }
    }
    uses
}
