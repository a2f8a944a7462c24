// What the preprocessor warns of by default.
// test: diagnostics
#pragma once // warning: [-Wpragma-once-outside-header]
#pragma GCC system_header // warning: [-Wpragma-system-header-outside-header]
#include_next <limits.h> // warning: [-Winclude-next-outside-header]
#define NOTHING
#include <limits.h> NOTHING
#pragma pack(push,) // warning: [-Wignored-pragmas]
#define HAS_X defined(X)
#define HAS(name) defined(name)
#if HAS_X // warning: [-Wexpansion-to-defined]
#elif HAS(X)
#elifdef X // warning: [-Wc23-extensions]
#endif
#if 0
#elsif 1 // warning: [-Wunknown-directives]
#endfi
#include <none>
#define ANYTHING
#endif
#define TIGHT"text" // warning: [-Wc99-extensions]
#define LOOSE/**/"text"
#define PLAIN(a) __VA_OPT__(a) // warning: [-Wvariadic-macros]
#if 0x7fffffffffffffff + 1 // warning: overflows
#elif 0 && 0x7fffffffffffffff + 1
#endif
#if -1 < 1u // warning: becomes a large unsigned
#endif
#if 1 << 63 // warning: overflows
#endif
#if 1u << 63 && 1 << 62 && 0xffffffffffffffff
#endif
#if 18446744073709551615 // warning: [-Wimplicitly-unsigned-literal]
#endif
#if 'ab' // warning: [-Wmultichar]
#endif
#if 'RIFF'
#endif
#if __has_warning("undef") // warning: [-Wmalformed-warning-check]
#endif
#pragma pop_macro("HAS") // warning: [-Wignored-pragmas]
#pragma STDC UNHEARD_OF // warning: [-Wunknown-pragmas]
#pragma pack(push, 2)
#pragma pack(pop)
#pragma pack(push, 1) // warning: [-Wpragma-pack]
int declared;
