//! Microsoft's spellings of attributes: `__declspec(name)`, and keywords such as `__cdecl`.

use crate::{Sema, syntax};

/// The GNU attribute that does the same.
pub(super) fn declspec_meaning(name: &str) -> Option<&str> {
    Some(match name {
        "align" => "aligned",
        "allocate" => "section",
        "restrict" => "malloc",
        "safebuffers" => "no_stack_protector",
        // The first two are hints, and the third is read with the storage class.
        "noalias" | "allocator" | "thread" => "annotate",
        "deprecated" | "naked" | "noinline" | "noreturn" | "nothrow" | "selectany" | "no_sanitize_address" => name,
        _ => return None,
    })
}

pub(super) fn keyword_meaning(keyword: &str) -> Option<&str> {
    match keyword {
        "__forceinline" => Some("always_inline"),
        "__cdecl" | "__stdcall" | "__fastcall" | "__thiscall" | "__vectorcall" | "__regcall" | "_cdecl"
        | "_stdcall" | "_fastcall" => Some(keyword.trim_start_matches('_')),
        _ => None,
    }
}

pub(crate) fn is_declspec(attribute: &syntax::Attribute) -> bool {
    !attribute.is_standard && !attribute.namespace.is_empty()
}

impl Sema<'_, '_> {
    pub(crate) fn has_declspec(&self, list: syntax::Attributes, name: &str) -> bool {
        list.iter().any(|attribute| is_declspec(attribute) && self.name(attribute.name.symbol) == name)
    }

    /// What a `__declspec(align)` before the definition of a struct asks for. It belongs to the struct.
    pub(crate) fn leading_alignment(&mut self, list: syntax::Attributes) -> u32 {
        let leading = list.iter().filter(|attribute| is_declspec(attribute));
        let alignments =
            Vec::from_iter(leading.filter(|attribute| self.name(attribute.name.symbol) == "align").copied());
        self.attributes(Default::default(), &alignments).alignment
    }
}
