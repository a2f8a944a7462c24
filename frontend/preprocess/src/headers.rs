//! The headers that are embedded in the compiler.

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../include/", $name)))),*] };
}

const HEADERS: &[(&str, &str)] = headers! {
    "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h" "stddef.h"
    "stdint.h" "stdnoreturn.h" "tgmath.h"
};

pub(crate) fn named(name: &[u8]) -> Option<&'static str> {
    HEADERS.iter().find(|header| header.0.as_bytes() == name).map(|header| header.1)
}
