//! Finds the strings among the arguments of `printf` and `scanf`, up to the first conversion that is in doubt.

/// How much of a string is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    Whole,
    Nothing,
    /// Also a wide string.
    Other,
}

/// The positions, among the arguments after the format, of the strings of which so much is printed.
pub fn printed_strings(format: &[u8], wanted: Shown) -> Vec<u8> {
    let (mut bytes, mut strings, mut next) = (format.iter().copied(), Vec::new(), 0u8);
    while bytes.any(|byte| byte == b'%') && next < 100 {
        let mut shown = Shown::Whole;
        for byte in bytes.by_ref() {
            next = next.saturating_add((byte == b'*').into());
            match byte {
                b'.' => shown = Shown::Nothing,
                b'1'..=b'9' | b'*' if shown == Shown::Nothing => shown = Shown::Other,
                b'l' => shown = Shown::Other,
                _ if b"0123456789*#-+ 'hjztL".contains(&byte) => {}
                b'%' | b'm' => break,
                _ if b"sdiouxXcpnaAeEfFgG".contains(&byte) => {
                    strings.extend((byte == b's' && shown == wanted).then_some(next));
                    next = next.saturating_add(1);
                    break;
                }
                _ => return strings,
            }
        }
    }
    strings
}

/// The positions, among the arguments after the format, of the arrays that a scan fills with strings.
pub fn scanned_strings(format: &[u8]) -> Vec<u8> {
    let (mut bytes, mut strings, mut next) = (format.iter().copied().peekable(), Vec::new(), 0u8);
    while bytes.any(|byte| byte == b'%') && next < 100 {
        let is_stored = bytes.next_if_eq(&b'*').is_none();
        let modifiers: Vec<u8> =
            std::iter::from_fn(|| bytes.next_if(|byte| b"0123456789hljztLm".contains(byte))).collect();
        let conversion = match bytes.next() {
            Some(b'%') => continue,
            Some(byte) if b"s[diouxXcpeEfFgG".contains(&byte) => byte,
            // After `%n` the result no longer counts arguments.
            _ => break,
        };
        if conversion == b'[' {
            bytes.next_if_eq(&b'^');
            bytes.next();
            bytes.find(|&byte| byte == b']');
        }
        if is_stored {
            strings.extend((b"s[".contains(&conversion) && modifiers.iter().all(u8::is_ascii_digit)).then_some(next));
            next += 1;
        }
    }
    strings
}

#[cfg(test)]
mod tests {
    use super::{Shown, printed_strings, scanned_strings};

    #[test]
    fn only_whole_strings_count() {
        assert_eq!(printed_strings(b"%s %d %-10s %% %.3s %*s %m %.*s %ls %zu %s", Shown::Whole), [0, 2, 5, 10]);
        assert_eq!(printed_strings(b"%s %2$s %s", Shown::Whole), [0]);
    }

    #[test]
    fn only_a_written_precision_of_zero_shows_nothing() {
        assert_eq!(
            printed_strings(b"%.0s %.s %*.00s %.*s %.10s %.01s %0s %.0ls %.0d %-5.0s", Shown::Nothing),
            [0, 1, 3, 11]
        );
    }

    #[test]
    fn only_narrow_strings_in_the_callers_arrays_are_scanned() {
        assert_eq!(scanned_strings(b"%s %d %*s %% %7s %ms %ls %[^]%s] %3c %[a] %n %s"), [0, 2, 5, 7]);
        assert_eq!(scanned_strings(b"%2$s %1$s"), []);
    }
}
