//! Loads and stores of all the lanes. None touches a byte that lies outside them.

use super::Attempt;
use super::emitter::Emitter;
use super::graph::{Kind, Location, NodeId};
use super::registers::{Parts, integer};
use sancc_ir::{Access, BinaryOp, Op, Type, Value};
use sancc_options::Features;

/// The scalar that moves so few bytes straight to or from a vector register.
fn carrier(bytes: u32) -> Type {
    match bytes {
        8 => Type::F64,
        4 => Type::F32,
        _ => integer(8 * bytes),
    }
}

impl Emitter<'_, '_> {
    /// That of a lane's element.
    fn address(&mut self, location: &Location, lane: u32) -> Value {
        let start = location.start.without_constant();
        let mut address = self.in_setup(|this| this.expander.pointer(this.registers.builder, &start));
        let builder = &mut *self.registers.builder;
        if let Some(index) = self.index {
            let scale = || builder.binary_with_constant(BinaryOp::Multiply, index, location.step);
            let offset = *self.offsets.entry(location.step).or_insert_with(scale);
            address = builder.pointer_add(address, offset);
        }
        builder.offset(address, location.start.constant + (self.rounds_ahead + i64::from(lane)) * location.step)
    }

    /// The lowest address of each part, and how many bytes it has, for elements that lie side by side.
    fn spans(&mut self, location: &Location, in_part: u32) -> (Vec<Value>, u32) {
        let (count, size) = (self.registers.count, location.step.unsigned_abs() as u32);
        let lowest = |first: u32| if location.step > 0 { first } else { count - 1 - first };
        (
            (0..count).step_by(in_part as usize).map(|first| self.address(location, lowest(first))).collect(),
            in_part * size,
        )
    }

    fn at_source<T>(&mut self, location: &Location, make: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.registers.builder.location, location.source);
        let made = make(self);
        self.registers.builder.location = usual;
        made
    }

    fn load_bytes(&mut self, address: Value, bytes: u32, lane: Type, access: Access) -> Value {
        let builder = &mut *self.registers.builder;
        if bytes >= 16 {
            return builder.load(lane.resized(8 * bytes), address, access);
        }
        let (scalar, ty) = (builder.load(carrier(bytes), address, access), carrier(bytes).resized(128));
        let unused = builder.undefined(ty);
        let part = builder.emit(Op::InsertLane(0), ty, &[unused, scalar]);
        self.registers.viewed(part, lane)
    }

    fn masks(&mut self, mask: NodeId, location: &Location, lane: Type) -> Attempt<(Parts, String)> {
        let is_whole = self.registers.count * lane.bits() >= 128 && location.step == i64::from(lane.size());
        if !is_whole || lane.bits() < 32 || !self.registers.abilities.has(Features::AVX) {
            return Err("an access that only some rounds make needs AVX, and elements of 32 or 64 bits");
        }
        Ok((self.at(mask, lane.bits())?, format!("_p{}", if lane.bits() == 32 { 's' } else { 'd' })))
    }

    pub fn load(&mut self, id: NodeId, location: usize) -> Attempt<Parts> {
        let (location, lane) = (&self.graph.locations[location], self.graph[id].ty);
        let (access, ty) = (location.access.displaced(location.step as u64), self.registers.part_type(lane));
        let masks = self.graph[id].operands.first().map(|&mask| self.masks(mask, location, lane)).transpose()?;
        self.at_source(location, |this| {
            if location.step.unsigned_abs() != u64::from(lane.size()) {
                let count = this.registers.count;
                let element = |index: u32| {
                    let address = this.address(location, index);
                    this.registers.builder.load(lane, address, access)
                };
                let lanes: Vec<Value> = (0..count).map(element).collect();
                return Ok(this.gathered(&lanes));
            }
            let (addresses, bytes) = this.spans(location, this.registers.lanes_in_part(lane.bits()));
            if let Some((masks, end)) = masks {
                let load = |(address, mask): (Value, Value)| {
                    this.registers.instruction(&format!("maskload{end}"), ty, &[address, mask])
                };
                return addresses.into_iter().zip(masks).map(load).collect();
            }
            let parts = addresses.into_iter().map(|address| this.load_bytes(address, bytes, lane, access)).collect();
            Ok(if location.step < 0 && !this.is_mirrored { this.registers.reversed(parts) } else { parts })
        })
    }

    /// Loads the records whole, and picks each lane's bytes out of them.
    pub fn field(&mut self, records: usize, offset: u32, lane: Type) -> Attempt<Parts> {
        let (location, size) = (&self.graph.locations[records], lane.size());
        let (stride, count) = (location.step as u32, self.registers.count);
        if count * size < 16 {
            return Err("it has too few rounds");
        }
        if !self.records.contains_key(&records) {
            let load = |index: u32| {
                let first = self.address(location, 0);
                let address = self.registers.builder.offset(first, (16 * index).into());
                self.at_source(location, |this| this.load_bytes(address, 16, Type::I8, location.access.displaced(1)))
            };
            let loaded = (0..count * stride / 16).map(load).collect();
            self.records.insert(records, loaded);
        }
        let mut pieces = Parts::new();
        for piece in 0..count * size / 16 {
            let source_of = |byte: u32| (16 * piece + byte) / size * stride + offset + byte % size;
            let mut gathered = None;
            for index in source_of(0) / 16..=source_of(15) / 16 {
                // A pick with its top bit set gives zero.
                let picks =
                    (0..16).map(source_of).map(|source| if source / 16 == index { source % 16 } else { 0x80 }.into());
                let operands = [
                    self.records[&records][index as usize],
                    self.registers.builder.constant_of_lanes(Type::I8x16, picks),
                ];
                let own = self.registers.instruction("shuffle_epi8", Type::I8x16, &operands)?;
                gathered =
                    Some(gathered.map_or(own, |so_far| self.registers.builder.binary(BinaryOp::Or, so_far, own)));
            }
            pieces.extend(gathered.map(|bytes| self.registers.viewed(bytes, lane)));
        }
        let in_part = self.registers.part_type(lane).bits() as usize / 128;
        let join = |halves: &[Value]| {
            if let [low, high] = *halves { self.registers.builder.join(low, high) } else { halves[0] }
        };
        Ok(pieces.chunks(in_part).map(join).collect())
    }

    /// Where one instruction loads and extends, that is better than extending what was loaded whole.
    pub fn widening_load(&mut self, id: NodeId, bits: u32, is_signed: bool) -> Attempt<Option<Parts>> {
        let Kind::Load(location) = self.graph[id].kind else { return Ok(None) };
        let (location, lane) = (&self.graph.locations[location], self.graph[id].ty);
        // Once it is loaded, a store may have followed.
        if !self.registers.abilities.has(Features::SSE4_1)
            || location.step != i64::from(lane.size())
            || !self.graph[id].operands.is_empty()
            || self.made.contains_key(&(id, lane.bits()))
        {
            return Ok(None);
        }
        self.at_source(location, |this| {
            let (addresses, bytes) = this.spans(location, this.registers.lanes_in_part(bits));
            let part = |address: Value| {
                let narrow = this.load_bytes(address, bytes, lane, location.access.displaced(location.step as u64));
                this.registers.extend_low(narrow, bits, is_signed)
            };
            addresses.into_iter().map(part).collect::<Attempt<Parts>>().map(Some)
        })
    }

    pub fn store(&mut self, location: &Location, mut parts: Parts, mask: Option<NodeId>) -> Attempt<()> {
        let lane = self.registers.type_of(parts[0]).lane();
        let (access, in_part) =
            (location.access.displaced(location.step as u64), self.registers.lanes_in_part(lane.bits()));
        let masks = mask.map(|mask| self.masks(mask, location, lane)).transpose()?;
        self.at_source(location, |this| {
            if location.step.unsigned_abs() != u64::from(lane.size()) {
                for index in 0..this.registers.count {
                    let (address, part) = (this.address(location, index), parts[(index / in_part) as usize]);
                    let element = this.registers.builder.emit(Op::ExtractLane((index % in_part) as u8), lane, &[part]);
                    this.registers.builder.store(address, element, access);
                }
                return Ok(());
            }
            if location.step < 0 && !this.is_mirrored {
                parts = this.registers.reversed(std::mem::take(&mut parts));
            }
            let (addresses, bytes) = this.spans(location, in_part);
            for (index, (address, mut part)) in addresses.into_iter().zip(parts).enumerate() {
                if let Some((masks, end)) = &masks {
                    let bits = this.registers.type_of(part).bits();
                    this.registers.builder.vector_operation(
                        bits,
                        &format!("maskstore{end}"),
                        &[address, masks[index], part],
                    );
                    continue;
                }
                if bytes < 16 {
                    let whole = this.registers.viewed(part, carrier(bytes));
                    part = this.registers.builder.emit(Op::ExtractLane(0), carrier(bytes), &[whole]);
                }
                this.registers.builder.store(address, part, access);
            }
            Ok(())
        })
    }
}
