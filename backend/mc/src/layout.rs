//! Gives every stretch its size, and so every label its address. Branches start short and only ever grow.

use crate::*;
use gimli::leb128::write::Leb128;
use sancc_ir::EntityVec;
use sancc_support::{Error, Result, error};
use std::cell::Cell;

/// After so many rounds every branch is made long, which ends the longest chain of growth.
const PATIENT_ROUNDS: u32 = 24;
const MOST_ROUNDS: u32 = 64;
/// How many definitions one evaluation may go through, in depth and in all.
const DEEPEST_DEFINITION: u32 = 500;
const MOST_STEPS: u32 = 100_000;

pub(crate) struct Layout<'o> {
    pub object: &'o Object,
    /// For each section, entry N is the total size of its first N stretches.
    growth: EntityVec<SectionId, Vec<u64>>,
}

impl<'o> Layout<'o> {
    pub fn new(object: &'o Object) -> Result<Self> {
        let growth = object.sections.iter().map(|(_, section)| vec![0; section.contents.stretches.len() + 1]).collect();
        let mut layout = Self { object, growth };
        let depends_on_others = |section: &Section| {
            let mut kinds = section.contents.stretches.iter().map(|stretch| &stretch.kind);
            kinds.any(|kind| {
                matches!(kind, StretchKind::Leb128 { .. } | StretchKind::Range(_) | StretchKind::Space { .. })
            })
        };
        let (mut dependent, mut is_settled) = (Vec::new(), object.sections.side_table(false));
        for (id, section) in object.sections.iter() {
            if depends_on_others(section) {
                dependent.push(id);
            } else {
                layout.settle(&[id])?;
                is_settled[id] = true;
            }
        }
        let mut unsettled = Vec::new();
        for id in dependent {
            match layout.growth_from_distances(id, &is_settled) {
                Some(growth) => layout.growth[id] = growth,
                None => unsettled.push(id),
            }
        }
        layout.settle(&unsettled)?;
        Ok(layout)
    }

    /// Sizes a section in one round, if it has only distances within settled sections, as the lists of DWARF do.
    fn growth_from_distances(&self, section: SectionId, is_settled: &EntityVec<SectionId, bool>) -> Option<Vec<u64>> {
        let (mut growth, mut total) = (Vec::with_capacity(self.growth[section].len()), 0);
        growth.push(0);
        let size = |value: &Sum, is_signed: bool| {
            let (_, distance) = self.distance(value).filter(|&(home, _)| is_settled[home])?;
            Some(leb128(distance, is_signed).len() as u64)
        };
        for stretch in &self.object.sections[section].contents.stretches {
            total += match stretch.kind {
                StretchKind::Leb128 { ref value, is_signed, .. } => size(value, is_signed)?,
                StretchKind::Range(labels) => {
                    range_distances(labels).iter().map(|value| size(value, false)).sum::<Option<u64>>()?
                }
                _ => return None,
            };
            growth.push(total);
        }
        Some(growth)
    }

    /// The value of a difference of two labels of one section, and that section.
    #[inline]
    fn distance(&self, sum: &Sum) -> Option<(SectionId, i64)> {
        let (Some(Target::Label(plus)), Some(Target::Label(minus))) = (sum.plus, sum.minus) else { return None };
        let (plus, minus) = (self.object.labels[plus], self.object.labels[minus]);
        if plus.section != minus.section || plus.section.is_none() {
            return None;
        }
        let distance =
            self.address(plus.section, plus.position).wrapping_sub(self.address(minus.section, minus.position));
        Some((plus.section, sum.addend.wrapping_add(distance as i64)))
    }

    /// Lets go of the object, so that fixed bytes can be appended to its sections.
    pub fn into_growth(self) -> EntityVec<SectionId, Vec<u64>> {
        self.growth
    }

    pub fn resume(object: &'o Object, growth: EntityVec<SectionId, Vec<u64>>) -> Self {
        Self { object, growth }
    }

    fn settle(&mut self, sections: &[SectionId]) -> Result<()> {
        for round in 0..MOST_ROUNDS {
            let mut changed = false;
            for &section in sections {
                changed |= self.resize(section, round)?;
            }
            if !changed && round > 0 {
                return Ok(());
            }
        }
        Err(Error::from("the size of a section depends on itself"))
    }

    /// Sizes each stretch by the addresses of the round before. Says whether any size changed.
    fn resize(&mut self, section: SectionId, round: u32) -> Result<bool> {
        let stretches = &self.object.sections[section].contents.stretches;
        let (old, branches) = (&self.growth[section], &self.object.machine.branches);
        let mut new = Vec::with_capacity(old.len());
        let mut total = 0u64;
        new.push(0);
        for (index, stretch) in stretches.iter().enumerate() {
            let old_size = old[index + 1] - old[index];
            // In the end numbers only grow, so that the sizes settle.
            let least_for_numbers = if round < PATIENT_ROUNDS { 0 } else { old_size };
            let size = match &stretch.kind {
                &StretchKind::Branch { condition, target, .. } => {
                    let long = branches.long_sizes[usize::from(condition.is_some())];
                    let end = u64::from(stretch.offset) + old[index + 1];
                    let is_near =
                        |address: u64| round == 0 || branches.short_reach.contains(&(address.wrapping_sub(end) as i64));
                    let stays_short = old_size != long
                        && round < PATIENT_ROUNDS
                        && self.local_address(target, section).is_some_and(is_near);
                    if stays_short { branches.short_size } else { long }
                }
                &StretchKind::Align { log2, limit, .. } => {
                    let padding = (u64::from(stretch.offset) + total).wrapping_neg() & ((1 << log2) - 1);
                    if padding > limit.into() { 0 } else { padding }
                }
                StretchKind::Fill { count, .. } => *count,
                &StretchKind::Space { count, origin, .. } => {
                    self.number(Sum::of(Target::Symbol(count), 0), origin)?.max(0) as u64
                }
                StretchKind::Leb128 { value, is_signed, origin } => {
                    least_for_numbers.max(leb128(self.number(**value, *origin)?, *is_signed).len() as u64)
                }
                &StretchKind::Range(labels) => {
                    let size = |value: Sum| Ok(leb128(self.number(value, 0)?, false).len() as u64);
                    least_for_numbers.max(range_distances(labels).into_iter().map(size).sum::<Result<u64>>()?)
                }
                StretchKind::Text { .. } => 0,
            };
            total = total
                .checked_add(size)
                .filter(|&total| total < 1 << 62)
                .ok_or_else(|| error!("section '{}' is too large", self.object.sections[section].key.name))?;
            new.push(total);
        }
        let changed = new != *old;
        self.growth[section] = new;
        Ok(changed)
    }

    #[inline]
    pub fn address(&self, section: SectionId, position: Position) -> u64 {
        u64::from(position.offset) + self.growth[section][position.stretches as usize]
    }

    #[inline]
    pub fn label_address(&self, label: Label) -> u64 {
        let place = self.object.labels[label];
        self.address(place.section, place.position)
    }

    pub fn size(&self, section: SectionId) -> u64 {
        self.address(section, self.object.sections[section].contents.position())
    }

    pub fn stretch_size(&self, section: SectionId, index: usize) -> u64 {
        self.growth[section][index + 1] - self.growth[section][index]
    }

    /// Where a label or a symbol defined by one lies.
    #[inline]
    pub fn locate(&self, target: Target) -> Option<(SectionId, u64)> {
        let label = match target {
            Target::Label(label) => label,
            Target::Symbol(symbol) => match self.object.symbols[symbol].definition {
                Definition::At(label) => label,
                _ => return None,
            },
        };
        let place = self.object.labels[label];
        place.section.is_some().then(|| (place.section, self.address(place.section, place.position)))
    }

    /// Whether references must name the target itself, since the linker decides what it means.
    pub fn is_linked_by_name(&self, target: Target) -> bool {
        let Target::Symbol(symbol) = target else { return false };
        let symbol = &self.object.symbols[symbol];
        !symbol.is_local() || symbol.ty == SymbolType::Indirect
    }

    /// The target's address, if it is in the section and needs no relocation there.
    #[inline]
    pub fn local_address(&self, target: Target, section: SectionId) -> Option<u64> {
        self.locate(target).filter(|place| place.0 == section && !self.is_linked_by_name(target)).map(|place| place.1)
    }

    pub fn error(&self, origin: u32, error: impl Into<Error>) -> Error {
        self.object.origins.locate(origin, error)
    }

    pub fn number(&self, sum: Sum, origin: u32) -> Result<i64> {
        if let Some((_, distance)) = self.distance(&sum) {
            return Ok(distance);
        }
        self.evaluate(sum, origin)?.as_number().ok_or_else(|| self.error(origin, "expected a constant expression"))
    }

    /// Replaces equated symbols by their values, and a difference within one section by a number.
    #[inline]
    pub fn evaluate(&self, sum: Sum, origin: u32) -> Result<Sum> {
        self.reduce(sum, 0, &Cell::new(0)).map_err(|message| self.error(origin, message))
    }

    fn reduce(&self, sum: Sum, depth: u32, steps: &Cell<u32>) -> Result<Sum> {
        let definition = |target: Option<Target>| match target {
            Some(Target::Symbol(symbol)) => match &self.object.symbols[symbol].definition {
                Definition::Equal(expression) => Some(expression),
                _ => None,
            },
            _ => None,
        };
        if definition(sum.plus).is_none() && definition(sum.minus).is_none() {
            return Ok(self.cancel(sum));
        }
        let expand = |target: Option<Target>| match definition(target) {
            Some(expression) => self.reduce_expression(expression, depth + 1, steps),
            None => Ok(Sum { plus: target, minus: None, addend: 0 }),
        };
        let difference = self.combine(Operator::Subtract, expand(sum.plus)?, expand(sum.minus)?)?;
        self.combine(Operator::Add, difference, Sum::number(sum.addend))
    }

    fn reduce_expression(&self, expression: &Expression, depth: u32, steps: &Cell<u32>) -> Result<Sum> {
        steps.set(steps.get() + 1);
        if depth > DEEPEST_DEFINITION || steps.get() > MOST_STEPS {
            return Err("a symbol is defined in terms of itself, or through too many others".into());
        }
        match expression {
            Expression::Sum(sum) => self.reduce(*sum, depth, steps),
            Expression::Binary(operator, operands) => {
                let left = self.reduce_expression(&operands[0], depth + 1, steps)?;
                self.combine(*operator, left, self.reduce_expression(&operands[1], depth + 1, steps)?)
            }
        }
    }

    fn combine(&self, operator: Operator, left: Sum, right: Sum) -> Result<Sum> {
        operator
            .apply(left, right)
            .map(|sum| self.cancel(sum))
            .ok_or_else(|| "the expression has no value that can be linked".into())
    }

    fn cancel(&self, sum: Sum) -> Sum {
        let (Some(plus), Some(minus)) = (sum.plus, sum.minus) else { return sum };
        match (self.locate(plus), self.locate(minus)) {
            (Some(plus), Some(minus)) if plus.0 == minus.0 => {
                Sum::number(sum.addend.wrapping_add(plus.1.wrapping_sub(minus.1) as i64))
            }
            _ if plus == minus => Sum::number(sum.addend),
            _ => sum,
        }
    }
}

pub(crate) fn leb128(number: i64, is_signed: bool) -> Leb128 {
    if is_signed { Leb128::signed(number) } else { Leb128::unsigned(number as u64) }
}

#[cfg(test)]
mod tests;
