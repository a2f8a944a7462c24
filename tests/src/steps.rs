//! Makes a shell script fail if any step of it does.
//!
//! `bash -e` overlooks a failure before `&&`, after `!`, in `$(...)` or `<(...)`, and anywhere in a function or group
//! whose own status is tested. So a check goes between every two steps, at any depth. A failure is allowed only where
//! the script tests for it: in a condition, before `||`, or after `!`. The checks themselves are in `steps.sh`.

pub const CHECKS: &str = include_str!("steps.sh");

/// The words that end a list of steps, whose last status is then the construct's business.
const CLOSERS: [&str; 8] = ["then", "do", "else", "elif", "fi", "esac", "}", "in"];
/// The words after which a step starts.
const OPENERS: [&str; 8] = ["if", "then", "else", "elif", "while", "until", "do", "time"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Script,
    Group,
    Subshell,
    Substitution,
}

/// The script with its checks, on the same lines. It needs `CHECKS` before it.
pub fn with_checks(script: &str) -> String {
    let mut copier = Copier { rest: script, out: String::new(), here_ends: Vec::new() };
    copier.list(List::Script);
    copier.out
}

struct Copier<'s> {
    rest: &'s str,
    out: String,
    /// The words that end the here-documents which start on the next line.
    here_ends: Vec<String>,
}

/// Where the copying of one list stands.
#[derive(Default)]
struct Position {
    /// Whether the command in hand has a word.
    is_in_command: bool,
    /// Whether a step has ended, and has had no check.
    follows_step: bool,
    is_negated: bool,
    is_in_pattern: bool,
}

impl<'s> Copier<'s> {
    fn copy(&mut self, length: usize) {
        let (copied, rest) = self.rest.split_at(length);
        self.out += copied;
        self.rest = rest;
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest.starts_with(text);
        self.copy(if is_next { text.len() } else { 0 });
        is_next
    }

    fn copy_character(&mut self) {
        self.copy(self.rest.chars().next().expect("the script closes what it opens").len_utf8());
    }

    fn copy_through(&mut self, end: &str) {
        self.copy(self.rest.find(end).expect("the script closes what it opens") + end.len());
    }

    fn next_word(&self) -> &'s str {
        self.rest.split(|character| " \t\n;&|()<>".contains(character)).next().unwrap_or_default()
    }

    /// Copies steps, through whatever closes their list.
    fn list(&mut self, list: List) {
        let mut at = Position::default();
        loop {
            let ends_pipeline =
                self.rest.is_empty() || ["\n", ";", "&&", "||", ")", "#"].iter().any(|end| self.rest.starts_with(end));
            if ends_pipeline && at.is_in_command && std::mem::take(&mut at.is_negated) {
                self.out += " && check_negation \"${PIPESTATUS[@]}\"; } ";
            }
            if self.rest.is_empty() {
                return assert!(list == List::Script, "the script closes what it opens");
            } else if self.eat(" ") || self.eat("\t") || self.eat("\\\n") {
            } else if self.rest.starts_with('#') {
                self.copy(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if self.eat(";;") {
                (at.is_in_pattern, at.is_in_command, at.follows_step) = (true, false, false);
            } else if let Some(rest) = self.rest.strip_prefix("|| true") {
                self.out += "|| check_ignored \"${PIPESTATUS[@]}\"";
                self.rest = rest;
            } else if self.eat("&&") || self.eat("||") || self.eat("|&") || self.eat("|") || self.eat("()") {
                at.is_in_command = false;
            } else if self.eat(";") || self.line_end() || (!self.rest.starts_with("&>") && self.eat("&")) {
                at.follows_step |= std::mem::take(&mut at.is_in_command) && !at.is_in_pattern;
            } else if at.is_in_pattern && self.eat(")") {
                (at.is_in_pattern, at.is_in_command) = (false, false);
            } else if self.rest.starts_with(')') {
                if list == List::Substitution && (at.is_in_command || at.follows_step) {
                    self.out += if at.is_in_command { "; check_output" } else { " check_output" };
                }
                return self.copy(1);
            } else if at.is_in_command || (at.is_in_pattern && self.next_word() != "esac") {
                self.word();
            } else if list == List::Group && self.next_word() == "}" {
                return self.copy(1);
            } else {
                self.start_command(&mut at);
            }
        }
    }

    fn start_command(&mut self, at: &mut Position) {
        let word = self.next_word();
        if std::mem::take(&mut at.follows_step) && !CLOSERS.contains(&word) {
            self.out += "check_step; ";
        }
        at.is_in_pattern = word == "case";
        at.is_in_command = !OPENERS.contains(&word) && word != "!";
        if word == "!" {
            self.out += "{ ";
            at.is_negated = true;
        }
        if word == "[[" {
            self.copy_through(" ]]");
        } else if word == "{" && self.eat("{") {
            self.list(List::Group);
        } else if !self.rest.starts_with("((") && self.eat("(") {
            self.list(List::Subshell);
        } else {
            self.word();
        }
    }

    fn line_end(&mut self) -> bool {
        let is_next = self.eat("\n");
        while is_next && !self.here_ends.is_empty() {
            let line = self.rest.split_inclusive('\n').next().expect("a here-document ends");
            if line.trim() == self.here_ends[0] {
                self.here_ends.remove(0);
            }
            self.copy(line.len());
        }
        is_next
    }

    /// Copies a word, or the operator of a redirection.
    fn word(&mut self) {
        if self.eat("<(") || self.eat(">(") {
            return self.list(List::Substitution);
        }
        if ["<<<", ">&", "<&", "&>", ">|"].iter().any(|operator| self.eat(operator)) {
            return;
        }
        if self.eat("<<") {
            while self.eat("-") || self.eat(" ") {}
            self.here_ends.push(self.next_word().replace(['\'', '"'], ""));
        } else if self.eat("<") || self.eat(">") {
            return;
        } else if self.rest.starts_with("((") {
            return self.nested('(', ')');
        } else if self.eat("(") {
            // The elements of an array.
            while !self.eat(")") {
                self.part(false);
            }
        }
        while !self.next_word().is_empty() {
            self.part(false);
        }
    }

    /// Copies a character, or all of a quotation or an expansion.
    fn part(&mut self, is_quoted: bool) {
        if self.rest.starts_with("$((") {
            self.copy(1);
            self.nested('(', ')');
        } else if self.rest.starts_with("${") {
            self.copy(1);
            self.nested('{', '}');
        } else if self.eat("$(") {
            self.list(List::Substitution);
        } else if !is_quoted && self.eat("$'") {
            while !self.eat("'") {
                self.eat("\\");
                self.copy_character();
            }
        } else if !is_quoted && self.eat("'") {
            self.copy_through("'");
        } else if !is_quoted && self.eat("\"") {
            while !self.eat("\"") {
                self.part(true);
            }
        } else {
            assert!(!self.rest.starts_with('`'), "use $(...), whose steps can be checked");
            self.eat("\\");
            self.copy_character();
        }
    }

    fn nested(&mut self, open: char, close: char) {
        self.copy(1);
        while !self.rest.starts_with(close) {
            if self.rest.starts_with(open) { self.nested(open, close) } else { self.part(true) }
        }
        self.copy(1);
    }
}
