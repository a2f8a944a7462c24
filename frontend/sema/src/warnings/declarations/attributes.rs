//! Attributes that stand where they have no effect, or where gcc refuses them.

use crate::attributes::{flag_named, is_bpf_only};
use crate::declarations::Declared;
use crate::syntax::{self, Attributes, Derivation, ExprKind, Storage};
use crate::{Attribute, Definition, FunctionType, GlobalId, Sema, Type};
use sancc_preprocess::TokenKind;
use sancc_source::Warning;

bitflags::bitflags! {
    /// What a declaration declares.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Subject: u16 {
        const FUNCTION = 1;
        const STATIC = 2;
        const AUTOMATIC = 4;
        const PARAMETER = 8;
        const MEMBER = 16;
        const TYPEDEF = 32;
        const RECORD = 64;
        const ENUM = 128;
        /// Beside one of the others: its type is a function's, or points to one.
        const CALLABLE = 256;
    }
}

/// What an attribute can stand on, and that in words. Nothing if it is never ignored for that reason.
fn subjects(name: &str) -> Option<(Subject, &'static str)> {
    use Subject as S;
    let variable = S::STATIC | S::AUTOMATIC | S::PARAMETER;
    Some(match name {
        "always_inline"
        | "artificial"
        | "assume_aligned"
        | "cold"
        | "constructor"
        | "destructor"
        | "diagnose_if"
        | "disable_tail_calls"
        | "enable_if"
        | "function_return"
        | "gnu_inline"
        | "hot"
        | "ifunc"
        | "leaf"
        | "malloc"
        | "naked"
        | "no_builtin"
        | "no_instrument_function"
        | "no_profile_instrument_function"
        | "no_stack_protector"
        | "noduplicate"
        | "noinline"
        | "optnone"
        | "patchable_function_entry"
        | "returns_nonnull"
        | "returns_twice" => (S::FUNCTION, "functions"),
        "alloc_align"
        | "alloc_size"
        | "analyzer_noreturn"
        | "cdecl"
        | "force_align_arg_pointer"
        | "format"
        | "format_arg"
        | "noreturn"
        | "nothrow"
        | "sentinel" => (S::CALLABLE, "functions and pointers to them"),
        "nonnull" => (S::CALLABLE | S::PARAMETER, "functions and parameters"),
        "warn_unused_result" => (S::CALLABLE | S::TYPEDEF | S::RECORD | S::ENUM, "functions and types"),
        "common" | "nocommon" => (variable, "variables"),
        "weak" => (variable | S::FUNCTION, "variables and functions"),
        "used" | "retain" | "disable_sanitizer_instrumentation" => {
            (S::FUNCTION | S::STATIC, "functions and static variables")
        }
        "cleanup" | "uninitialized" => (S::AUTOMATIC, "automatic variables"),
        "packed" => (S::MEMBER | S::RECORD | S::ENUM, "members and the definitions of types"),
        "ms_struct" | "warn_unused" => (S::RECORD, "structs and unions"),
        "transparent_union" => (S::RECORD | S::TYPEDEF, "unions"),
        "enum_extensibility" | "flag_enum" => (S::ENUM, "enumerations"),
        "noescape" | "pass_object_size" | "pass_dynamic_object_size" => (S::PARAMETER, "parameters"),
        "visibility" => (!(S::TYPEDEF | S::CALLABLE), "what has a symbol"),
        _ => return None,
    })
}

impl<'a> Sema<'_, 'a> {
    fn ignore_attribute(&mut self, attribute: &syntax::Attribute, reason: &str) {
        self.warn_of_name(Warning::IgnoredAttributes, attribute.name, &format!("'{{}}' is ignored: {reason}"));
    }

    #[inline]
    fn has_attributes_to_check(&mut self, lists: [Attributes; 2]) -> bool {
        lists.iter().any(|list| !list.is_empty()) && !self.is_system_declaration()
    }

    #[inline]
    pub(crate) fn check_attributes(&mut self, lists: [Attributes; 2], subject: Subject, ty: Type) {
        if self.has_attributes_to_check(lists) && !ty.is_error() {
            self.check_subjects(lists, subject, ty);
        }
    }

    #[inline]
    pub(crate) fn check_declared_attributes(&mut self, declared: &Declared) {
        let lists = [declared.specifiers.attributes, declared.declarator.attributes];
        if !self.has_attributes_to_check(lists) || declared.ty.is_error() {
            return;
        }
        let subject = match declared.specifiers.storage {
            Storage::Typedef => Subject::TYPEDEF,
            _ if self.unit.types.function(declared.ty).is_some() => Subject::FUNCTION,
            Storage::Static | Storage::Extern => Subject::STATIC,
            _ if self.scopes.depth() == 0 => Subject::STATIC,
            _ => Subject::AUTOMATIC,
        };
        self.check_subjects(lists, subject, declared.ty);
        for attribute in lists.into_iter().flatten() {
            if subject == Subject::FUNCTION
                && !declared.specifiers.is_inline
                && (self.is_attribute(attribute, "gnu_inline") || self.is_attribute(attribute, "artificial"))
            {
                self.ignore_attribute(attribute, "the function is not 'inline'");
            }
        }
    }

    #[inline(never)]
    fn check_subjects(&mut self, lists: [Attributes; 2], mut subject: Subject, ty: Type) {
        let types = &self.unit.types;
        let function = types.function(types.pointee(ty).unwrap_or(ty));
        // An attribute of function types reaches through any pointers and arrays.
        let mut layers = std::iter::successors(Some(ty), |&ty| types.pointee(types.innermost_element(ty)));
        subject.set(Subject::CALLABLE, layers.any(|ty| types.function(ty).is_some()));
        for attribute in lists.into_iter().flatten() {
            let Some(name) = self.known_name(attribute) else { continue };
            match (subjects(&name), function) {
                (Some((allowed, words)), _) if !allowed.intersects(subject) => {
                    self.ignore_attribute(attribute, &format!("it applies only to {words}"))
                }
                _ if name == "nonnull" && subject.contains(Subject::PARAMETER) && attribute.arguments.is_empty() => {
                    if self.may_be_null(ty) {
                        continue;
                    }
                    self.ignore_attribute(attribute, "the parameter is no pointer");
                }
                (_, Some(function)) => self.check_function_attribute(&name, attribute, function, subject),
                _ => {}
            }
            match (&*name, attribute.arguments) {
                ("cleanup", [function]) if !matches!(function.kind, ExprKind::Identifier(_)) => {
                    self.warn(Warning::GccCompat, function.start(), "gcc takes only a plain name for 'cleanup'")
                }
                ("diagnose_if" | "enable_if", _) => {
                    self.extension(Warning::GccCompatExtension, attribute.name.location, "gcc lacks this attribute")
                }
                _ => {}
            }
        }
    }

    fn may_be_null(&self, ty: Type) -> bool {
        let types = &self.unit.types;
        ty.is_error() || types.is_pointer(ty) || types.record(ty).is_some_and(|record| record.is_transparent)
    }

    /// The value of an argument that is a plain number.
    fn literal_argument(&self, argument: &syntax::Expr) -> Option<usize> {
        let ExprKind::Number(spelling) = argument.without_parens().kind else { return None };
        self.name(spelling).parse().ok()
    }

    fn check_function_attribute(
        &mut self,
        name: &str,
        attribute: &syntax::Attribute,
        function: &FunctionType,
        subject: Subject,
    ) {
        let is_void = self.unit.types.is_void(function.result);
        let is_other_parameter = |argument| {
            let parameter = self.literal_argument(argument).and_then(|it| function.parameters.get(it.wrapping_sub(1)));
            parameter.is_some_and(|&ty| !self.may_be_null(ty))
        };
        let reason = match name {
            "malloc" | "returns_nonnull" | "alloc_size" | "alloc_align" | "assume_aligned"
                if !self.may_be_null(function.result) =>
            {
                "the result is no pointer"
            }
            "warn_unused_result" | "nodiscard" if is_void && !subject.contains(Subject::TYPEDEF) => {
                "there is no result"
            }
            "pure" | "const" if is_void && subject.contains(Subject::FUNCTION) => "there is no result",
            "nonnull" if attribute.arguments.iter().any(is_other_parameter) => {
                "it names a parameter that is no pointer"
            }
            "nonnull"
                if attribute.arguments.is_empty()
                    && !attribute.name.location.is_in_macro()
                    && function.has_prototype
                    && !function.is_variadic
                    && !function.parameters.iter().any(|&ty| self.may_be_null(ty)) =>
            {
                "no parameter is a pointer"
            }
            "sentinel" if !function.is_variadic => "the function takes no variable arguments",
            "stdcall" | "fastcall" | "thiscall" if !self.language.microsoft_extensions => {
                "this target has no such convention"
            }
            "format" if !function.is_variadic => {
                if attribute
                    .arguments
                    .get(2)
                    .and_then(|first| self.literal_argument(first))
                    .is_some_and(|first| first != 0)
                {
                    self.warn_of_name(
                        Warning::GccCompat,
                        attribute.name,
                        "gcc wants a function with '{}' to take variable arguments",
                    );
                }
                return;
            }
            _ => return,
        };
        self.ignore_attribute(attribute, reason);
    }

    pub(super) fn check_attributes_before_tag(&mut self, list: Attributes, keyword: &str) {
        for attribute in list {
            // BPF's are errors there.
            if attribute.namespace.is_empty() && self.known_name(attribute).is_some_and(|name| !is_bpf_only(&name)) {
                self.ignore_attribute(attribute, &format!("to apply to the type, it must stand after '{keyword}'"));
            }
        }
    }

    /// Those between a definition's parameters and its body.
    pub(crate) fn check_attributes_before_body(&mut self, declarator: &syntax::Declarator) {
        let Some(Derivation::Function(list)) = declarator.derivations.first() else { return };
        if !self.has_attributes_to_check([declarator.attributes, &[]]) {
            return;
        }
        let open = self.token_at(list.location);
        for attribute in declarator.attributes {
            let index = self.token_at(attribute.name.location);
            if index > open
                && index.is_some_and(|index| self.tokens[index].kind != TokenKind::Convention)
                && self.is_known_to_gcc(attribute)
            {
                self.warn_of_name(Warning::GccCompat, attribute.name, "gcc wants '{}' before the name in a definition");
            }
        }
    }

    /// Before a redeclaration is merged with what is known of `id`.
    #[inline]
    pub(crate) fn check_added_attributes(&mut self, id: GlobalId, declared: &Declared) {
        let lists = [declared.specifiers.attributes, declared.declarator.attributes];
        if !self.has_attributes_to_check(lists) {
            return;
        }
        let (old, new) = (self.unit[id], declared.attributes);
        let is_defined = matches!(old.definition, Definition::Function(_) | Definition::Data(_)) && !old.is_inline_only;
        for attribute in lists.into_iter().flatten() {
            let Some(name) = self.known_name(attribute) else { continue };
            let is_new = match &*name {
                "section" => old.attributes.rare().section.is_none(),
                "constructor" => old.attributes.rare().constructor.is_none(),
                "destructor" => old.attributes.rare().destructor.is_none(),
                "visibility" => old.attributes.visibility.is_none(),
                _ => flag_named(&name).is_some_and(|flag| {
                    !old.attributes.has(flag)
                        && !flag.intersects(Attribute::NORETURN | Attribute::USED | Attribute::RETAIN)
                }),
            };
            let is_variable_declaration = self.unit.types.function(old.ty).is_none()
                && declared.specifiers.storage == Storage::Extern
                && declared.initializer.is_none();
            if is_new && is_defined {
                self.warn_of_name(Warning::IgnoredAttributes, attribute.name, "'{}' must come before the definition");
            } else if name == "section" && !is_new && old.attributes.rare().section != new.rare().section {
                self.warn_of_name(Warning::Section, attribute.name, "the previous declaration names another section");
            } else if name == "section" && is_new && is_variable_declaration {
                self.warn_of_name(Warning::Section, attribute.name, "the previous declaration names no section");
            } else {
                continue;
            }
            self.note_earlier(declared.name, old.location);
        }
    }
}
