//! Typed 32-bit indices, and the arrays that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub trait Entity: Copy + Eq {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares index types. Each has a `NONE`, which is also its default, to keep an optional index at four bytes.
#[macro_export]
macro_rules! entities {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub const NONE: Self = Self(u32::MAX);

            #[inline]
            pub fn is_none(self) -> bool {
                self == Self::NONE
            }

            #[inline]
            pub fn is_some(self) -> bool {
                self != Self::NONE
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::NONE
            }
        }

        impl $crate::Entity for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

/// A vector indexed by one kind of entity. It holds the entities themselves, or a side table about them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntityVec<K, V> {
    items: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for EntityVec<K, V> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<K, V> From<Vec<V>> for EntityVec<K, V> {
    fn from(items: Vec<V>) -> Self {
        Self { items, key: PhantomData }
    }
}

impl<K, V> FromIterator<V> for EntityVec<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<K: Entity, V> EntityVec<K, V> {
    pub fn filled(length: usize, value: V) -> Self
    where
        V: Clone,
    {
        vec![value; length].into()
    }

    /// A side table with an entry for each of these entities.
    pub fn side_table<T: Clone>(&self, value: T) -> EntityVec<K, T> {
        EntityVec::filled(self.len(), value)
    }

    /// Lengthens a side table so that it covers `key`.
    pub fn cover(&mut self, key: K, value: V)
    where
        V: Clone,
    {
        if key.index() >= self.items.len() {
            self.items.resize(key.index() + 1, value);
        }
    }

    #[inline]
    pub fn push(&mut self, value: V) -> K {
        self.items.push(value);
        K::from_index(self.items.len() - 1)
    }

    pub fn next_key(&self) -> K {
        K::from_index(self.items.len())
    }

    pub fn release_spare_memory(&mut self) {
        self.items.shrink_to_fit();
    }

    /// Drops this entry and all later ones.
    pub fn truncate(&mut self, first: K) {
        self.items.truncate(first.index());
    }

    pub fn reserve(&mut self, additional: usize) {
        self.items.reserve(additional);
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.items.get(key.index())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The present keys. The iterator does not borrow the vector.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + use<K, V> {
        (0..self.items.len()).map(K::from_index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> {
        self.items.iter().enumerate().map(|(index, value)| (K::from_index(index), value))
    }

    pub fn as_slice(&self) -> &[V] {
        &self.items
    }

    pub fn as_mut_slice(&mut self) -> &mut [V] {
        &mut self.items
    }
}

impl<K: Entity, V> Index<K> for EntityVec<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.items[key.index()]
    }
}

impl<K: Entity, V> IndexMut<K> for EntityVec<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.items[key.index()]
    }
}
