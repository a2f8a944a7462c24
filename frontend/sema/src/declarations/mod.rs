//! Declarations (C17 6.7): typedefs and local variables here, and the rest in the modules below.

mod call_attributes;
mod declarators;
mod functions;
mod globals;
mod mangling;
mod overloads;
mod tags;

pub use call_attributes::PassedSize;
pub(crate) use call_attributes::{CallCondition, Consequence};
pub(crate) use declarators::Prototype;

use crate::*;
use sancc_options::{Abilities, VaList};
use sancc_preprocess::TokenKind;
use syntax::{BaseType, Declaration, InitDeclarator, Name, Specifiers, Storage};

/// One declarator with all that is known about it before its initializer.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'d, 'a> {
    pub name: Name,
    pub ty: Type,
    pub attributes: Attributes<'a>,
    pub specifiers: &'d Specifiers<'d>,
    pub declarator: &'d syntax::Declarator<'d>,
    pub label: Option<Symbol>,
    pub initializer: Option<&'d syntax::Initializer<'d>>,
    /// The initializer, if it has been checked already to infer the type.
    pub inferred: Option<&'a Expr<'a>>,
}

impl<'a> Sema<'_, 'a> {
    pub(crate) fn predeclare_types(&mut self) -> Vec<Symbol> {
        let members = [
            ("gp_offset", Type::UNSIGNED),
            ("fp_offset", Type::UNSIGNED),
            ("overflow_arg_area", Type::VOID_POINTER),
            ("reg_save_area", Type::VOID_POINTER),
        ];
        let members = members.map(|(name, ty)| MemberDeclaration {
            field: Field { name: self.context.names.intern(name.as_bytes()), ty, ..Field::default() },
            ..Default::default()
        });
        let types = &mut self.unit.types;
        types.records.push(Record { tag: self.context.names.intern(b"__va_list_tag"), ..Record::default() });
        types.lay_out(0, &members, LayoutRules::default());
        let record = types.tagged(TypeKind::Record(0));
        let va_list;
        (va_list, self.va_list) = match types.target.types.va_list {
            VaList::Pointer => (Type::VOID_POINTER, Type::VOID_POINTER),
            VaList::SystemV => (types.array_of(record, Length::Fixed(1)), types.pointer_to(record)),
        };
        let predeclared = [
            ("__builtin_va_list", va_list),
            ("__builtin_ms_va_list", types.pointer_to(Type::CHAR)),
            ("__int128_t", Type::INT128),
            ("__uint128_t", Type::UNSIGNED_INT128),
        ];
        let microsoft = self.language.microsoft_extensions.then_some(("__wchar_t", self.wide_character()));
        let declare = |(name, ty): (&str, Type)| {
            let name = self.context.names.intern(name.as_bytes());
            self.scopes.bind(Namespace::Ordinary, name, Entity::Type(ty), Location::NONE);
            name
        };
        predeclared.into_iter().chain(microsoft).map(declare).collect()
    }

    /// In a function, appends what must run to the pending statements.
    pub(crate) fn declaration(&mut self, declaration: &Declaration) {
        self.within_declaration(self.discouragement_of(declaration), |sema| sema.declare_names(declaration));
    }

    fn declare_names(&mut self, declaration: &Declaration) {
        let Declaration::Names(specifiers, declarators) = *declaration else {
            return self.nameless_declaration(declaration);
        };
        let per_thread;
        let specifiers = if self.language.declspec && self.has_declspec(specifiers.attributes, "thread") {
            per_thread = Specifiers { is_thread_local: true, ..*specifiers };
            &per_thread
        } else {
            specifiers
        };
        self.extensions += u32::from(specifiers.is_extension);
        let lengths = self.pending_lengths.len();
        let is_inferred = matches!(specifiers.base, BaseType::Keyword(TokenKind::AutoType))
            || (specifiers.is_auto && !specifiers.has_type() && self.is_at_least(Standard::C23));
        let base = if is_inferred || (declarators.is_empty() && !specifiers.has_type()) {
            Type::ERROR
        } else {
            self.base_type(specifiers)
        };
        let shared = self.specifier_attributes(specifiers);
        if declarators.is_empty() {
            self.check_bare_specifiers(specifiers);
        }
        for item in declarators {
            let name = item.declarator.name;
            let inferred = is_inferred.then(|| self.inferred_value(item)).map(|value| self.keep(value));
            let mut ty = match inferred {
                Some(value) => {
                    let ty = self.checked_depth(value.ty, name.location);
                    self.qualify(ty, specifiers.qualifiers, name.location)
                }
                None => self.declarator_type(base, specifiers, &item.declarator),
            };
            ty = self.with_written_abi(
                ty,
                specifiers.attributes,
                &item.declarator,
                specifiers.storage != Storage::Typedef,
            );
            if specifiers.is_constexpr {
                ty = self.unit.types.qualified(ty, Qualifiers::CONST);
            }
            let attributes = match self.unit.types.function(ty) {
                Some(_) => {
                    let attributes = self.function_attributes(shared, base, &item.declarator);
                    self.call_attributes(attributes, ty, specifiers, &item.declarator)
                }
                None => {
                    let own = self.attributes(shared, item.declarator.attributes);
                    let is_global = specifiers.storage != Storage::Typedef
                        && (self.function.is_none() || matches!(specifiers.storage, Storage::Static | Storage::Extern));
                    if is_global { self.with_pragma_attributes(self.pragma_attributes.for_globals, own) } else { own }
                }
            };
            let label = item.asm_label.and_then(|label| self.text_of(label)).map(|text| match specifiers.storage {
                Storage::Register => self.context.names.intern(text.as_bytes()),
                _ => self.symbol_label(text),
            });
            self.run_pending_lengths(lengths);
            let ty = if specifiers.storage == Storage::Typedef { ty } else { self.with_noreturn(ty, attributes) };
            let InitDeclarator { ref declarator, initializer, .. } = *item;
            self.declare(Declared { name, ty, attributes, specifiers, declarator, label, initializer, inferred });
            self.declaration_warnings.array_parameters.clear();
        }
        self.run_pending_lengths(lengths);
        self.extensions -= u32::from(specifiers.is_extension);
    }

    pub(crate) fn nameless_declaration(&mut self, declaration: &Declaration) {
        match *declaration {
            Declaration::StaticAssert { location, condition, message } => {
                self.feature_of(Standard::C11, location, "'_Static_assert'");
                if message.is_none() && !self.is_at_least(Standard::C23) {
                    self.extension(
                        Warning::C23Extensions,
                        location,
                        "an assertion without a message is a C23 extension",
                    );
                }
                self.check_folding(condition);
                if self.asserted_truth(condition) == Some(false) {
                    let text = message
                        .and_then(|message| self.escaped_text_of(message))
                        .map_or_else(String::new, |text| format!(": {text}"));
                    self.error(condition.start(), format!("static assertion failed{text}"));
                }
            }
            Declaration::Empty(location) => {
                let is_member = self.prototype == Prototype::Members;
                let message = if is_member { "extra ';' among members" } else { "extra ';' outside of a function" };
                self.extension(Warning::ExtraSemicolon, location, message)
            }
            Declaration::Invalid(tokens) => {
                for token in tokens {
                    self.scopes.doubtful.set(token.symbol, true);
                }
            }
            Declaration::Names(..) => {}
        }
    }

    fn run_pending_lengths(&mut self, from: usize) {
        for assignment in self.pending_lengths.drain(from..).collect::<Vec<_>>() {
            self.emit(StatementKind::Expression(self.keep(assignment)), assignment.location);
        }
    }

    fn inferred_value(&mut self, item: &InitDeclarator) -> Expr<'a> {
        match item.initializer {
            Some(syntax::Initializer::Expression(value)) if item.declarator.derivations.is_empty() => self.value(value),
            _ => self.invalid(
                item.declarator.name.location,
                "an inferred type needs a plain name and one expression to initialize it",
            ),
        }
    }

    /// The attributes among the specifiers, with `_Alignas` and `_Noreturn`.
    #[inline]
    pub(crate) fn specifier_attributes(&mut self, specifiers: &Specifiers) -> Attributes<'a> {
        let has_none = specifiers.attributes.is_empty() && specifiers.alignments.is_empty() && !specifiers.is_noreturn;
        if has_none { Attributes::default() } else { self.written_specifier_attributes(specifiers) }
    }

    #[inline(never)]
    fn written_specifier_attributes(&mut self, specifiers: &Specifiers) -> Attributes<'a> {
        let mut attributes = self.attributes(Attributes::default(), specifiers.attributes);
        if specifiers.is_noreturn {
            attributes.flags |= Attribute::NORETURN;
        }
        for operand in specifiers.alignments {
            let alignment = match operand {
                syntax::Operand::Type(name) => Some(self.type_name(name)).map(|ty| self.unit.types.alignment(ty)),
                syntax::Operand::Expression(value) => self
                    .integer_constant(value, "alignment")
                    .filter(|it| it.0 != 0)
                    .and_then(|it| self.checked_alignment(it.0, value.start())),
            };
            attributes.alignment = attributes.alignment.max(alignment.unwrap_or(0));
        }
        attributes
    }

    fn misplaced_specifier(&self, declared: &Declared) -> Option<&'static str> {
        let (specifiers, types, has_initializer) =
            (declared.specifiers, &self.unit.types, declared.initializer.is_some());
        let (storage, is_local, has_alignas) =
            (specifiers.storage, self.scopes.depth() > 0, !specifiers.alignments.is_empty());
        let is_typedef = storage == Storage::Typedef;
        let is_function = types.function(declared.ty).is_some() && !is_typedef;
        let is_variable = !is_function && !is_typedef;
        let is_auto = specifiers.is_auto && declared.inferred.is_none();
        let is_automatic = storage == Storage::Register || is_auto;
        let has_linkage = !is_typedef && (is_function || storage == Storage::Extern || !is_local);
        Some(match () {
            () if declared.ty.is_error() => return None,
            () if is_auto && storage != Storage::None => "cannot combine 'auto' with another storage class",
            () if (specifiers.is_inline || specifiers.is_noreturn) && !is_function => {
                "'inline' and '_Noreturn' can only appear on functions"
            }
            () if has_initializer && !is_variable => "illegal initializer (only variables can be initialized)",
            () if (specifiers.is_thread_local || specifiers.is_constexpr || has_alignas) && !is_variable => {
                "'_Thread_local', 'constexpr' and '_Alignas' can only appear on variables"
            }
            () if is_function && (is_automatic || (is_local && storage == Storage::Static)) => {
                "illegal storage class on function"
            }
            () if !is_local && is_automatic && (is_auto || declared.label.is_none()) => {
                "illegal storage class on file-scoped variable"
            }
            () if specifiers.is_thread_local
                && !self.unit.types.target.abilities.contains(Abilities::THREAD_LOCALS) =>
            {
                "thread-local storage is not supported on this target"
            }
            () if is_local && specifiers.is_thread_local && !matches!(storage, Storage::Static | Storage::Extern) => {
                "'_Thread_local' variables must have global storage"
            }
            () if is_local && has_initializer && storage == Storage::Extern => {
                "a block scope name with linkage cannot have an initializer"
            }
            () if is_local
                && is_variable
                && !matches!(storage, Storage::Static | Storage::Extern)
                && declared.attributes.rare().section.is_some() =>
            {
                "the 'section' attribute cannot be applied to an automatic variable"
            }
            () if specifiers.is_constexpr && !has_initializer => "constexpr variable must be initialized",
            () if has_linkage && types.is_variably_modified(declared.ty) => {
                "a name with linkage cannot have a variably modified type"
            }
            () if has_alignas && storage == Storage::Register => {
                "'_Alignas' cannot be applied to a 'register' variable"
            }
            () if has_alignas && (1..types.alignment(declared.ty)).contains(&declared.attributes.alignment) => {
                "requested alignment is less than the minimum alignment of the type"
            }
            () => return None,
        })
    }

    fn declare(&mut self, mut declared: Declared<'_, 'a>) {
        let Declared { name, specifiers, .. } = declared;
        if let Some(message) = self.misplaced_specifier(&declared) {
            declared.ty = self.invalid(name.location, message).ty;
        }
        self.check_declared_attributes(&declared);
        let is_initialized =
            declared.initializer.is_some_and(|syntax| !matches!(syntax, syntax::Initializer::List(_, [])));
        if (is_initialized || specifiers.storage == Storage::Static) && self.unit.types.has_variable_size(declared.ty) {
            declared.ty = self.fold_variable_array(declared.ty, name.location);
        }
        let is_static = self.scopes.depth() == 0 || matches!(specifiers.storage, Storage::Static | Storage::Extern);
        if declared.ty.is_error() {
            self.bind(name, Entity::Invalid);
        } else if specifiers.storage == Storage::Typedef {
            self.declare_typedef(declared);
        } else if self.unit.types.function(declared.ty).is_some() {
            self.declare_function(declared, false);
        } else if is_static || (specifiers.is_constexpr && !self.unit.types.is_scalar(declared.ty)) {
            self.declare_static_variable(declared);
        } else {
            self.declare_local(declared);
        }
    }

    /// As in clang, any scalar constant will do.
    fn asserted_truth(&mut self, syntax: &syntax::Expr) -> Option<bool> {
        let value = self.value(syntax);
        let value = self.require_scalar(value, syntax.start());
        let truth = self.unit.evaluator(true, true).truth(&value);
        if truth.is_none() && !value.ty.is_error() {
            self.error(syntax.start(), "static assertion expression is not an integer constant expression");
        }
        truth
    }

    fn declare_typedef(&mut self, Declared { name, ty, attributes, specifiers, .. }: Declared<'_, 'a>) {
        let types = &mut self.unit.types;
        let typedef_name = match (specifiers.base, types.kind(ty)) {
            _ if ty != ty.bare() => None,
            (syntax::BaseType::Record(_), TypeKind::Record(id)) => Some(&mut types.records[id as usize].typedef_name),
            (syntax::BaseType::Enum(_), TypeKind::Enum(id)) => Some(&mut types.enums[id as usize].typedef_name),
            _ => None,
        };
        if let Some(typedef_name @ &mut Symbol::EMPTY) = typedef_name {
            *typedef_name = name.symbol;
        }
        if let (true, TypeKind::Record(id)) = (attributes.has(Attribute::TRANSPARENT_UNION), self.unit.types.kind(ty)) {
            self.make_transparent(id, name.location);
        }
        self.spare_names.extend(attributes.has(Attribute::UNUSED).then_some(name.symbol));
        self.note_if_discouraged(name.location, attributes);
        let is_noreturn = attributes.has(Attribute::NORETURN);
        let typedef =
            Typedef { name: name.symbol, location: name.location, base: ty, is_noreturn, ..Typedef::default() };
        let earlier = self.scopes.find_here(Namespace::Ordinary, name.symbol);
        let Some(scope::Binding { entity: Entity::Type(old), location, .. }) = earlier else {
            if self.scopes.depth() > 0 {
                self.check_shadowing_by_typedef(name);
                if !attributes.has(Attribute::UNUSED) {
                    self.note_local_typedef(name);
                }
            }
            let ty = self.unit.types.typedef(typedef, attributes.alignment, attributes.has(Attribute::MAY_ALIAS));
            self.note_tags(Tagged::Type(ty.bare()), attributes.rare().tags);
            return self.bind_unique(name, Entity::Type(ty));
        };
        self.note_use_of_local_typedef(location);
        // A repeated typedef keeps the attributes that it had.
        let types = &mut self.unit.types;
        let alignment = attributes.alignment.max(types.alignment_by_attribute(old));
        let may_alias = attributes.has(Attribute::MAY_ALIAS) || types.may_alias(old);
        let repeated = types.typedef(typedef, alignment, may_alias);
        let tags = self.unit.tags.get(&Tagged::Type(old.bare())).copied().unwrap_or_default();
        self.note_tags(Tagged::Type(repeated.bare()), self.joined_tags(tags, attributes.rare().tags));
        let (new, old) = (self.unit.types.canonical(ty), self.unit.types.canonical(old));
        if new != old {
            self.report_clash(
                &format!("typedef '{{}}' redefined with a different type ({} vs {})", self.show(new), self.show(old)),
                name,
                location,
            );
        } else if !self.is_at_least(Standard::C11) && !self.context.sources.is_in_system_header(location) {
            self.warn_of_name(Warning::TypedefRedefinition, name, "redefinition of a typedef is a C11 feature");
            self.note_earlier(name, location);
        }
        self.bind(name, Entity::Type(repeated));
    }

    /// Reports an object that cannot be defined. An initializer may yet give an array its length.
    pub(crate) fn require_object_type(&mut self, ty: Type, has_initializer: bool, location: Location) -> bool {
        match self.unit.types.kind(ty) {
            TypeKind::Array(_, Length::Unknown) if has_initializer => return true,
            TypeKind::Array(_, Length::Unknown) => {
                self.error(location, "an array variable needs an explicit size or an initializer")
            }
            _ if self.unit.types.is_complete(ty) => return true,
            _ => self.error(location, format!("variable has incomplete type {}", self.show(ty))),
        }
        false
    }

    pub(crate) fn add_local(&mut self, name: Symbol, ty: Type, location: Location) -> LocalId {
        self.refuse_segment(ty, location);
        self.unit.locals.push(Local {
            name,
            ty,
            location,
            alignment: self.unit.types.alignment(ty),
            ..Local::default()
        });
        LocalId(self.unit.locals.len() as u32 - 1)
    }

    fn declare_local(&mut self, declared: Declared<'_, 'a>) {
        let Declared { name, mut ty, attributes, specifiers, label, .. } = declared;
        if !self.require_object_type(ty, declared.initializer.is_some(), name.location) {
            return self.bind(name, Entity::Invalid);
        }
        self.check_shadowing(name);
        if label.is_some() && specifiers.storage != Storage::Register {
            self.warn_of_name(Warning::Unnamed, name, "the asm label is ignored, since '{}' is an automatic variable");
        }
        let id = self.add_local(name.symbol, ty, name.location);
        self.bind_unique(name, Entity::Local(id));
        self.bring_into_scope(id);
        let (is_register, local) = (specifiers.storage == Storage::Register, &mut self.unit[id]);
        local.alignment = if attributes.alignment == 0 { local.alignment } else { attributes.alignment };
        (local.is_register, local.register, local.is_constexpr) =
            (is_register, label.filter(|_| is_register), specifiers.is_constexpr);
        (local.may_be_unused, local.stays_uninitialized) =
            (attributes.has(Attribute::UNUSED), attributes.has(Attribute::UNINITIALIZED));
        let initializer = self.initializer_of(&declared, &mut ty, false);
        self.unit[id].ty = ty;
        self.note_local(id, specifiers, initializer);
        if let Some(value) = initializer.and_then(|it| it.expressions().next())
            && ty.qualifiers() == Qualifiers::CONST
            && self.unit.types.same(value.ty, ty)
        {
            let constant = self.unit.evaluator(true, specifiers.is_constexpr).value(value);
            self.unit[id].constant = constant.map(|constant| self.keep(constant));
            if specifiers.is_constexpr && constant.is_none() {
                self.error(value.location, "constexpr variable must be initialized by a constant expression");
            }
        }
        if let Some((function, location)) = attributes.rare().cleanup {
            let callee = self.rvalue(Expr { kind: ExprKind::Global(function), ty: self.unit[function].ty, location });
            (self.unit[id].is_register, self.unit[id].may_be_unused) = (false, true);
            let address = self.address_of(Expr { kind: ExprKind::Local(id), ty, location }, location);
            let call = self.finish_call(callee, &[(address, location)], location, location);
            self.unit[id].cleanup = Some(self.keep(call));
        }
        self.emit(StatementKind::Declare(id, initializer), name.location);
    }

    /// Resolves the initializer, if there is one, and completes `ty`.
    pub(crate) fn initializer_of(
        &mut self,
        declared: &Declared<'_, 'a>,
        ty: &mut Type,
        is_static: bool,
    ) -> Option<&'a Initializer<'a>> {
        if let Some(&value) = declared.inferred {
            return Some(self.single_initializer(value, *ty, value.location));
        }
        let syntax = declared.initializer?;
        let initializer;
        (initializer, *ty) =
            self.within_declaration(declared.attributes.flags, |sema| sema.initializer(*ty, syntax, is_static));
        self.check_variable_initializer(syntax, initializer, *ty, is_static);
        Some(initializer)
    }

    /// As clang does, folds the length of an array that may not vary, if it can.
    fn fold_variable_array(&mut self, ty: Type, location: Location) -> Type {
        let TypeKind::Array(element, mut length) = self.unit.types.kind(ty) else { return ty };
        if let Length::Variable(id) = length {
            let Some(&Constant::Integer(count)) = self.unit[id].constant else {
                return self.invalid(location, "variable-sized object may not be initialized or static").ty;
            };
            self.extension(Warning::GnuFoldingConstant, location, "variable length array folded to constant array");
            length = Length::Fixed(count as u64);
        }
        let element = self.fold_variable_array(element, location);
        self.checked_array(element, length, location)
    }
}
