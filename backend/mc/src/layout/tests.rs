//! Branch relaxation on a made-up machine, beside a trial of every choice of short and long.

use super::Layout;
use crate::elf::MachineFacts;
use crate::format::Purpose;
use crate::{Branches, Frames, Label, Machine, Object, StretchKind, Sum, Target};
use ::object::elf;
use gimli::SectionId::{DebugLocLists, DebugRngLists};
use sancc_tests::Random;

const SHORT: u64 = 2;
const LONG: [u64; 2] = [5, 7];

/// Its reach is so short that a few branches push each other out of it.
static MACHINE: Machine = Machine {
    write_no_ops: |_, _| unreachable!(),
    filler: 0,
    branches: Branches {
        short_size: SHORT,
        short_reach: -16..=15,
        long_sizes: LONG,
        write: |_, _, _, _| unreachable!(),
        fixup: |_| unreachable!(),
        mnemonic: |_| unreachable!(),
    },
    frames: Frames { return_address: 0, data_alignment: 1, entry_rules: &[] },
    macho: None,
    elf: MachineFacts {
        has_addends: true,
        has_stack_note: true,
        number: elf::EM_NONE,
        unwind_section_type: elf::SHT_PROGBITS,
        relocation: |_| None,
        property: |_| None,
    },
};

#[derive(Clone, Copy, Debug)]
enum Item {
    Bytes(u64),
    Align(u64),
    /// To the start of the item with this index, or to the end.
    Branch {
        target: usize,
        is_conditional: bool,
    },
}

/// Where layout puts each item, and the end.
fn laid_out(items: &[Item]) -> Vec<u64> {
    let mut object = Object::new(sancc_options::Machine::X86_64Linux, &MACHINE);
    let section = object.code_section();
    let labels: Vec<Label> = (0..=items.len()).map(|_| object.new_label()).collect();
    for (&item, &label) in items.iter().zip(&labels) {
        object.place(label, section);
        match item {
            Item::Bytes(count) => object.contents(section).bytes.extend((0..count).map(|_| 0)),
            Item::Align(alignment) => object.align(section, alignment),
            Item::Branch { target, is_conditional } => {
                let (condition, target) = (is_conditional.then_some(0), Target::Label(labels[target]));
                object.contents(section).stretch(StretchKind::Branch { condition, target, origin: 0 });
            }
        }
    }
    object.place(labels[items.len()], section);
    let layout = Layout::new(&object).unwrap();
    labels.iter().map(|&label| layout.label_address(label)).collect()
}

/// The addresses that follow from a choice of long branches, if all the short ones then reach.
fn tried(items: &[Item], is_long: impl Fn(usize) -> bool) -> Option<Vec<u64>> {
    let mut addresses = vec![0u64];
    for (index, &item) in items.iter().enumerate() {
        addresses.push(match item {
            Item::Bytes(count) => addresses[index] + count,
            Item::Align(alignment) => addresses[index].next_multiple_of(alignment),
            Item::Branch { is_conditional, .. } if is_long(index) => {
                addresses[index] + LONG[usize::from(is_conditional)]
            }
            Item::Branch { .. } => addresses[index] + SHORT,
        });
    }
    let reaches = |(index, item): (usize, &Item)| match *item {
        Item::Branch { target, .. } if !is_long(index) => {
            MACHINE.branches.short_reach.contains(&(addresses[target] as i64 - addresses[index + 1] as i64))
        }
        _ => true,
    };
    items.iter().enumerate().all(reaches).then_some(addresses)
}

fn random_items(seed: u64, count: usize, aligns: bool) -> Vec<Item> {
    let mut random = Random(seed);
    let item = |index: usize| match random.below(10) {
        0 if aligns => Item::Align(2 << random.below(4)),
        0..4 => Item::Bytes(random.below(12) as u64),
        _ => {
            let target = (index + random.below(13)).saturating_sub(6).min(count);
            Item::Branch { target, is_conditional: random.percent(50) }
        }
    };
    (0..count).map(item).collect()
}

fn assert_sound(items: &[Item]) {
    let addresses = laid_out(items);
    let again = tried(items, |index| addresses[index + 1] - addresses[index] != SHORT);
    assert_eq!(again, Some(addresses), "{items:?}");
}

#[test]
fn only_the_branches_that_must_be_long_are() {
    for seed in 0..1000 {
        let items = random_items(seed, 9, false);
        let choices = (0..1 << items.len()).filter_map(|longs| tried(&items, |index| longs >> index & 1 == 1));
        assert_eq!(Some(laid_out(&items)), choices.min_by_key(|addresses| addresses[items.len()]), "seed {seed}");
    }
}

/// Padding can shrink as a branch grows, so here the least size is not promised.
#[test]
fn short_branches_reach_across_padding() {
    (0..1000).for_each(|seed| assert_sound(&random_items(seed, 40, true)));
}

/// Each branch just reaches across the next, and the last does not reach: one more grows in each round.
#[test]
fn a_long_chain_of_growth_ends() {
    let link = |index: usize| [Item::Branch { target: 2 * index + 3, is_conditional: false }, Item::Bytes(13)];
    let mut items = Vec::from_iter((0..200).flat_map(link));
    items.push(Item::Bytes(100));
    assert_sound(&items);
}

/// The first list has only distances in the code, and is sized at once. The second also has distances in the first.
#[test]
fn lists_of_distances_take_the_bytes_that_their_numbers_need() {
    for seed in 0..100 {
        let (mut random, mut object) = (Random(seed), Object::new(sancc_options::Machine::X86_64Linux, &MACHINE));
        let tables = [DebugRngLists, DebugLocLists].map(|table| object.section_for(Purpose::Dwarf(table)));
        let code = object.code_section();
        let mut step = |_| {
            object.contents(code).fill(random.below(40) as u64, 0);
            object.here(code)
        };
        let mut groups = vec![Vec::from_iter((0..30).map(&mut step))];
        let mut numbers = Vec::new();
        for section in tables {
            let mut labels = vec![object.here(section)];
            for index in 0..100 {
                let group = &groups[random.below(groups.len())];
                let (from, to) = (random.pick(group), random.pick(group));
                let value = Box::new(Sum { addend: index, ..Sum::distance(from, to) });
                object.contents(section).stretch(StretchKind::Leb128 { value, is_signed: true, origin: 0 });
                labels.push(object.here(section));
                numbers.push((section, index, from, to));
            }
            groups.push(labels);
        }
        let layout = Layout::new(&object).unwrap();
        for (section, index, from, to) in numbers {
            let number = layout.label_address(to) as i64 - layout.label_address(from) as i64 + index;
            assert_eq!(layout.stretch_size(section, index as usize), if (-64..64).contains(&number) { 1 } else { 2 });
        }
    }
}
