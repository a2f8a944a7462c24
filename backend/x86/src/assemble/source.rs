//! Splits assembly text into statements, without their comments.

/// Where a statement starts.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone)]
pub struct Statement {
    pub text: Vec<u8>,
    /// An index into `Sources::origins`, from 1.
    pub origin: u32,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<Vec<u8>>,
    origins: Vec<Origin>,
}

/// Reads a preprocessor's `# 12 "file"`.
fn line_marker(comment: &[u8]) -> Option<(u32, Vec<u8>)> {
    let mut cursor = super::Cursor::new(comment.strip_prefix(b"# ")?);
    let line = std::str::from_utf8(cursor.word()).ok()?.parse().ok()?;
    Some((line, cursor.string().ok()?))
}

/// The length of the string or character constant that the text starts with. It ends with its line at the latest.
pub fn quoted_length(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = text.get(length).filter(|&&byte| byte != b'\n') {
        length += if byte == b'\\' && text.get(length + 1).is_some_and(|&next| next != b'\n') { 2 } else { 1 };
        match text[0] {
            b'\'' => return length + usize::from(text.get(length) == Some(&b'\'')),
            _ if byte == b'"' => break,
            _ => {}
        }
    }
    length
}

/// Whether the text starts with the last byte of a line end, which may be `\n`, `\r\n` or `\r`.
fn ends_line(text: &[u8]) -> bool {
    matches!(text, [b'\n' | b'\r', ..]) && !text.starts_with(b"\r\n")
}

impl Sources {
    /// A statement that reports why the text cannot be read, once those before it have run.
    fn failure(&mut self, at: Origin, message: &str) -> Statement {
        self.origins.push(at);
        Statement { text: format!(".error \"{message}\"").into_bytes(), origin: self.origins.len() as u32 }
    }

    pub fn split(&mut self, source: &[u8], file_name: &[u8]) -> Vec<Statement> {
        let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        let mut at = Origin { file: self.files.len() as u32, line: 1, column: 1 };
        self.files.push(file_name.to_owned());
        if matches!(source, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, ..]) {
            return vec![self.failure(at, "the file is encoded in UTF-16 or UTF-32; save it as UTF-8")];
        }
        let mut statements = Vec::new();
        let (mut text, mut start) = (Vec::new(), at);
        let (mut index, mut line_start) = (0, 0);
        while index <= source.len() {
            let rest = &source[index..];
            let line_length = || rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
            if text.is_empty() {
                start = Origin { column: (index - line_start) as u32 + 1, ..at };
            }
            index += match rest {
                [] | [b'\n' | b'\r' | b';', ..] => {
                    if !text.is_empty() {
                        self.origins.push(start);
                        statements.push(Statement {
                            text: text.trim_ascii_end().to_vec(),
                            origin: self.origins.len() as u32,
                        });
                        text.clear();
                    }
                    if ends_line(rest) {
                        (at.line, line_start) = (at.line.wrapping_add(1), index + 1);
                    }
                    1
                }
                [b'#', ..] | [b'/', b'/', ..] => {
                    if let Some((line, file)) = line_marker(&rest[..line_length()]).filter(|_| index == line_start) {
                        (at.line, at.file) = (line.wrapping_sub(1), self.files.len() as u32);
                        self.files.push(file);
                    }
                    line_length()
                }
                [b'/', b'*', inside @ ..] => {
                    let Some(length) = inside.windows(2).position(|pair| pair == b"*/").map(|end| end + 4) else {
                        statements.push(self.failure(start, "unterminated /* comment"));
                        break;
                    };
                    for offset in (0..length).filter(|&offset| ends_line(&rest[offset..])) {
                        (at.line, line_start) = (at.line.wrapping_add(1), index + offset + 1);
                    }
                    text.extend((!text.is_empty()).then_some(b' '));
                    length
                }
                [b'"' | b'\'', ..] => {
                    text.extend_from_slice(&rest[..quoted_length(rest)]);
                    quoted_length(rest)
                }
                [byte, ..] => {
                    text.extend((!text.is_empty() || !byte.is_ascii_whitespace()).then_some(*byte));
                    1
                }
            };
        }
        statements
    }

    /// The name of an origin's file, and its place there.
    pub fn place(&self, origin: u32) -> Option<(&[u8], Origin)> {
        self.origins.get((origin as usize).wrapping_sub(1)).map(|&at| (&self.files[at.file as usize][..], at))
    }

    /// `file:line:column`.
    pub fn describe(&self, origin: u32) -> String {
        let spell =
            |(file, at): (&[u8], Origin)| format!("{}:{}:{}", String::from_utf8_lossy(file), at.line, at.column);
        self.place(origin).map(spell).unwrap_or_default()
    }
}
