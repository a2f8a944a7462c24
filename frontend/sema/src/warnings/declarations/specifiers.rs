//! Specifiers and qualifiers that have no effect, and declarations that declare nothing.

use crate::syntax::{BaseType, Derivation, Parameters, Specifiers, Storage};
use crate::{Sema, Type};
use sancc_preprocess::TokenKind;
use sancc_source::{Location, Warning};

impl Sema<'_, '_> {
    /// For a declaration without declarators.
    pub(crate) fn check_bare_specifiers(&mut self, specifiers: &Specifiers) {
        let (location, qualifiers) = (specifiers.location, specifiers.qualifiers);
        let (declares, keyword) = match specifiers.base {
            BaseType::Record(record) => {
                (!record.tag.symbol.is_empty(), if record.is_union { "union" } else { "struct" })
            }
            BaseType::Enum(_) => (true, "enum"),
            BaseType::Invalid => return,
            _ => (false, ""),
        };
        let message = match specifiers.storage {
            Storage::Typedef => "this typedef gives no name",
            _ if !declares => "declaration does not declare anything",
            Storage::Extern | Storage::Static | Storage::Register => {
                "a storage class has no effect without a declarator"
            }
            _ if specifiers.is_thread_local => "a storage class has no effect without a declarator",
            _ if qualifiers.is_const || qualifiers.is_volatile || qualifiers.is_atomic => {
                "a qualifier has no effect without a declarator"
            }
            _ => "",
        };
        if !message.is_empty() {
            self.warn(Warning::MissingDeclarations, location, message);
        }
        if declares {
            self.check_attributes_before_tag(specifiers.attributes, keyword);
        }
    }

    /// `outer` are the derivations of the function's result, and `result` is its type.
    #[inline]
    pub(crate) fn check_result_qualifiers(
        &mut self,
        result: Type,
        specifiers: &Specifiers,
        outer: &[Derivation],
        list: &Parameters,
        is_definition: bool,
    ) {
        if result == result.bare() {
            return;
        }
        if is_definition && self.unit.types.is_void(result) {
            return self.warn(
                Warning::QualifiedVoidReturnType,
                list.location,
                "a function cannot return a qualified 'void'",
            );
        }
        let written = match outer.first() {
            Some(Derivation::Pointer(qualifiers)) => *qualifiers,
            _ => specifiers.qualifiers,
        };
        if (written.is_const || written.is_volatile || written.is_restrict || written.is_atomic)
            && self.context.warns(Warning::IgnoredResultQualifiers, list.location)
        {
            self.report_result_qualifier(list.location);
        }
    }

    #[cold]
    fn report_result_qualifier(&mut self, list: Location) {
        use TokenKind::{Atomic, Const, Restrict, Volatile};
        let before = &self.tokens[..self.token_at(list).unwrap_or(0)];
        let Some(index) = before.iter().rposition(|token| matches!(token.kind, Const | Volatile | Restrict | Atomic))
        else {
            return;
        };
        let token = before[index];
        let message = format!("'{}' has no effect on a function's result", token.kind.spelling());
        self.warn(Warning::IgnoredResultQualifiers, token.location, message);
        self.fix_by_removing(index, token.kind);
    }
}
