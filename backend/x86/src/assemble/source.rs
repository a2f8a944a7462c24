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
    files: Vec<String>,
    origins: Vec<Origin>,
}

/// Reads a preprocessor's `# 12 "file"`.
fn line_marker(comment: &[u8]) -> Option<(u32, String)> {
    let mut cursor = super::Cursor::new(comment.strip_prefix(b"# ")?);
    let line = std::str::from_utf8(cursor.word()).ok()?.parse().ok()?;
    Some((line, String::from_utf8_lossy(&cursor.string().ok()?).into_owned()))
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

impl Sources {
    pub fn split(&mut self, source: &[u8], file_name: &str) -> Vec<Statement> {
        let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
        let mut at = Origin { file: self.files.len() as u32, line: 1, column: 1 };
        self.files.push(file_name.to_owned());
        let mut statements = Vec::new();
        let (mut text, mut start) = (Vec::new(), at);
        let (mut index, mut line_start) = (0, 0);
        while index <= source.len() {
            let rest = &source[index..];
            let line_length = || rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
            if text.is_empty() {
                start = Origin { column: (index - line_start) as u32 + 1, ..at };
            }
            index += match rest {
                [] | [b'\n' | b';', ..] => {
                    if !text.is_empty() {
                        self.origins.push(start);
                        statements.push(Statement {
                            text: text.trim_ascii_end().to_vec(),
                            origin: self.origins.len() as u32,
                        });
                        text.clear();
                    }
                    if rest.first() == Some(&b'\n') {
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
                    let length = inside.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |end| end + 4);
                    for (offset, _) in rest[..length].iter().enumerate().filter(|entry| *entry.1 == b'\n') {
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

    /// `file:line:column`, or for origin 0 the first file.
    pub fn describe(&self, origin: u32) -> String {
        match self.origins.get((origin as usize).wrapping_sub(1)) {
            Some(at) => format!("{}:{}:{}", self.files[at.file as usize], at.line, at.column),
            None => self.files.first().cloned().unwrap_or_default(),
        }
    }
}
