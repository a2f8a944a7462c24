//! Calls of the builtins that are operations, not library functions. Those with a fixed signature are listed here.

mod atomic;
mod bpf;
mod dump;
mod fold;
mod generic;
mod kinds;
mod lanes;
mod library;
mod machine;
mod microsoft;
mod microsoft_lists;
mod object_size;
mod rare_functions;
mod strings;
mod target;

pub use bpf::KernelQuery;
pub use kinds::{Alignment, AtomicUpdate, Builtin, FloatTest, LANE_FUNCTIONS, LaneOperation, StringQuery};
pub(crate) use library::family_of;
pub use machine::MachineBuiltin;
pub(crate) use machine::feature_bit;
pub use object_size::SizeQuery;

use crate::*;
use BinaryOperator as Op;
use sancc_options::operations::TargetFunction;
use sancc_options::{Architecture, TargetRecord};

/// A builtin with a fixed signature, in the letters of the library's table, and the type for its `T`.
fn fixed(name: &str) -> Option<(Builtin, &'static str, Type)> {
    use Builtin::*;
    if let Some(index) = MachineBuiltin::named(name) {
        return Some((Machine(index), MachineBuiltin::at(index).signature, Type::UNSIGNED_LONG_LONG));
    }
    let stem = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
    if let Some(ty) = name[stem.len()..].parse().ok().and_then(|bits| Types::integer_of(bits, false)) {
        return match stem {
            "bswap" => Some((ByteSwap, "TT", ty)),
            "bitreverse" => Some((BitReverse, "TT", ty)),
            "rotateleft" => Some((RotateLeft, "TTT", ty)),
            "rotateright" => Some((RotateRight, "TTT", ty)),
            "fabsf" if ty == Type::UNSIGNED_INT128 => Some((Absolute, "TT", Type::FLOAT128)),
            "copysignf" if ty == Type::UNSIGNED_INT128 => Some((CopySign, "TTT", Type::FLOAT128)),
            _ => None,
        };
    }
    for (suffix, signed) in
        [("", Type::INT), ("l", Type::LONG), ("ll", Type::LONG_LONG), ("s", Type::SHORT), ("b", Type::SIGNED_CHAR)]
    {
        let unsigned = Types::unsigned_twin(signed);
        let checked = name.strip_suffix("_overflow");
        return Some(match (checked.unwrap_or(name).strip_suffix(suffix), checked.is_some()) {
            (Some("clz"), false) => (LeadingZeros, "iT", unsigned),
            (Some("ctz"), false) => (TrailingZeros, "iT", unsigned),
            (Some("popcount"), false) => (CountOnes, "iT", unsigned),
            (Some("parity"), false) => (Parity, "iT", unsigned),
            (Some("ffs"), false) => (FirstSet, "iT", signed),
            (Some("clrsb"), false) => (SignBits, "iT", signed),
            (Some("addc"), false) => (WithCarry(Op::Add), "TTTTt", unsigned),
            (Some("subc"), false) => (WithCarry(Op::Subtract), "TTTTt", unsigned),
            (Some(stem @ ("sadd" | "ssub" | "smul" | "uadd" | "usub" | "umul")), true) => {
                (Overflow(operator_named(&stem[1..])), "bTTt", if stem.starts_with('s') { signed } else { unsigned })
            }
            _ => continue,
        });
    }
    let (builtin, letters) = match name {
        "va_copy" => (VaCopy, "vVV"),
        "expect" => (Expect, "lll"),
        "expect_with_probability" => (Expect, "llld"),
        "unreachable" => (Unreachable, "v"),
        "trap" => (Trap, "v"),
        "verbose_trap" => (Trap, "vSS"),
        "debugtrap" => (DebugTrap, "v"),
        "frame_address" => (FrameAddress, "pu"),
        "return_address" => (ReturnAddress, "pu"),
        "thread_pointer" => (ThreadPointer, "p"),
        "prefetch" => (Prefetch, "vP."),
        "setjmp" => (SetJump, "ip"),
        "longjmp" => (LongJump, "vpi"),
        "flt_rounds" => (RoundingMode, "i"),
        "cpu_init" => (CpuInit, "v"),
        "alloca_uninitialized" => (Alloca { is_filled: false }, "pL"),
        "memcpy_inline" => (InlineCopy, "vpPL"),
        "memset_inline" => (InlineSet, "vpiL"),
        _ => return None,
    };
    Some((builtin, letters, Type::UNSIGNED_LONG_LONG))
}

fn operator_named(name: &str) -> Op {
    match &name[..3] {
        "add" => Op::Add,
        "sub" => Op::Subtract,
        _ => Op::Multiply,
    }
}

/// Whether the name is that of another machine's builtin.
fn is_foreign(name: &str, target: &TargetRecord) -> bool {
    let is_machines = |name: &str| name.starts_with("cpu_") || MachineBuiltin::named(name).is_some();
    if name.strip_prefix("__builtin_").is_some_and(bpf::is_known) {
        return !target.is_verified;
    }
    if name == "__builtin_thread_pointer" {
        return target.object_format == sancc_options::BinaryFormat::Macho;
    }
    target.architecture != Architecture::X86_64
        && (name.strip_prefix("__builtin_").is_some_and(is_machines) || TargetFunction::narrow_named(name).is_some())
}

pub(crate) fn is_known(name: &str, target: &TargetRecord) -> bool {
    if is_foreign(name, target) {
        return false;
    }
    let is_operation = |name: &str| fixed(name).is_some() || generic::least_argument_count(name).is_some();
    atomic::is_known(name)
        || name.strip_prefix("__builtin_").is_some_and(|name| {
            !name.is_empty()
                && (is_operation(name)
                    || bpf::is_known(name)
                    || library::builtin_row(name).is_some()
                    || rare_functions::is_known(name)
                    || rare_functions::half_row(name).is_some())
        })
        || (name.starts_with("__builtin_") && TargetFunction::narrow_named(name).is_some())
}

impl<'a> Sema<'_, 'a> {
    /// Nothing if the name is not that of an operation.
    pub(crate) fn builtin_call(&mut self, name: &str, call: &syntax::Call, location: Location) -> Option<Expr<'a>> {
        if atomic::is_known(name) {
            return Some(self.atomic_builtin(name, call, location).unwrap_or(Expr::invalid(location)));
        }
        if is_foreign(name, self.unit.types.target) {
            return None;
        }
        if self.language.microsoft_extensions
            && let Some(result) = self.microsoft_builtin(name, call, location)
        {
            return Some(result);
        }
        let name = name.strip_prefix("__builtin_").filter(|name| !name.is_empty())?;
        if let Some((builtin, letters, family)) = fixed(name) {
            let (function, arguments) = (self.type_of_signature(letters, family), self.arguments(call));
            let callee = Expr::integer(0, self.unit.types.pointer_to(function), location);
            let checked = self.finish_call(callee, &arguments, location, call.close);
            let ExprKind::Call([_, arguments @ ..]) = checked.kind else { return Some(checked) };
            self.check_builtin_arguments(name, call, arguments, location);
            if builtin == Builtin::LongJump
                && arguments.get(1).is_some_and(|it| self.unit.evaluate_integer(it) != Some(1))
            {
                self.error(location, "argument to __builtin_longjmp must be a constant 1");
            }
            if let (Builtin::VaCopy, &[to, from]) = (builtin, arguments) {
                let lists = [to, from].map(|list| self.list_address(list));
                return Some(Expr { kind: ExprKind::Builtin(builtin, self.keep_all(&lists)), ..checked });
            }
            let constants = match builtin {
                Builtin::FrameAddress | Builtin::ReturnAddress => arguments,
                Builtin::Prefetch => &arguments[1..],
                Builtin::InlineCopy | Builtin::InlineSet => &arguments[2..],
                _ => &[],
            };
            if constants
                .iter()
                .any(|argument| self.unit.evaluate_integer(argument).is_none_or(|value| !(0..=0xffff).contains(&value)))
            {
                self.error(location, format!("argument to '__builtin_{name}' must be a small constant integer"));
            }
            return Some(self.folded(Expr { kind: ExprKind::Builtin(builtin, arguments), ..checked }));
        }
        if bpf::is_known(name) {
            return Some(self.bpf_builtin(name, call, location));
        }
        if let Some(row) = rare_functions::half_row(name) {
            return self.half_function(name, row.prototype, call, location);
        }
        let count = generic::least_argument_count(name)?;
        let never_runs = matches!(name, "constant_p" | "classify_type" | "object_size" | "dynamic_object_size");
        let arguments = self.unevaluated_if(never_runs, |sema| sema.arguments(call));
        if !never_runs {
            self.refuse_segment_pointers(name, &arguments);
        }
        let is_sound = self.require_argument_count(count, generic::takes_more_arguments(name), &arguments, call.close);
        let values: Vec<Expr> = arguments.iter().map(|argument| argument.0).collect();
        if !is_sound || values.iter().any(|value| value.ty.is_error()) {
            return Some(Expr::invalid(location));
        }
        self.check_builtin_arguments(name, call, &values, location);
        let result = self.generic_builtin(name, &values, location);
        Some(
            result
                .map(|result| self.folded(result))
                .unwrap_or_else(|| self.invalid(location, format!("invalid arguments to '__builtin_{name}'"))),
        )
    }

    /// No library has these, so the function for a wider type does the work.
    fn half_function(
        &mut self,
        name: &str,
        letters: &str,
        call: &syntax::Call,
        location: Location,
    ) -> Option<Expr<'a>> {
        let (function, arguments) = (self.type_of_signature(letters, Type::FLOAT16), self.arguments(call));
        let callee = Expr::integer(0, self.unit.types.pointer_to(function), location);
        let checked = self.finish_call(callee, &arguments, location, call.close);
        let ExprKind::Call([_, arguments @ ..]) = checked.kind else { return Some(checked) };
        // A sum that `float` has rounded could round the wrong way again.
        let wider = if name == "fmaf16" { "fma" } else { name.trim_end_matches("16") };
        let symbol = self.context.names.intern(format!("__builtin_{wider}").as_bytes());
        let id = self.declare_builtin_function(syntax::Name { symbol, location })?;
        let function = self.global(id, location);
        let (callee, arguments) = (self.rvalue(function), Vec::from_iter(arguments.iter().map(|&it| (it, location))));
        let result = self.finish_call(callee, &arguments, location, call.close);
        Some(self.cast(result, Type::FLOAT16, location))
    }

    fn folded(&self, call: Expr<'a>) -> Expr<'a> {
        let is_foldable = matches!(call.kind, ExprKind::Builtin(..)) && self.unit.types.integer(call.ty).is_some();
        is_foldable
            .then(|| self.unit.evaluate_integer(&call))
            .flatten()
            .map_or(call, |value| Expr::integer(value, call.ty, call.location))
    }
}
