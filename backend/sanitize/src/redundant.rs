//! Removes the checks that are proved to pass: those in bounds of a live object that the program cannot have poisoned,
//! and those that follow an equal or wider one on every path, with nothing between that may free or poison memory.

use crate::marks::{access_check, cannot_be_poisoned, is_unshared, keep_fault};
use crate::memory::always_clean;
use crate::scopes::SlotFlags;
use sancc_ir::*;
use sancc_options::SanitizerOptions;
use sancc_passes::analysis::{Aliases, Effects, Place, underlying_object};
use sancc_passes::{Changed, Context};
use smallvec::SmallVec;

/// How many passed checks are remembered at a time.
const MEMORY_LIMIT: usize = 24;

/// A check tests a range's two ends, which is enough while no poisoned granule can lie between them. One of 16 bytes
/// tests the middle too.
fn suits_a_check(size: i64) -> bool {
    size <= 9 || size == 16
}

#[derive(Clone, Copy, PartialEq)]
struct Passed {
    base: Value,
    offset: i64,
    check: Check,
}

impl Passed {
    fn implies(&self, other: &Self) -> bool {
        let end = |each: &Self| each.offset.saturating_add(each.check.size.into());
        let minds_writes = matches!(self.check.kind, CheckKind::Thread | CheckKind::Mapped);
        let is_strong_enough = !minds_writes || self.check.is_write || !other.check.is_write;
        // A regular check looks only where its first byte is, and the address may not be as aligned as its type says.
        let has_seen_all = match self.check.is_regular() {
            true => self.offset == other.offset && other.check.is_regular(),
            false => self.check.size == other.check.size || suits_a_check(self.check.size.into()),
        };
        (self.base, self.check.kind) == (other.base, other.check.kind)
            && self.offset <= other.offset
            && end(other) <= end(self)
            && is_strong_enough
            && has_seen_all
    }
}

type PassedChecks = SmallVec<[Passed; 2]>;

pub fn run(function: &mut Function, context: &mut Context, options: &SanitizerOptions) -> Changed {
    if !context.has(
        Attribute::SANITIZE_ADDRESS
            | Attribute::SANITIZE_HWADDRESS
            | Attribute::SANITIZE_THREAD
            | Attribute::SANITIZE_MEMORY,
    ) {
        return Changed::Nothing;
    }
    let pruned = context.prune(function);
    let (dominators, loops) = (context.dominators(function), context.loops(function));
    let mut loop_frees = loops.all.side_table(false);
    for (id, each) in loops.all.iter() {
        let own =
            each.blocks.iter().filter(|&&block| loops.of(block) == id).flat_map(|&block| &function[block].instructions);
        loop_frees[id] |= own.into_iter().any(|&value| Effects::of(function, value, context.symbols).frees);
        if loop_frees[id] && each.parent.is_some() {
            loop_frees[each.parent] = true;
        }
    }
    let aliases = context.aliases(function);
    let mut prover = Prover {
        symbols: context.symbols,
        aliases: &aliases,
        access: access_check(context.attributes, options),
        ended: SlotFlags::out_of_scope(function, dominators.reverse_postorder()),
        is_always_clean: (context.has(Attribute::SANITIZE_MEMORY)
            && function.instructions().any(|value| function[value].op == Op::Intrinsic(Intrinsic::Tainted)))
        .then(|| always_clean(function)),
        passed: PassedChecks::new(),
        changed: false,
    };
    let mut at_end: EntityVec<Block, Option<PassedChecks>> = function.blocks.side_table(None);
    for &block in dominators.reverse_postorder() {
        let predecessors = &function[block].predecessors;
        let mut earlier = predecessors.iter().filter_map(|&from| at_end[from].as_ref());
        prover.passed = earlier.next().cloned().unwrap_or_default();
        for other in earlier {
            // The way round a rare path mostly leaves them as they were.
            if *other != prover.passed {
                prover.passed.retain(|each| other.iter().any(|theirs| theirs.implies(each)));
            }
        }
        let is_reached_again = |&from: &Block| at_end[from].is_none();
        let is_own_back_edge = |&from: &Block| {
            loops.is_header(block) && !loop_frees[loops.of(block)] && loops.contains(loops.of(block), from)
        };
        if !predecessors.iter().filter(|from| is_reached_again(from)).all(is_own_back_edge) {
            prover.forget_memory();
        }
        prover.ended.enter(block);
        let instructions = std::mem::take(&mut function[block].instructions);
        let mut builder = Builder::new(function, block);
        instructions.into_iter().for_each(|value| prover.visit(&mut builder, value));
        at_end[block] = Some(std::mem::take(&mut prover.passed));
    }
    pruned.max(Changed::instructions_if(prover.changed))
}

struct Prover<'p> {
    symbols: &'p Symbols,
    aliases: &'p Aliases<'p>,
    access: Option<(CheckKind, bool)>,
    ended: SlotFlags,
    is_always_clean: Option<EntityVec<Value, bool>>,
    passed: PassedChecks,
    changed: bool,
}

impl Prover<'_> {
    /// A value that was initialized stays so.
    fn forget_memory(&mut self) {
        self.passed.retain(|each| each.check.kind == CheckKind::Initialized);
    }

    fn is_set(&self, value: Value) -> bool {
        self.is_always_clean.as_ref().is_some_and(|is_clean| is_clean.get(value) == Some(&true))
            || self.passed.iter().any(|each| each.check.kind == CheckKind::Initialized && each.base == value)
    }

    fn is_safe(&self, function: &Function, place: &Place, kind: CheckKind, is_write: bool) -> bool {
        let is_constant = self.aliases.is_constant(function, place.object);
        match kind {
            CheckKind::Initialized => false,
            CheckKind::Thread => is_unshared(function, self.aliases, place),
            _ if !place.is_in_bounds(function, self.symbols) || (is_constant && is_write) => false,
            CheckKind::Bounds | CheckKind::Mapped => true,
            CheckKind::Address | CheckKind::Tag => {
                cannot_be_poisoned(function, self.aliases, place.object, self.symbols)
                    && self.ended.may_be_raised(place.object) != Some(true)
            }
        }
    }

    fn visit(&mut self, builder: &mut Builder, value: Value) {
        match builder[value].op {
            Op::Check(check) if self.is_proved(builder, value, check) => {
                self.changed = true;
                return builder.remove(value);
            }
            Op::Intrinsic(intrinsic)
                if intrinsic.is_bulk_memory() && builder[value].flags.contains(Flags::OBSERVED) =>
            {
                self.reduce_bulk(builder, value, intrinsic)
            }
            Op::Intrinsic(Intrinsic::Tainted) if builder[value].operands[1..].iter().all(|&each| self.is_set(each)) => {
                self.changed = true;
                let result = builder[value].operands[0];
                return builder.replace(value, result);
            }
            op if op.is_lifetime_marker() => {
                self.ended.step(builder, value);
                // Only a pointer that may be into this slot is affected.
                let (slot, aliases) = (builder[value].operands[0], self.aliases);
                if op == Op::Intrinsic(Intrinsic::LifetimeEnd) {
                    self.passed.retain(|each| {
                        each.check.kind == CheckKind::Initialized
                            || aliases.are_distinct(builder, slot, underlying_object(builder, each.base))
                    });
                }
            }
            op if !op.is_pure() && Effects::of(builder, value, self.symbols).frees => self.forget_memory(),
            _ => {}
        }
        builder.keep(value);
    }

    fn is_proved(&mut self, function: &Function, value: Value, check: Check) -> bool {
        let place = Place::of(function, value);
        // Once the redzones are laid out they count as part of their objects, and bounds prove nothing.
        let is_final = function[value].flags.contains(Flags::NO_SANITIZE);
        if !is_final && place.is_some_and(|place| self.is_safe(function, &place, check.kind, check.is_write)) {
            return true;
        }
        let (base, offset) = place.map_or((function[value].operands[0], 0), |place| (place.base, place.offset));
        let this = Passed { base, offset, check };
        if self.passed.iter().any(|earlier| earlier.implies(&this)) {
            return true;
        }
        // The program goes on though the check may have failed. A race is reported once for an address anyway.
        if check.recovers && check.kind != CheckKind::Thread {
            return false;
        }
        if self.passed.len() == MEMORY_LIMIT {
            self.passed.remove(0);
        }
        self.passed.push(this);
        false
    }

    /// Frees a copy or a fill from the runtime if its ranges cannot overlap and each is safe, or small enough for a check.
    fn reduce_bulk(&mut self, builder: &mut Builder, value: Value, intrinsic: Intrinsic) {
        let (Some((kind, recovers)), Some(written), Some(read)) =
            (self.access, Place::of(builder, value), Place::read_by(builder, value))
        else {
            return;
        };
        let sides = [(read, 1, false), (written, 0, true)];
        let sides = &sides[usize::from(intrinsic == Intrinsic::MemorySet)..];
        let doubtful: SmallVec<[_; 2]> =
            sides.iter().filter(|side| !self.is_safe(builder, &side.0, kind, side.2)).collect();
        let may_overlap = intrinsic == Intrinsic::MemoryCopy && self.aliases.may_alias(builder, &written, &read);
        if may_overlap || (!doubtful.is_empty() && !suits_a_check(written.size)) {
            return;
        }
        builder.location = builder[value].location;
        for &(place, index, is_write) in doubtful.into_iter().filter(|side| side.0.size > 0) {
            let check = Check { kind, is_write, recovers, alignment_log2: 0, size: place.size as u32 };
            let address = builder[value].operands[index];
            builder.emit(Op::Check(check), Type::Void, &[address]);
            if !kind.is_encoded() {
                keep_fault(builder, address, place.size as u32, is_write);
            }
        }
        builder[value].flags -= Flags::OBSERVED;
        self.changed = true;
    }
}
