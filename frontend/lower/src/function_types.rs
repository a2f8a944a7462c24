//! `-fsanitize=function`: two words before each function tell its type, and a call through a pointer compares them.

use crate::handlers::{Detail, Handler};
use crate::{Lowering, Place, Shared};
use sancc_ir::{self as ir, BinaryOp, Predicate, SymbolId, Value};
use sancc_options::Sanitizers;
use sancc_sema::{Definition, FunctionType, Global, Mangler, Type};

pub const HANDLER: Handler = ("function_type_mismatch", 6);

/// The first word, where the second is the hash that clang gives the type.
const SHARED_SIGNATURE: u32 = 0xc105_cafe;
/// The first word, where clang's hash would differ from file to file. clang's calls leave such a function alone.
const OWN_SIGNATURE: u32 = SHARED_SIGNATURE | 1;

/// How the runtime numbers a call through a pointer among the checks of control-flow integrity.
const INDIRECT_CALL: u8 = 4;

impl Shared<'_, '_> {
    fn signature_and_hash(&self, function: &FunctionType) -> (u32, u32) {
        let mut mangler = Mangler::new(&self.unit.types, &self.context.names, "_ZTS".into());
        mangler.function(function);
        let signature = if mangler.has_invented_name { OWN_SIGNATURE } else { SHARED_SIGNATURE };
        (signature, xxhash_rust::xxh3::xxh3_64(mangler.text.as_bytes()) as u32)
    }

    /// A C++ `type_info` whose name starts with a star, which the runtime takes to be equal to none.
    fn unequal_type_info(&mut self) -> SymbolId {
        let symbol = self.unequal_type_info.unwrap_or_else(|| {
            let mut data = ir::Data::zeros(8);
            data.push_address(self.string(b"*\0", 1), 0);
            self.runtime_data(data, true)
        });
        *self.unequal_type_info.insert(symbol)
    }

    /// A definition without a prototype has the type of the promoted arguments that it takes.
    pub fn type_prefix(&self, global: &Global) -> Option<u64> {
        let function = self.unit.types.function(global.ty)?;
        let (signature, hash) = match global.definition {
            _ if function.has_prototype => self.signature_and_hash(function),
            Definition::Function(body) => {
                let parameters = &Vec::from_iter(body.parameters.iter().map(|parameter| parameter.1.bare()));
                self.signature_and_hash(&FunctionType { parameters, has_prototype: true, ..*function })
            }
            _ => return None,
        };
        Some(u64::from(signature) | u64::from(hash) << 32)
    }
}

impl Lowering<'_, '_, '_> {
    pub fn check_function_type(&mut self, callee: Value, pointer: Type, function: &FunctionType) {
        let (signature, hash) = self.shared.signature_and_hash(function);
        self.check(Sanitizers::FUNCTION, HANDLER, &[Detail::Type(pointer)], &[callee], |this| {
            let [mut found_signature, found_hash] = [-8, -4].map(|offset| {
                let address = this.ir.offset(callee, offset);
                this.load_scalar(Place::plain(address, 1), ir::Type::I32)
            });
            // Any hash can be compared with a shared one, but one of sancc's own only with its like.
            if signature == SHARED_SIGNATURE {
                found_signature = this.ir.binary_with_constant(BinaryOp::And, found_signature, !1);
            }
            let is_marked = this.ir.compare_with_constant(Predicate::Equal, found_signature, signature.into());
            let differs = this.ir.compare_with_constant(Predicate::NotEqual, found_hash, hash.into());
            this.ir.binary(BinaryOp::And, is_marked, differs)
        });
    }

    /// Calls the best handler that the runtime has. Today's came with compiler-rt 17. GCC's runtime has the one before,
    /// which also takes two `type_info`s that must be unequal. Older compiler-rt has that only for C++, but
    /// reports a failed check of control-flow integrity, whose data is the same after one more word.
    pub fn report_function_type(&mut self, details: &[Detail], callee: Value, suffix: &str) {
        let (word, pointer) = (ir::Type::I64, ir::Type::Pointer);
        let signature = ir::Signature::simple(ir::Type::Void, &[pointer, word, pointer, pointer]);
        let [current, earlier, general] = [HANDLER.0, "function_type_mismatch_v1", "cfi_check_fail"].map(|name| {
            let (name, symbols) = (format!("__ubsan_handle_{name}{suffix}"), &mut self.shared.module.symbols);
            let weak = ir::Symbol::new_function(&name, ir::Linkage::Weak, signature.clone(), Default::default());
            let symbol = symbols.find(&name).unwrap_or_else(|| symbols.add(weak));
            self.ir.symbol_address(symbol)
        });
        let head = [Detail::Word(INDIRECT_CALL.into()), Detail::Word(0), Detail::Place(self.location)];
        let longer = self.shared.handler_data(&[&head, details].concat());
        let longer = self.ir.symbol_address(longer);
        let shorter = self.ir.offset(longer, 8);

        let has_current = self.ir.compare_with_constant(Predicate::NotEqual, current, 0);
        let specific = self.ir.select(has_current, current, earlier);
        let has_specific = self.ir.compare_with_constant(Predicate::NotEqual, specific, 0);
        let handler = self.ir.select(has_specific, specific, general);
        let (data, type_info) = (self.ir.select(has_specific, shorter, longer), self.shared.unequal_type_info());
        let type_info = self.ir.symbol_address(type_info);
        self.ir.call(&signature.into(), handler, &[data, callee, type_info, type_info]);
    }
}
