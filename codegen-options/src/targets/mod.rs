//! The targets, each with a record that every stage reads.

mod bpf;
mod record;
mod x86_64_linux;

pub use record::{Abilities, CallingConvention, LongDouble, SymbolRules, TargetRecord, TypeLayouts, VaList};

use sancc_support::{Result, error};
use std::str::FromStr;
use target_lexicon::Triple;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Machine {
    #[default]
    X86_64Linux,
    Bpf,
}

impl Machine {
    pub const ALL: [Self; 2] = [Self::X86_64Linux, Self::Bpf];

    #[inline]
    pub fn record(self) -> &'static TargetRecord {
        match self {
            Self::X86_64Linux => &x86_64_linux::RECORD,
            Self::Bpf => &bpf::RECORD,
        }
    }

    pub fn from_triple(text: &str) -> Result<Self> {
        // clang knows these two spellings, and target-lexicon does not.
        let spelling = match text.split_at(text.find('-').unwrap_or(text.len())) {
            ("bpf", rest) => format!("bpfel{rest}"),
            ("amd64", rest) => format!("x86_64{rest}"),
            _ => text.to_owned(),
        };
        let triple = Triple::from_str(&spelling).map_err(|_| error!("unknown target triple '{text}'"))?;
        Self::ALL.into_iter().find(|machine| (machine.record().accepts)(&triple)).ok_or_else(|| {
            error!("target '{text}' is not supported; sancc compiles for {}", Self::ALL.map(Self::triple).join(", "))
        })
    }

    pub fn triple(self) -> &'static str {
        self.record().triple
    }
}

#[cfg(test)]
mod tests {
    use super::Machine;

    #[test]
    fn each_target_is_found_by_its_own_triple() {
        for machine in Machine::ALL {
            assert_eq!(Machine::from_triple(machine.triple()), Ok(machine));
        }
        assert_eq!(Machine::from_triple("amd64-linux-gnu"), Ok(Machine::X86_64Linux));
        assert_eq!(Machine::from_triple("bpf"), Ok(Machine::Bpf));
        assert!(
            ["bpfeb", "x86_64-linux-musl", "i686-linux-gnu", ""].iter().all(|it| Machine::from_triple(it).is_err())
        );
    }
}
