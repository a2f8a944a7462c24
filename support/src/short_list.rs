//! A list of entities in 16 bytes, which holds three without allocating.
//!
//! Operands and edges are most of the IR's bytes, and a `SmallVec` takes 24. Every pass reads them all, so on a large
//! function their size sets the time.

use std::ops::{Deref, DerefMut};
use thin_vec::ThinVec;

const INLINE: usize = 3;

#[derive(Clone)]
pub struct ShortList<T>(Storage<T>);

#[derive(Clone)]
enum Storage<T> {
    Inline { length: u8, items: [T; INLINE] },
    Spilled(ThinVec<T>),
}

impl<T: Copy + Default> ShortList<T> {
    #[inline]
    pub fn new() -> Self {
        Self(Storage::Inline { length: 0, items: [T::default(); INLINE] })
    }

    #[inline(always)]
    pub fn from_slice(items: &[T]) -> Self {
        if items.len() > INLINE {
            return Self::spilled(items);
        }
        let inline = std::array::from_fn(|index| items.get(index).copied().unwrap_or_default());
        Self(Storage::Inline { length: items.len() as u8, items: inline })
    }

    #[inline(never)]
    fn spilled(items: &[T]) -> Self {
        Self(Storage::Spilled(items.into()))
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        match &mut self.0 {
            Storage::Inline { length, items } if usize::from(*length) < INLINE => {
                items[usize::from(*length)] = item;
                *length += 1;
            }
            _ => self.push_spilled(item),
        }
    }

    fn push_spilled(&mut self, item: T) {
        match &mut self.0 {
            Storage::Spilled(items) => items.push(item),
            Storage::Inline { items, .. } => {
                let mut spilled = ThinVec::with_capacity(2 * INLINE + 2);
                spilled.extend(items.iter().copied().chain([item]));
                self.0 = Storage::Spilled(spilled);
            }
        }
    }

    #[inline]
    pub fn truncate(&mut self, count: usize) {
        match &mut self.0 {
            Storage::Inline { length, .. } => *length = count.min(usize::from(*length)) as u8,
            Storage::Spilled(items) => items.truncate(count),
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    pub fn swap_remove(&mut self, index: usize) -> T {
        let (item, last) = (self[index], self.len() - 1);
        self[index] = self[last];
        self.truncate(last);
        item
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(&T) -> bool) {
        let (items, mut kept) = (&mut **self, 0);
        for index in 0..items.len() {
            items[kept] = items[index];
            kept += usize::from(keeps(&items[kept]));
        }
        self.truncate(kept);
    }
}

impl<T: Copy + Default> Default for ShortList<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for ShortList<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            // The `min` spares a bounds check.
            Storage::Inline { length, items } => &items[..usize::from(*length).min(INLINE)],
            Storage::Spilled(items) => items,
        }
    }
}

impl<T> DerefMut for ShortList<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Storage::Inline { length, items } => &mut items[..usize::from(*length).min(INLINE)],
            Storage::Spilled(items) => items,
        }
    }
}

impl<T: Copy + Default> Extend<T> for ShortList<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T: Copy + Default> FromIterator<T> for ShortList<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::new();
        list.extend(items);
        list
    }
}

pub struct IntoIter<T> {
    list: ShortList<T>,
    next: usize,
}

impl<T: Copy> Iterator for IntoIter<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let item = *self.list.get(self.next)?;
        self.next += 1;
        Some(item)
    }
}

impl<T: Copy> IntoIterator for ShortList<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[inline]
    fn into_iter(self) -> IntoIter<T> {
        IntoIter { list: self, next: 0 }
    }
}

impl<'l, T> IntoIterator for &'l ShortList<T> {
    type Item = &'l T;
    type IntoIter = std::slice::Iter<'l, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'l, T> IntoIterator for &'l mut ShortList<T> {
    type Item = &'l mut T;
    type IntoIter = std::slice::IterMut<'l, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: PartialEq> PartialEq for ShortList<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for ShortList<T> {}

impl<T: std::hash::Hash> std::hash::Hash for ShortList<T> {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for ShortList<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        (**self).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behaves_as_a_vector_on_both_sides_of_the_spill() {
        for length in 1..12 {
            let mut model: Vec<u32> = (0..length).collect();
            let mut list = ShortList::from_slice(&model);
            assert_eq!(list, model.iter().copied().collect());
            assert_eq!(list.swap_remove(0), model.swap_remove(0));
            list.retain(|item| item % 3 != 1);
            model.retain(|item| item % 3 != 1);
            list.truncate(5);
            model.truncate(5);
            list.extend([20, 21]);
            model.extend([20, 21]);
            assert_eq!(Vec::from_iter(list), model);
        }
    }
}
