//! Reads the template of an extended `asm` statement.

use super::placement::{Kind, Operand};
use crate::{OperandPlace, TemplatePiece};
use std::iter::Peekable;
use std::str::Chars;

/// What a template can refer to.
pub struct Names {
    pub operands: Vec<String>,
    /// The outputs that are read too. Each has a second number, after those of the inputs.
    pub read_outputs: Vec<usize>,
    pub labels: Vec<String>,
}

pub fn parse(text: &str, names: &Names) -> Result<Vec<TemplatePiece>, &'static str> {
    let (mut pieces, mut characters) = (Vec::new(), text.chars().peekable());
    // Of `{AT&T|Intel}` the first is ours.
    let mut in_alternatives = false;
    while let Some(character) = characters.next() {
        match character {
            '{' if in_alternatives => return Err("nested dialect alternatives in inline assembly string"),
            '{' => in_alternatives = true,
            '|' if in_alternatives => {
                while let Some(skipped) = characters.next_if(|&it| it != '}') {
                    characters.next_if(|_| skipped == '%');
                }
            }
            '}' if in_alternatives => in_alternatives = false,
            '%' if characters.next_if_eq(&'=').is_some() => pieces.push(TemplatePiece::UniqueNumber),
            '%' => match characters.next_if(|&next| "%{|}".contains(next)) {
                Some(escaped) => pieces.push(TemplatePiece::Character(escaped)),
                None => pieces.push(reference(&mut characters, names)?),
            },
            _ => pieces.push(TemplatePiece::Character(character)),
        }
    }
    Ok(pieces)
}

/// What follows a `%`.
fn reference(characters: &mut Peekable<Chars>, names: &Names) -> Result<TemplatePiece, &'static str> {
    let modifier = characters.next_if(char::is_ascii_alphabetic);
    let first_label = names.operands.len() + names.read_outputs.len();
    let number = if characters.next_if_eq(&'[').is_some() {
        let name: String = characters.by_ref().take_while(|&it| it != ']').collect();
        let position = |all: &[String]| all.iter().position(|each| *each == name && !name.is_empty());
        let label = || position(&names.labels).map(|label| first_label + label);
        position(&names.operands).or_else(label).ok_or("unknown symbolic operand name in inline assembly string")?
    } else {
        let digits: String = std::iter::from_fn(|| characters.next_if(char::is_ascii_digit)).collect();
        digits.parse().map_err(|_| "invalid % escape in inline assembly string")?
    };
    // These print a fixed suffix, whatever the operand.
    let suffix = modifier.and_then(|modifier| "BWLQST".find(modifier)).map(|index| b"bwllst"[index].into());
    Ok(match (number.checked_sub(first_label), suffix) {
        (Some(label), _) if label < names.labels.len() => TemplatePiece::Label(label),
        (Some(_), _) => return Err("invalid operand number in inline asm string"),
        (None, Some(suffix)) => TemplatePiece::Character(suffix),
        (None, None) if number < names.operands.len() => TemplatePiece::Operand(number, modifier),
        (None, None) => TemplatePiece::Operand(names.read_outputs[number - names.operands.len()], modifier),
    })
}

/// Applies the modifiers that need the operand's C type, or that the IR lacks. Gives the piece, if anything is printed.
pub fn resolve(
    index: usize,
    modifier: Option<char>,
    operand: &Operand,
    place: OperandPlace,
) -> Result<Option<TemplatePiece>, String> {
    let class = if let OperandPlace::Register(class) = place { class } else { "" };
    let suffix = match (modifier, operand.kind, operand.size) {
        _ if class.starts_with("{@") => return Err("a flag output cannot be named in the template".to_owned()),
        (Some('y' | 'd' | 'X'), ..) => return Ok(Some(TemplatePiece::Operand(index, None))),
        (Some('E'), ..) => return Ok(Some(TemplatePiece::Operand(index, Some('a')))),
        (Some('z' | 'Z'), ..) if class.starts_with("{st") => return Ok(None),
        (Some('z' | 'Z'), Kind::LongDouble, _) => 't',
        (Some('z' | 'Z'), Kind::Float, 4) | (Some('Z'), _, 2) => 's',
        (Some('z' | 'Z'), Kind::Float, 8) | (Some('z' | 'Z'), _, 4) => 'l',
        (Some('z' | 'Z'), _, 8) => 'q',
        (Some('z'), _, 1) => 'b',
        (Some('z'), _, 2) => 'w',
        (Some('z' | 'Z'), _, size) => return Err(format!("no instruction suffix stands for {size} bytes")),
        _ => return Ok(Some(TemplatePiece::Operand(index, modifier))),
    };
    Ok(Some(TemplatePiece::Character(suffix)))
}
