//! Spells types as C does.

use super::*;
use sancc_source::Names;

impl Types<'_> {
    /// In quotes, and followed by what its typedefs stand for.
    pub fn quoted(&self, ty: Type, names: &Names) -> String {
        let (written, plain) = (self.spell(ty, names), self.spell(self.canonical(ty), names));
        if written == plain || plain.contains("(unnamed)") {
            format!("'{written}'")
        } else {
            format!("'{written}' (aka '{plain}')")
        }
    }

    /// Whether it is, or is derived from, a type that failed to resolve.
    pub fn involves_error(&self, ty: Type) -> bool {
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match self.kind(ty) {
                _ if !seen.insert(ty) => {}
                TypeKind::Error => return true,
                TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => pending.push(inner),
                TypeKind::Complex(inner) | TypeKind::Vector(inner, _) => pending.push(inner),
                TypeKind::Function(function) => pending.extend(function.parameters.iter().chain([&function.result])),
                _ => {}
            }
        }
        false
    }

    pub fn spell(&self, ty: Type, names: &Names) -> String {
        self.spell_around(ty, String::new(), names, &mut 200)
    }

    /// `budget` bounds the work, since typedefs can make a spelling exponentially long.
    fn spell_around(&self, ty: Type, inner: String, names: &Names, budget: &mut u32) -> String {
        let Some(left) = budget.checked_sub(1) else { return "...".to_owned() };
        *budget = left;
        let all =
            Qualifiers::all().iter().zip(["const ", "volatile ", "restrict ", "_Atomic ", "__seg_fs ", "__seg_gs "]);
        let words: String = all.filter(|entry| ty.has(entry.0)).map(|entry| entry.1).collect();
        let tagged = |keyword: &str, tag: Symbol| {
            format!("{keyword} {}", if tag.is_empty() { "(unnamed)".into() } else { names.text(tag) })
        };
        let grouped = if inner.starts_with('*') { format!("({inner})") } else { inner.clone() };
        let base = match (self.typedef_of(ty).filter(|typedef| !typedef.name.is_empty()), self.kind(ty)) {
            (Some(typedef), _) => names.text(typedef.name).into_owned(),
            (_, TypeKind::Pointer(target)) => {
                return self.spell_around(target, format!("*{words}{inner}").trim_end().to_owned(), names, budget);
            }
            (_, TypeKind::Array(element, length)) => {
                let length = match length {
                    Length::Fixed(count) => count.to_string(),
                    Length::Unknown => String::new(),
                    _ => "*".to_owned(),
                };
                return self.spell_around(element, format!("{grouped}[{length}]"), names, budget);
            }
            (_, TypeKind::Function(function)) => {
                let mut list: Vec<_> =
                    function.parameters.iter().map(|&ty| self.spell_around(ty, String::new(), names, budget)).collect();
                list.extend(function.is_variadic.then(|| "...".to_owned()));
                list.extend((list.is_empty() && function.has_prototype).then(|| "void".to_owned()));
                let mut inner = format!("{grouped}({})", list.join(", "));
                if function.abi != sancc_options::Abi::Usual {
                    inner += &format!(" __attribute__(({}))", function.abi.attribute());
                }
                return self.spell_around(function.result, inner, names, budget);
            }
            (_, TypeKind::Record(id)) => tagged(
                if self.records[id as usize].is_union { "union" } else { "struct" },
                self.records[id as usize].tag,
            ),
            (_, TypeKind::Enum(id)) => tagged("enum", self.enums[id as usize].tag),
            (_, TypeKind::Complex(element)) => format!("_Complex {}", self.spell(element, names)),
            (_, TypeKind::Vector(element, count)) if self.is_extended_vector(ty) || !count.is_power_of_two() => {
                format!("__attribute__((ext_vector_type({count}))) {}", self.spell(element, names))
            }
            (_, TypeKind::WideInteger(WideInteger { bits, is_signed })) => {
                format!("{}_BitInt({bits})", if is_signed { "" } else { "unsigned " })
            }
            (_, TypeKind::Vector(element, _)) => {
                format!("__attribute__((vector_size({}))) {}", self.size(ty), self.spell(element, names))
            }
            (_, TypeKind::Integer(Integer { rank: Rank::BitPrecise, bits, is_signed })) => {
                format!("{}_BitInt({bits})", if is_signed { "" } else { "unsigned " })
            }
            _ => BASIC_TYPES[self.canonical(ty).index()].0.to_owned(),
        };
        format!("{words}{base}{}{inner}", if inner.is_empty() || inner.starts_with('[') { "" } else { " " })
    }
}
