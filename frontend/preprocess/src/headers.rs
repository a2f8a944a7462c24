//! The headers that are embedded in the compiler.

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../include/", $name)))),*] };
}

const HEADERS: &[(&str, &str)] = headers! {
    "__simd.h" "cet.h" "cpuid.h" "emmintrin.h" "float.h" "immintrin.h" "iso646.h" "limits.h" "mm_malloc.h" "nmmintrin.h"
    "pmmintrin.h" "popcntintrin.h" "sanitizer/allocator_interface.h" "sanitizer/asan_interface.h"
    "sanitizer/common_interface_defs.h" "sanitizer/coverage_interface.h" "sanitizer/hwasan_interface.h"
    "sanitizer/lsan_interface.h" "sanitizer/msan_interface.h" "sanitizer/tsan_interface.h"
    "sanitizer/ubsan_interface.h" "smmintrin.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h"
    "stddef.h" "stdint.h" "stdnoreturn.h" "tgmath.h" "tmmintrin.h" "unwind.h" "wmmintrin.h" "x86intrin.h"
    "xmmintrin.h" "mmintrin.h" "shaintrin.h"
};

pub(crate) fn named(name: &[u8]) -> Option<&'static str> {
    HEADERS.iter().find(|header| header.0.as_bytes() == name).map(|header| header.1)
}
