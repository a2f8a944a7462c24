/* Common definitions. The C library asks for single ones by defining __need_size_t and its siblings. */
#if !defined __need_size_t && !defined __need_ptrdiff_t && !defined __need_wchar_t && !defined __need_wint_t && \
    !defined __need_NULL
#define __need_size_t
#define __need_ptrdiff_t
#define __need_wchar_t
#define __need_NULL
#ifndef __SANCC_STDDEF_H
#define __SANCC_STDDEF_H
#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
#if __STDC_VERSION__ >= 201112L
typedef struct {
    long long __integer;
    long double __floating;
} max_align_t;
#endif
#if __STDC_VERSION__ >= 202311L
typedef typeof(nullptr) nullptr_t;
#define unreachable() __builtin_unreachable()
#endif
#endif
#endif

#if defined __need_size_t && !defined _SIZE_T
#define _SIZE_T
typedef __SIZE_TYPE__ size_t;
#endif
#if defined __need_ptrdiff_t && !defined _PTRDIFF_T
#define _PTRDIFF_T
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif
#if defined __need_wchar_t && !defined _WCHAR_T
#define _WCHAR_T
typedef __WCHAR_TYPE__ wchar_t;
#endif
#if defined __need_wint_t && !defined _WINT_T
#define _WINT_T
typedef __WINT_TYPE__ wint_t;
#endif
#ifdef __need_NULL
#undef NULL
#define NULL ((void *)0)
#endif

#undef __need_size_t
#undef __need_ptrdiff_t
#undef __need_wchar_t
#undef __need_wint_t
#undef __need_NULL
