//! Conversions among 32-bit integers, `float` and `double`.

use super::Attempt;
use super::registers::{Parts, Registers};
use sancc_ir::{Type, Value};

fn name_of(lane: Type) -> &'static str {
    match lane {
        Type::F32 => "ps",
        Type::F64 => "pd",
        _ => "epi32",
    }
}

impl Registers<'_, '_> {
    pub fn convert(&mut self, parts: Parts, to: Type) -> Attempt<Parts> {
        let (from, ty) = (self.type_of(parts[0]).lane(), self.part_type(to));
        let stem = format!("cvt{}{}_{}", if to.is_float() { "" } else { "t" }, name_of(from), name_of(to));
        if to.bits() >= from.bits() {
            let sources = if to.bits() > from.bits() { self.sources_for_doubling(&parts) } else { parts };
            return sources.into_iter().map(|source| self.instruction(&stem, ty, &[source])).collect();
        }
        let halves =
            parts.iter().map(|&part| self.instruction(&stem, to.resized(128), &[part])).collect::<Attempt<Parts>>()?;
        let join = |pair: &[Value]| match *pair {
            [low, high] if ty.bits() > 128 => self.builder.join(low, high),
            [low, high] => self.builder.shuffle(low, high, [0, 1, 4, 5]),
            _ => pair[0],
        };
        Ok(halves.chunks(2).map(join).collect())
    }
}
