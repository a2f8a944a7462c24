//! Inline assembly: puts the operands and the template in the IR's terms.

use crate::*;

impl<'a> Lowering<'_, '_, 'a> {
    /// The type that a value has in a register.
    fn register_type(&self, ty: Type) -> Type {
        if value_type(self.types, ty).is_some() {
            ty
        } else {
            Types::integer_of(8 * self.types.size(ty), false).unwrap_or(Type::SIZE)
        }
    }

    fn in_register(&mut self, value: Operand, ty: Type) -> Value {
        self.reinterpret(value, ty, self.register_type(ty)).scalar()
    }

    pub fn assembly(&mut self, source: &Assembly<'a>) {
        let mut assembly = ir::InlineAssembly {
            is_volatile: source.is_volatile,
            clobbers: source.clobbers.iter().map(|&name| name.to_owned()).collect(),
            ..Default::default()
        };
        let is_result = |operand: &AssemblyOperand| operand.is_output && operand.place != OperandPlace::Memory;
        let (result_count, location) =
            (source.operands.iter().filter(|operand| is_result(operand)).count(), self.location);
        let (mut numbers, mut inputs, mut results) = (Vec::<usize>::new(), Vec::new(), Vec::new());
        for operand in source.operands {
            let (expression, ty) = (&operand.value, operand.value.ty);
            numbers.push(if is_result(operand) { results.len() } else { result_count + inputs.len() });
            let (constraint, value) = match operand.place {
                OperandPlace::Register(constraint) if operand.is_output => {
                    let place = self.accessed_place(expression, true);
                    let register =
                        if constraint.starts_with("{@") { Type::UNSIGNED_CHAR } else { self.register_type(ty) };
                    assembly.outputs.push(ir::AssemblyOutput {
                        constraint: constraint.to_owned(),
                        ty: self.ir_type(register),
                        early_clobber: operand.is_early_clobber,
                    });
                    results.push((place, register, ty));
                    if !operand.is_read {
                        continue;
                    }
                    let old = self.load(place, ty);
                    ((results.len() - 1).to_string(), self.in_register(old, ty))
                }
                OperandPlace::Register(constraint) => {
                    let value = self.value(expression);
                    (constraint.to_owned(), self.in_register(value, ty))
                }
                OperandPlace::Memory => {
                    let address = self.place(expression).address;
                    if operand.is_output && self.shared.codegen.sanitizers.enabled.contains(Sanitizers::MEMORY) {
                        let size = self.word(self.types.size(ty));
                        self.call_runtime("__msan_unpoison", &[], &[address, size]);
                    }
                    ("*m".to_owned(), address)
                }
                OperandPlace::Immediate => (
                    "i".to_owned(),
                    match self.unit.evaluate_integer(expression) {
                        Some(number) => self.ir.constant(
                            if self.types.size(ty) == 8 { ir::Type::I64 } else { ir::Type::I32 },
                            number as u128,
                        ),
                        None => self.scalar(expression),
                    },
                ),
                OperandPlace::SameAs(index) => {
                    let (value, register) = (self.value(expression), results[numbers[index]].1);
                    let value = self.in_register(value, ty);
                    let (own, wanted) = (self.register_type(ty), self.ir_type(register));
                    let value = if self.ir[value].ty.bits() == wanted.bits() {
                        self.reinterpret_scalar(value, wanted)
                    } else {
                        self.convert_scalar(value, own, register)
                    };
                    (numbers[index].to_string(), value)
                }
            };
            assembly.inputs.push(constraint);
            inputs.push(value);
        }
        self.locate(location);
        if source.labels.is_empty() {
            assembly.template = template(source.template, |index| numbers[index], |_| String::new());
            let (ty, id) = (assembly.result_type(), self.ir.assemblies.push(assembly));
            let all = self.ir.emit(ir::Op::Assembly(id), ty, &inputs);
            let values = (0..result_count)
                .map(|index| if result_count > 1 { self.ir.extract(all, index) } else { all })
                .collect();
            return self.store_outputs(&results, values);
        }
        let outputs = self.pass_outputs_through_memory(&mut assembly, &mut inputs, source, &numbers);
        // Each label is reached through a block that stores the outputs and leaves the scopes on the way.
        let blocks: Vec<_> = (0..=source.labels.len()).map(|_| self.ir.create_block()).collect();
        let id = self.ir.assemblies.push(assembly);
        self.terminate(ir::Op::AssemblyGoto(id), &inputs, &blocks);
        let labelled = blocks[1..].iter().zip(source.labels.iter().map(Some));
        for (&block, label) in labelled.chain([(&blocks[0], None)]) {
            self.start(block);
            let values = outputs.iter().map(|&(place, ty)| self.load_scalar(place, ty)).collect();
            self.store_outputs(&results, values);
            if let Some(&label) = label {
                self.go_to(label);
            }
        }
    }

    fn store_outputs(&mut self, results: &[(Place, Type, Type)], values: Vec<Value>) {
        for (&(place, register, ty), value) in results.iter().zip(values) {
            let value = if self.types.is_integer(ty) {
                self.convert(Operand::Scalar(value), register, ty)
            } else {
                self.reinterpret(Operand::Scalar(value), register, ty)
            };
            self.store(place, value, ty);
        }
    }
}

/// The template in the IR's spelling, given each operand's number there and the text for each label.
pub fn template(pieces: &[TemplatePiece], number: impl Fn(usize) -> usize, label: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for &piece in pieces {
        match piece {
            TemplatePiece::Character('$') => text += "$$",
            TemplatePiece::Character(character) => text.push(character),
            TemplatePiece::Operand(index, None) => text += &format!("${{{}}}", number(index)),
            TemplatePiece::Operand(index, Some(modifier)) => text += &format!("${{{}:{modifier}}}", number(index)),
            TemplatePiece::Label(index) => text += &label(index),
            TemplatePiece::UniqueNumber => text += "${:uid}",
        }
    }
    text
}
