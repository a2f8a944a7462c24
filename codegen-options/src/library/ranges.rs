//! The bytes that a call of the C library touches, for the sanitizers to check at the call.
//!
//! Each range is one that the call is sure to touch. A row lists all that its function writes through its arguments.

use super::Format;

#[derive(Clone, Copy, Debug)]
pub struct Ranges {
    /// The result's letter, then the parameters', then `.` if more may follow: `v` void, `i` 32 bits, `l` 64 bits, `p` a
    /// pointer, and `f`, `d` and `D` the floating types.
    pub prototype: &'static str,
    pub touches: &'static [Touch],
    pub format: Option<Format>,
    /// Both of ASan's runtimes replace it with one that checks its ranges.
    pub is_intercepted: bool,
}

/// The elements that start at the argument `pointer`, unless that is null.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub pointer: u8,
    /// The bytes from there to the first element.
    pub skip: u8,
    pub role: Role,
    pub size: Size,
    /// The bytes in each element.
    pub unit: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What it does depends on all of them.
    Inspects,
    /// It passes them on, and they may have padding.
    Sends,
    /// It looks at them up to the first that differs from this argument's.
    Compares(u8),
    /// The argument that `Copies` names.
    IsCopiedTo,
    Copies(u8),
    Writes,
}

/// A count of elements. Each number is that of an argument, but for `Fixed` and `extra`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Fixed(u16),
    Count(u8),
    Product(u8, u8),
    /// A string with its terminator, as far as the limit allows.
    String {
        text: u8,
        limit: Option<u8>,
    },
    /// Up to the first element that ends the string or differs from the other's.
    Common {
        other: u8,
        limit: Option<u8>,
    },

    // These are known only after the call.
    /// If the call succeeds.
    Filled(u16),
    /// The string that a call leaves there, if it succeeds.
    Left,
    /// As `Left`, if the result counts more items than this.
    Scanned(u8),
    /// As many as the result says, unless it is negative.
    Result {
        extra: u8,
        limit: Option<u8>,
    },
    /// The result, times this argument.
    Items(u8),
    /// From the argument `start` to the result. If that is null, the limit, or else the whole string.
    Found {
        start: u8,
        extra: u8,
        limit: Option<u8>,
    },
}

impl Size {
    pub fn is_known_before(self) -> bool {
        matches!(self, Self::Fixed(_) | Self::Count(_) | Self::Product(..) | Self::String { .. } | Self::Common { .. })
    }
}

impl Role {
    pub fn writes(self) -> bool {
        matches!(self, Self::Writes | Self::IsCopiedTo)
    }
}

use Size::{Count, Filled, Fixed, Items, Left, Product};

const fn touch(pointer: u8, role: Role, size: Size) -> Touch {
    Touch { pointer, skip: 0, role, size, unit: 1 }
}

const fn reads(pointer: u8, size: Size) -> Touch {
    touch(pointer, Role::Inspects, size)
}

const fn sends(pointer: u8, size: Size) -> Touch {
    touch(pointer, Role::Sends, size)
}

const fn writes(pointer: u8, size: Size) -> Touch {
    touch(pointer, Role::Writes, size)
}

const fn length(text: u8) -> Size {
    Size::String { text, limit: None }
}

const fn string(pointer: u8) -> Touch {
    reads(pointer, length(pointer))
}

const fn bounded(text: u8, limit: u8) -> Touch {
    reads(text, Size::String { text, limit: Some(limit) })
}

const fn result(extra: u8, limit: u8) -> Size {
    Size::Result { extra, limit: Some(limit) }
}

const fn found(extra: u8, limit: Option<u8>) -> Size {
    Size::Found { start: 0, extra, limit }
}

const fn compared(limit: Option<u8>) -> [Touch; 2] {
    [reads(0, Size::Common { other: 1, limit }), reads(1, Size::Common { other: 0, limit })]
}

const fn wide<const N: usize>(mut touches: [Touch; N]) -> [Touch; N] {
    let mut index = 0;
    while index < N {
        touches[index].unit = 4;
        index += 1;
    }
    touches
}

const COPY: [Touch; 2] = [touch(1, Role::Copies(0), Count(2)), touch(0, Role::IsCopiedTo, Count(2))];
const COMPARE: [Touch; 2] = [touch(0, Role::Compares(1), Count(2)), touch(1, Role::Compares(0), Count(2))];
const STRCPY: [Touch; 2] = [string(1), writes(0, length(1))];
const STRNCPY: [Touch; 2] = [bounded(1, 2), writes(0, Count(2))];
const STRCAT: [Touch; 3] = [string(0), string(1), writes(0, Left)];
const STRNCAT: [Touch; 3] = [string(0), bounded(1, 2), writes(0, Left)];
const SPAN: [Touch; 2] = [string(1), reads(0, Size::Result { extra: 1, limit: None })];
const NUMBER: [Touch; 2] = [reads(0, Fixed(1)), writes(1, Fixed(8))];
const WIDE_NUMBER: [Touch; 2] = [reads(0, Fixed(4)), writes(1, Fixed(8))];
const WHOLE_RESULT: Size = Size::Result { extra: 1, limit: None };
/// Of glibc's structures on x86-64.
const STAT: u16 = 144;
const TM: u16 = 56;

/// `checked` rows are those that the runtimes intercept.
macro_rules! rows {
    ($($($name:literal)+ => $kind:ident $prototype:literal $touches:expr $(, $format:expr)?;)*) => {
        pub fn ranges_of(name: &str) -> Option<Ranges> {
            Some(match name {
                $($($name)|+ => Ranges {
                    prototype: $prototype,
                    touches: const { &$touches },
                    format: None$(.or(Some($format)))?,
                    is_intercepted: rows!($kind),
                },)*
                _ => return None,
            })
        }

        pub const NAMES: &[&str] = &[$($($name,)+)*];
    };
    (checked) => { true };
    (unseen) => { false };
}

rows! {
    "memcpy" "memmove" => checked "pppl" COPY;
    "mempcpy" => unseen "pppl" COPY;
    "memccpy" => unseen "pppil" [reads(1, found(0, Some(3))), writes(0, found(0, Some(3)))];
    "memset" => checked "ppil" [writes(0, Count(2))];
    "bzero" => checked "vpl" [writes(0, Count(1))];
    "explicit_bzero" "arc4random_buf" => unseen "vpl" [writes(0, Count(1))];
    "memcmp" "bcmp" => checked "ippl" COMPARE;
    "memchr" => checked "ppil" [reads(0, found(1, Some(2)))];
    "rawmemchr" => unseen "ppi" [reads(0, found(1, None))];
    "memrchr" => checked "ppil" [];
    "memmem" => checked "pplpl" [sends(0, Count(1)), reads(2, Count(3))];
    "strcpy" => checked "ppp" STRCPY;
    "stpcpy" => unseen "ppp" STRCPY;
    "strncpy" => checked "pppl" STRNCPY;
    "stpncpy" => unseen "pppl" STRNCPY;
    "strcat" => checked "ppp" STRCAT;
    "strncat" => checked "pppl" STRNCAT;
    "strlcpy" "strlcat" => unseen "lppl" [string(1), writes(0, result(1, 2))];
    "strcmp" "strcasecmp" => checked "ipp" compared(None);
    "strcoll" "strverscmp" => unseen "ipp" compared(None);
    "strncmp" "strncasecmp" => checked "ippl" compared(Some(2));
    "strlen" => checked "lp" [string(0)];
    "strnlen" => checked "lpl" [reads(0, result(1, 1))];
    "strspn" "strcspn" => checked "lpp" SPAN;
    "strchr" "index" "strchrnul" => checked "ppi" [reads(0, found(1, None))];
    "strrchr" => checked "ppi" [string(0)];
    "rindex" => unseen "ppi" [string(0)];
    "strstr" "strcasestr" "strpbrk" => checked "ppp" [string(1), reads(0, found(1, None))];
    "strtok" => checked "ppp" [reads(0, Fixed(1)), string(1)];
    "strtok_r" => unseen "pppp" [reads(0, Fixed(1)), string(1), writes(2, Fixed(8))];
    "strdup" => checked "pp" [string(0)];
    "strndup" => checked "ppl" [bounded(0, 1)];
    "atoi" => checked "ip" [reads(0, Fixed(1))];
    "atol" "atoll" => checked "lp" [reads(0, Fixed(1))];
    "atof" => unseen "dp" [reads(0, Fixed(1))];
    "strtol" "strtoll" => checked "lppi" NUMBER;
    "strtoul" "strtoull" "__isoc23_strtol" "__isoc23_strtoll" "__isoc23_strtoul" "__isoc23_strtoull" => unseen "lppi" NUMBER;
    "strtof" => unseen "fpp" NUMBER;
    "strtod" => unseen "dpp" NUMBER;
    "strtold" => unseen "Dpp" NUMBER;

    "wmemcpy" "wmemmove" "wmempcpy" => unseen "pppl" wide(COPY);
    "wmemset" => unseen "ppil" wide([writes(0, Count(2))]);
    "wmemcmp" => unseen "ippl" wide(COMPARE);
    "wmemchr" => unseen "ppil" wide([reads(0, found(1, Some(2)))]);
    "wcscpy" "wcpcpy" => unseen "ppp" wide(STRCPY);
    "wcsncpy" "wcpncpy" => unseen "pppl" wide(STRNCPY);
    "wcscat" => checked "ppp" wide(STRCAT);
    "wcsncat" => checked "pppl" wide(STRNCAT);
    "wcslcpy" "wcslcat" => unseen "lppl" wide([string(1), writes(0, result(1, 2))]);
    "wcscmp" "wcscasecmp" "wcscoll" => unseen "ipp" wide(compared(None));
    "wcsncmp" "wcsncasecmp" => unseen "ippl" wide(compared(Some(2)));
    "wcslen" => checked "lp" wide([reads(0, WHOLE_RESULT)]);
    "wcsnlen" => checked "lpl" wide([reads(0, result(1, 1))]);
    "wcsspn" "wcscspn" => unseen "lpp" wide(SPAN);
    "wcschr" "wcschrnul" => unseen "ppi" wide([reads(0, found(1, None))]);
    "wcsrchr" => unseen "ppi" wide([string(0)]);
    "wcsstr" "wcspbrk" => unseen "ppp" wide([string(1), reads(0, found(1, None))]);
    "wcstok" => unseen "pppp" [reads(0, Fixed(4)), Touch { unit: 4, ..string(1) }, writes(2, Fixed(8))];
    "wcsdup" => checked "pp" wide([string(0)]);
    "wcstol" "wcstoll" "wcstoul" "wcstoull" => unseen "lppi" WIDE_NUMBER;
    "wcstod" => unseen "dpp" WIDE_NUMBER;
    "swprintf" => unseen "iplp." wide([string(2), writes(0, result(1, 1))]);
    "vswprintf" => unseen "iplpp" wide([string(2), writes(0, result(1, 1))]);
    "wcsftime" => unseen "lplpp" wide([string(2), writes(0, result(1, 1))]);
    "fgetws" "fgetws_unlocked" => unseen "ppip" wide([writes(0, Left)]);
    "fputws" "fputws_unlocked" => unseen "ipp" wide([string(0)]);
    "mbstowcs" => checked "lppl" wide([writes(0, result(1, 2))]);
    "wcstombs" => checked "lppl" [writes(0, result(1, 2))];
    "mbtowc" => unseen "ippl" [writes(0, Filled(4))];

    "printf" => checked "ip." [string(0)], Format::Print(0);
    "fprintf" => checked "ipp." [string(1)], Format::Print(1);
    "dprintf" => unseen "iip." [string(1)], Format::Print(1);
    "sprintf" => checked "ipp." [string(1), writes(0, WHOLE_RESULT)], Format::Print(1);
    "snprintf" => checked "iplp." [string(2), writes(0, result(1, 1))], Format::Print(2);
    "asprintf" => checked "ipp." [string(1), writes(0, Filled(8))], Format::Print(1);
    "vprintf" => checked "ipp" [string(0)];
    "vfprintf" => checked "ippp" [string(1)];
    "vsprintf" => checked "ippp" [string(1), writes(0, WHOLE_RESULT)];
    "vsnprintf" => checked "iplpp" [string(2), writes(0, result(1, 1))];
    "scanf" "__isoc99_scanf" => checked "ip." [], Format::Scan(0);
    "fscanf" "__isoc99_fscanf" => checked "ipp." [], Format::Scan(1);
    "sscanf" "__isoc99_sscanf" => checked "ipp." [reads(0, Fixed(1))], Format::Scan(1);
    "__isoc23_scanf" => unseen "ip." [], Format::Scan(0);
    "__isoc23_fscanf" "__isoc23_sscanf" => unseen "ipp." [], Format::Scan(1);
    "puts" => checked "ip" [string(0)];
    "fputs" => checked "ipp" [string(0)];
    "fputs_unlocked" => unseen "ipp" [string(0)];
    "perror" => unseen "vp" [string(0)];
    "fgets" => checked "ppip" [writes(0, Left)];
    "fgets_unlocked" => unseen "ppip" [writes(0, Left)];
    "fread" => checked "lpllp" [writes(0, Items(1))];
    "fread_unlocked" => unseen "lpllp" [writes(0, Items(1))];
    "fwrite" => checked "lpllp" [sends(0, Product(1, 2))];
    "fwrite_unlocked" => unseen "lpllp" [sends(0, Product(1, 2))];
    "fopen" "fopen64" => checked "ppp" [string(0), string(1)];
    "fclose" "fflush" => checked "ip" [];
    "fgetc" "getc" "getc_unlocked" "feof" "ferror" "fileno" => unseen "ip" [];
    "fputc" "putc" "putc_unlocked" "ungetc" => unseen "iip" [];

    "read" => checked "lipl" [writes(1, result(0, 2))];
    "pread" "pread64" => checked "lipll" [writes(1, result(0, 2))];
    "recv" => checked "lipli" [writes(1, result(0, 2))];
    "write" => checked "lipl" [sends(1, result(0, 2))];
    "pwrite" "pwrite64" => checked "lipll" [sends(1, result(0, 2))];
    "send" => checked "lipli" [sends(1, result(0, 2))];
    "bind" "connect" => unseen "iipi" [sends(1, Count(2))];
    "setsockopt" => unseen "iiiipi" [sends(3, Count(4))];
    "epoll_wait" => unseen "iipii" [Touch { unit: 12, ..writes(1, result(0, 2)) }];
    "getrandom" => checked "lpli" [writes(0, result(0, 1))];
    "getentropy" => unseen "ipl" [writes(0, Count(1))];
    "pipe" => unseen "ip" [writes(0, Filled(8))];
    "pipe2" => unseen "ipi" [writes(0, Filled(8))];
    "socketpair" => unseen "iiiip" [writes(3, Filled(8))];
    "open" "open64" => unseen "ipi." [string(0)];
    "openat" "openat64" => unseen "iipi." [string(1)];
    "access" "mkdir" "chmod" "creat" => unseen "ipi" [string(0)];
    "unlink" "remove" "rmdir" "chdir" "system" "unsetenv" "mkstemp" "mkstemp64" => unseen "ip" [string(0)];
    "rename" "link" "symlink" => unseen "ipp" [string(0), string(1)];
    "getenv" "mkdtemp" => unseen "pp" [string(0)];
    "setenv" => unseen "ippi" [string(0), string(1)];
    "stat" "lstat" => checked "ipp" [string(0), writes(1, Filled(STAT))];
    "stat64" "lstat64" => unseen "ipp" [string(0), writes(1, Filled(STAT))];
    "fstat" "fstat64" => unseen "iip" [writes(1, Filled(STAT))];
    "fstatat" "fstatat64" => unseen "iippi" [string(1), writes(2, Filled(STAT))];
    "readlink" => checked "lppl" [string(0), writes(1, result(0, 2))];
    "getcwd" => checked "ppl" [writes(0, Left)];
    "realpath" => checked "ppp" [string(0), writes(1, Left)];
    "gethostname" => unseen "ipl" [writes(0, Left)];

    "time" => checked "lp" [writes(0, Fixed(8))];
    "gettimeofday" => unseen "ipp" [writes(0, Filled(16)), writes(1, Filled(8))];
    "clock_gettime" => checked "iip" [writes(1, Filled(16))];
    "getrusage" => unseen "iip" [writes(1, Filled(144))];
    "getrlimit" "getrlimit64" => unseen "iip" [writes(1, Filled(16))];
    "localtime_r" "gmtime_r" => checked "ppp" [reads(0, Fixed(8)), writes(1, Filled(TM))];
    "mktime" => checked "lp" [reads(0, Fixed(24)), Touch { skip: 32, ..reads(0, Fixed(4)) }, writes(0, Filled(TM))];
    "strftime" => unseen "lplpp" [string(2), writes(0, result(1, 1))];

    "pthread_create" => checked "ipppp" [writes(0, Fixed(8))];
    "pthread_mutex_init" => unseen "ipp" [writes(0, Fixed(40))];
    "pthread_cond_init" => unseen "ipp" [writes(0, Fixed(48))];
    "pthread_rwlock_init" => unseen "ipp" [writes(0, Fixed(56))];
    "pthread_mutex_lock" "pthread_mutex_trylock" "pthread_mutex_unlock" "pthread_mutex_destroy" "pthread_cond_signal"
    "pthread_cond_broadcast" "pthread_cond_destroy" "pthread_rwlock_rdlock" "pthread_rwlock_wrlock" "pthread_rwlock_unlock"
        => unseen "ip" [reads(0, Fixed(4))];
    "pthread_cond_wait" => unseen "ipp" [reads(0, Fixed(4)), reads(1, Fixed(4))];
    "free" => checked "vp" [];
}
