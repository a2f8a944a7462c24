//! Atomic accesses. Objects of 1, 2, 4 or 8 aligned bytes use instructions; `wide_atomics` has the rest.

use crate::wide_atomics::WideOperation;
use crate::*;
use ir::{AtomicOp, Ordering};

const STRONGEST: Ordering = Ordering::SequentiallyConsistent;
/// By C's numbers.
pub const ORDERS: [Ordering; 6] =
    [Ordering::Relaxed, Ordering::Acquire, Ordering::Acquire, Ordering::Release, Ordering::AcquireRelease, STRONGEST];

/// An order that a load cannot have becomes the strongest.
fn for_load(order: Ordering) -> Ordering {
    if matches!(order, Ordering::Release | Ordering::AcquireRelease) { STRONGEST } else { order }
}

impl<'a> Lowering<'_, '_, 'a> {
    /// The integer type that stands for the object, if instructions can access it.
    fn atomic_unit(&self, place: Place, ty: Type) -> Option<Type> {
        Types::integer_of(8 * self.types.size(ty).min(32), false)
            .filter(|_| self.types.size(ty) <= u64::from(place.alignment).min(8))
    }

    /// A copy with its padding cleared, since libatomic compares bytes.
    fn spilled(&mut self, value: Operand, ty: Type) -> Place {
        let copy = self.temporary(ty);
        self.ir.fill_memory(copy.address, 0, self.types.size(ty));
        self.store(copy, value, ty);
        copy
    }

    fn bits_of(&mut self, value: Operand, ty: Type, unit: Type) -> Value {
        self.reinterpret(value, ty, unit).scalar()
    }

    pub fn atomic_load(&mut self, place: Place, ty: Type, ordering: Ordering) -> Operand {
        let Some(unit) = self.atomic_unit(place, ty) else {
            let copy = self.temporary(ty);
            self.wide_atomic(WideOperation::Load { result: copy }, place, ty, &[for_load(ordering)]);
            return self.load(copy, ty);
        };
        let integer = self.ir_type(unit);
        let bits = self.ir.load(
            integer,
            place.address,
            ir::Access { ordering: for_load(ordering), ..ir::Access::natural(integer) },
        );
        self.reinterpret(Operand::Scalar(bits), unit, ty)
    }

    pub fn atomic_store(&mut self, place: Place, value: Operand, ty: Type, order: Ordering) {
        let ordering = if matches!(order, Ordering::Acquire | Ordering::AcquireRelease) { STRONGEST } else { order };
        let Some(unit) = self.atomic_unit(place, ty) else {
            let copy = self.spilled(value, ty);
            self.wide_atomic(WideOperation::Store { new: copy }, place, ty, &[ordering]);
            return;
        };
        let (bits, access) =
            (self.bits_of(value, ty, unit), ir::Access { ordering, ..ir::Access::natural(self.ir_type(unit)) });
        self.ir.store(place.address, bits, access);
    }

    /// Gives whether it stored. If not, `expected` gets what was found.
    fn compare_exchange(
        &mut self,
        place: Place,
        expected: Place,
        new: Operand,
        ty: Type,
        orders: (Ordering, Ordering),
    ) -> Value {
        let Some(unit) = self.atomic_unit(place, ty) else {
            let copy = self.spilled(new, ty);
            let stored = self.wide_atomic(
                WideOperation::CompareExchange { expected, new: copy },
                place,
                ty,
                &[orders.0, for_load(orders.1)],
            );
            return self.is_nonzero(Operand::Scalar(stored));
        };
        let (wanted, new, integer) =
            (self.load_bytes(expected, self.types.size(ty)), self.bits_of(new, ty, unit), self.ir_type(unit));
        let found =
            self.ir.emit(ir::Op::CompareExchange(orders.0, for_load(orders.1)), integer, &[place.address, wanted, new]);
        let stored = self.ir.compare(Predicate::Equal, found, wanted);
        self.choose(
            stored,
            |_| stored,
            |this| {
                this.store_scalar(expected, found);
                stored
            },
        )
    }

    /// Gives the old and the new value.
    fn retry_until_stored(
        &mut self,
        place: Place,
        ty: Type,
        order: Ordering,
        update: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> (Operand, Operand) {
        let (first, [again, end]) =
            (self.atomic_load(place, ty, Ordering::Relaxed), [(); 2].map(|()| self.ir.create_block()));
        let expected = self.spilled(first, ty);
        self.start_label(again);
        let old = self.load(expected, ty);
        let new = update(self, old);
        let stored = self.compare_exchange(place, expected, new, ty, (order, Ordering::Relaxed));
        self.branch(stored, end, again, Weights::UNKNOWN);
        self.start(end);
        (old, new)
    }

    pub fn atomic_modify(&mut self, place: Place, modify: &Modify<'a>) -> (Operand, Operand) {
        let ty = modify.target.ty.bare();
        if let ExprKind::Binary(operator @ (BinaryOperator::Add | BinaryOperator::Subtract), left, right) =
            modify.update.without_implicit_conversions().kind
            && self.types.is_integer(left.ty)
            && !self.traps_on_overflow(operator, left.ty)
            && self.types.integer(ty).is_some_and(|integer| integer.rank > Rank::Bool)
        {
            let operand = self.value(right);
            let operand = self.convert(operand, right.ty, ty);
            return self.atomic_update(
                place,
                if operator == BinaryOperator::Add { AtomicUpdate::Add } else { AtomicUpdate::Subtract },
                operand,
                ty,
                STRONGEST,
            );
        }
        self.retry_until_stored(place, ty, STRONGEST, |this, old| {
            this.old_value = old;
            this.value(&modify.update)
        })
    }

    fn updated(&mut self, update: AtomicUpdate, old: Operand, operand: Operand, ty: Type) -> Operand {
        use BinaryOperator as Op;
        let operator = match update {
            AtomicUpdate::Exchange => return operand,
            AtomicUpdate::Add => Op::Add,
            AtomicUpdate::Subtract => Op::Subtract,
            AtomicUpdate::And | AtomicUpdate::Nand => Op::And,
            AtomicUpdate::Or => Op::Or,
            AtomicUpdate::Xor => Op::Xor,
            AtomicUpdate::Maximum => Op::Greater,
            AtomicUpdate::Minimum => Op::Less,
        };
        let number = if self.types.is_pointer(ty) { Type::SIZE } else { ty };
        let [left, right] = [old, operand].map(|value| self.convert(value, ty, number).scalar());
        let result = if operator.is_comparison() {
            let keeps = self.compare(operator, left, right, number);
            self.ir.select(keeps, left, right)
        } else {
            self.operation(operator, left, right, number)
        };
        let result = if update == AtomicUpdate::Nand { self.inverted(result) } else { result };
        self.convert(Operand::Scalar(result), number, ty)
    }

    fn atomic_update(
        &mut self,
        place: Place,
        update: AtomicUpdate,
        operand: Operand,
        ty: Type,
        order: Ordering,
    ) -> (Operand, Operand) {
        let has_instruction = match update {
            AtomicUpdate::Exchange => true,
            // The runtime has no such update, and would miss the ordering. It does see a compare-and-exchange.
            AtomicUpdate::Maximum | AtomicUpdate::Minimum if self.is_sanitized_by(Sanitizers::THREAD) => false,
            _ => self.types.float(ty).is_none(),
        };
        let Some(unit) = self.atomic_unit(place, ty).filter(|_| has_instruction) else {
            return self.retry_until_stored(place, ty, order, |this, old| this.updated(update, old, operand, ty));
        };
        let op = match (update, self.types.is_signed(ty)) {
            (AtomicUpdate::Exchange, _) => AtomicOp::Exchange,
            (AtomicUpdate::Add, _) => AtomicOp::Add,
            (AtomicUpdate::Subtract, _) => AtomicOp::Subtract,
            (AtomicUpdate::And, _) => AtomicOp::And,
            (AtomicUpdate::Nand, _) => AtomicOp::Nand,
            (AtomicUpdate::Or, _) => AtomicOp::Or,
            (AtomicUpdate::Xor, _) => AtomicOp::Xor,
            (AtomicUpdate::Maximum, true) => AtomicOp::SignedMaximum,
            (AtomicUpdate::Maximum, false) => AtomicOp::UnsignedMaximum,
            (AtomicUpdate::Minimum, true) => AtomicOp::SignedMinimum,
            (AtomicUpdate::Minimum, false) => AtomicOp::UnsignedMinimum,
        };
        let (bits, integer) = (self.bits_of(operand, ty, unit), self.ir_type(unit));
        let old = self.ir.emit(ir::Op::AtomicUpdate(op, order), integer, &[place.address, bits]);
        let old = self.reinterpret(Operand::Scalar(old), unit, ty);
        (old, self.updated(update, old, operand, ty))
    }

    pub fn atomic_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Expr<'a>],
        operands: &[Operand],
        ty: Type,
    ) -> Operand {
        let positions = match builtin {
            Builtin::Fence(_) => 0..1,
            Builtin::AtomicLoad => 1..2,
            Builtin::AtomicStore | Builtin::AtomicUpdate(..) => 2..3,
            Builtin::CompareExchange => 3..5,
            _ => 0..0,
        };
        let mut orders = [Some(STRONGEST); 5];
        for index in positions {
            orders[index] = match self.unit.evaluate_integer(&arguments[index]) {
                Some(number) => ORDERS.get(number as usize).copied().or(Some(STRONGEST)),
                // The strongest order suits any program, but would hide its races.
                None => Some(STRONGEST).filter(|_| !self.is_sanitized_by(Sanitizers::THREAD)),
            };
        }
        self.for_each_order(builtin, arguments, operands, ty, orders)
    }

    /// Branches on each order that is `None`, to code for its value.
    fn for_each_order(
        &mut self,
        builtin: Builtin,
        arguments: &[Expr<'a>],
        operands: &[Operand],
        ty: Type,
        mut orders: [Option<Ordering>; 5],
    ) -> Operand {
        let Some(index) = orders.iter().position(Option::is_none) else {
            return self.ordered_builtin(builtin, arguments, operands, |index| orders[index].unwrap_or(STRONGEST));
        };
        let (result, end) = ((!self.types.is_void(ty)).then(|| self.temporary(ty)), self.ir.create_block());
        for (number, order) in (0..).zip(ORDERS) {
            let next = (order != STRONGEST).then(|| {
                let [own, next] = [(); 2].map(|()| self.ir.create_block());
                let is_this = self.ir.compare_with_constant(Predicate::Equal, operands[index].scalar(), number);
                self.branch(is_this, own, next, Weights::UNKNOWN);
                self.start(own);
                next
            });
            orders[index] = Some(order);
            let value = self.for_each_order(builtin, arguments, operands, ty, orders);
            if let Some(result) = result {
                self.store(result, value, ty);
            }
            self.jump(end);
            self.start(next.unwrap_or(end));
        }
        result.map_or(Operand::Void, |result| self.load(result, ty))
    }

    /// `order` gives the order that an argument stands for.
    fn ordered_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Expr<'a>],
        operands: &[Operand],
        order: impl Fn(usize) -> Ordering,
    ) -> Operand {
        if let Builtin::Fence(is_for_signals) = builtin {
            if order(0) != Ordering::Relaxed {
                self.ir.emit(ir::Op::Fence(order(0), is_for_signals), ir::Type::Void, &[]);
            }
            return Operand::Void;
        }
        let ty = self.types.pointee(arguments[0].ty).expect("the object is given by its address");
        // Like gcc, this takes an object of a machine word's size to be aligned.
        let declared = self.types.pointee(arguments[0].without_implicit_conversions().ty).unwrap_or(ty);
        let place = Place::plain(operands[0].scalar(), self.types.alignment(declared).max(8));
        let (stored, expected) = match builtin {
            Builtin::AtomicLoad => return self.atomic_load(place, ty, order(1)),
            Builtin::AtomicStore => {
                self.atomic_store(place, operands[1], ty, order(2));
                return Operand::Void;
            }
            Builtin::AtomicUpdate(update, yields_new) => {
                let (old, new) = self.atomic_update(place, update, operands[1], ty, order(2));
                return if yields_new { new } else { old };
            }
            Builtin::CompareExchange => {
                let expected = Place::plain(operands[1].scalar(), self.types.alignment(ty));
                (self.compare_exchange(place, expected, operands[2], ty, (order(3), order(4))), expected)
            }
            _ => {
                let expected = self.in_memory(operands[1], ty);
                (self.compare_exchange(place, expected, operands[2], ty, (STRONGEST, STRONGEST)), expected)
            }
        };
        if builtin == Builtin::CompareAndSwap(false) {
            self.load(expected, ty)
        } else {
            Operand::Scalar(self.ir.resize(stored, ir::Type::I8, false))
        }
    }
}
