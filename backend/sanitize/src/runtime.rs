//! Declares and calls a runtime's functions, and adds the globals and constructors that instrumentation needs.

use crate::rewrite::for_each_function;
use sancc_ir::*;
use sancc_options::Visibility;
use sancc_passes::analysis::library_function;
use std::sync::Arc;

/// The back end needs no call to move or fill so many bytes, and two words hold ASan's shadow of them.
pub const LONGEST_IN_LINE: i64 = 64;

#[derive(Clone)]
pub struct RuntimeFunction {
    pub symbol: SymbolId,
    signature: Arc<Signature>,
}

impl RuntimeFunction {
    pub fn declare(module: &mut Module, name: &str, result: Type, parameters: &[Type]) -> Self {
        Self::declare_with(module, name, result, parameters, Attribute::empty())
    }

    pub fn declare_with(
        module: &mut Module,
        name: &str,
        result: Type,
        parameters: &[Type],
        attributes: Attribute,
    ) -> Self {
        Self::declare_as(module, name, Signature::simple(result, parameters), attributes)
    }

    pub fn declare_as(module: &mut Module, name: &str, mut signature: Signature, attributes: Attribute) -> Self {
        for parameter in signature.parameters.iter_mut().filter(|parameter| parameter.ty.bits() < 32) {
            parameter.passing = Passing::ZeroExtended;
        }
        Self {
            symbol: module.symbols.declare_function(name, signature.clone(), attributes),
            signature: Arc::new(signature),
        }
    }

    pub fn address(&self, builder: &mut Builder) -> Value {
        builder.symbol_address(self.symbol)
    }

    /// Calls it if the condition holds, which is rare. It must have the usual convention.
    pub fn report_if(&self, builder: &mut Builder, condition: Value, arguments: &[Value], recovers: bool) {
        let handler = self.address(builder);
        builder.add_report(&Report {
            failure: Failure::When(condition),
            handler,
            arguments: arguments.into(),
            recovers,
        });
    }

    pub fn call(&self, builder: &mut Builder, arguments: &[Value]) -> Value {
        let callee = self.address(builder);
        let call = builder.call(&self.signature, callee, arguments);
        // Some have the library's names, and must not be folded after the link.
        builder.flagged(call, Flags::NO_SANITIZE | Flags::NO_BUILTIN)
    }
}

/// A runtime's checking versions of `memcpy`, `memmove` and `memset`.
pub struct BulkFunctions {
    copy: RuntimeFunction,
    shift: RuntimeFunction,
    fill: RuntimeFunction,
}

impl BulkFunctions {
    pub fn declare(module: &mut Module, prefix: &str) -> Self {
        let mut declare = |name: &str, source: Type| {
            let parameters = [Type::Pointer, source, Type::I64];
            RuntimeFunction::declare(module, &format!("{prefix}{name}"), Type::Pointer, &parameters)
        };
        Self {
            copy: declare("memcpy", Type::Pointer),
            shift: declare("memmove", Type::Pointer),
            fill: declare("memset", Type::I32),
        }
    }

    /// Puts a call in place of a bulk operation.
    pub fn replace(&self, builder: &mut Builder, operation: Value, intrinsic: Intrinsic) {
        let mut arguments = builder[operation].operands.clone();
        let function = match intrinsic {
            Intrinsic::MemoryCopy => &self.copy,
            Intrinsic::MemoryMove => &self.shift,
            _ => {
                arguments[1] = builder.resize(arguments[1], Type::I32, false);
                &self.fill
            }
        };
        function.call(builder, &arguments);
        builder.remove(operation);
    }

    /// Replaces an instruction if it is a bulk operation that is still to be checked, and else keeps it.
    pub fn replace_if_observed(&self, builder: &mut Builder, value: Value) {
        match builder[value].op {
            Op::Intrinsic(intrinsic) if builder[value].flags.contains(Flags::OBSERVED) => {
                self.replace(builder, value, intrinsic)
            }
            _ => builder.keep(value),
        }
    }
}

/// A runtime's functions for reads and for writes of 1, 2, 4, 8 and 16 bytes, and then of any size.
pub struct AccessFunctions([[RuntimeFunction; 6]; 2]);

impl AccessFunctions {
    /// `name` is given whether the access writes, and its size unless that is an argument.
    pub fn declare(module: &mut Module, name: impl Fn(bool, Option<u32>) -> String) -> Self {
        Self([false, true].map(|is_write| {
            [Some(1), Some(2), Some(4), Some(8), Some(16), None].map(|size| {
                let parameters = [Type::Pointer, Type::I64];
                RuntimeFunction::declare(
                    module,
                    &name(is_write, size),
                    Type::Void,
                    &parameters[..if size.is_some() { 1 } else { 2 }],
                )
            })
        }))
    }

    /// Puts a call in place of a check.
    pub fn replace(&self, builder: &mut Builder, value: Value, check: Check) {
        let (functions, address) = (&self.0[usize::from(check.is_write)], builder[value].operands[0]);
        if check.is_regular() {
            functions[check.size.ilog2() as usize].call(builder, &[address]);
        } else {
            let size = builder.integer(Type::I64, check.size.into());
            functions[5].call(builder, &[address, size]);
        }
        builder.remove(value);
    }
}

pub fn add_global(
    module: &mut Module,
    name: &str,
    linkage: Linkage,
    alignment: u32,
    data: Data,
    is_constant: bool,
) -> SymbolId {
    let variable = Variable { data: Some(data), is_constant, no_sanitize: true, ..Variable::default() };
    module.symbols.add(Symbol::new_variable(name, linkage, alignment, variable))
}

/// Whether the program or its loader takes the section for an array. The linker gives bounds to those with C names.
fn is_walked(section: &str) -> bool {
    section.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        || [
            ".init",
            ".fini",
            ".preinit",
            ".ctors",
            ".dtors",
            ".note",
            ".interp",
            ".comment",
            ".debug",
            ".gnu",
            ".eh_frame",
            "llvm.",
        ]
        .iter()
        .any(|start| section.starts_with(start))
}

/// The linker may merge or replace a common or weak variable.
pub fn can_pad(symbol: &Symbol) -> bool {
    let is_plain =
        |variable: &Variable| !variable.no_sanitize && variable.thread_local.is_none() && variable.size() > 0;
    symbol.is_emitted()
        && symbol.has_exact_definition()
        && !symbol.section.as_deref().is_some_and(is_walked)
        && symbol.variable().is_some_and(is_plain)
}

pub fn add_string(module: &mut Module, text: impl AsRef<[u8]>) -> SymbolId {
    add_global(module, ".sancc.text", Linkage::Private, 1, Data::bytes(&[text.as_ref(), &[0]].concat()), true)
}

pub fn declare_variable(module: &mut Module, name: &str, thread_local: Option<TlsModel>) -> SymbolId {
    let declaration =
        || Symbol::new_variable(name, Linkage::External, 4, Variable { thread_local, ..Variable::default() });
    module.symbols.find(name).unwrap_or_else(|| module.symbols.add(declaration()))
}

/// If the instruction fetches memory ahead of time, its shadow is fetched too: the access would else wait for that.
pub fn prefetch_shadow(builder: &mut Builder, value: Value, shadow_of: impl FnOnce(&mut Builder, Value) -> Value) {
    if builder[value].op == Op::Intrinsic(Intrinsic::Prefetch) {
        let mut operands = builder[value].operands.clone();
        operands[0] = shadow_of(builder, operands[0]);
        builder.intrinsic(Intrinsic::Prefetch, Type::Void, &operands);
    }
}

pub fn thread_local_address(builder: &mut Builder, symbol: SymbolId) -> Value {
    let symbol = builder.symbol_address(symbol);
    builder.intrinsic(Intrinsic::ThreadLocalAddress, Type::Pointer, &[symbol])
}

/// The symbols that the linker gives to the start and the end of a section.
pub fn section_bounds(module: &mut Module, section: &str) -> [SymbolId; 2] {
    ["start", "stop"].map(|end| {
        let id = declare_variable(module, &format!("__{end}_{section}"), None);
        (module.symbols[id].linkage, module.symbols[id].visibility) = (Linkage::Weak, Visibility::Hidden);
        id
    })
}

/// Adds a function for `.init_array` or `.fini_array`. One that is `shared` runs once for all files that have it.
pub fn add_initializer(
    module: &mut Module,
    name: &str,
    priority: u16,
    is_shared: bool,
    body: impl FnOnce(&mut Builder),
) -> Initializer {
    let attributes = Attribute::NO_INSTRUMENTATION | Attribute::NO_SANITIZE_COVERAGE | Attribute::NO_INLINE;
    let symbol =
        module.symbols.add(Symbol::new_function(name, Linkage::Internal, Signature::default(), attributes.into()));
    module.symbols[symbol].comdat = is_shared.then_some(Comdat { key: symbol, deduplicate: true });
    let mut function = Function::new(symbol, Arc::default());
    let entry = function.entry();
    let mut builder = Builder::new(&mut function, entry);
    body(&mut builder);
    builder.ret(&[]);
    module.define(function);
    Initializer { priority, function: symbol }
}

/// Adds a constructor that starts the runtime before any other runs.
pub fn start_runtime_first(module: &mut Module, prefix: &str) -> SymbolId {
    let start = RuntimeFunction::declare(module, &format!("__{prefix}_init"), Type::Void, &[]);
    let constructor =
        add_initializer(module, &format!("{prefix}.module_ctor"), 0, true, |builder| _ = start.call(builder, &[]));
    module.constructors.push(constructor);
    constructor.function
}

/// TSan's and HWASan's runtimes intercept `_setjmp`, but of glibc's names for its counterpart only `longjmp`. Under
/// the others, the first one's record of the stack overflows, and the second's jump buffer is misread.
pub fn redirect_long_jumps(module: &mut Module) {
    for name in ["_longjmp", "__longjmp_chk"] {
        let Some(unseen) = module.symbols.find(name).filter(|&id| !module.symbols[id].is_defined()) else { continue };
        let signature = Signature::simple(Type::Void, &[Type::Pointer, Type::I32]);
        let seen = module.symbols.declare_function("longjmp", signature, Attribute::NO_RETURN);
        for_each_function(module, |function, _, _| {
            let calls: Vec<Value> =
                function.instructions().filter(|&call| function.callee(call) == Some(unseen)).collect();
            for call in calls {
                function[call].operands[0] = function.symbol_address(seen);
            }
        });
    }
}

/// The size of a copy or a fill, if it is a constant for which the back end needs no call.
pub fn short_size(function: &Function, operation: Value) -> Option<i64> {
    function.signed_constant(function.operand(operation, 2)).filter(|size| (1..=LONGEST_IN_LINE).contains(size))
}

/// What a call of `malloc` or its kin asks for: the operands whose product is the size, and the function's name.
pub fn allocation<'m>(function: &Function, call: Value, symbols: &'m Symbols) -> Option<(Operands, &'m str)> {
    let (Op::Call(signature), Type::Pointer) = (function[call].op, function[call].ty) else { return None };
    let callee = &symbols[function.callee(call)?];
    let factors = library_function(&callee.name, &function.signatures[signature])?.allocates;
    let sizes = factors.iter().map(|&index| function.operand(call, usize::from(index) + 1));
    let is_plain = !callee.is_emitted() && !function[call].flags.contains(Flags::MUST_TAIL);
    (is_plain && !factors.is_empty()).then(|| (sizes.collect(), callee.name.as_str()))
}

pub fn product(builder: &mut Builder, factors: &[Value]) -> Value {
    factors[1..].iter().fold(factors[0], |all, &next| builder.binary(BinaryOp::Multiply, all, next))
}

/// Such a program takes a block to be as large as the allocator says.
pub fn asks_for_usable_sizes(symbols: &Symbols) -> bool {
    symbols.find("malloc_usable_size").is_some()
}
