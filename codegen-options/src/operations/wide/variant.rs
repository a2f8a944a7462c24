//! Makes one variant of a row: a width, a kind of mask, and perhaps a rounding mode.
//!
//! The words after an expression name an extension. Those after an instruction are these:
//!
//! | Word | Says |
//! |---|---|
//! | `moves`, `steered`, `pairs`, `whole`, `bits`, `scalar`, `fused`, `lowest`, `counted`, `low`, `chosen`, `picked`, `common`, `lanesN` | The shadow rule, if it is not lane by lane |
//! | `masked` | All lanes are steered by the mask |
//! | `A>B` | Lanes of so many bits become lanes of so many. For `indexed`, the first are the indices. |
//! | `first` | The mask has only one lane |
//! | `rounds`, `streams`, `clobbers`; `consecutive`, `packed`, `indexed` | The effect; where its lanes are in memory |
//! | `evex` | The VEX form belongs to another extension |

use super::signature::{Context, Letter, letters};
use super::{Made, lane_bits};
use crate::Features;
use crate::operations::forms::{Class, Form};
use crate::operations::{
    Composed, Effect, Expression, Kind, Lanes, Layout, Place, Register, Row, ShadowRule, Shape, Slot, TargetFunction,
    row,
};
use iced_x86::EncodingKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Masking {
    None,
    /// The other lanes come from an operand.
    Merges,
    Zeroes,
}

#[derive(Clone, Copy)]
pub struct Variant {
    pub width: u16,
    pub masking: Masking,
    pub rounds: bool,
}

/// A line's columns, less the lanes.
struct Line<'t> {
    name: String,
    result: Option<Letter>,
    parameters: Vec<Letter>,
    body: &'t str,
    words: &'t [&'t str],
    context: Context,
    /// The bits of the operands' lanes, and of the result's.
    sizes: (u8, u8),
}

impl Variant {
    pub const COUNT: u16 = 18;

    pub fn index(self) -> u16 {
        self.width / 256 + 3 * self.masking as u16 + 9 * u16::from(self.rounds)
    }

    pub fn at(index: u16) -> Self {
        let masking = [Masking::None, Masking::Merges, Masking::Zeroes][usize::from(index / 3 % 3)];
        Self { width: 128 << (index % 3), masking, rounds: index >= 9 }
    }

    fn start(self) -> &'static str {
        ["_mm_", "_mm256_", "_mm512_"][usize::from(self.width / 256)]
    }

    fn is_among(self, variants: &str) -> bool {
        let mut lists = variants.split(',');
        let [plain, masked, rounding] = [(); 3].map(|()| lists.next().unwrap_or("."));
        let letter = ['x', 'y', 'z'][usize::from(self.width / 256)];
        match (self.rounds, self.masking) {
            (false, Masking::None) => plain.contains(letter) || (plain == "-" && letter == 'x'),
            (false, _) => masked.contains(letter),
            (true, masking) => {
                let widest = if variants.contains('z') { 'z' } else { 'x' };
                rounding == "r" && letter == widest && (masking == Masking::None || masked != ".")
            }
        }
    }

    fn name(self, stem: &str) -> String {
        let mask = ["", "mask_", "maskz_"][self.masking as usize];
        let conversion = ["cvtt", "cvt"].into_iter().find(|start| stem.starts_with(start)).map(str::len);
        let suffix = || ["_ps", "_pd", "_ss", "_sd"].into_iter().find_map(|suffix| stem.rfind(suffix));
        let (front, back) = stem.split_at(conversion.or_else(suffix).unwrap_or(0));
        format!("{}{mask}{front}{}{back}", self.start(), if self.rounds { "_round" } else { "" })
    }

    pub fn make(self, text: &str, lane: char) -> Option<Made> {
        let columns: Vec<&str> = text.split_ascii_whitespace().collect();
        let &[stem, _, variants, signature, body, ref words @ ..] = &columns[..] else { unreachable!("{text}") };
        if !self.is_among(variants) {
            return None;
        }
        let bits = lane_bits(lane);
        let sizes = words.iter().find_map(|word| word.split_once('>'));
        let sizes = sizes.and_then(|(from, to)| from.parse().ok().zip(to.parse().ok())).unwrap_or((bits, bits));
        let is_scalar = words.iter().any(|word| matches!(*word, "scalar" | "fused" | "first"));
        let lane_count = if is_scalar { 1 } else { (self.width / u16::from(sizes.0.max(sizes.1))) as u8 };
        let (result, parameters) = signature.split_once(':').expect("a signature has a colon");
        let line = Line {
            name: if variants == "-" { stem.to_owned() } else { self.name(stem) },
            result: letters(result, lane_count).pop(),
            parameters: letters(parameters, lane_count),
            body,
            words,
            context: Context {
                lane: if lane.is_uppercase() { Kind::Float(bits) } else { Kind::Signed(bits) },
                lane_count,
                zeroes: self.masking == Masking::Zeroes,
            },
            sizes,
        };
        match body.strip_prefix('=') {
            Some(expression) => Some(Made::Composition(self.composition(line, expression, variants == "-"))),
            None => self.operation(line).map(Made::Operation),
        }
    }

    fn composition(self, line: Line, expression: &str, has_own_name: bool) -> Composed {
        let body = Expression::parse(&expression.replace('$', self.start()));
        let kind_of = |letter: &Letter| line.context.kind(*letter, self.width);
        let (mut result, mut parameters) =
            (line.result.as_ref().map(kind_of), line.parameters.iter().map(kind_of).collect::<Vec<Kind>>());
        if line.parameters.first().is_some_and(|first| first.letter == '?')
            && let Expression::Call(name, arguments) = &body
        {
            let (results, kinds) = TargetFunction::named(name).expect("the body calls an intrinsic").signature();
            result = results.first().copied();
            for (argument, kind) in arguments.iter().zip(kinds) {
                if let &Expression::Parameter(index) = argument {
                    parameters[index] = kind;
                }
            }
        }
        let mut features = line.words.first().and_then(|word| Features::named(word)).unwrap_or(Features::AVX);
        if self.width == 512 {
            let has_narrow_lanes = features == Features::AVX2 && line.sizes.0 < 32;
            features |= if has_narrow_lanes { Features::AVX512BW } else { Features::AVX512F };
        } else if features.with_implied().contains(Features::AVX512F) && !has_own_name {
            features |= Features::AVX512VL;
        }
        Composed { name: line.name, features, result, parameters, lane: line.context.lane, body }
    }

    /// Adds the parameters that the mask and the rounding mode bring. Says whether there is such a variant.
    fn add_parameters(self, line: &mut Line) -> bool {
        let (parameters, gives) = (&mut line.parameters, line.result.map(|result| result.letter));
        let overwritten = parameters.iter().position(|each| each.is_overwritten);
        match (self.masking, gives, line.result) {
            (Masking::None, ..) => {}
            (Masking::Zeroes, None | Some('k'), _) => return false,
            (Masking::Zeroes, ..) | (_, Some('k'), _) => parameters.insert(0, Letter::new('m')),
            (_, _, Some(mut result)) if overwritten.is_none() => {
                result.is_overwritten = true;
                parameters.splice(..0, [result, Letter::new('m')]);
            }
            _ => parameters.insert(overwritten.unwrap_or(0) + 1, Letter::new('m')),
        }
        parameters.extend(self.rounds.then(|| Letter::new('r')));
        true
    }

    fn operation(self, mut line: Line) -> Option<Row> {
        let written = line.parameters.len();
        if !self.add_parameters(&mut line) {
            return None;
        }
        let (instruction, immediate) = line.body.split_once(',').unwrap_or((line.body, ""));
        let (mnemonic, order) = instruction.split_once(':').unwrap_or((instruction, ""));
        let immediate: Option<u8> = immediate.parse().ok();
        let all: Vec<Letter> = line.result.into_iter().chain(line.parameters.iter().copied()).collect();
        let result_count = usize::from(line.result.is_some());
        let is_named = |&index: &usize| all[index].class().is_some() && !all[index].is_overwritten;
        let mut named: Vec<usize> = (0..all.len()).filter(is_named).collect();
        if !order.is_empty() {
            let first = all.len() - written - usize::from(self.rounds);
            named.splice(result_count.., order.bytes().map(|digit| first + usize::from(digit - b'1')));
        }
        let form = self.form(&line, mnemonic, named.iter().map(|&index| all[index]), immediate.is_some());

        let mut slots: Vec<Slot> = all.iter().map(|letter| letter.slot(line.context, self.width)).collect();
        for (&index, operand) in named.iter().zip(&form.operands) {
            let indices = all.iter().position(|each| each.letter == 'j').filter(|_| operand.class == Class::Indexed);
            let index = indices.unwrap_or(index);
            if matches!(operand.class, Class::Vector | Class::General | Class::Indexed)
                && slots[index].place != Place::Address
            {
                let slot = Slot { register_bits: operand.bits, ..all[index].slot(line.context, operand.bits) };
                let may_be_memory = operand.class == Class::Vector
                    && (1..=slot.kind.bits()).contains(&operand.memory_bits)
                    && index >= result_count
                    && !self.rounds;
                slots[index] = if may_be_memory { slot.anywhere() } else { slot };
            }
        }
        if let Some(index) = all.iter().position(|each| each.is_overwritten) {
            slots[index] = all[index].slot(line.context, slots[0].kind.bits());
            slots[0].place = Place::Over((index - 1) as u8);
        }
        for slot in slots.iter_mut().filter(|slot| slot.place.is_write_mask()) {
            slot.steers = line.words.contains(&"masked");
        }
        let (results, operands) = slots.split_at(result_count);
        let features = form.features().expect("the form was chosen for them");
        let mut made = row(&line.name, features, Shape::new(results, operands).naming(&named), form.code, line.rule());
        (made.immediate, made.effect) = (immediate, line.effect());
        made.lanes = Lanes { from_bits: line.sizes.0, bits: line.sizes.1, count: line.context.lane_count };
        made.clobber = line.words.contains(&"clobbers").then_some(Register::Vectors);
        made.sets_rounding = form.sets_rounding;
        made.has_source = line.parameters.len() == written + 2 + usize::from(self.rounds);
        Some(made)
    }

    fn form(self, line: &Line, mnemonic: &str, named: impl Iterator<Item = Letter>, has_immediate: bool) -> Form {
        let named: Vec<Letter> = named.chain(has_immediate.then(|| Letter::new('c'))).collect();
        let is_masked = line.parameters.iter().any(|each| each.letter == 'm');
        let fits = |form: &Form| {
            let operands_fit = named.iter().zip(&form.operands).all(|(letter, operand)| match letter.class() {
                Some(Class::Memory) => operand.class == Class::Indexed || operand.memory_bits != 0,
                Some(Class::General) => {
                    operand.class == Class::General && operand.bits == line.context.kind(*letter, 0).bits().max(32)
                }
                class => class == Some(operand.class),
            });
            operands_fit
                && named.len() == form.operands.len()
                && form.width().is_none_or(|width| width == self.width)
                && (form.takes_mask || !is_masked)
                && (form.sets_rounding || form.suppresses_exceptions || !self.rounds)
                && (form.code.encoding() == EncodingKind::EVEX || !line.words.contains(&"evex"))
                && form.features().is_some()
        };
        Form::all_named(mnemonic).find(fits).unwrap_or_else(|| panic!("no instruction suits '{}'", line.name))
    }
}

impl Context {
    fn kind(self, letter: Letter, width: u16) -> Kind {
        letter.slot(self, width).kind
    }
}

impl Line<'_> {
    fn rule(&self) -> ShadowRule {
        let bits = self.sizes.1;
        let named = self.words.iter().find_map(|&word| {
            Some(match word {
                "moves" => ShadowRule::Moves,
                "steered" => ShadowRule::Steered(bits),
                "masked" => ShadowRule::Steered(128),
                "counted" => ShadowRule::Counted,
                "low" => ShadowRule::LowHalves,
                "chosen" => ShadowRule::ChosenHalves,
                "picked" => ShadowRule::PickedLanes(bits),
                "common" => ShadowRule::CommonBits,
                "pairs" => ShadowRule::Pairs(bits),
                "whole" => ShadowRule::Whole,
                "bits" => ShadowRule::Bits,
                "scalar" => ShadowRule::Scalar,
                "fused" => ShadowRule::ScalarInPlace,
                "lowest" => ShadowRule::Lowest(bits),
                _ => ShadowRule::Lanes(word.strip_prefix("lanes")?.parse().ok()?),
            })
        });
        match named {
            Some(rule) => rule,
            None if !matches!(self.effect(), Effect::None | Effect::Rounds) => ShadowRule::Checked,
            None if self.sizes.0 != bits => ShadowRule::Converts,
            None => ShadowRule::Lanes(bits),
        }
    }

    fn effect(&self) -> Effect {
        let named = self.words.iter().find_map(|&word| match word {
            "rounds" => Some(Effect::Rounds),
            "streams" => Some(Effect::Stores),
            "clobbers" => Some(Effect::Anything),
            "consecutive" => Some(Effect::ByLane(Layout::Consecutive)),
            "packed" => Some(Effect::ByLane(Layout::Packed)),
            "indexed" => Some(Effect::ByLane(Layout::Indexed)),
            _ => None,
        });
        named.unwrap_or(Effect::None)
    }
}
