//! Calling conventions: how C's arguments and results become the IR's. Each has a module with its `Rules`.

mod bpf;
mod microsoft;
mod system_v;

use crate::Shared;
use crate::function::{Lowering, Operand};
use crate::places::Place;
use sancc_ir::{self as ir, Parameter, Passing, Value};
use sancc_options::{Abi, CallingConvention};
use sancc_sema::{FunctionType, Type, Types};
use smallvec::SmallVec;
use std::rc::Rc;
use std::sync::Arc;

/// Where vectors of more than 16 bytes may travel in registers.
#[derive(Clone, Copy)]
struct WideVectors {
    register_bits: u32,
    /// Only so many parameters: the named ones.
    parameter_count: usize,
}

trait Rules {
    /// How the result travels, and each parameter.
    fn transfers(
        &self,
        types: &Types,
        result: Type,
        parameters: &[Type],
        wide: WideVectors,
    ) -> (Transfer, Vec<Transfer>);
    /// Whether a function widens a narrow result, as a caller does an argument.
    fn extends_results(&self) -> bool;
    /// Of an argument in memory. A typedef's `aligned` does not count.
    fn stack_alignment(&self, types: &Types, ty: Type) -> u32;
    /// Advances the `va_list` at this address, and gives the address of the argument that it passed.
    fn next_argument(&self, lowering: &mut Lowering, list: Value, ty: Type) -> Value;
}

fn rules(types: &Types, abi: Abi) -> &'static dyn Rules {
    match types.target.calling_convention {
        _ if abi == Abi::Microsoft => &microsoft::Microsoft,
        CallingConvention::SystemV => &system_v::SystemV,
        CallingConvention::Bpf => &bpf::Bpf,
    }
}

pub fn stack_alignment(types: &Types, ty: Type) -> u32 {
    rules(types, Abi::Usual).stack_alignment(types, ty)
}

/// How one value travels.
#[derive(Clone)]
pub enum Transfer {
    /// As the IR value that it is anyway.
    Direct(ir::Type),
    /// In registers: the offset and type of each piece. An empty struct has none.
    Pieces(SmallVec<[(u64, ir::Type); 2]>),
    Memory,
    /// An argument, as the address of a copy that the caller makes.
    Reference,
}

pub struct Convention {
    pub result: Transfer,
    pub parameters: Vec<Transfer>,
    pub signature: Arc<ir::Signature>,
}

impl Transfer {
    fn describe(&self, types: &Types, ty: Type, output: &mut impl Extend<Parameter>) {
        match *self {
            Self::Direct(direct) => {
                let passing = match direct {
                    ir::Type::I8 | ir::Type::I16 => {
                        if types.is_signed(ty) {
                            Passing::SignExtended
                        } else {
                            Passing::ZeroExtended
                        }
                    }
                    _ => Passing::Direct,
                };
                output.extend([Parameter { ty: direct, passing, no_alias: false, no_undefined: !direct.is_vector() }]);
            }
            Self::Pieces(ref pieces) => output.extend(
                pieces
                    .iter()
                    .map(|piece| Parameter { no_undefined: types.is_integer(ty), ..Parameter::direct(piece.1) }),
            ),
            Self::Reference => {
                output.extend([Parameter { no_undefined: true, ..Parameter::direct(ir::Type::Pointer) }])
            }
            Self::Memory => output.extend([Parameter {
                passing: Passing::ByValue { size: types.size(ty), alignment: stack_alignment(types, ty) },
                ..Parameter::direct(ir::Type::Pointer)
            }]),
        }
    }
}

impl Convention {
    /// `named` is the number of named parameters, if the function is variadic.
    pub fn new(
        types: &Types,
        function: &FunctionType,
        parameter_types: &[Type],
        named: Option<usize>,
        vector_bits: u32,
    ) -> Self {
        let wide = WideVectors { register_bits: vector_bits, parameter_count: named.unwrap_or(usize::MAX) };
        let (result_type, abi) = (function.result, function.abi);
        let (result, mut parameters) = rules(types, abi).transfers(types, result_type, parameter_types, wide);
        let named = named.filter(|_| abi != Abi::PreserveNone);
        if abi == Abi::PreserveNone {
            system_v::use_further_registers(types, parameter_types, &result, &mut parameters);
        }
        let mut signature = ir::Signature { abi, ..ir::Signature::default() };
        if let Transfer::Memory = result {
            let passing =
                Passing::StructReturn { size: types.size(result_type), alignment: types.alignment(result_type) };
            signature.parameters.push(Parameter { passing, ..Parameter::direct(ir::Type::Pointer) });
        } else {
            result.describe(types, result_type, &mut signature.results);
        }
        for result in &mut signature.results {
            // C lets a function end without a value if its caller uses none.
            result.no_undefined = false;
            if !rules(types, abi).extends_results() {
                result.passing = Passing::Direct;
            }
        }
        for (index, (&ty, transfer)) in parameter_types.iter().zip(&parameters).enumerate() {
            if named == Some(index) {
                signature.variadic_from = Some(signature.parameters.len() as u32);
            }
            transfer.describe(types, ty, &mut signature.parameters);
        }
        if abi == Abi::Microsoft {
            let is_narrow =
                |each: &&mut Parameter| matches!(each.passing, Passing::SignExtended | Passing::ZeroExtended);
            signature.parameters.iter_mut().filter(is_narrow).for_each(|each| each.passing = Passing::Direct);
        }
        signature.variadic_from = signature.variadic_from.or(named.map(|_| signature.parameters.len() as u32));
        Self { result, parameters, signature: Arc::new(signature) }
    }
}

impl Lowering<'_, '_, '_> {
    /// `va_arg`.
    pub fn variable_argument(&mut self, list: Value, ty: Type, abi: Abi) -> Operand {
        let address = rules(self.types, abi).next_argument(self, list, ty);
        self.load(Place::plain(address, self.types.alignment(ty).min(8)), ty)
    }
}

impl Shared<'_, '_> {
    /// Of a function type, for calls that pass just its parameters.
    pub fn convention(&mut self, ty: Type, vector_bits: u32) -> Rc<Convention> {
        let types = &self.unit.types;
        self.conventions
            .entry((types.canonical(ty), vector_bits))
            .or_insert_with(|| {
                let function = types.function(ty).expect("only functions have conventions");
                Rc::new(Convention::new(
                    types,
                    function,
                    function.parameters,
                    (function.is_variadic || !function.has_prototype).then_some(function.parameters.len()),
                    vector_bits,
                ))
            })
            .clone()
    }
}
