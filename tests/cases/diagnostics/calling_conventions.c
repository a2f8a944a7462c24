// test: diagnostics
#define MS __attribute__((ms_abi))

void usual(void);
MS void usual(void); // error: conflicting types
MS __attribute__((sysv_abi)) void both(void); // error: not compatible
MS __attribute__((preserve_most)) void two(void); // error: not compatible
MS int number; // warning: only applies to function types
__attribute__((preserve_none)) void listed(int, ...); // error: not supported for a variadic function
MS void other(void);
void (*pointer)(void) = other; // error: incompatible function pointer types

MS void wrong_list(int first, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, first); // error: in a function that is 'ms_abi'
}
void other_list(int first, ...) {
    __builtin_ms_va_list list;
    __builtin_ms_va_start(list, first); // error: in a function that is 'sysv_abi'
}

void jumps(void) { __attribute__((musttail)) return other(); } // error: the same calling convention
__attribute__((preserve_all)) void keeps(int it) { __attribute__((musttail)) return keeps(it); } // error: must preserve
