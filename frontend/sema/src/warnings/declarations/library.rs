//! Declarations that contradict the C library.

use crate::declarations::Declared;
use crate::scope::{Entity, Namespace};
use crate::{Qualifiers, Sema, Type, TypeKind};
use sancc_options::library::{LibraryFunction, first_standard};
use sancc_source::{Symbol, Warning};

/// In the letters of the library's table, but exact: `Q` is `const void *`, `e` is `char **`, `F` is `FILE *`, `f` is
/// `float` and `X` is `unsigned long long`.
fn standard_signature(name: &str) -> Option<&'static str> {
    Some(match name {
        "abort" => "v",
        "exit" | "_Exit" => "vi",
        "abs" | "isalnum" | "isalpha" | "isblank" | "iscntrl" | "isdigit" | "isgraph" | "islower" | "isprint"
        | "ispunct" | "isspace" | "isupper" | "isxdigit" | "tolower" | "toupper" => "ii",
        "labs" => "ll",
        "llabs" => "xx",
        "malloc" => "pL",
        "calloc" | "aligned_alloc" => "pLL",
        "realloc" => "ppL",
        "free" => "vp",
        "strtof" => "fSe",
        "strtod" => "dSe",
        "strtold" => "DSe",
        "strtol" => "lSei",
        "strtoll" => "xSei",
        "strtoul" => "LSei",
        "strtoull" => "XSei",
        "printf" | "scanf" => "iS.",
        "sprintf" => "isS.",
        "snprintf" => "isLS.",
        "sscanf" => "iSS.",
        "vprintf" | "vscanf" => "iSV",
        "vsprintf" => "isSV",
        "vsnprintf" => "isLSV",
        "vsscanf" => "iSSV",
        "fprintf" | "fscanf" => "iFS.",
        "vfprintf" | "vfscanf" => "iFSV",
        "fopen" => "FSS",
        "fread" => "LpLLF",
        "fwrite" => "LQLLF",
        "memchr" => "pQiL",
        "memcmp" => "iQQL",
        "memcpy" | "memmove" => "ppQL",
        "memset" => "ppiL",
        "strcat" | "strcpy" | "strtok" => "ssS",
        "strncat" | "strncpy" => "ssSL",
        "strchr" | "strrchr" => "sSi",
        "strcmp" => "iSS",
        "strncmp" => "iSSL",
        "strerror" => "si",
        "strlen" => "LS",
        "strspn" | "strcspn" => "LSS",
        "strstr" | "strpbrk" => "sSS",
        "strxfrm" => "LsSL",
        _ => return None,
    })
}

/// Of those whose names only the GNU dialects take.
fn gnu_signature(name: &str) -> Option<&'static str> {
    Some(match name {
        "_exit" => "vi",
        "alloca" => "pL",
        "memalign" => "pLL",
        "bcmp" => "iQQL",
        "bcopy" => "vQpL",
        "bzero" => "vpL",
        "index" | "rindex" => "sSi",
        "strcasecmp" => "iSS",
        "strncasecmp" => "iSSL",
        "memccpy" => "ppQiL",
        "mempcpy" => "ppQL",
        "stpcpy" => "ssS",
        "stpncpy" => "ssSL",
        "strdup" => "sS",
        "strndup" => "sSL",
        _ => return None,
    })
}

impl Sema<'_, '_> {
    /// The letters, and the type for their `T`.
    fn library_signature(&self, name: Symbol) -> Option<(&'static str, Type)> {
        let name = self.name(name);
        let mathematical = || {
            let row = LibraryFunction::named(&name).filter(|row| row.prototype.contains(['T', 'C']))?;
            first_standard(&name).filter(|&standard| standard <= sancc_options::Standard::C99)?;
            Some((row.prototype, crate::builtins::family_of(&row)))
        };
        let letters =
            standard_signature(&name).or_else(|| gnu_signature(&name).filter(|_| self.language.gnu_extensions));
        letters.map(|letters| (letters, Type::DOUBLE)).or_else(mathematical).filter(|_| self.knows_library_name(&name))
    }

    pub(super) fn is_library_function(&self, name: Symbol) -> bool {
        self.library_signature(name).is_some()
    }

    /// Nothing if the library has no such function, or its type needs a `FILE` that has not been declared.
    pub(super) fn library_type(&mut self, name: Symbol) -> Option<Type> {
        let (letters, family) = self.library_signature(name)?;
        let mut types = Vec::new();
        for letter in letters.trim_end_matches('.').bytes() {
            let target = match letter {
                b'Q' => self.unit.types.qualified(Type::VOID, Qualifiers::CONST),
                b'e' => self.unit.types.pointer_to(Type::CHAR),
                b'F' => match self.scopes.find(Namespace::Ordinary, self.context.names.intern(b"FILE")).entity {
                    Entity::Type(ty) => ty,
                    _ => return None,
                },
                _ => {
                    types.push(match letter {
                        b'f' => Type::FLOAT,
                        b'X' => Type::UNSIGNED_LONG_LONG,
                        _ => self.type_of_letter(letter, family),
                    });
                    continue;
                }
            };
            types.push(self.unit.types.pointer_to(target));
        }
        Some(self.unit.types.function_of(types[0], &types[1..], letters.ends_with('.'), true))
    }

    /// For the first declaration of an external name.
    pub(crate) fn check_against_library(&mut self, declared: &Declared) {
        let name = declared.name;
        if !matches!(self.unit.types.kind(declared.ty), TypeKind::Function(_))
            || self.is_system_declaration()
            || !self.is_library_function(name.symbol)
        {
            return;
        }
        match self.library_type(name.symbol) {
            None => self.warn_of_name(
                Warning::BuiltinRequiresHeader,
                name,
                "a declaration of '{}' needs <stdio.h> before it",
            ),
            Some(expected) if !self.unit.types.compatible(expected, declared.ty) => {
                let message = format!("the C library's '{{}}' has another type, {}", self.show(expected));
                self.warn_of_name(Warning::IncompatibleLibraryRedeclaration, name, &message);
            }
            Some(_) => {}
        }
    }
}
