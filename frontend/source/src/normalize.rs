//! Translation phases 1 and 2, done in place so that the lexer sees only `\n` and no spliced lines.

use std::cell::OnceCell;
use wide::u8x16;

/// The contents of a file, ready for the lexer.
pub struct Text<'a> {
    pub bytes: &'a [u8],
    /// The offsets at which a continued line starts.
    splices: Vec<u32>,
    line_starts: OnceCell<Vec<u32>>,
    pub(crate) had_byte_order_mark: bool,
    /// The offsets of the characters that were trigraphs.
    pub trigraphs: Vec<u32>,
    /// The offsets of the splices that had blanks after their backslash.
    pub loose_splices: Vec<u32>,
}

impl<'a> Text<'a> {
    /// Wraps text that has no byte order mark, carriage return or line splice.
    pub fn plain(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            splices: Vec::new(),
            line_starts: OnceCell::new(),
            had_byte_order_mark: false,
            trigraphs: Vec::new(),
            loose_splices: Vec::new(),
        }
    }

    pub(crate) fn has_lost_columns(&self) -> bool {
        !self.trigraphs.is_empty()
    }

    /// The offsets at which a continued line starts.
    pub fn splices(&self) -> &[u32] {
        &self.splices
    }

    /// Fails with the name of the encoding if that is not a superset of ASCII.
    pub fn normalize(mut bytes: &'a mut [u8], has_trigraphs: bool) -> Result<Self, &'static str> {
        let had_byte_order_mark = bytes.starts_with(&[0xef, 0xbb, 0xbf]);
        match *bytes {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err("UTF-32"),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
                return Err("UTF-16");
            }
            [0xef, 0xbb, 0xbf, ..] => bytes = &mut bytes[3..],
            _ => {}
        }
        let (mut trigraphs, mut loose_splices) = (Vec::new(), Vec::new());
        if has_trigraphs {
            let length = replace_trigraphs(bytes, &mut trigraphs);
            bytes = &mut bytes[..length];
        }
        let (mut splices, mut moved_trigraphs) = (Vec::new(), 0);
        let mut move_trigraphs = |before: usize, removed: usize| {
            for offset in trigraphs[moved_trigraphs..].iter_mut().take_while(|offset| (**offset as usize) < before) {
                *offset -= removed as u32;
                moved_trigraphs += 1;
            }
        };
        // The bytes from `kept` on have yet to be moved down to `written`.
        let (mut written, mut kept, mut position) = (0, 0, 0);
        while let Some(distance) = memchr::memchr2(b'\\', b'\r', &bytes[position..]) {
            let found = position + distance;
            position = found + 1;
            let is_splice = bytes[found] == b'\\';
            if is_splice {
                let blanks = bytes[position..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | 11 | 12)).count();
                match bytes[position + blanks..] {
                    [b'\r', b'\n', ..] => position += blanks + 2,
                    [b'\r' | b'\n', ..] => position += blanks + 1,
                    _ => continue,
                }
                if blanks > 0 {
                    loose_splices.push((written + found - kept) as u32);
                }
            } else if bytes.get(position) != Some(&b'\n') {
                bytes[found] = b'\n';
                continue;
            }
            move_trigraphs(position, kept - written);
            bytes.copy_within(kept..found, written);
            written += found - kept;
            kept = position;
            if is_splice {
                splices.push(written as u32);
            }
        }
        move_trigraphs(usize::MAX, kept - written);
        if kept != written {
            bytes.copy_within(kept.., written);
        }
        let length = written + bytes.len() - kept;
        Ok(Self {
            bytes: &bytes[..length],
            splices,
            line_starts: OnceCell::new(),
            had_byte_order_mark,
            trigraphs,
            loose_splices,
        })
    }

    /// The offset of each line of the file as it was saved.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts =
                Vec::with_capacity(memchr::memchr_iter(b'\n', self.bytes).count() + 1 + self.splices.len());
            starts.push(0);
            // Lines are too short for a search from each to the next to pay.
            for (first, chunk) in (1..).step_by(64).zip(self.bytes.chunks(64)) {
                let mut ends = line_ends(chunk);
                while ends != 0 {
                    starts.push(first + ends.trailing_zeros());
                    ends &= ends - 1;
                }
            }
            // Splices are few, so the lines between two move up as one run.
            let mut end = starts.len();
            starts.extend(&self.splices);
            for (earlier, &splice) in self.splices.iter().enumerate().rev() {
                let first = starts[..end].partition_point(|&start| start <= splice);
                starts.copy_within(first..end, first + earlier + 1);
                starts[first + earlier] = splice;
                end = first;
            }
            starts
        })
    }
}

/// A bit for each of at most 64 bytes, set if that ends a line.
#[inline]
fn line_ends(bytes: &[u8]) -> u64 {
    let mut padded = [0; 64];
    match bytes.first_chunk() {
        Some(whole) => padded = *whole,
        None => padded[..bytes.len()].copy_from_slice(bytes),
    }
    let ends_in = |part: &[u8; 16]| u8x16::new(*part).cmp_eq(u8x16::splat(b'\n')).move_mask() as u64;
    padded.as_chunks().0.iter().rev().fold(0, |ends, part| ends << 16 | ends_in(part))
}

/// Returns the new length.
fn replace_trigraphs(bytes: &mut [u8], offsets: &mut Vec<u32>) -> usize {
    let Some(first) = memchr::memmem::find(bytes, b"??") else { return bytes.len() };
    let (mut read, mut written) = (first, first);
    while read < bytes.len() {
        let trigraph = match bytes[read..] {
            [b'?', b'?', last, ..] => memchr::memchr(last, b"=(/)'<!>-"),
            _ => None,
        };
        bytes[written] = trigraph.map_or(bytes[read], |index| b"#[\\]^{|}~"[index]);
        offsets.extend(trigraph.map(|_| written as u32));
        read += if trigraph.is_some() { 3 } else { 1 };
        written += 1;
    }
    written
}

#[cfg(test)]
mod tests {
    use super::Text;

    #[test]
    fn a_line_starts_after_each_line_feed_wherever_that_is() {
        for (length, period) in (0..200).flat_map(|length| [1, 2, 7, 63, 64, 65].map(|period| (length, period))) {
            let bytes = Vec::from_iter((1..=length).map(|count| if count % period == 0 { b'\n' } else { 0x8a }));
            assert_eq!(Text::plain(&bytes).line_starts(), Vec::from_iter((0..=length).step_by(period as usize)));
        }
    }
}
