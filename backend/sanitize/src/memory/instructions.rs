//! Shadow through target operations, by the rules in their rows.

use super::propagate::{any, or, smear};
use sancc_ir::{BinaryOp, Builder, Function, InlineAssembly, Op, Operands, Type, Value};
use sancc_options::operations::{Place, Row, ShadowRule};

/// Anything but a target operation or an assembly statement has none.
pub fn rule_of(function: &Function, value: Value) -> Option<ShadowRule> {
    match function[value].op {
        Op::Target(op) => Some(op.row().shadow),
        Op::Assembly(id) => Some(stored_rule(&function.assemblies[id]).unwrap_or(ShadowRule::Checked)),
        Op::AssemblyGoto(_) => Some(ShadowRule::Checked),
        _ => None,
    }
}

/// In objects of format 2 and in their dumps, an intrinsic is a statement that starts with `/* shadow RULE BITS */`.
fn stored_rule(statement: &InlineAssembly) -> Option<ShadowRule> {
    let mut words = statement.template.strip_prefix("/* shadow ").filter(|_| statement.outputs.len() == 1)?.split(' ');
    Some(match (words.next()?, words.next()?.parse().ok()?) {
        ("lanes", bits) => ShadowRule::Lanes(bits),
        ("pairs", bits) => ShadowRule::Pairs(bits),
        ("moves", _) => ShadowRule::Moves,
        ("steered", bits) => ShadowRule::Steered(bits),
        _ => return None,
    })
}

/// The result's shadow, of type `ty`, given those of the operands.
pub fn shadow(builder: &mut Builder, value: Value, shadows: &[Value], ty: Type) -> Value {
    let (op, rule) = (builder[value].op, rule_of(builder, value).unwrap_or(ShadowRule::Whole));
    let row = if let Op::Target(op) = op { Some(op.row()) } else { None };
    let mask = row.and_then(|row| row.position(Place::is_write_mask).filter(|&index| !row.operands()[index].steers));
    let is_moved = matches!(rule, ShadowRule::Moves | ShadowRule::Steered(_) | ShadowRule::Counted);
    let is_variable = |&index: &usize| match (op, row) {
        (Op::Assembly(id), _) => builder.assemblies[id].inputs[index] != "i",
        (_, Some(row)) if Some(index) == mask || (index == 0 && row.has_source && !is_moved) => false,
        _ => row.is_none_or(|row| !row.operands()[index].place.is_constant()),
    };
    let variable: Vec<usize> = (0..shadows.len()).filter(is_variable).collect();
    let instruction = Followed { value, row, rule, mask, variable: &variable, shadows, ty };
    let unmasked = if is_moved { instruction.moved(builder) } else { instruction.computed(builder) };
    match row.zip(mask) {
        Some((row, mask)) => instruction.masked(builder, row, mask, unmasked),
        None => unmasked,
    }
}

struct Followed<'f> {
    value: Value,
    row: Option<&'static Row>,
    rule: ShadowRule,
    /// The operand that says which lanes are written.
    mask: Option<usize>,
    /// The operands that the rule is about.
    variable: &'f [usize],
    shadows: &'f [Value],
    ty: Type,
}

/// The same bits in lanes of so many.
fn in_lanes(builder: &mut Builder, vector: Value, bits: u8) -> Value {
    let lane = Type::integer(bits.into()).expect("a row's lanes have an integer's size");
    builder.coerce(vector, lane.resized(builder[vector].ty.bits()))
}

fn smear_lanes(builder: &mut Builder, vector: Value, bits: u8) -> Value {
    let mut lanes = in_lanes(builder, vector, bits.min(64));
    if bits == 128 {
        let swapped = builder.shuffle(lanes, lanes, (0..).map(|lane| lane ^ 1));
        lanes = or(builder, lanes, swapped);
    }
    smear(builder, lanes, builder[lanes].ty)
}

fn first_lane(builder: &mut Builder, vector: Value, bits: u8) -> Value {
    let lanes = in_lanes(builder, vector, bits);
    builder.emit(Op::ExtractLane(0), builder[lanes].ty.lane(), &[lanes])
}

impl Followed<'_> {
    fn union(&self, builder: &mut Builder, parts: impl IntoIterator<Item = Value>) -> Value {
        parts.into_iter().fold(builder.constant(self.ty, 0), |all, part| {
            let part = builder.coerce(part, self.ty);
            or(builder, all, part)
        })
    }

    /// All ones if any bit of any part is set.
    fn whole(&self, builder: &mut Builder, parts: &[Value]) -> Value {
        let is_poisoned = parts.iter().fold(builder.boolean(false), |all, &part| {
            let own = any(builder, part);
            or(builder, all, own)
        });
        let [ones, zero] = [u128::MAX, 0].map(|bits| builder.constant(self.ty, bits));
        if builder.is_zero(is_poisoned) { zero } else { builder.select(is_poisoned, ones, zero) }
    }

    fn are_alike(&self, builder: &Builder, parts: &[Value]) -> bool {
        parts.iter().all(|&part| builder[part].ty.is_vector() && builder[part].ty.bits() == self.ty.bits())
    }

    /// The instruction itself, on the shadows.
    fn moved(&self, builder: &mut Builder) -> Value {
        let steers = |&index: &usize| self.row.is_some_and(|row| row.operands()[index].steers);
        let steering = match self.rule {
            ShadowRule::Moves => None,
            _ => self.variable.iter().copied().find(steers).or(self.variable.last().copied()),
        };
        let (op, own_type) = (builder[self.value].op, builder[self.value].ty);
        let mut operands: Operands = builder[self.value].operands.clone();
        for &index in self.variable.iter().filter(|&&index| Some(index) != steering) {
            operands[index] = builder.coerce(self.shadows[index], builder[operands[index]].ty);
        }
        if let Some(mask) = self.mask.filter(|_| steering.is_some()) {
            operands[mask] = builder.function.integer(builder.function[operands[mask]].ty, -1);
        }
        let again = builder.emit(op, own_type, &operands);
        let tainted = steering.map(|index| match self.rule {
            ShadowRule::Steered(bits @ ..128) if self.are_alike(builder, &self.shadows[index..=index]) => {
                smear_lanes(builder, self.shadows[index], bits)
            }
            ShadowRule::Counted => {
                let count = first_lane(builder, self.shadows[index], 64);
                self.whole(builder, &[count])
            }
            _ => self.whole(builder, &self.shadows[index..=index]),
        });
        self.union(builder, tainted.into_iter().chain([again]))
    }

    fn computed(&self, builder: &mut Builder) -> Value {
        let parts: Vec<Value> = self.variable.iter().map(|&index| self.shadows[index]).collect();
        let gives_mask = self.row.filter(|row| row.results()[0].place == Place::Predicate);
        let result = match (self.rule, &parts[..], self.row) {
            (ShadowRule::Bits, ..) => return self.union(builder, parts),
            (ShadowRule::Lanes(bits), ..) if gives_mask.is_some() || self.are_alike(builder, &parts) => {
                let ty = builder[parts[0]].ty;
                let either = Followed { ty, ..*self }.union(builder, parts);
                let lanes = smear_lanes(builder, either, bits);
                let Some(row) = gives_mask else { return builder.coerce(lanes, self.ty) };
                builder.vector_operation(ty.bits(), &format!("test_epi{}_mask", row.lanes.bits), &[lanes; 2])
            }
            (ShadowRule::Pairs(bits), &[first, second], _) if self.are_alike(builder, &parts) => {
                let [first, second] = [first, second].map(|part| in_lanes(builder, part, bits));
                let (count, group) = (builder[first].ty.lane_count() as u8, 128 / bits);
                let even =
                    |lane: u8| lane / group * group + lane % group * 2 / group * count + lane % group * 2 % group;
                let [one, other] =
                    [0, 1].map(|step| builder.shuffle(first, second, (0..).map(|lane| even(lane) + step)));
                let either = or(builder, one, other);
                smear_lanes(builder, either, bits)
            }
            (ShadowRule::LowHalves, &[first, second], _) => self.of_halves(builder, [(first, 0), (second, 0)], 32),
            (ShadowRule::ChosenHalves, &[first, second], _) => {
                let constant = builder[self.value].operands.last().and_then(|&last| builder.constant_bits(last));
                let choice = constant.expect("the row ends in a constant") as u8;
                self.of_halves(builder, [(first, choice & 1), (second, choice >> 4 & 1)], 64)
            }
            (ShadowRule::PickedLanes(bits), ..) => {
                let constant = builder[self.value].operands.last().and_then(|&last| builder.constant_bits(last));
                let picked = constant.expect("the row ends in a constant") >> 4;
                let either = self.union(builder, parts);
                let lanes = in_lanes(builder, either, bits);
                let (ty, group) = (builder[lanes].ty, 128 / bits);
                let (zero, count) = (builder.constant(ty, 0), ty.lane_count() as u8);
                let pick = |lane: u8| if picked >> (lane % group) & 1 == 1 { lane } else { count };
                let counted = builder.shuffle(lanes, zero, (0..).map(pick));
                smear_lanes(builder, counted, 128)
            }
            (ShadowRule::CommonBits, _, Some(row)) => self.common_bits(builder, row),
            (ShadowRule::Converts, &[only], Some(row)) => {
                let (lanes, smeared) = (row.lanes, smear_lanes(builder, only, row.lanes.from_bits));
                let bytes = in_lanes(builder, smeared, 8);
                let (zero, size) =
                    (builder.function.constant(builder.function[bytes].ty, 0), builder[bytes].ty.size() as u8);
                let pick = |byte: u8| Some(byte / (lanes.bits / 8)).filter(|&lane| lane < lanes.count);
                let picks = (0..).map(|byte| pick(byte).map_or(size, |lane| lane * (lanes.from_bits / 8)));
                builder.shuffle_into(Type::I8.resized(self.ty.bits()), bytes, zero, picks)
            }
            (ShadowRule::Scalar | ShadowRule::ScalarInPlace, _, Some(row)) => self.scalar(builder, row),
            (ShadowRule::Lowest(bits), &[only], _) => {
                let lowest = first_lane(builder, only, bits);
                self.whole(builder, &[lowest])
            }
            _ => self.whole(builder, &parts),
        };
        builder.coerce(result, self.ty)
    }

    /// Each part comes with the half of every lane that counts: 0 or 1. A half has so many bits.
    fn of_halves(&self, builder: &mut Builder, parts: [(Value, u8); 2], bits: u8) -> Value {
        let [first, second] = parts.map(|(part, half)| {
            let halves = in_lanes(builder, part, bits);
            builder.shuffle(halves, halves, (0..).map(|index| index & !1 | half))
        });
        let either = or(builder, first, second);
        smear_lanes(builder, either, bits)
    }

    /// A lane's answer is known if the operands surely share a bit, or surely share none.
    fn common_bits(&self, builder: &mut Builder, row: &Row) -> Value {
        let ty = builder[self.shadows[self.variable[0]]].ty;
        let [(most, least), (other_most, other_least)] = [self.variable[0], self.variable[1]].map(|index| {
            let (value, shadow) = (builder.coerce(builder[self.value].operands[index], ty), self.shadows[index]);
            let most = or(builder, value, shadow);
            (most, builder.binary(BinaryOp::Xor, most, shadow))
        });
        let name = format!("test_epi{}_mask", row.lanes.bits);
        let [possibly, surely] =
            [[most, other_most], [least, other_least]].map(|pair| builder.vector_operation(ty.bits(), &name, &pair));
        builder.binary(BinaryOp::Xor, possibly, surely)
    }

    fn scalar(&self, builder: &mut Builder, row: &Row) -> Value {
        let lowest_of = |&index: &usize| match Type::from(row.operands()[index].kind) {
            ty if !ty.is_vector() => self.shadows[index],
            ty if ty.lane().is_float() => first_lane(builder, self.shadows[index], ty.lane().bits() as u8),
            _ => first_lane(builder, self.shadows[index], row.lanes.bits),
        };
        let lowest: Vec<Value> = self.variable.iter().map(lowest_of).collect();
        if !self.ty.is_vector() {
            let all = self.whole(builder, &lowest);
            return builder.binary_with_constant(BinaryOp::And, all, 1);
        }
        let lane = Followed { ty: self.ty.lane(), ..*self }.whole(builder, &lowest);
        let others = match self.rule {
            ShadowRule::Scalar => row.named().nth(1).map(|number| number - 1),
            _ => row.overwritten(),
        };
        let others = others.expect("the other lanes come from an operand");
        builder.emit(Op::InsertLane(0), self.ty, &[self.shadows[others], lane])
    }

    /// Puts back what the lanes that are not written had, and poisons those of which that is not known.
    fn masked(&self, builder: &mut Builder, row: &Row, index: usize, unmasked: Value) -> Value {
        let (mask, used) = (builder[self.value].operands[index], u128::MAX >> (128 - row.lanes.count));
        let mut doubtful = self.shadows[index];
        if !builder.is_zero(doubtful) {
            doubtful = builder.binary_with_constant(BinaryOp::And, doubtful, used as i64);
        }
        if !self.ty.is_vector() {
            let written = builder.binary(BinaryOp::And, unmasked, mask);
            return or(builder, written, doubtful);
        }
        let choose = |builder: &mut Builder, operands: [Value; 3]| {
            let chosen =
                builder.vector_operation(self.ty.bits(), &format!("mask_mov_epi{}", row.lanes.bits), &operands);
            builder.coerce(chosen, self.ty)
        };
        let mut result = unmasked;
        // An instruction that only moves bits has applied the mask to their shadows.
        if self.rule != ShadowRule::Moves {
            let zeroes = row.operands()[index].place == Place::WriteMask { zeroes: true };
            let kept = row.overwritten().filter(|_| !zeroes).map(|index| self.shadows[index]);
            let (kept, mask) = (kept.unwrap_or(builder.constant(self.ty, 0)), builder.resize(mask, Type::I64, false));
            let written = builder.binary_with_constant(BinaryOp::Or, mask, !used as i64);
            result = choose(builder, [kept, written, unmasked]);
        }
        if builder.is_zero(doubtful) {
            return result;
        }
        let ones = builder.constant(self.ty, u128::MAX);
        choose(builder, [result, doubtful, ones])
    }
}
