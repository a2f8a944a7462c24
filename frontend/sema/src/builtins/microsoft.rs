//! The functions that `-fms-extensions` makes known without a declaration.

use crate::expressions::Purpose;
use crate::{AtomicUpdate, Builtin, Expr, ExprKind, Sema, Type, Types, syntax};
use sancc_source::Location;

/// The builtin that does the same.
fn synonym(name: &str) -> Option<&'static str> {
    Some(match name {
        "__assume" => "__builtin_assume",
        "__debugbreak" => "__builtin_debugtrap",
        "_rotl8" => "__builtin_rotateleft8",
        "_rotl16" => "__builtin_rotateleft16",
        "_rotl" => "__builtin_rotateleft32",
        "_rotl64" | "_lrotl" => "__builtin_rotateleft64",
        "_rotr8" => "__builtin_rotateright8",
        "_rotr16" => "__builtin_rotateright16",
        "_rotr" => "__builtin_rotateright32",
        "_rotr64" | "_lrotr" => "__builtin_rotateright64",
        "__popcnt16" => "__builtin_popcounts",
        "__popcnt" => "__builtin_popcount",
        "__popcnt64" => "__builtin_popcountll",
        _ => return None,
    })
}

/// Of an `_Interlocked` function: its operation, its number of arguments, and its type. Microsoft's `long` has 32 bits.
fn interlocked(name: &str) -> Option<(Builtin, usize, Type)> {
    let name = name.strip_prefix("_Interlocked")?;
    let stem = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let (stem, ty) = match stem.strip_suffix("Pointer") {
        Some(stem @ ("Exchange" | "CompareExchange")) => (stem, Type::VOID_POINTER),
        _ if stem == name => (stem, Type::INT),
        _ => match &name[stem.len()..] {
            "8" => (stem, Type::CHAR),
            "64" => (stem, Type::LONG_LONG),
            bits => (stem, Types::integer_of(bits.parse().ok().filter(|&bits| bits == 16)?, true)?),
        },
    };
    let update = match stem {
        "CompareExchange" => return Some((Builtin::CompareAndSwap(false), 3, ty)),
        "Increment" => return Some((Builtin::AtomicUpdate(AtomicUpdate::Add, true), 1, ty)),
        "Decrement" => return Some((Builtin::AtomicUpdate(AtomicUpdate::Subtract, true), 1, ty)),
        "Exchange" => AtomicUpdate::Exchange,
        "ExchangeAdd" => AtomicUpdate::Add,
        "ExchangeSub" => AtomicUpdate::Subtract,
        "And" => AtomicUpdate::And,
        "Or" => AtomicUpdate::Or,
        "Xor" => AtomicUpdate::Xor,
        _ => return None,
    };
    Some((Builtin::AtomicUpdate(update, false), 2, ty))
}

impl<'a> Sema<'_, 'a> {
    /// Nothing if the name is not one of them.
    pub(super) fn microsoft_builtin(
        &mut self,
        name: &str,
        call: &syntax::Call,
        location: Location,
    ) -> Option<Expr<'a>> {
        if let Some(builtin) = synonym(name) {
            let result = self.builtin_call(builtin, call, location)?;
            return Some(match name {
                "__popcnt16" => self.convert(result, Type::UNSIGNED_SHORT),
                "__popcnt" => self.convert(result, Type::UNSIGNED),
                "__popcnt64" => self.convert(result, Type::UNSIGNED_LONG),
                _ => result,
            });
        }
        match name {
            "__noop" => {
                self.unevaluated_if(true, |sema| sema.arguments(call));
                return Some(Expr::integer(0, Type::INT, location));
            }
            "_alloca" => {
                let mut result = self.builtin_call("__builtin_alloca_uninitialized", call, location)?;
                if let ExprKind::Builtin(Builtin::Alloca { is_filled }, _) = &mut result.kind {
                    *is_filled = true;
                }
                return Some(result);
            }
            _ => {}
        }
        let ((builtin, count, ty), given) = (interlocked(name)?, self.arguments(call));
        if !self.require_argument_count(count, false, &given, call.close) {
            return Some(Expr::invalid(location));
        }
        let object = self.unit.types.qualified(ty, crate::Qualifiers::VOLATILE);
        let (volatile, plain) = (self.unit.types.pointer_to(object), self.unit.types.pointer_to(ty));
        let pointer = self.convert_for(Purpose::Argument, given[0].0, volatile, given[0].1);
        let mut arguments = vec![self.convert(pointer, plain)];
        // The new value comes before the expected one.
        arguments
            .extend(given[1..].iter().rev().map(|&(value, at)| self.convert_for(Purpose::Argument, value, ty, at)));
        arguments.extend((count == 1).then(|| Expr::integer(1, ty, location)));
        let sequentially_consistent = Expr::integer(5, Type::INT, location);
        arguments.extend((count < 3).then_some(sequentially_consistent));
        Some(Expr { kind: ExprKind::Builtin(builtin, self.keep_all(&arguments)), ty, location })
    }
}
