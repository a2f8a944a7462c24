//! Structures, unions and enumerations (C17 6.7.2.1 to 6.7.2.3).

use super::Prototype;
use crate::warnings::declarations::Subject;
use crate::*;
use rustc_hash::FxHashMap;
use syntax::{BaseType, Declaration, InitDeclarator, Name, Storage};

#[derive(Clone, Copy, PartialEq, Eq)]
enum TagKind {
    Struct,
    Union,
    Enum,
}

impl<'a> Sema<'_, 'a> {
    /// Finds or declares a tag. A definition, or a tag that stands alone, looks only in the current scope.
    /// C23 lets a definition be repeated: that gives a type to fill in, and the one that the tag goes on naming.
    fn tag(&mut self, name: Name, kind: TagKind, is_local: bool, is_definition: bool) -> (Type, Option<Type>) {
        let found = if is_local {
            self.scopes.find_here(Namespace::Tag, name.symbol)
        } else {
            Some(self.scopes.find(Namespace::Tag, name.symbol))
        };
        let (Name { symbol: mut tag, location }, mut repeated) = (name, None);
        if let Some(scope::Binding { entity: Entity::Type(ty), location, .. }) = found {
            let (old_kind, is_defined) = match self.unit.types.kind(ty) {
                TypeKind::Enum(id) => (TagKind::Enum, self.unit.types.enums[id as usize].is_defined),
                _ => self.unit.types.record(ty).map_or((kind, false), |it| {
                    (if it.is_union { TagKind::Union } else { TagKind::Struct }, it.is_complete || it.is_being_defined)
                }),
            };
            if old_kind != kind {
                self.report_clash("use of '{}' with tag type that does not match previous declaration", name, location);
            } else if is_definition && is_defined && self.is_at_least(Standard::C23) && self.unit.types.is_complete(ty)
            {
                repeated = Some(ty);
            } else if is_definition && is_defined {
                self.report_clash("redefinition of '{}'", name, location);
            } else {
                if !is_local {
                    self.check_discouraged(name, location);
                }
                return (ty, None);
            }
            if repeated.is_none() {
                tag = Symbol::EMPTY;
            }
        }
        let types = &mut self.unit.types;
        let ty = if kind == TagKind::Enum {
            types.enums.push(Enum { tag, location, ..Enum::default() });
            types.tagged(TypeKind::Enum(types.enums.len() as u32 - 1))
        } else {
            types.records.push(Record { tag, location, is_union: kind == TagKind::Union, ..Record::default() });
            types.tagged(TypeKind::Record(types.records.len() as u32 - 1))
        };
        if repeated.is_some() {
            return (ty, repeated);
        }
        let has_compatible_types = is_definition && self.is_at_least(Standard::C23);
        if matches!(self.prototype, Prototype::Declaration | Prototype::Definition)
            && (!tag.is_empty() || kind == TagKind::Enum)
            && !has_compatible_types
        {
            self.warn(
                Warning::Visibility,
                location,
                format!("declaration of {} will not be visible outside of this function", self.show(ty)),
            );
        }
        self.scopes.bind(Namespace::Tag, tag, Entity::Type(ty), location);
        (ty, None)
    }

    /// The type that a definition stands for.
    fn defined_type(&mut self, tag: Name, ty: Type, repeated: Option<Type>) -> Type {
        let Some(earlier) = repeated else { return ty };
        if !self.unit.types.repeats_definition(earlier, ty) {
            let location = self.scopes.find(Namespace::Tag, tag.symbol).location;
            self.report_clash("redefinition of '{}' with other contents", tag, location);
        }
        earlier
    }

    #[inline]
    pub(crate) fn record_type(&mut self, syntax: &syntax::Record) -> Type {
        // Most only name one that is complete.
        if syntax.members.is_none()
            && !syntax.stands_alone
            && let scope::Binding { entity: Entity::Type(ty), location, .. } =
                self.scopes.find(Namespace::Tag, syntax.tag.symbol)
            && self.unit.types.record(ty).is_some_and(|record| record.is_complete && record.is_union == syntax.is_union)
        {
            self.check_discouraged(syntax.tag, location);
            return ty;
        }
        self.declared_record_type(syntax)
    }

    #[inline(never)]
    fn declared_record_type(&mut self, syntax: &syntax::Record) -> Type {
        let kind = if syntax.is_union { TagKind::Union } else { TagKind::Struct };
        let (ty, repeated) =
            self.tag(syntax.tag, kind, syntax.members.is_some() || syntax.stands_alone, syntax.members.is_some());
        let TypeKind::Record(id) = self.unit.types.kind(ty) else { return ty };
        let Some(declarations) = syntax.members else {
            if let Some(given) = self.pragma_attributes.for_records {
                let record = &mut self.unit.types.records[id as usize];
                record.is_relocatable |= !record.is_complete && given.has(Attribute::PRESERVE_ACCESS_INDEX);
            }
            // As in clang, the definition takes on the attributes of a declaration before it.
            if !syntax.attributes.is_empty() && !self.unit.types.records[id as usize].is_complete {
                let earlier = self.declared_records.remove(&id).unwrap_or_default();
                let attributes = self.record_attributes(earlier, syntax.attributes);
                self.note_discouraged_tag(syntax.tag, attributes);
                self.declared_records.insert(id, attributes);
            }
            return ty;
        };
        let (location, record) = (syntax.tag.location, &mut self.unit.types.records[id as usize]);
        (record.is_being_defined, record.location) = (true, location);
        let first_inner = self.unit.types.records.len();
        let (outer, first) = (std::mem::replace(&mut self.prototype, Prototype::Members), self.pending_members.len());
        self.within_declaration(self.discouragement(syntax.attributes), |sema| {
            for declaration in declarations {
                sema.within_declaration(sema.discouragement_of(declaration), |sema| {
                    sema.member_declaration(declaration)
                });
            }
        });
        self.prototype = outer;
        let earlier = self.declared_records.remove(&id).unwrap_or_default();
        let attributes = self.record_attributes(earlier, syntax.attributes);
        let attributes = self.with_pragma_attributes(self.pragma_attributes.for_records, attributes);
        self.note_discouraged_tag(syntax.tag, attributes);
        self.apply_bpf_attributes(id, first_inner, attributes);
        let mut pending = std::mem::take(&mut self.pending_members);
        let members = &mut pending[first..];
        let count = members.len();
        if !members.iter().all(|member| self.claim_names(&member.field, id)) {
            let mut seen = FxHashMap::default();
            members.iter().for_each(|member| self.check_unique(&member.field, &mut seen));
        }
        for (index, member) in members.iter_mut().enumerate() {
            member.is_packed |= attributes.has(Attribute::PACKED);
            member.field.is_packed = member.is_packed;
            self.note_tags(Tagged::Member(id, index), member.tags);
            if !self.unit.types.is_complete(member.field.ty) && index + 1 < count && !syntax.is_union {
                member.field.ty =
                    self.invalid(member.field.location, "flexible array member is not at the end of the struct").ty;
            }
        }
        self.unit.types.records[id as usize].has_flexible_member = self.check_members(members, syntax);
        self.check_attributes([syntax.attributes, &[]], Subject::RECORD, ty);
        let rules = LayoutRules {
            pack: Some(self.pragmas.pack_at(syntax.position))
                .filter(|&pack| pack != 0)
                .unwrap_or(self.language.pack_limit),
            explicit_alignment: attributes.alignment.max(self.leading_alignment(syntax.leading)),
            is_microsoft: attributes.has(Attribute::MS_STRUCT)
                || self.language.microsoft_layout
                || self.pragmas.has_microsoft_layout_at(syntax.position),
        };
        self.unit.types.lay_out(id, members, rules);
        pending.truncate(first);
        self.pending_members = pending;
        let record = &mut self.unit.types.records[id as usize];
        (record.may_alias, record.may_be_unused) =
            (attributes.has(Attribute::MAY_ALIAS), attributes.has(Attribute::UNUSED));
        if attributes.has(Attribute::TRANSPARENT_UNION) {
            self.make_transparent(id, location);
        }
        if self.unit.types.size(ty) > limits::OBJECT_SIZE {
            self.error(location, format!("{} is too large; the limit is {} bytes", self.show(ty), limits::OBJECT_SIZE));
            self.unit.types.lay_out(id, &[], LayoutRules::default());
        }
        self.defined_type(syntax.tag, ty, repeated)
    }

    pub(crate) fn make_transparent(&mut self, id: u32, location: Location) {
        let (types, record) = (&self.unit.types, &self.unit.types.records[id as usize]);
        let fits = record.fields.first().is_some_and(|first| types.is_integer(first.ty) || types.is_pointer(first.ty));
        if record.is_union && fits && record.fields.iter().all(|field| types.size(field.ty) == record.size) {
            self.unit.types.records[id as usize].is_transparent = true;
        } else {
            self.warn(
                Warning::IgnoredAttributes,
                location,
                "transparent_union needs members of one size; attribute ignored",
            );
        }
    }

    fn member_declaration(&mut self, declaration: &Declaration) {
        let Declaration::Names(specifiers, declarators) = *declaration else {
            return self.nameless_declaration(declaration);
        };
        if specifiers.storage != Storage::None
            || specifiers.is_auto
            || specifiers.is_inline
            || specifiers.is_thread_local
        {
            self.error(specifiers.location, "a member cannot have a storage class or function specifier");
        }
        self.extensions += u32::from(specifiers.is_extension);
        let (base, attributes) = (self.base_type(specifiers), self.specifier_attributes(specifiers));
        match specifiers.base {
            _ if !specifiers.alignments.is_empty() && declarators.iter().any(|item| item.width.is_some()) => {
                self.error(specifiers.location, "'_Alignas' cannot be applied to a bit-field")
            }
            _ if !specifiers.alignments.is_empty()
                && (1..self.unit.types.alignment(base)).contains(&attributes.alignment)
                && declarators.iter().any(|item| item.declarator.derivations.is_empty()) =>
            {
                self.error(specifiers.location, "requested alignment is less than the minimum alignment of the type")
            }
            _ if !declarators.is_empty() => {
                declarators.iter().for_each(|item| self.add_member(base, specifiers, attributes, item))
            }
            BaseType::Record(record) if record.tag.symbol.is_empty() => {
                self.feature_of(Standard::C11, specifiers.location, "an anonymous struct or union");
                let declarator = syntax::Declarator { name: record.tag, ..Default::default() };
                let item = InitDeclarator { declarator, asm_label: None, initializer: None, width: None };
                self.add_member(base, &Default::default(), attributes, &item);
            }
            // Microsoft lets a tag or a typedef's name stand for an anonymous member.
            _ if self.language.microsoft_extensions && self.unit.types.record(base).is_some() => {
                let name = Name { symbol: Symbol::EMPTY, location: specifiers.location };
                let declarator = syntax::Declarator { name, ..Default::default() };
                let item = InitDeclarator { declarator, asm_label: None, initializer: None, width: None };
                self.add_member(base, &Default::default(), attributes, &item);
            }
            BaseType::Enum(enumeration) if enumeration.tag.symbol.is_empty() => {}
            _ => self.extension(
                Warning::MissingDeclarations,
                specifiers.location,
                "declaration does not declare anything",
            ),
        }
        self.extensions -= u32::from(specifiers.is_extension);
    }

    fn add_member(
        &mut self,
        base: Type,
        specifiers: &syntax::Specifiers,
        shared: Attributes<'a>,
        item: &InitDeclarator,
    ) {
        let Name { symbol: name, location } = item.declarator.name;
        let ty = self.declarator_type(base, specifiers, &item.declarator);
        let mut ty = self.with_written_abi(ty, specifiers.attributes, &item.declarator, false);
        self.check_attributes([specifiers.attributes, item.declarator.attributes], Subject::MEMBER, ty);
        let attributes = self.attributes(shared, item.declarator.attributes);
        ty = self.with_noreturn(ty, attributes);
        self.refuse_segment(ty, location);
        let types = &self.unit.types;
        if types.function(ty).is_some() {
            ty = self.invalid(location, format!("field '{}' declared as a function", self.name(name))).ty;
        } else if !types.is_complete(ty) && !types.is_array(ty) {
            ty = self.invalid(location, format!("field has incomplete type {}", self.show(ty))).ty;
        } else if types.is_variably_modified(ty) {
            ty = self.invalid(location, "members must have a constant size").ty;
        }
        let width = item.width.and_then(|width| self.bit_field_width(width, ty, item.declarator.name));
        self.note_if_discouraged(location, attributes);
        let counted_by = attributes.rare().counted_by;
        if let Some(counter) =
            counted_by.filter(|_| !matches!(self.unit.types.kind(ty), TypeKind::Array(_, Length::Unknown)))
        {
            self.error(counter.location, "'counted_by' applies only to a flexible array member");
        }
        self.pending_members.push(MemberDeclaration {
            field: Field { name, ty, location, counted_by: counted_by.map(|name| name.symbol), ..Field::default() },
            width,
            is_packed: attributes.has(Attribute::PACKED),
            explicit_alignment: attributes.alignment,
            tags: attributes.rare().tags,
        });
    }

    fn bit_field_width(&mut self, syntax: &syntax::Expr, ty: Type, name: Name) -> Option<u32> {
        let (width, _) = self.integer_constant(syntax, "bit-field width")?;
        let message = match self.unit.types.width_of(ty).filter(|_| !ty.has(Qualifiers::ATOMIC)) {
            None => format!("bit-field has non-integral type {}", self.show(ty)),
            Some(_) if width < 0 => format!("bit-field has negative width ({width})"),
            Some(_) if width == 0 && !name.symbol.is_empty() => {
                format!("named bit-field '{}' has zero width", self.name(name.symbol))
            }
            Some(integer) if width > integer.bits.into() => {
                format!("width of bit-field ({width} bits) exceeds the width of its type ({} bits)", integer.bits)
            }
            Some(_) => return Some(width as u32),
        };
        self.error(name.location, message);
        None
    }

    /// Says whether the member's names are new to the record.
    #[inline]
    fn claim_names(&mut self, field: &Field, record: u32) -> bool {
        if !field.name.is_empty() {
            return self.member_owners.set(field.name, record) != record;
        }
        let inner = self.unit.types.record(field.ty).map_or(&[][..], |inner| inner.fields);
        inner.iter().all(|field| self.claim_names(field, record))
    }

    fn check_unique(&mut self, field: &Field, seen: &mut FxHashMap<Symbol, Location>) {
        if field.name.is_empty() {
            self.unit
                .types
                .record(field.ty)
                .map_or(&[][..], |record| record.fields)
                .iter()
                .for_each(|inner| self.check_unique(inner, seen));
        } else if let Some(earlier) = seen.insert(field.name, field.location) {
            self.report_clash("duplicate member '{}'", Name { symbol: field.name, location: field.location }, earlier);
        }
    }

    pub(crate) fn enum_type(&mut self, syntax: &syntax::Enum) -> Type {
        let (is_definition, count) = (syntax.enumerators.is_some(), self.unit.types.enums.len());
        let (ty, repeated) =
            self.tag(syntax.tag, TagKind::Enum, is_definition || syntax.underlying.is_some(), is_definition);
        let TypeKind::Enum(id) = self.unit.types.kind(ty) else { return ty };
        let index = id as usize;
        if let Some(specifiers) = syntax.underlying {
            if !self.is_at_least(Standard::C23) {
                let message = "an enumeration's fixed type is an extension before C23";
                self.extension(Warning::FixedEnumExtension, specifiers.location, message);
            }
            let written = self.base_type(specifiers);
            let fixed = self.unit.types.canonical(written).bare();
            if !matches!(self.unit.types.kind(fixed), TypeKind::Integer(_)) {
                self.error(specifiers.location, format!("{} is an invalid underlying type", self.show(written)));
            } else if self.unit.types.enums[index].underlying.replace(fixed).is_some_and(|old| old != fixed) {
                self.error(specifiers.location, "enumeration redeclared with a different underlying type");
            }
        }
        let Some(enumerators) = syntax.enumerators else {
            if self.unit.types.enums.len() > count && syntax.underlying.is_none() {
                self.extension(
                    Warning::Pedantic,
                    syntax.tag.location,
                    "ISO C wants an enumeration defined before it is named",
                );
            }
            return ty;
        };
        let fixed = self.unit.types.integer(ty);
        self.unit.types.enums[index].is_defined = true;
        self.unit.types.enums[index].enumerators.reserve_exact(enumerators.len());
        let (mut lowest, mut highest, mut next) = (0, 0, 0i128);
        let mut previous_type = Type::INT;
        let first_meanings = repeated.map(|_| {
            Vec::from_iter(
                enumerators.iter().map(|it| (it.name, self.scopes.find(Namespace::Ordinary, it.name.symbol).entity)),
            )
        });
        for (position, enumerator) in (0..).zip(enumerators) {
            let written = enumerator.value.and_then(|value| self.integer_constant(&value, "enumerator value"));
            let exact = written.map_or(next, |written| written.0);
            let value = fixed.map_or(exact, |integer| integer.wrap(exact));
            if value != exact && (written.is_none() || self.is_at_least(Standard::C23)) {
                self.error(
                    enumerator.name.location,
                    format!("enumerator value {exact} is not representable in the underlying type"),
                );
            }
            let own_type = match fixed {
                Some(_) => ty,
                None if i32::try_from(value).is_ok() => Type::INT,
                None => written
                    .map_or(if i64::try_from(value).is_ok() { Type::LONG } else { Type::UNSIGNED_LONG }, |written| {
                        written.1
                    }),
            };
            if own_type != Type::INT && fixed.is_none() {
                self.check_large_enumerator(enumerator, value, previous_type);
            }
            previous_type = own_type;
            self.check_shadowing_by_enumerator(enumerator.name);
            self.unit.types.enums[index].enumerators.push((enumerator.name.symbol, value));
            let attributes = self.attributes(Attributes::default(), enumerator.attributes);
            if attributes.has(Attribute::UNUSED | Attribute::DEPRECATED | Attribute::UNAVAILABLE) {
                self.spare_names.push(enumerator.name.symbol);
            }
            self.note_if_discouraged(enumerator.name.location, attributes);
            let bind = if repeated.is_some() { Self::bind } else { Self::bind_unique };
            bind(self, enumerator.name, Entity::Enumerator(id, position, own_type));
            (lowest, highest, next) = (value.min(lowest), value.max(highest), value.wrapping_add(1));
        }
        let attributes = self.attributes(Attributes::default(), syntax.attributes);
        self.note_discouraged_tag(syntax.tag, attributes);
        self.unit.types.enums[index].may_be_unused = attributes.has(Attribute::UNUSED);
        // The enumerators share in what is said of their enumeration.
        for enumerator in enumerators.iter().filter(|_| attributes.has(Attribute::DISCOURAGED)) {
            self.discouraged.entry(enumerator.name.location).or_insert(attributes);
        }
        let opens =
            |it: &syntax::Attribute| self.is_attribute(it, "flag_enum") || self.is_attribute(it, "enum_extensibility");
        self.unit.types.enums[index].is_open = syntax.attributes.iter().any(opens);
        let is_packed = attributes.has(Attribute::PACKED) || self.language.short_enums;
        if fixed.is_none() {
            let mut candidates = [8, 16, 32, 64]
                .into_iter()
                .filter(|&bits| is_packed || bits >= 32)
                .filter_map(|bits| Types::integer_of(bits, lowest < 0));
            let smallest = candidates
                .find(|&ty| {
                    self.unit
                        .types
                        .integer(ty)
                        .is_some_and(|it| it.wrap(lowest) == lowest && it.wrap(highest) == highest)
                })
                .unwrap_or(Type::LONG_LONG);
            if lowest < 0 && highest > i64::MAX.into() {
                self.extension(Warning::EnumTooLarge, syntax.tag.location, "no integer type holds all of these values");
            }
            let underlying = self.apply_type_attributes(smallest, syntax.attributes);
            self.unit.types.enums[index].underlying =
                Some(if self.unit.types.is_integer(underlying) { underlying } else { smallest });
            // Once the type is complete, the constants that do not fit `int` have it.
            for (position, enumerator) in enumerators.iter().enumerate() {
                if i32::try_from(self.unit.types.enums[index].enumerators[position].1).is_err() {
                    self.bind(enumerator.name, Entity::Enumerator(id, position as u32, smallest));
                }
            }
        }
        self.check_attributes([syntax.attributes, &[]], Subject::ENUM, ty);
        if syntax.attributes.iter().any(|attribute| self.is_attribute(attribute, "flag_enum")) {
            self.check_flag_enum(id, enumerators);
        }
        for (name, entity) in first_meanings.into_iter().flatten().filter(|meaning| meaning.1 != Entity::None) {
            self.bind(name, entity);
        }
        self.defined_type(syntax.tag, ty, repeated)
    }
}
