//! The directives of assembly text that are ELF's own.

use super::facts::is_temporary;
use crate::text::{quoted_bytes, quoted_name};
use crate::{Binding, Object, Section, SectionFlags, SectionType, Sum, Symbol, SymbolType, Visibility};

pub fn header(object: &Object, section: &Section) -> String {
    let (key, kind) = (&section.key, section.kind);
    let letters = [
        (kind.has(SectionFlags::LOADED), 'a'),
        (kind.has(SectionFlags::WRITABLE), 'w'),
        (kind.has(SectionFlags::CODE), 'x'),
        (kind.has(SectionFlags::MERGED), 'M'),
        (kind.has(SectionFlags::STRINGS), 'S'),
        (kind.has(SectionFlags::THREAD_LOCAL), 'T'),
        (kind.has(SectionFlags::LARGE), 'l'),
        (key.linked_to.is_some(), 'o'),
        (key.group.is_some(), 'G'),
        (kind.has(SectionFlags::RETAINED), 'R'),
    ];
    let letters: String = letters.into_iter().filter(|entry| entry.0).map(|entry| entry.1).collect();
    let ty = match kind.ty {
        SectionType::Zeros => "nobits",
        SectionType::Note => "note",
        SectionType::Constructors => "init_array",
        SectionType::Destructors => "fini_array",
        SectionType::EarlyConstructors => "preinit_array",
        _ => "progbits",
    };
    let name = if key.name == ".note.GNU-stack" { key.name.as_str().into() } else { quoted_name(&key.name) };
    let mut words = vec![format!("{name},\"{letters}\",@{ty}")];
    words.extend(kind.has(SectionFlags::MERGED).then(|| kind.entry_size.to_string()));
    words.extend(key.linked_to.is_some().then(|| quoted_name(&object.symbols[key.linked_to].name).into_owned()));
    if let Some(group) = key.group {
        words.push(quoted_name(&object.symbols[group.signature].name).into_owned());
        words.extend(group.is_comdat.then(|| "comdat".to_owned()));
    }
    words.extend(key.unique.map(|number| format!("unique,{number}")));
    format!("\n\t.section\t{}\n", words.join(","))
}

/// GNU as warns of this section's flags unless it makes the section itself.
pub fn comments(section: &Section) -> Option<String> {
    if section.key.name != ".comment" || !section.kind.has(SectionFlags::STRINGS) {
        return None;
    }
    let strings = section.contents.bytes.split(|&byte| byte == 0).filter(|string| !string.is_empty());
    Some(strings.map(|string| format!("\n\t.ident\t{}\n", quoted_bytes(string))).collect())
}

pub fn attributes(symbol: &Symbol) -> String {
    let name = quoted_name(&symbol.name);
    let binding = match symbol.binding {
        Binding::Global => Some("globl"),
        Binding::Weak => Some("weak"),
        Binding::Unstated | Binding::Local => None,
    };
    let visibility = match symbol.visibility {
        Visibility::Default => None,
        Visibility::Internal => Some("internal"),
        Visibility::Hidden => Some("hidden"),
        Visibility::Protected => Some("protected"),
    };
    let mut text: String = binding.into_iter().chain(visibility).map(|word| format!("\t.{word}\t{name}\n")).collect();
    let ty = match symbol.ty {
        _ if is_temporary(symbol) || !symbol.is_defined() => return text,
        SymbolType::None => None,
        SymbolType::Function => Some("function"),
        SymbolType::Data | SymbolType::ThreadLocal => Some("object"),
        SymbolType::Indirect => Some("gnu_indirect_function"),
    };
    text.extend(ty.map(|ty| format!("\t.type\t{name},@{ty}\n")));
    text.extend(symbol.size.and_then(Sum::as_number).map(|size| format!("\t.size\t{name}, {size}\n")));
    text
}
