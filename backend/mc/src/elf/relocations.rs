//! Settles each fixup: by its value if that is known, and else by a relocation.

use super::facts::{GOT_SYMBOL, Reference, is_temporary};
use crate::image::Image;
use crate::layout::Layout;
use crate::{
    Definition, Fixup, Label, Modifier, SectionFlags, SectionId, StatedRelocation, Sum, SymbolId, SymbolType, Target,
};
use object::elf::RelocationType;
use sancc_support::Result;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Referent {
    Nothing,
    Symbol(SymbolId),
    Section(SectionId),
    /// A position that needs a symbol of its own.
    Position(SectionId, u64),
}

pub(super) struct Relocation {
    pub offset: u64,
    pub ty: RelocationType,
    pub referent: Referent,
    pub addend: i64,
}

pub(super) struct Relocated {
    pub image: Image,
    pub relocations: Vec<Relocation>,
}

impl Relocated {
    pub fn new(layout: &Layout, id: SectionId) -> Result<Self> {
        let (image, fixups) = (Image::new(layout, id)?, &layout.object.sections[id].contents.fixups);
        let relocations = Vec::with_capacity(image.far_branches.len() + fixups.len());
        let mut section = Self { image, relocations };
        for (offset, fixup) in std::mem::take(&mut section.image.far_branches) {
            section.apply(layout, id, offset, &fixup)?;
        }
        for fixup in fixups {
            section.apply(layout, id, layout.address(id, fixup.position), fixup)?;
        }
        section.relocations.shrink_to_fit();
        section.relocations.sort_by_key(|relocation| relocation.offset);
        Ok(section)
    }

    fn apply(&mut self, layout: &Layout, section: SectionId, offset: u64, fixup: &Fixup) -> Result<()> {
        let error = |message: &str| layout.error(fixup.origin, message);
        let is_plain = matches!(fixup.modifier, Modifier::None | Modifier::Plt);
        let mut value = layout.evaluate(fixup.value, fixup.origin)?;
        let names_target = fixup.value.plus.is_some_and(|target| layout.is_linked_by_name(target));
        if names_target && value.plus.is_some() && fixup.value.minus.is_none() {
            value = fixup.value;
        }
        let alias = fixup.value.plus.and_then(|target| local_alias(layout, target, value));
        value.plus = alias.map_or(value.plus, |(_, label)| Some(Target::Label(label)));
        let mut is_relative = fixup.field.is_relative();
        if let Some(minus) = value.minus {
            let Some((_, address)) = layout.locate(minus).filter(|place| place.0 == section && !is_relative) else {
                return Err(error("cannot subtract a symbol of another section"));
            };
            value.addend = value.addend.wrapping_add(offset.wrapping_sub(address) as i64);
            is_relative = true;
        }
        let Some(target) = value.plus else {
            if is_relative || fixup.size == 0 {
                return Err(error("a relative reference needs a symbol"));
            }
            return self.image.patch(layout, offset, fixup, value.addend, false);
        };
        if is_relative
            && is_plain
            && let Some(address) = layout.local_address(target, section)
        {
            return self.image.patch(
                layout,
                offset,
                fixup,
                value.addend.wrapping_add(address.wrapping_sub(offset) as i64),
                true,
            );
        }

        let mut modifier = fixup.modifier;
        let mut addend = value.addend;
        let referent = match (target, layout.locate(target)) {
            (Target::Symbol(id), _) if layout.is_linked_by_name(target) => {
                let symbol = &layout.object.symbols[id];
                if is_temporary(symbol) && !symbol.is_defined() {
                    return Err(error(&format!("undefined label '{}'", symbol.name)));
                }
                Referent::Symbol(id)
            }
            (_, None) => return Err(error("undefined local label")),
            // The linker finds the entry of a merged section by the symbol, and adds the addend afterwards.
            (_, Some((home, address)))
                if is_plain && (addend == 0 || !layout.object.sections[home].kind.has(SectionFlags::MERGED)) =>
            {
                addend = addend.wrapping_add(address as i64);
                modifier = Modifier::None;
                Referent::Section(home)
            }
            (Target::Symbol(symbol), _) => Referent::Symbol(symbol),
            (Target::Label(_), Some((home, address))) => match alias.filter(|_| fixup.value.minus.is_none()) {
                Some((alias, _)) => {
                    addend = fixup.value.addend;
                    Referent::Symbol(alias)
                }
                None => Referent::Position(home, address),
            },
        };
        let is_got = matches!(referent, Referent::Symbol(id) if layout.object.symbols[id].name == GOT_SYMBOL);
        let reference = Reference { modifier, field: fixup.field, size: fixup.size, is_relative, is_got };
        let ty =
            (layout.object.machine.elf.relocation)(reference).ok_or_else(|| error("no relocation has this form"))?;
        if !layout.object.machine.elf.has_addends {
            self.image.patch(layout, offset, fixup, std::mem::take(&mut addend), is_relative)?;
        }
        self.relocations.push(Relocation { offset, ty, referent, addend });
        Ok(())
    }
}

/// If `target` is a local name for a global symbol that the object defines: that name, and the place of the definition.
/// The name means this definition, whichever the linker takes for the global one. `value` is what it evaluates to.
fn local_alias(layout: &Layout, target: Target, value: Sum) -> Option<(SymbolId, Label)> {
    let (Target::Symbol(alias), Some(Target::Symbol(original))) = (target, value.plus) else { return None };
    let [own, other] = [alias, original].map(|id| &layout.object.symbols[id]);
    let Definition::At(label) = other.definition else { return None };
    let is_local_name = !own.name.is_empty() && !layout.is_linked_by_name(target);
    (is_local_name && !other.is_local() && other.ty != SymbolType::Indirect).then_some((alias, label))
}

pub(super) fn place_relocation(layout: &Layout, stated: &StatedRelocation) -> Result<(SectionId, Relocation)> {
    let locate = |sum: Sum| {
        let (section, address) = layout.locate(sum.plus.filter(|_| sum.minus.is_none())?)?;
        Some((section, address.wrapping_add_signed(sum.addend)))
    };
    let place = locate(layout.evaluate(stated.place, stated.origin)?).filter(|place| place.1 <= layout.size(place.0));
    let (section, offset) =
        place.ok_or_else(|| layout.error(stated.origin, "a relocation must lie within a section"))?;
    let value = layout.evaluate(stated.value, stated.origin)?;
    let (referent, addend) = match (value.plus, value.minus, locate(value)) {
        (None, None, _) => (Referent::Nothing, value.addend),
        (Some(target @ Target::Symbol(id)), None, _) if layout.is_linked_by_name(target) => {
            (Referent::Symbol(id), value.addend)
        }
        (_, _, Some((home, address))) => {
            (Referent::Position(home, address.wrapping_sub(value.addend as u64)), value.addend)
        }
        _ => return Err(layout.error(stated.origin, "no relocation has this form")),
    };
    Ok((section, Relocation { offset, ty: RelocationType(stated.ty), referent, addend }))
}
