//! `ms_struct`: bit-fields as clang lays them out in imitation of Microsoft's compiler.
//!
//! A bit-field takes a whole unit of its type's size, and shares it only with neighbours whose types have that size.

use super::MemberDeclaration;

/// The unit that the last member went into, if that was a bit-field. All is in bits.
#[derive(Default)]
pub(super) struct OpenUnit {
    size: u128,
    room: u128,
}

impl OpenUnit {
    /// Gives the position of a bit-field of a struct and the alignment that it asks of the struct. Moves `end` past its unit.
    pub fn place(
        &mut self,
        member: &MemberDeclaration,
        width: u128,
        size: u128,
        pack: u32,
        end: &mut u128,
    ) -> (u128, u32) {
        // No width ends a unit, and means nothing where there is none.
        let natural = if width == 0 && self.size == 0 { 1 } else { 1 << (size / 8).trailing_zeros() };
        let asked = natural.max(member.explicit_alignment);
        let alignment = if pack == 0 || width == 0 { asked } else { asked.min(pack) };
        let room = if self.size == size && self.room >= width { self.room } else { 0 };
        let mut start = *end - room;
        if width == 0 || room == 0 {
            start = start.next_multiple_of(8 * u128::from(alignment));
            *end = (*end).max(start + if width == 0 { 0 } else { size });
        }
        *self = if width == 0 { Self::default() } else { Self { size, room: *end - start - width } };
        (start, alignment)
    }
}
