//! The `__atomic`, `__c11_atomic` and `__sync` builtins, reduced to one set of operations.

use crate::expressions::Purpose;
use crate::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Gnu,
    C11,
    Sync,
}

/// These take one more argument, which says what threads must see the operation. All of them do.
const SCOPED: &str = "__scoped_atomic_";

/// The family, the operation (none for a lock-free query), and a letter for each argument: `p` the object's address,
/// `v` a value, `m` the address of a value, `r` the address for the result, `e` that of the expected value, `o` an
/// order, `w` the "weak" flag. A digit is an order that is implied, and `t` and `f` are implied values.
fn describe(name: &str) -> Option<(Family, Option<Builtin>, &'static str)> {
    use Builtin::{AtomicLoad, AtomicStore, CompareAndSwap, CompareExchange, Fence};
    let prefixes =
        [("__atomic_", Family::Gnu), (SCOPED, Family::Gnu), ("__c11_atomic_", Family::C11), ("__sync_", Family::Sync)];
    let (family, name) =
        prefixes.into_iter().find_map(|(prefix, family)| Some((family, name.strip_prefix(prefix)?)))?;
    let name =
        if family == Family::Sync { name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_') } else { name };
    let exchange = Builtin::AtomicUpdate(AtomicUpdate::Exchange, false);
    let (builtin, letters) = match (family, name) {
        (Family::Gnu, "load_n") | (Family::C11, "load") => (AtomicLoad, "po"),
        (Family::Gnu, "load") => (AtomicLoad, "pro"),
        (Family::Gnu, "store_n") | (Family::C11, "store") => (AtomicStore, "pvo"),
        (Family::Gnu, "store") => (AtomicStore, "pmo"),
        (Family::C11, "init") => (AtomicStore, "pv0"),
        (Family::Gnu, "clear") => (AtomicStore, "pfo"),
        (Family::Sync, "lock_release") => (AtomicStore, "pf3"),
        (Family::Gnu, "exchange_n") | (Family::C11, "exchange") => (exchange, "pvo"),
        (Family::Gnu, "exchange") => (exchange, "pmro"),
        (Family::Gnu, "test_and_set") => (exchange, "pto"),
        (Family::Sync, "lock_test_and_set" | "swap") => (exchange, "pv5"),
        (Family::Gnu, "compare_exchange_n") => (CompareExchange, "pevwoo"),
        (Family::Gnu, "compare_exchange") => (CompareExchange, "pemwoo"),
        (Family::C11, "compare_exchange_strong" | "compare_exchange_weak") => (CompareExchange, "pevoo"),
        (Family::Sync, "bool_compare_and_swap" | "val_compare_and_swap") => {
            (CompareAndSwap(name.starts_with('b')), "pvv")
        }
        (Family::Gnu | Family::C11, "thread_fence" | "signal_fence") => (Fence(name.starts_with('s')), "o"),
        (Family::Sync, "synchronize") => (Fence(false), "5"),
        (Family::Gnu, "always_lock_free" | "is_lock_free") => return Some((family, None, "ww")),
        (Family::C11, "is_lock_free") => return Some((family, None, "w")),
        _ => {
            let (before, after, letters) =
                if family == Family::Sync { ("fetch_and_", "_and_fetch", "pv5") } else { ("fetch_", "_fetch", "pvo") };
            let update = match name.strip_prefix(before).or_else(|| name.strip_suffix(after))? {
                "add" => AtomicUpdate::Add,
                "sub" => AtomicUpdate::Subtract,
                "and" => AtomicUpdate::And,
                "nand" => AtomicUpdate::Nand,
                "or" => AtomicUpdate::Or,
                "xor" => AtomicUpdate::Xor,
                "max" => AtomicUpdate::Maximum,
                "min" => AtomicUpdate::Minimum,
                "umax" if family == Family::Sync => AtomicUpdate::Maximum,
                "umin" if family == Family::Sync => AtomicUpdate::Minimum,
                _ => return None,
            };
            (Builtin::AtomicUpdate(update, name.ends_with(after)), letters)
        }
    };
    Some((family, Some(builtin), letters))
}

pub(super) fn is_known(name: &str) -> bool {
    describe(name).is_some()
}

impl<'a> Sema<'_, 'a> {
    /// Where the size and the pointer's type do not settle the answer, `is_lock_free` asks libatomic.
    fn lock_free_query(&mut self, name: &str, given: &[(Expr<'a>, Location)], location: Location) -> Expr<'a> {
        let null = (Expr::integer(0, Type::VOID_POINTER, location), location);
        let (size, object) = (given[0], given.get(1).copied().unwrap_or(null));
        let types = &self.unit.types;
        let alignment = match (self.unit.evaluate(&object.0), object.0.without_implicit_conversions().ty) {
            (Some(Constant::Integer(address)), _) => 1 << address.trailing_zeros().min(4),
            (_, ty) => types.pointee(ty).filter(|&it| types.is_complete(it)).map_or(1, |it| types.alignment(it)),
        };
        let answer = match self.unit.evaluate_integer(&size.0) {
            Some(size @ (1 | 2 | 4 | 8)) if size <= alignment.into() => true,
            Some(16) if self.language.wide_atomics && alignment >= 16 => true,
            Some(9..) => false,
            _ if name.contains("always") => false,
            _ => {
                let (symbol, ty) =
                    (self.context.names.intern(b"__atomic_is_lock_free"), self.type_of_signature("bLP", Type::VOID));
                let id = self.runtime_function(syntax::Name { symbol, location }, ty);
                let function = self.global(id, location);
                let callee = self.rvalue(function);
                return self.finish_call(callee, &[size, object], location, location);
            }
        };
        Expr::integer(answer.into(), Type::BOOL, location)
    }

    pub(super) fn atomic_builtin(&mut self, name: &str, call: &syntax::Call, location: Location) -> Option<Expr<'a>> {
        let ((family, builtin, letters), given) = (describe(name)?, self.arguments(call));
        self.refuse_segment_pointers(name, &given);
        let count = letters.bytes().filter(|letter| b"pvmreow".contains(letter)).count();
        let count = count + usize::from(name.starts_with(SCOPED));
        self.require_argument_count(count, family == Family::Sync, &given, call.close).then_some(())?;
        let Some(builtin) = builtin else { return Some(self.lock_free_query(name, &given, location)) };
        let is_flag = family == Family::Gnu && letters.contains(['t', 'f']);
        let arithmetic = if let Builtin::AtomicUpdate(update, _) = builtin {
            Some(update).filter(|&it| it != AtomicUpdate::Exchange)
        } else {
            None
        };
        if family == Family::Sync && arithmetic == Some(AtomicUpdate::Nand) {
            let message = "this computes '~(old & value)', as it has since gcc 4.4, and not '~old & value'";
            self.warn(Warning::SyncFetchAndNandSemanticsChanged, location, message);
        }
        let (mut given, mut arguments, mut result, mut ty) = (given.into_iter(), Vec::new(), None, Type::VOID);
        for letter in letters.bytes() {
            let (value, at) = match letter {
                b'0'..=b'9' => (Expr::integer((letter - b'0').into(), Type::INT, location), location),
                b't' | b'f' => (Expr::integer((letter == b't').into(), Type::INT, location), location),
                _ => given.next()?,
            };
            let argument = match letter {
                b'p' => {
                    let types = &self.unit.types;
                    let suits = |&target: &Type| {
                        is_flag
                            || match arithmetic {
                                _ if target.has(Qualifiers::CONST) && builtin != Builtin::AtomicLoad => false,
                                _ if family == Family::C11 && !target.has(Qualifiers::ATOMIC) => false,
                                Some(_) if types.wide_integer(target).is_some() => false,
                                Some(AtomicUpdate::Add | AtomicUpdate::Subtract) => {
                                    types.is_real(target) || types.is_pointer(target)
                                }
                                _ if arithmetic.is_some() || family == Family::Sync => {
                                    types.is_integer(target) || types.is_pointer(target)
                                }
                                _ => {
                                    types.is_complete(target)
                                        && types.function(target).is_none()
                                        && !types.has_variable_size(target)
                                }
                            }
                    };
                    let Some(target) = types.pointee(value.ty).filter(suits) else {
                        return Some(self.invalid(
                            at,
                            format!("'{name}' cannot operate on an argument of type {}", self.show(value.ty)),
                        ));
                    };
                    ty = if is_flag { Type::UNSIGNED_CHAR } else { self.unit.types.unqualified(target) };
                    if name.ends_with("_umax") || name.ends_with("_umin") {
                        ty = Types::integer_of(8 * self.unit.types.size(ty), false).unwrap_or(ty);
                    }
                    let pointer = self.unit.types.pointer_to(ty);
                    self.convert(value, pointer)
                }
                b'v' if arithmetic.is_some() && self.unit.types.is_pointer(ty) => {
                    // Only C11's functions count in elements.
                    let scale = self
                        .unit
                        .types
                        .pointee(ty)
                        .filter(|_| family == Family::C11)
                        .map_or(1, |target| self.unit.types.size(target));
                    let count = self.cast(value, Type::SIZE, at);
                    let bytes =
                        self.binary(BinaryOperator::Multiply, count, Expr::integer(scale.into(), Type::SIZE, at), at);
                    self.convert(bytes, ty)
                }
                b'v' | b't' | b'f' => self.convert_for(Purpose::Argument, value, ty, at),
                b'm' | b'r' | b'e' => {
                    let pointer = self.unit.types.pointer_to(ty);
                    let pointer = self.cast(value, pointer, at);
                    let place = self.dereference(pointer, at);
                    if letter == b'r' {
                        result = Some(place);
                        continue;
                    }
                    if letter == b'e' { pointer } else { Expr { kind: ExprKind::Load(self.keep(place)), ..place } }
                }
                b'w' => {
                    // The operation is always strong, but the flag is still evaluated.
                    if let Some(earlier) = arguments.last_mut().filter(|_| value.has_side_effects()) {
                        *earlier = self.binary(BinaryOperator::Comma, value, *earlier, at);
                    }
                    continue;
                }
                _ => {
                    if letter == b'o' {
                        self.check_memory_order(builtin, &value, arguments.len() == 4, at);
                    }
                    self.convert_for(Purpose::Argument, value, Type::INT, at)
                }
            };
            arguments.push(argument);
        }
        let ty = match builtin {
            Builtin::AtomicStore => Type::VOID,
            Builtin::CompareExchange | Builtin::CompareAndSwap(true) => Type::BOOL,
            _ => ty,
        };
        let operation = Expr { kind: ExprKind::Builtin(builtin, self.keep_all(&arguments)), ty, location };
        Some(match result {
            Some(place) => self.cast(
                Expr { kind: ExprKind::Assign(self.keep(place), self.keep(operation)), ..operation },
                Type::VOID,
                location,
            ),
            None if letters.contains('t') => self.convert(operation, Type::BOOL),
            None => operation,
        })
    }
}
