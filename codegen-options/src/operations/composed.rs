//! The intrinsics that are expressions of generic IR and of other intrinsics. Lowering spells them out.

use super::Kind;
use crate::Features;

pub struct Composed {
    pub name: String,
    pub features: Features,
    pub result: Option<Kind>,
    pub parameters: Vec<Kind>,
    /// What arithmetic takes its vectors to hold.
    pub lane: Kind,
    pub body: Expression,
}

#[derive(Debug, PartialEq)]
pub enum Expression {
    Parameter(usize),
    /// A number, `most` or `least`; or the operation of a reduction.
    Word(String),
    /// Of a primitive, or of an intrinsic.
    Call(String, Vec<Expression>),
}

impl Expression {
    pub(super) fn parse(mut text: &str) -> Self {
        Self::take(&mut text)
    }

    fn take(text: &mut &str) -> Self {
        let (word, rest) = text.split_at(text.find(['(', ',', ')']).unwrap_or(text.len()));
        let Some(rest) = rest.strip_prefix('(') else {
            *text = rest;
            return match *word.as_bytes() {
                [letter @ b'a'..=b'z'] => Self::Parameter((letter - b'a').into()),
                _ => Self::Word(word.to_owned()),
            };
        };
        *text = rest;
        let mut arguments = Vec::new();
        while !text.starts_with(')') {
            arguments.push(Self::take(text));
            *text = text.trim_start_matches(',');
        }
        *text = &text[1..];
        Self::Call(word.to_owned(), arguments)
    }
}
