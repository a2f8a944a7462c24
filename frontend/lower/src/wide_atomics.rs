//! Atomic objects that no ordinary instruction can access: through `cmpxchg16b`, libatomic or a sanitizer's runtime.

use crate::atomics::ORDERS;
use crate::*;
use ir::Ordering;
use sancc_options::Features;

/// With its operands, which are in memory.
#[derive(Clone, Copy)]
pub enum WideOperation {
    Load {
        result: Place,
    },
    Store {
        new: Place,
    },
    /// Gives a number that says whether it stored. If not, `expected` gets what was found.
    CompareExchange {
        expected: Place,
        new: Place,
    },
}

impl Lowering<'_, '_, '_> {
    pub fn wide_atomic(&mut self, operation: WideOperation, object: Place, ty: Type, orders: &[Ordering]) -> Value {
        let number = |order: &Ordering| ORDERS.iter().rposition(|each| each == order).unwrap_or(5) as i64;
        let orders: Vec<Value> = orders.iter().map(|order| self.ir.integer(ir::Type::I32, number(order))).collect();
        let (is_pair, size) = (self.types.size(ty) == 16, self.word(self.types.size(ty)));
        if is_pair && self.is_sanitized_by(Sanitizers::THREAD) {
            return self.call_thread_sanitizer(operation, object, &orders);
        }
        let (name, operands) = match operation {
            WideOperation::Load { result } => ("__atomic_load", vec![object, result]),
            WideOperation::Store { new } => ("__atomic_store", vec![object, new]),
            WideOperation::CompareExchange { expected, new } => {
                ("__atomic_compare_exchange", vec![object, expected, new])
            }
        };
        // As with an instruction, an atomic write leaves the object initialized.
        let has_shadow = self.is_sanitized_by(Sanitizers::MEMORY);
        for place in operands.iter().filter(|_| has_shadow && !matches!(operation, WideOperation::Load { .. })) {
            self.call_runtime("__msan_unpoison", &[], &[place.address, size]);
        }
        let has_instruction = self.shared.module.symbols.attributes(self.ir.symbol).features.contains(Features::CX16);
        let answer = if is_pair && has_instruction && object.alignment.max(self.types.alignment(ty)) >= 16 {
            self.with_pair_instruction(operation, object)
        } else {
            let results: &[ir::Type] = if operands.len() == 3 { &[ir::Type::I8] } else { &[] };
            let addresses = operands.iter().map(|place| place.address);
            self.call_runtime(name, results, &[size].into_iter().chain(addresses).chain(orders).collect::<Vec<_>>())
        };
        if let (true, WideOperation::Load { result }) = (has_shadow, operation) {
            self.call_runtime("__msan_copy_shadow", &[], &[result.address, object.address, size]);
        }
        answer
    }

    fn load_pair(&mut self, place: Place) -> [Value; 2] {
        [place, self.displaced(place, 8)].map(|half| self.load_scalar(half, ir::Type::I64))
    }

    fn store_words(&mut self, place: Place, [low, high]: [Value; 2]) {
        let top = self.displaced(place, 8);
        self.store_scalar(place, low);
        self.store_scalar(top, high);
    }

    /// libatomic would use an instruction, and the runtime would not see the ordering.
    fn call_thread_sanitizer(&mut self, operation: WideOperation, object: Place, orders: &[Value]) -> Value {
        let (name, results, operands): (_, &[ir::Type], Vec<Value>) = match operation {
            WideOperation::Load { .. } => ("load", &[ir::Type::I64; 2], Vec::new()),
            WideOperation::Store { new } => ("store", &[], self.load_pair(new).into()),
            WideOperation::CompareExchange { expected, new } => {
                ("compare_exchange_strong", &[ir::Type::I32], [&[expected.address], &self.load_pair(new)[..]].concat())
            }
        };
        let arguments = [&[object.address], &operands[..], orders].concat();
        let answer = self.call_runtime(&format!("__tsan_atomic128_{name}"), results, &arguments);
        if let WideOperation::Load { result } = operation {
            let words = [0, 1].map(|index| self.ir.extract(answer, index));
            self.store_words(result, words);
        }
        answer
    }

    /// A load exchanges zero for zero, and a store tries until it has guessed the old value.
    fn with_pair_instruction(&mut self, operation: WideOperation, object: Place) -> Value {
        // The sanitizers do not look into assembly.
        for offset in [0, 8].into_iter().filter(|_| !self.sanitizers.is_empty()).collect::<Vec<_>>() {
            let half = self.displaced(object, offset).address;
            self.ir.load(ir::Type::I64, half, ir::Access { ordering: Ordering::Relaxed, ..ir::Access::aligned(8) });
        }
        let zero = self.word(0);
        let (old, new, found) = match operation {
            WideOperation::Load { result } => ([zero; 2], [zero; 2], Some(result)),
            WideOperation::Store { new } => ([zero; 2], self.load_pair(new), None),
            WideOperation::CompareExchange { expected, new } => {
                (self.load_pair(expected), self.load_pair(new), Some(expected))
            }
        };
        let output = |constraint: &str, ty| ir::AssemblyOutput {
            constraint: constraint.into(),
            ty,
            early_clobber: ty == ir::Type::I64,
        };
        let statement = self.add_assembly(ir::InlineAssembly {
            template: if found.is_some() { "lock cmpxchg16b ($3)" } else { "1: lock cmpxchg16b ($3)\njnz 1b" }.into(),
            outputs: vec![output("{ax}", ir::Type::I64), output("{dx}", ir::Type::I64), output("{@ccz}", ir::Type::I8)],
            inputs: ["r", "0", "1", "{bx}", "{cx}"].map(String::from).into(),
            clobbers: vec!["memory".into()],
            is_volatile: true,
            place: None,
        });
        let all = self.ir.emit(
            ir::Op::Assembly(statement),
            ir::Type::Tuple,
            &[object.address, old[0], old[1], new[0], new[1]],
        );
        let [low, high, stored] = [0, 1, 2].map(|index| self.ir.extract(all, index));
        match (operation, found) {
            (WideOperation::Load { result }, _) => self.store_words(result, [low, high]),
            (_, Some(expected)) => {
                let has_stored = self.is_nonzero(Operand::Scalar(stored));
                self.choose(
                    has_stored,
                    |_| stored,
                    |this| {
                        this.store_words(expected, [low, high]);
                        stored
                    },
                );
            }
            _ => {}
        }
        stored
    }
}
