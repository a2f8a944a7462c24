//! How far pointers reach, for outlines, summaries and plans.

use crate::wire;
use sancc_ir::{ParameterUse, PassedPointer, Reach, SymbolId};

impl From<Reach> for wire::Reach {
    fn from(reach: Reach) -> Self {
        match reach {
            Reach::NOTHING => Self::Nothing,
            Reach::ANYWHERE => Self::Anywhere,
            _ => Self::Range { start: reach.bounds().start, end: reach.bounds().end },
        }
    }
}

impl From<wire::Reach> for Reach {
    fn from(reach: wire::Reach) -> Self {
        match reach {
            wire::Reach::Nothing => Self::NOTHING,
            wire::Reach::Anywhere => Self::ANYWHERE,
            wire::Reach::Range { start, end } => Self::new(start.into(), end.into()),
        }
    }
}

impl From<&ParameterUse> for wire::ParameterUse {
    fn from(ParameterUse { direct, passed }: &ParameterUse) -> Self {
        let pointer = |&PassedPointer { callee, parameter, offsets }| wire::PassedPointer {
            callee: callee.0,
            parameter,
            offsets: offsets.into(),
        };
        Self { direct: (*direct).into(), passed: passed.iter().map(pointer).collect() }
    }
}

impl From<wire::ParameterUse> for ParameterUse {
    fn from(wire::ParameterUse { direct, passed }: wire::ParameterUse) -> Self {
        let pointer = |wire::PassedPointer { callee, parameter, offsets }| PassedPointer {
            callee: SymbolId(callee),
            parameter,
            offsets: offsets.into(),
        };
        Self { direct: direct.into(), passed: passed.into_iter().map(pointer).collect() }
    }
}
