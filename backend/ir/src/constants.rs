//! The constants that an instruction has no room for: vectors, and scalars of more than 64 bits.

use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Each entry is a value's bytes as they would lie in memory. A mask has a bit for each lane.
#[derive(Clone, Debug, Default)]
pub struct ConstantPool {
    entries: Vec<Arc<[u8]>>,
    indices: FxHashMap<Arc<[u8]>, u32>,
}

impl ConstantPool {
    /// Equal bytes get one index.
    pub fn add(&mut self, bytes: &[u8]) -> u32 {
        self.indices.get(bytes).copied().unwrap_or_else(|| {
            let (entry, index) = (Arc::<[u8]>::from(bytes), self.entries.len() as u32);
            self.indices.insert(entry.clone(), index);
            self.entries.push(entry);
            index
        })
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&[u8]> {
        self.entries.get(index as usize).map(|entry| &**entry)
    }

    /// An entry of at most 16 bytes, as a number.
    pub fn bits(&self, index: u32) -> Option<u128> {
        let (entry, mut bytes) = (self.get(index)?, [0; 16]);
        bytes.get_mut(..entry.len())?.copy_from_slice(entry);
        Some(u128::from_le_bytes(bytes))
    }
}

#[cfg(test)]
mod tests;
