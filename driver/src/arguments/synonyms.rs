//! gcc's long spellings of short flags.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// Each long name with its short one. One that ends in `=` takes a value, after that sign or as the next argument.
const SYNONYMS: &str = "all-warnings:-Wall ansi:-ansi assemble:-S comments:-C comments-in-macros:-CC compile:-c \
    coverage:-coverage debug:-g define-macro=:-D dependencies:-M extra-warnings:-Wextra for-linker=:-Wl, force-link=:-u imacros=:-imacros \
    include=:-include include-directory=:-I include-directory-after=:-idirafter include-prefix=:-iprefix \
    include-with-prefix=:-iwithprefix include-with-prefix-after=:-iwithprefix \
    include-with-prefix-before=:-iwithprefixbefore language=:-x library-directory=:-L no-line-commands:-P \
    no-standard-includes:-nostdinc no-standard-libraries:-nostdlib no-undefined:-Wl,--no-undefined no-warnings:-w \
    optimize:-O output=:-o pedantic-errors:-pedantic-errors pipe:-pipe prefix=:-B preprocess:-E \
    print-missing-file-dependencies:-MG signed-char:-fsigned-char std=:-std= trace-includes:-H \
    traditional:-traditional traditional-cpp:-traditional-cpp trigraphs:-trigraphs undefine-macro=:-U \
    unsigned-char:-funsigned-char user-dependencies:-MM write-dependencies:-MD write-user-dependencies:-MMD";

/// The short spelling of an argument, with a value that may be taken from those that follow.
pub fn shorten(argument: &OsStr, following: &mut impl Iterator<Item = OsString>) -> Option<OsString> {
    let long = argument.as_bytes().strip_prefix(b"--")?;
    SYNONYMS.split(' ').filter_map(|pair| pair.split_once(':')).find_map(|(name, short)| {
        let value = match (name.strip_suffix('='), long.strip_prefix(name.as_bytes())) {
            (Some(bare), _) if bare.as_bytes() == long => following.next()?,
            (Some(_), Some(value @ [_, ..])) | (None, Some(value @ [])) => OsStr::from_bytes(value).into(),
            _ => return None,
        };
        Some(OsString::from_iter([short.as_ref(), value.as_os_str()]))
    })
}
