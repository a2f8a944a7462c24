//! Resolves an initializer, with its braces, designators and elisions, into values at offsets (C17 6.7.9).

mod numbers;
mod warnings;

use crate::expressions::Purpose;
use crate::*;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use syntax::{Designator, InitializerItem};

/// A part of the object being initialized.
#[derive(Clone, Copy)]
struct Target {
    ty: Type,
    offset: u64,
    bits: Option<BitField>,
    is_element: bool,
}

/// An aggregate that the cursor is in, and which of its parts is next.
#[derive(Clone, Copy)]
struct Frame {
    target: Target,
    index: u64,
}

/// The state within one pair of braces. The frames after the first are those of elided braces and designators.
struct Cursor {
    frames: SmallVec<[Frame; 4]>,
    /// How many parts of the outermost aggregate have been reached.
    length: u64,
    is_full: bool,
    /// The list is `{0}`.
    is_zero_idiom: bool,
}

#[derive(Default)]
struct Resolver<'a> {
    entries: Vec<Entry<'a>>,
    /// Constant elements that have yet to become an entry. They end at `run_end`.
    run: Vec<u8>,
    run_end: u64,
    run_element: u8,
    /// Nothing from here on has been initialized.
    high_water: u64,
    covered: u64,
    has_overlaps: bool,
    union_members: FxHashMap<(u64, Type), u64>,
    /// The offset of the one array without a length that may get elements: the object, or a static one's last member.
    flexible_offset: Option<u64>,
    /// The size of the elements that it has been given, wholly or in part.
    flexible_size: u64,
    /// Some other such array has been given elements, and that has been reported.
    has_stray_elements: bool,
    has_designators: bool,
    written: warnings::Written,
}

fn location_of(designator: &Designator) -> Location {
    match *designator {
        Designator::Member(name) => name.location,
        Designator::Index(first, _) => first.start(),
    }
}

impl<'a> Resolver<'a> {
    fn flush(&mut self, arena: &'a Bump) {
        if !self.run.is_empty() {
            let value = EntryValue::Bytes(arena.alloc_slice_copy(&self.run), self.run_element);
            self.entries.push(Entry { offset: self.run_end - self.run.len() as u64, value });
            self.run.clear();
        }
    }

    #[inline]
    fn cover(&mut self, offset: u64, size: u64) {
        self.has_overlaps |= offset < self.high_water;
        self.covered = self.covered.saturating_add(size);
        self.high_water = self.high_water.max(offset.saturating_add(size));
    }

    fn push(&mut self, arena: &'a Bump, offset: u64, size: u64, value: EntryValue<'a>) {
        self.flush(arena);
        self.cover(offset, size);
        self.has_overlaps |= matches!(value, EntryValue::Expression(_, Some(_)));
        self.entries.push(Entry { offset, value });
    }

    /// Undoes what earlier items did to a range that is now initialized afresh.
    fn reset(&mut self, arena: &'a Bump, offset: u64, size: u64) {
        if offset < self.high_water && size > 0 {
            self.push(arena, offset, 0, EntryValue::Zeros(size));
        }
    }
}

impl<'a> Sema<'_, 'a> {
    /// Also gives the type, with the length of an array filled in.
    pub(crate) fn initializer(
        &mut self,
        mut ty: Type,
        syntax: &syntax::Initializer,
        is_static: bool,
    ) -> (&'a Initializer<'a>, Type) {
        let flexible_offset = match self.unit.types.record(ty) {
            Some(record) => record.fields.last().filter(|_| is_static).map(|last| last.offset),
            None => Some(0),
        };
        let mut resolver = Resolver { flexible_offset, ..Resolver::default() };
        let target = Target { ty, offset: 0, bits: None, is_element: false };
        let length = match syntax {
            syntax::Initializer::Expression(syntax) => {
                let value = self.expression(syntax);
                if !self.unit.types.is_array(ty) {
                    let initializer = self.single_initializer(value, ty, syntax.start());
                    let assignment = self.tokens[crate::spans::first_token(syntax) as usize - 1].location;
                    self.inspect_initializer(syntax, ty, None, assignment);
                    return (initializer, ty);
                }
                self.initialize_whole(&mut resolver, target, value, syntax.start())
            }
            _ => self.initialize_list(&mut resolver, target, syntax),
        };
        resolver.flush(self.context.arena);
        if let TypeKind::Array(element, Length::Unknown) = self.unit.types.kind(ty) {
            ty = self.checked_array(element, Length::Fixed(length), syntax.start());
        }
        let size = self.unit.types.size(ty);
        let is_total = resolver.covered == size && size > 0 && !resolver.has_overlaps;
        let flexible_size = if self.unit.types.is_array(ty) { 0 } else { resolver.flexible_size };
        (self.keep(Initializer { entries: self.keep_all(&resolver.entries), is_total, flexible_size }), ty)
    }

    pub(crate) fn single_initializer(&mut self, value: Expr<'a>, ty: Type, location: Location) -> &'a Initializer<'a> {
        let value = self.rvalue(value);
        let value = self.convert_for(Purpose::Initialization, value, ty, location);
        let entry = Entry { offset: 0, value: EntryValue::Expression(self.keep(value), None) };
        self.keep(Initializer {
            entries: if value.ty.is_error() { &[] } else { self.keep_all(&[entry]) },
            is_total: true,
            flexible_size: 0,
        })
    }

    /// Whether `value` initializes all of an aggregate, as opposed to its first scalar.
    fn initializes_whole(&self, ty: Type, value: &Expr) -> bool {
        let types = &self.unit.types;
        match (types.kind(ty), value.kind) {
            (_, ExprKind::Invalid) => true,
            (TypeKind::Array(element, _), ExprKind::String(_)) => types.is_integer(element),
            (TypeKind::Array(..), _) => false,
            (TypeKind::Vector(..), _) => types.vector(value.ty).is_some() || types.is_extended_vector(ty),
            (TypeKind::Record(_), _) => types.compatible_unqualified(ty, value.ty),
            _ => true,
        }
    }

    /// Returns the length, for an array.
    fn initialize_whole(
        &mut self,
        resolver: &mut Resolver<'a>,
        target: Target,
        value: Expr<'a>,
        location: Location,
    ) -> u64 {
        if self.unit.types.is_array(target.ty) {
            return self.initialize_array(resolver, target, value, location);
        }
        let (arena, size) = (self.context.arena, self.unit.types.size(target.ty));
        let value = self.rvalue(value);
        let value = self.convert_for(Purpose::Initialization, value, target.ty, location);
        match (value.kind, target.bits) {
            _ if value.ty.is_error() => {}
            (ExprKind::Integer(bits) | ExprKind::Float(bits), None)
                if target.is_element && size <= 8 && !self.unit.types.is_pointer(value.ty) =>
            {
                if resolver.run_end != target.offset || u64::from(resolver.run_element) != size {
                    resolver.flush(arena);
                }
                resolver.run.extend(&bits.get().to_le_bytes()[..size as usize]);
                (resolver.run_end, resolver.run_element) = (target.offset + size, size as u8);
                resolver.cover(target.offset, size);
            }
            (_, bits) => resolver.push(
                arena,
                target.offset,
                bits.map_or(size, |bits| bits.size.into()),
                EntryValue::Expression(self.keep(value), bits),
            ),
        }
        1
    }

    fn initialize_array(
        &mut self,
        resolver: &mut Resolver<'a>,
        target: Target,
        value: Expr<'a>,
        location: Location,
    ) -> u64 {
        let (arena, types) = (self.context.arena, &self.unit.types);
        let (element, character) = (types.element(target.ty), types.element(value.ty));
        let unit = types.size(element);
        let is_literal = matches!(value.kind, ExprKind::CompoundLiteral(..))
            || matches!(value.kind, ExprKind::Global(id) if self.unit[id].name.is_empty());
        let mut bytes = match value.kind {
            ExprKind::Invalid => return 1,
            ExprKind::String(bytes)
                if types.is_integer(element)
                    && (types.compatible_unqualified(element, character)
                        || (unit, types.size(character)) == (1, 1)) =>
            {
                bytes
            }
            _ if is_literal && types.compatible_unqualified(target.ty, value.ty) => {
                let (size, loaded) =
                    (types.size(value.ty), self.keep(Expr { kind: ExprKind::Load(self.keep(value)), ..value }));
                resolver.push(arena, target.offset, size, EntryValue::Expression(loaded, None));
                self.reach_in_array(resolver, target, size, location);
                let message = "initializing an array from a compound literal is a GNU extension";
                self.extension(Warning::GnuCompoundLiteralInitializer, location, message);
                return size / unit.max(1);
            }
            _ => {
                self.error(
                    location,
                    "array initializer must be an initializer list or a string literal of the element's type",
                );
                return 1;
            }
        };
        let count = bytes.len() as u64 / unit;
        if let TypeKind::Array(_, Length::Fixed(length)) = types.kind(target.ty) {
            if count - 1 > length {
                self.warn(Warning::ExcessInitializers, location, "initializer-string for char array is too long");
            }
            bytes = &bytes[..(count.min(length) * unit) as usize];
        }
        resolver.reset(arena, target.offset, self.extent(resolver, target));
        self.reach_in_array(resolver, target, bytes.len() as u64, location);
        resolver.push(arena, target.offset, bytes.len() as u64, EntryValue::Bytes(bytes, unit as u8));
        count
    }

    /// Handles one pair of braces. Returns the number of elements, for an array.
    fn initialize_list(&mut self, resolver: &mut Resolver<'a>, target: Target, list: &syntax::Initializer) -> u64 {
        let &syntax::Initializer::List(location, items) = list else { return 0 };
        if items.is_empty() {
            self.feature_of(Standard::C23, location, "an empty initializer");
            if self.unit.types.is_scalar(target.ty) {
                return self.initialize_whole(resolver, target, Expr::integer(0, Type::INT, location), location);
            }
        }
        if target.bits.is_none() {
            resolver.reset(self.context.arena, target.offset, self.extent(resolver, target));
        }
        // Two items for a complex number are its parts; one is its value.
        let mut root = target;
        if self.unit.types.is_complex(target.ty)
            && matches!(items, [_, _, ..] | [InitializerItem { value: syntax::Initializer::Numbers(_), .. }])
        {
            root.ty = self.unit.types.array_of(self.unit.types.element(target.ty), Length::Fixed(2));
            self.extension(Warning::ComplexComponentInit, location, "listing a complex number's parts is an extension");
        }
        let is_zero_idiom = warnings::is_zero_idiom(items, &self.context.names);
        let mut cursor =
            Cursor { frames: smallvec![Frame { target: root, index: 0 }], length: 0, is_full: false, is_zero_idiom };
        if !self.is_at_least(Standard::C99)
            && let Some(first) = items.iter().find_map(|item| item.designators.first())
        {
            self.extension(Warning::C99Designator, location_of(first), "a designator is a C99 extension");
        }
        for item in items {
            if let syntax::Initializer::Numbers(tokens) = item.value {
                self.place_numbers(resolver, &mut cursor, tokens, location);
                continue;
            }
            let Some(ranges) = self.designate(resolver, &mut cursor, item.designators) else {
                cursor.frames.truncate(1);
                continue;
            };
            let placed = match &item.value {
                syntax::Initializer::Expression(syntax) => {
                    let value = self.expression(syntax);
                    let fills_root =
                        matches!(value.kind, ExprKind::String(_)) || self.unit.types.vector(value.ty).is_some();
                    if fills_root
                        && cursor.length == 0
                        && item.designators.is_empty()
                        && self.initializes_whole(root.ty, &value)
                    {
                        cursor.length = self.initialize_whole(resolver, root, value, syntax.start());
                        cursor.frames[0].index = u64::MAX;
                        continue;
                    }
                    self.place_value(resolver, &mut cursor, value, syntax.start())
                        .inspect(|placed| self.inspect_initializer(syntax, placed.ty, placed.bits, location))
                }
                list => self.next_target(resolver, &mut cursor, list.start()).inspect(|&target| {
                    self.check_override(resolver, target, list.start());
                    self.check_inner_braces(root.ty, target, list);
                    self.initialize_list(resolver, target, list);
                    self.advance(&mut cursor);
                }),
            };
            if let Some(placed) = placed {
                if let [(stride, count)] = ranges[..] {
                    self.check_range_override(resolver, placed, stride, count, item.value.start());
                }
                self.repeat(resolver, placed, &ranges);
            }
        }
        if self.context.diagnostics.may_warn(Warning::MissingFieldInitializers) && !items.is_empty() {
            self.check_missing_fields(&cursor, location, items);
        }
        cursor.length
    }

    #[inline]
    fn place_value(
        &mut self,
        resolver: &mut Resolver<'a>,
        cursor: &mut Cursor,
        value: Expr<'a>,
        location: Location,
    ) -> Option<Target> {
        loop {
            let target = self.next_target(resolver, cursor, location)?;
            if self.initializes_whole(target.ty, &value) {
                self.check_override(resolver, target, location);
                self.initialize_whole(resolver, target, value, location);
                self.advance(cursor);
                return Some(target);
            }
            let mut frame = Frame { target, index: 0 };
            if self.part(&mut frame).is_none() {
                self.error(location, "initializer for aggregate with no elements requires explicit braces");
                return None;
            }
            if self.context.diagnostics.may_warn(Warning::MissingBraces) {
                self.check_elided_braces(cursor, target, location);
            }
            cursor.frames.push(frame);
        }
    }

    fn advance(&self, cursor: &mut Cursor) {
        if let Some(frame) = cursor.frames.last_mut() {
            let is_union = self.unit.types.record(frame.target.ty).is_some_and(|record| record.is_union);
            frame.index = if is_union { u64::MAX } else { frame.index.saturating_add(1) };
        }
    }

    /// The part that `frame` is at, once it has passed any unnamed bit-fields. A scalar is its own only part.
    #[inline]
    fn part(&self, frame: &mut Frame) -> Option<Target> {
        let (types, Frame { target, index }) = (&self.unit.types, *frame);
        let element = |ty: Type, count: u64, is_element: bool| {
            let offset = target.offset.checked_add(index.checked_mul(types.size(ty))?)?;
            (index < count && offset <= limits::OBJECT_SIZE).then_some(Target { ty, offset, bits: None, is_element })
        };
        match types.kind(target.ty) {
            TypeKind::Array(ty, Length::Fixed(count)) => element(ty, count, true),
            TypeKind::Array(ty, _) => element(ty, u64::MAX, true),
            TypeKind::Vector(ty, count) => element(ty, count.into(), false),
            TypeKind::Record(id) => loop {
                let field = types.records[id as usize].fields.get(frame.index as usize)?;
                if field.bits.is_none() || !field.name.is_empty() {
                    break Some(Target {
                        ty: field.ty,
                        offset: target.offset + field.offset,
                        bits: field.bits,
                        is_element: false,
                    });
                }
                frame.index += 1;
            },
            _ => (index == 0 || target.ty.is_error()).then_some(target),
        }
    }

    /// Leaves the aggregates that are full, and gives the next part.
    #[inline]
    fn next_target(&mut self, resolver: &mut Resolver<'a>, cursor: &mut Cursor, location: Location) -> Option<Target> {
        loop {
            let frame = cursor.frames.last_mut()?;
            if let Some(target) = self.part(frame) {
                self.enter_part(resolver, *frame, target, location);
                cursor.length = cursor.length.max(cursor.frames[0].index.saturating_add(1));
                return Some(target);
            }
            if cursor.frames.len() == 1 {
                if !std::mem::replace(&mut cursor.is_full, true) {
                    self.warn(
                        Warning::ExcessInitializers,
                        location,
                        format!("excess elements in initializer of {}", self.show(cursor.frames[0].target.ty)),
                    );
                }
                return None;
            }
            cursor.frames.pop();
            self.advance(cursor);
        }
    }

    /// The bytes that initializing all of `target` anew replaces.
    fn extent(&self, resolver: &Resolver, target: Target) -> u64 {
        match self.unit.types.kind(target.ty) {
            TypeKind::Array(_, Length::Unknown) => resolver.flexible_size,
            _ => self.unit.types.size(target.ty),
        }
    }

    /// Notes that the first `size` bytes of `array` are elements, in case it has no length of its own.
    #[inline]
    fn reach_in_array(&mut self, resolver: &mut Resolver, array: Target, size: u64, location: Location) {
        if !matches!(self.unit.types.kind(array.ty), TypeKind::Array(_, Length::Unknown)) {
            return;
        }
        if resolver.flexible_offset == Some(array.offset) {
            resolver.flexible_size = resolver.flexible_size.max(size);
        } else if !std::mem::replace(&mut resolver.has_stray_elements, true) {
            self.error(location, "initialization of flexible array member is not allowed");
        }
    }

    /// Choosing another member of a union drops what the last one was given.
    #[inline]
    fn enter_part(&mut self, resolver: &mut Resolver<'a>, frame: Frame, part: Target, location: Location) {
        let Target { ty, offset, .. } = frame.target;
        if part.is_element {
            self.reach_in_array(resolver, frame.target, part.offset - offset + self.unit.types.size(part.ty), location);
        }
        if !part.is_element
            && !self.discouraged.is_empty()
            && let Some(field) = self.unit.types.record(ty).and_then(|record| record.fields.get(frame.index as usize))
        {
            self.check_discouraged(syntax::Name { symbol: field.name, location }, field.location);
        }
        if self.unit.types.record(ty).is_some_and(|record| record.is_union)
            && resolver
                .union_members
                .insert((offset, self.unit.types.canonical(ty)), frame.index)
                .is_some_and(|old| old != frame.index)
        {
            self.check_override(resolver, frame.target, location);
            resolver.reset(self.context.arena, offset, self.unit.types.size(ty));
        }
    }

    /// Moves the cursor. For each range, it goes to the last element; the result has their strides and counts.
    fn designate(
        &mut self,
        resolver: &mut Resolver<'a>,
        cursor: &mut Cursor,
        designators: &[Designator],
    ) -> Option<Vec<(u64, u64)>> {
        let (mut ranges, mut elements) = (Vec::new(), 1u64);
        for (position, designator) in designators.iter().enumerate() {
            let location = location_of(designator);
            if position == 0 {
                resolver.has_designators = true;
                cursor.frames.truncate(1);
            } else {
                self.descend(resolver, cursor, location)?;
            }
            let ty = cursor.frames.last()?.target.ty;
            match *designator {
                Designator::Member(name) => {
                    for (step, &(index, _)) in self.member_path(ty, name)?.iter().rev().enumerate() {
                        if step > 0 {
                            self.descend(resolver, cursor, location)?;
                        }
                        cursor.frames.last_mut()?.index = index as u64;
                    }
                }
                Designator::Index(first, last) => {
                    let first = self.integer_constant(first, "array designator")?.0;
                    let last = match last {
                        Some(last) => {
                            self.extension(Warning::GnuDesignator, location, "a range of indices is a GNU extension");
                            self.integer_constant(last, "array designator")?.0
                        }
                        None => first,
                    };
                    let (frame, count) = (cursor.frames.last_mut()?, last.wrapping_sub(first).wrapping_add(1) as u64);
                    frame.index = u64::try_from(last).unwrap_or(u64::MAX);
                    elements = elements.saturating_mul(count);
                    let message = match self.part(frame) {
                        _ if !self.unit.types.is_array(ty) => {
                            format!("array designator cannot initialize non-array type {}", self.show(ty))
                        }
                        _ if first < 0 => format!("array designator value '{first}' is negative"),
                        _ if first > last => format!("array designator range [{first}, {last}] is empty"),
                        None => format!("array designator index ({last}) exceeds array bounds"),
                        _ if elements > limits::RANGE_ELEMENTS => format!(
                            "range designators cover more than the limit of {} elements",
                            limits::RANGE_ELEMENTS
                        ),
                        Some(element) => {
                            ranges.extend((count > 1).then(|| (self.unit.types.size(element.ty), count)));
                            continue;
                        }
                    };
                    self.error(location, message);
                    return None;
                }
            }
        }
        Some(ranges)
    }

    fn descend(&mut self, resolver: &mut Resolver<'a>, cursor: &mut Cursor, location: Location) -> Option<()> {
        let frame = cursor.frames.last_mut()?;
        let target = self.part(frame)?;
        self.enter_part(resolver, *frame, target, location);
        cursor.frames.push(Frame { target, index: 0 });
        Some(())
    }

    /// Gives the earlier elements of the ranges what `last` has been given, without evaluating it again.
    fn repeat(&mut self, resolver: &mut Resolver<'a>, last: Target, ranges: &[(u64, u64)]) {
        let Some((&(stride, count), outer)) = ranges.split_last() else { return };
        let mut rows = vec![last.offset - stride * (count - 1)];
        for &(stride, count) in outer {
            rows = rows.iter().flat_map(|&row| (0..count).map(move |index| row - index * stride)).collect();
        }
        let (arena, size) = (self.context.arena, self.unit.types.size(last.ty));
        let bit_field = if last.bits.is_some() { self.saved_value(resolver) } else { None };
        for (index, row) in rows.into_iter().enumerate() {
            let count = count - u64::from(index == 0);
            match bit_field {
                Some(value) => (0..count).for_each(|index| resolver.push(arena, row + index * stride, 0, value)),
                None => resolver.push(arena, row, 0, EntryValue::Repeat { from: last.offset, size, stride, count }),
            }
        }
    }

    /// The last entry's value in a form that can be used again. A bit-field has no bytes of its own to copy.
    fn saved_value(&mut self, resolver: &mut Resolver<'a>) -> Option<EntryValue<'a>> {
        let entry = resolver.entries.last_mut()?;
        let EntryValue::Expression(value, bits @ Some(_)) = entry.value else { return None };
        if self.function.is_none() || self.unit.evaluator(true, true).value(value).is_some() {
            return Some(entry.value);
        }
        let saved = ExprKind::Local(self.add_local(Symbol::EMPTY, value.ty, value.location));
        let saved = self.keep(Expr { kind: saved, ..*value });
        entry.value = EntryValue::Expression(self.keep(Expr { kind: ExprKind::Assign(saved, value), ..*value }), bits);
        Some(EntryValue::Expression(self.keep(Expr { kind: ExprKind::Load(saved), ..*value }), bits))
    }
}
