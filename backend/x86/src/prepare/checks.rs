//! Lets address checks of neighbouring bytes share one load of shadow memory.
//!
//! The first of a group loads the shadow of all their granules. Each then only tests that word, and where it is not zero
//! makes its own exact check, out of line. So every check stays where it was, and the reports keep their order.

use sancc_ir::{
    Access, BinaryOp, Block, Builder, Check, DEFAULT_SHADOW_OFFSET, EntityVec, Flags, Function, Op, Ordering, Traits,
    Type, Value,
};
use smallvec::SmallVec;

const GRANULE: i64 = 8;
/// From the first byte that a word of shadow stands for to the last, wherever the granules start.
const WIDEST: i64 = 7 * GRANULE;
/// Each holds a register.
const MOST_OPEN: usize = 3;
/// Fewer checks than this gain nothing.
const SMALLEST_GROUP: usize = 3;

/// The bytes whose granules a check looks at, from its base.
#[derive(Clone, Copy)]
struct Member {
    check: Value,
    first: i64,
    last: i64,
}

struct Group {
    base: Value,
    members: SmallVec<[Member; 4]>,
}

/// Indices of groups whose word would still be true.
type Open = SmallVec<[usize; MOST_OPEN]>;

impl Group {
    fn span(&self) -> (i64, i64) {
        self.members
            .iter()
            .fold((i64::MAX, i64::MIN), |span, member| (span.0.min(member.first), span.1.max(member.last)))
    }
}

pub fn share_shadow_loads(function: &mut Function) {
    let mut groups = find_groups(function);
    groups.iter_mut().for_each(|group| trim(function, group));
    groups.retain(|group| group.members.len() >= SMALLEST_GROUP);
    let mut led = function.values.side_table(None);
    groups.iter().for_each(|group| led[group.members[0].check] = Some(group));
    let mut blocks: Vec<Block> = groups.iter().map(|group| function[group.members[0].check].block).collect();
    blocks.dedup();
    let mut words = Vec::new();
    function.rewrite_blocks(&blocks, |builder, value| {
        if let Some(group) = led[value] {
            words.push((group, load_word(builder, group)));
        }
        builder.keep(value);
    });
    for (group, word) in words {
        group.members.iter().for_each(|member| function[member.check].operands.push(word));
    }
}

fn may_change_shadow(function: &Function, value: Value) -> bool {
    let instruction = &function[value];
    match instruction.op {
        Op::Load(access) | Op::Store(access) => {
            access.ordering != Ordering::NotAtomic || instruction.flags.contains(Flags::VOLATILE)
        }
        op => op.has(Traits::FREES) && !op.is_lifetime_marker(),
    }
}

fn member(function: &Function, value: Value, check: Check) -> Option<(Value, Member)> {
    let (base, first) = function.base_and_offset(function[value].operands[0]);
    let reach =
        if check.is_regular() { i64::from(check.size - 1) / GRANULE * GRANULE } else { i64::from(check.size) - 1 };
    ((0..=WIDEST).contains(&reach) && first.unsigned_abs() < 1 << 24)
        .then_some((base, Member { check: value, first, last: first + reach }))
}

fn find_groups(function: &Function) -> Vec<Group> {
    let (mut groups, mut at_end): (Vec<Group>, EntityVec<Block, Option<Open>>) =
        (Vec::new(), function.blocks.side_table(None));
    for block in function.reverse_postorder() {
        // Nothing stays open into a loop, whose way back has not been seen yet.
        let mut entering = function[block].predecessors.iter().map(|&from| at_end[from].as_deref().unwrap_or_default());
        let mut open = Open::from_slice(entering.next().unwrap_or_default());
        entering.for_each(|other| open.retain(|group| other.contains(group)));
        for &value in &function[block].instructions {
            let Op::Check(check) = function[value].op else {
                if may_change_shadow(function, value) {
                    open.clear();
                }
                continue;
            };
            let Some((base, member)) = member(function, value, check).filter(|_| check.size > 0) else { continue };
            let has_room = |group: &Group| {
                let (first, last) = group.span();
                group.base == base && last.max(member.last) - first.min(member.first) <= WIDEST
            };
            let index = match open.iter().position(|&index| has_room(&groups[index])) {
                Some(position) => open.remove(position),
                None => {
                    groups.push(Group { base, members: SmallVec::new() });
                    groups.len() - 1
                }
            };
            groups[index].members.push(member);
            if open.len() == MOST_OPEN {
                let lone = open.iter().position(|&each| groups[each].members.len() == 1);
                open.remove(lone.unwrap_or(0));
            }
            open.push(index);
        }
        at_end[block] = Some(open);
    }
    groups
}

/// The word covers one granule more than an aligned base needs, unless the span is a whole number of them. After a struct's
/// last field that granule is a redzone, and so those fields keep their own checks.
fn trim(function: &Function, group: &mut Group) {
    let is_byte = |member: &Member| matches!(function[member.check].op, Op::Check(check) if check.alignment_log2 == 0);
    let is_in_array = matches!(function[group.base].op, Op::PointerAdd) || group.members.iter().all(is_byte);
    let ((first, last), leader) = (group.span(), group.members[0]);
    let end = first + (last - first) / GRANULE * GRANULE;
    if !is_in_array && leader.last <= end {
        group.members.retain(|member| member.last <= end);
    }
}

fn load_word(builder: &mut Builder, group: &Group) -> Value {
    let (first, last) = group.span();
    let granules = ((last - first + GRANULE - 1) / GRANULE + 1) as u32;
    let ty = Type::integer(8 * granules.next_power_of_two()).expect("it is at most a word");
    let address = builder.offset(group.base, first);
    let address = builder.reinterpret(address, Type::I64);
    let granule = builder.binary_with_constant(BinaryOp::LogicalShiftRight, address, 3);
    let granule = builder.reinterpret(granule, Type::Pointer);
    let shadow = builder.offset(granule, DEFAULT_SHADOW_OFFSET as i64);
    let word = builder.load(ty, shadow, Access::aligned(1));
    builder.shifted(BinaryOp::ShiftLeft, word, ty.bits() - 8 * granules)
}
