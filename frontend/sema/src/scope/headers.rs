//! Which header of the standard library, or of POSIX, declares a name.

use crate::attributes::is_listed;

const HEADERS: &[(&str, &str)] = &[
    ("assert.h", "assert static_assert"),
    (
        "ctype.h",
        "isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper",
    ),
    (
        "errno.h",
        "errno EACCES EAGAIN EBADF EDOM EEXIST EILSEQ EINTR EINVAL EIO ENOENT ENOMEM ENOSPC EPERM EPIPE ERANGE",
    ),
    ("fcntl.h", "open fcntl O_APPEND O_CREAT O_EXCL O_NONBLOCK O_RDONLY O_RDWR O_TRUNC O_WRONLY"),
    ("float.h", "DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN LDBL_EPSILON LDBL_MAX LDBL_MIN"),
    ("inttypes.h", "imaxabs strtoimax strtoumax"),
    (
        "limits.h",
        "CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN PATH_MAX SCHAR_MAX SCHAR_MIN \
      SHRT_MAX SHRT_MIN UCHAR_MAX UINT_MAX ULLONG_MAX ULONG_MAX USHRT_MAX",
    ),
    ("locale.h", "localeconv setlocale LC_ALL LC_CTYPE LC_NUMERIC"),
    ("math.h", "HUGE_VAL INFINITY M_E M_PI NAN fpclassify isfinite isinf isnan isnormal signbit"),
    (
        "pthread.h",
        "pthread_t pthread_cond_t pthread_mutex_t pthread_create pthread_join pthread_mutex_init pthread_mutex_lock \
      pthread_mutex_unlock PTHREAD_MUTEX_INITIALIZER",
    ),
    ("setjmp.h", "jmp_buf longjmp setjmp"),
    ("signal.h", "raise sig_atomic_t sigaction signal SIG_DFL SIG_IGN SIGABRT SIGINT SIGSEGV SIGTERM"),
    ("stdalign.h", "alignas alignof"),
    ("stdarg.h", "va_arg va_copy va_end va_list va_start"),
    (
        "stdatomic.h",
        "atomic_bool atomic_flag atomic_int atomic_uint atomic_exchange atomic_fetch_add atomic_fetch_sub atomic_load \
      atomic_store",
    ),
    ("stdbool.h", "bool false true"),
    ("stddef.h", "NULL max_align_t offsetof ptrdiff_t size_t wchar_t"),
    (
        "stdint.h",
        "int8_t int16_t int32_t int64_t intmax_t intptr_t uint8_t uint16_t uint32_t uint64_t uintmax_t uintptr_t INT8_MAX \
      INT8_MIN INT16_MAX INT16_MIN INT32_MAX INT32_MIN INT64_C INT64_MAX INT64_MIN INTPTR_MAX PTRDIFF_MAX SIZE_MAX UINT8_MAX \
      UINT16_MAX UINT32_C UINT32_MAX UINT64_C UINT64_MAX UINTPTR_MAX",
    ),
    (
        "stdio.h",
        "BUFSIZ EOF FILE SEEK_CUR SEEK_END SEEK_SET clearerr fclose feof ferror fflush fgetc fgets fopen fprintf fputc fputs \
      fread freopen fscanf fseek ftell fwrite getc getchar getline perror printf putc putchar puts remove rename rewind scanf \
      setbuf setvbuf snprintf sprintf sscanf stderr stdin stdout tmpfile ungetc vfprintf vprintf vsnprintf vsprintf",
    ),
    (
        "stdlib.h",
        "EXIT_FAILURE EXIT_SUCCESS RAND_MAX _Exit abort abs aligned_alloc atexit atof atoi atol atoll bsearch calloc div \
      exit free getenv labs llabs malloc qsort rand realloc srand strtod strtof strtol strtold strtoll strtoul strtoull system",
    ),
    (
        "string.h",
        "memchr memcmp memcpy memmove memset strcat strchr strcmp strcoll strcpy strcspn strdup strerror strlen strncat \
      strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtok strxfrm",
    ),
    ("strings.h", "bzero strcasecmp strncasecmp"),
    ("sys/types.h", "mode_t off_t pid_t ssize_t"),
    (
        "time.h",
        "CLOCKS_PER_SEC clock clock_gettime clock_t difftime gmtime localtime mktime nanosleep strftime time time_t",
    ),
    (
        "unistd.h",
        "STDERR_FILENO STDIN_FILENO STDOUT_FILENO _exit close dup2 fork getopt getpid isatty lseek pipe read sleep unlink \
      usleep write",
    ),
    ("wchar.h", "WEOF mbstate_t wcscmp wcscpy wcslen wint_t wprintf"),
];

/// Each is also there with `f` and with `l` after it.
const MATHEMATICS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf exp exp2 expm1 fabs floor \
    fma fmax fmin fmod frexp hypot ldexp lgamma llround log log10 log1p log2 lrint lround modf nextafter pow remainder \
    rint round sin sinh sqrt tan tanh tgamma trunc";

pub(super) fn header_of(name: &str) -> Option<&'static str> {
    let mut stems = std::iter::once(name).chain(name.strip_suffix(['f', 'l']));
    if stems.any(|stem| is_listed(MATHEMATICS, stem)) {
        return Some("math.h");
    }
    HEADERS.iter().find(|header| is_listed(header.1, name)).map(|header| header.0)
}
