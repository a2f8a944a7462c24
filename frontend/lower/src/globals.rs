//! Symbols and static data.

use crate::*;
use ir::Linkage;
use sancc_options::{RelocationModel, Visibility};

impl<'l, 'a> Shared<'l, 'a> {
    /// Whether the global is emitted though nothing here refers to it.
    pub fn is_root(&self, id: GlobalId) -> bool {
        let global = &self.unit[id];
        if matches!(global.definition, Definition::None) || global.is_inline_only || global.owner.is_some() {
            return false;
        }
        let rare = global.attributes.rare();
        global.is_external || global.attributes.has(Attribute::USED) || rare.constructor.or(rare.destructor).is_some()
    }

    /// Variables are emitted in the order of their symbols, and a program that walks a named section sees that order.
    pub fn reserve_ordered_variables(&mut self) {
        let is_ordered = |&id: &GlobalId| {
            let global = &self.unit[id];
            matches!(global.definition, Definition::Data(_) | Definition::Tentative)
                && global.attributes.rare().section.is_some()
        };
        let mut ordered: Vec<GlobalId> = (0..self.unit.globals.len() as u32).map(GlobalId).filter(is_ordered).collect();
        ordered.sort_by_key(|&id| self.unit[id].order);
        for id in ordered {
            let unused = ir::Symbol::new_variable(".reserved", Linkage::External, 1, ir::Variable::default());
            self.reserved.insert(id, self.module.symbols.add(unused));
        }
    }

    #[inline]
    pub fn symbol(&mut self, id: GlobalId) -> SymbolId {
        if self.symbols[id.0 as usize].is_none() {
            self.symbols[id.0 as usize] = self.declare(id);
        }
        self.symbols[id.0 as usize]
    }

    /// The symbol for a direct call. An inline definition that must be inlined gets a local copy, so that its body can
    /// still call the external function of its name, as the C library's fortified functions do.
    pub fn callee_symbol(&mut self, id: GlobalId) -> SymbolId {
        let global = &self.unit[id];
        if !(global.is_inline_only
            && global.attributes.has(Attribute::ALWAYS_INLINE)
            && matches!(global.definition, Definition::Function(_)))
        {
            return self.symbol(id);
        }
        if !self.inline_copies.contains_key(&id) {
            let symbol = ir::Symbol::new(
                format!("{}.inline", self.name(global.name)),
                Linkage::Internal,
                self.symbol_kind(id, true),
            );
            let symbol = self.module.symbols.add(symbol);
            self.inline_copies.insert(id, symbol);
            self.pending.push((id, symbol));
        }
        self.inline_copies[&id]
    }

    fn declare(&mut self, id: GlobalId) -> SymbolId {
        let (global, types) = (&self.unit[id], &self.unit.types);
        let (attributes, rare) = (global.attributes, global.attributes.rare());
        // An inline copy of the C library's code would touch its private state, of which these runtimes know nothing.
        let is_library_copy = || {
            global.is_inline_only
                && self
                    .codegen
                    .sanitizers
                    .enabled
                    .intersects(Sanitizers::MEMORY | Sanitizers::THREAD | Sanitizers::OBJECT_BOUNDS)
                && self.context.sources.is_in_system_header(global.location)
        };
        let is_inlined = self.codegen.optimization.optimizes()
            && !attributes.has(Attribute::ALWAYS_INLINE | Attribute::NOINLINE)
            && !is_library_copy();
        let is_defined = !matches!(global.definition, Definition::None) && (!global.is_inline_only || is_inlined);
        let may_be_common = matches!(global.definition, Definition::Tentative)
            && !global.is_thread_local
            && rare.section.is_none()
            && !attributes.has(Attribute::NOCOMMON);
        let linkage = match () {
            () if global.name.is_empty() => Linkage::Private,
            () if is_defined && !global.is_external => Linkage::Internal,
            () if is_defined && global.is_inline_only => Linkage::AvailableExternally,
            () if attributes.has(Attribute::WEAK) => Linkage::Weak,
            () if attributes.has(Attribute::WEAK_IMPORT) && !is_defined && global.is_external => Linkage::Weak,
            () if may_be_common && (self.language.common_symbols || attributes.has(Attribute::COMMON)) => {
                // A common symbol would go among the small variables.
                if self.codegen.layout.is_large(types.size(global.ty)) { Linkage::Weak } else { Linkage::Common }
            }
            () => Linkage::External,
        };
        let name = match (global.label, global.owner) {
            _ if global.name.is_empty() => ".compoundliteral".to_owned(),
            (None, Some(owner)) => format!("{}.{}", self.name(self.unit[owner].name), self.name(global.name)),
            (label, _) => self.name(label.unwrap_or(global.name)),
        };
        let is_emitted = is_defined && !global.is_inline_only;
        let mut symbol = ir::Symbol::new(name, linkage, self.symbol_kind(id, is_defined));
        if !linkage.is_local() {
            symbol.visibility = attributes.visibility.unwrap_or(if is_emitted {
                self.codegen.default_visibility
            } else {
                Visibility::Default
            });
            let is_in_executable = is_emitted && self.codegen.relocation_model != RelocationModel::Pic;
            let is_copied = self.codegen.direct_external_data == Some(true)
                && self.codegen.relocation_model != RelocationModel::Pic
                && symbol.variable().is_some_and(|variable| variable.thread_local.is_none());
            symbol.is_dso_local = (symbol.visibility != Visibility::Default || is_in_executable || is_copied)
                && (is_emitted || linkage != Linkage::Weak);
        }
        symbol.alignment = match attributes.alignment {
            own if is_emitted && types.function(global.ty).is_some() => own.max(self.codegen.function_alignment).max(1),
            0 if types.function(global.ty).is_some() => 1,
            0 if is_emitted && rare.section.is_none() => {
                types.alignment(global.ty).max(types.least_variable_alignment(global.ty))
            }
            0 => types.alignment(global.ty),
            alignment => alignment,
        };
        (symbol.is_used, symbol.is_retained) =
            (is_emitted && attributes.has(Attribute::USED), is_emitted && attributes.has(Attribute::RETAIN));
        // Darwin's linker drops whatever it is not told to keep, so there `used` speaks to it too.
        symbol.is_retained |= symbol.is_used && self.codegen.target.machine.is_darwin();
        symbol.section = rare.section.map(str::to_owned);
        let existing =
            self.module.symbols.find(&symbol.name).filter(|_| global.owner.is_none() && !global.name.is_empty());
        let symbol = match existing {
            Some(existing) if !is_defined || self.claimed.contains(&existing) => return existing,
            Some(existing) => {
                self.module.symbols[existing] = symbol;
                existing
            }
            None => match self.reserved.get(&id) {
                Some(&place) => {
                    self.module.symbols.replace(place, symbol);
                    place
                }
                None => self.module.symbols.add(symbol),
            },
        };
        if is_defined {
            self.claimed.insert(symbol);
            self.pending.push((id, symbol));
            self.module
                .constructors
                .extend(rare.constructor.map(|priority| ir::Initializer { priority, function: symbol }));
            self.module
                .destructors
                .extend(rare.destructor.map(|priority| ir::Initializer { priority, function: symbol }));
        } else if self.module.has_btf() {
            self.describe_declaration(id, symbol);
        }
        symbol
    }

    fn symbol_kind(&mut self, id: GlobalId, is_defined: bool) -> ir::SymbolKind {
        let (global, types) = (&self.unit[id], &self.unit.types);
        if types.function(global.ty).is_some() {
            let ty = global.attributes.rare().full_type.unwrap_or(global.ty);
            let mut signature = self.convention(ty, self.features_of(global).vector_bits()).signature.clone();
            if global.attributes.has(Attribute::MALLOC)
                && types.function(global.ty).is_some_and(|function| types.is_pointer(function.result))
            {
                std::sync::Arc::make_mut(&mut signature).results[0].no_alias = true;
            }
            return ir::SymbolKind::Function(ir::FunctionSymbol {
                signature,
                attributes: self.function_attributes(global, is_defined),
                is_defined: false,
            });
        }
        let rare = global.attributes.rare();
        let model = match rare.tls_model.or(self.codegen.tls_model) {
            Some("local-dynamic") => ir::TlsModel::LocalDynamic,
            Some("initial-exec") => ir::TlsModel::InitialExec,
            Some("local-exec") => ir::TlsModel::LocalExec,
            _ => ir::TlsModel::GeneralDynamic,
        };
        let is_common = matches!(global.definition, Definition::Tentative)
            && (self.language.common_symbols || global.attributes.has(Attribute::COMMON));
        ir::SymbolKind::Variable(ir::Variable {
            declared_size: if types.is_complete(global.ty) { types.size(global.ty) } else { 0 },
            // A BPF loader sets the volatile ones in `.rodata`, whose values the verifier then relies on.
            is_constant: global.ty.has(Qualifiers::CONST)
                && (types.target.is_verified || !global.ty.has(Qualifiers::VOLATILE | Qualifiers::ATOMIC))
                && !is_common,
            thread_local: global.is_thread_local.then_some(model),
            no_sanitize: self
                .exemptions_of(global, sancc_options::EntityKind::Global)
                .intersects(Sanitizers::ADDRESS | Sanitizers::HWADDRESS)
                || global.attributes.has(Attribute::DISABLE_SANITIZER_INSTRUMENTATION),
            ..Default::default()
        })
    }

    /// Defines anything but a function that has a body in the source.
    pub fn define(&mut self, id: GlobalId, symbol: SymbolId) {
        let data = match self.unit[id].definition {
            Definition::Alias(target) => {
                return self.module.symbols[symbol].kind = ir::SymbolKind::Alias(self.symbol(target));
            }
            Definition::Indirect(resolver) => {
                return self.module.symbols[symbol].kind = ir::SymbolKind::Indirect(self.symbol(resolver));
            }
            Definition::Operation(op) => return self.define_operation(op, symbol),
            Definition::Data(data) => self.data(data),
            _ => ir::Data::zeros(self.unit.types.size(self.unit[id].ty)),
        };
        let debug = self.describe_global(id);
        if let Some(variable) = self.module.symbols[symbol].variable_mut() {
            (variable.data, variable.debug) = (Some(data), debug);
        }
    }

    fn data(&mut self, source: &StaticData<'a>) -> ir::Data {
        let (mut data, mut position) = (ir::Data::default(), 0);
        let fill = |data: &mut ir::Data, from: u64, to: u64| {
            let bytes = &source.bytes[source.bytes.len().min(from as usize)..source.bytes.len().min(to as usize)];
            let bytes = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
            data.push_bytes(bytes);
            data.push_zeros(to - from - bytes.len() as u64);
        };
        for relocation in source.relocations {
            fill(&mut data, position, relocation.offset);
            position = relocation.offset + relocation.size;
            data.push(match relocation.value {
                Constant::Address(base, addend) => ir::Piece::Address { target: self.address_of(base), addend },
                Constant::LabelDifference(plus, minus) => ir::Piece::Difference {
                    plus: self.address_of(Base::Label(plus)),
                    minus: self.address_of(Base::Label(minus)),
                    addend: 0,
                    size: relocation.size as u8,
                },
                _ => unreachable!("a number needs no relocation"),
            });
        }
        fill(&mut data, position, source.size);
        data
    }

    pub fn address_of(&mut self, base: Base<'a>) -> ir::Address {
        match base {
            Base::Global(id) => ir::Address::Symbol(self.symbol(id)),
            Base::String(bytes, unit) => ir::Address::Symbol(self.string(bytes, unit)),
            Base::Label(id) => ir::Address::Label(self.labels[&id].0, self.labels[&id].1),
        }
    }

    /// A constant that may share its storage.
    pub fn string(&mut self, bytes: &'l [u8], alignment: u8) -> SymbolId {
        *self.strings.entry((bytes, alignment)).or_insert_with(|| {
            let variable = ir::Variable {
                data: Some(ir::Data::bytes(bytes)),
                is_constant: true,
                is_mergeable: true,
                ..Default::default()
            };
            self.module.symbols.add(ir::Symbol::new_variable(".str", Linkage::Private, alignment.into(), variable))
        })
    }
}
