//! Shuffles of vectors of more than 128 bits. One that is no single instruction is done by halves.

use super::wide_vectors::has_integers;
use sancc_ir::{Builder, Function, Op, Type, Value};
use sancc_options::Features;

/// A vector and one of its bytes, or nothing where any byte will do.
type Pick = Option<(Value, u32)>;

fn picks_of(function: &Function, shuffle: Value) -> Vec<Pick> {
    let operands = &function[shuffle].operands;
    let (count, width) = (function[operands[0]].ty.lane_count(), function[shuffle].ty.lane().size());
    let bytes_of = |&lane: &u8| {
        let source = operands[(u32::from(lane) / count % 2) as usize];
        let is_defined = function[source].op != Op::Undefined;
        (0..width).map(move |byte| is_defined.then_some((source, u32::from(lane) % count * width + byte)))
    };
    function.pooled_bytes(operands[2]).unwrap_or_default().iter().flat_map(bytes_of).collect()
}

/// The one vector that the picks come from, if each is the byte that `expected` gives for its position.
fn source_if(picks: &[Pick], expected: impl Fn(u32, u32) -> bool) -> Option<Value> {
    let (first, _) = *picks.iter().flatten().next()?;
    let fits =
        |(pick, position): (&Pick, u32)| pick.is_none_or(|(source, byte)| source == first && expected(position, byte));
    picks.iter().zip(0..).all(fits).then_some(first)
}

/// Whether the result is the first operand's register, at some width.
pub fn keeps_register(function: &Function, shuffle: Value) -> bool {
    source_if(&picks_of(function, shuffle), |position, byte| position == byte) == Some(function[shuffle].operands[0])
}

/// The result may have any type of the right size.
pub fn expand(builder: &mut Builder, shuffle: Value, features: Features) -> Value {
    let picks = picks_of(builder, shuffle);
    picked(builder, &picks, features)
}

fn picked(builder: &mut Builder, picks: &[Pick], features: Features) -> Value {
    let size = picks.len() as u32;
    if picks.iter().all(Option::is_none) {
        return builder.undefined(Type::I64x2.resized(8 * size));
    }
    if let Some((source, offset)) = as_part(builder, picks) {
        return part(builder, source, offset, size, features);
    }
    if size == 16 {
        return from_parts(builder, picks, features);
    }
    if let Some(result) = in_one_instruction(builder, picks, features) {
        return result;
    }
    let (low, high) = picks.split_at(picks.len() / 2);
    let low = picked(builder, low, features);
    let unused = builder.function.undefined(builder.function[low].ty);
    let low = builder.lengthened(low, unused, 8 * size);
    if high.iter().all(Option::is_none) {
        return low;
    }
    let (high, second) = (picked(builder, high, features), builder.integer(Type::I32, 1));
    let stem = match size {
        64 => "inserti64x4",
        _ if features.contains(Features::AVX2) => "inserti128_si256",
        _ => "insertf128_si256",
    };
    builder.vector_operation(8 * size, stem, &[low, high, second])
}

/// The vector, and the offset in it, of which the picks are an aligned part.
fn as_part(function: &Function, picks: &[Pick]) -> Option<(Value, u32)> {
    let size = picks.len() as u32;
    let offset = picks.iter().flatten().next()?.1 / size * size;
    let source = source_if(picks, |position, byte| byte == offset + position)?;
    (function[source].ty.size() >= size).then_some((source, offset))
}

fn part(builder: &mut Builder, source: Value, offset: u32, size: u32, features: Features) -> Value {
    if offset == 0 || builder.pooled_bytes(source).is_some() {
        return builder.vector_part(source, offset, size);
    }
    let (whole, index) = (builder[source].ty.bits(), builder.constant(Type::I32, (offset / size).into()));
    let stem = match (whole, size) {
        (512, 32) => "extracti64x4_epi64",
        (512, _) => "extracti32x4_epi32",
        _ if features.contains(Features::AVX2) => "extracti128_si256",
        _ => "extractf128_si256",
    };
    builder.vector_operation(whole, stem, &[source, index])
}

/// Gathers 16 bytes from as many parts of that size as they lie in.
fn from_parts(builder: &mut Builder, picks: &[Pick], features: Features) -> Value {
    let mut parts: Vec<(Value, u32)> = picks.iter().flatten().map(|&(source, byte)| (source, byte / 16)).collect();
    parts.sort_unstable();
    parts.dedup();
    let mut bytes_of = |&(source, index): &(Value, u32)| {
        let own = part(builder, source, 16 * index, 16, features);
        builder.reinterpret(own, Type::I8x16)
    };
    let vectors: Vec<Value> = parts.iter().map(&mut bytes_of).collect();
    let mut result = vectors[0];
    for step in usize::from(parts.len() > 1)..parts.len() {
        let pick_for = |(pick, position): (&Pick, u8)| match *pick {
            Some((source, byte)) if (source, byte / 16) == parts[step] => 16 + byte as u8 % 16,
            Some((source, byte)) if step == 1 && (source, byte / 16) == parts[0] => byte as u8 % 16,
            _ => position,
        };
        result = builder.shuffle(result, vectors[step], picks.iter().zip(0..).map(pick_for));
    }
    result
}

fn in_one_instruction(builder: &mut Builder, picks: &[Pick], features: Features) -> Option<Value> {
    let bits = 8 * picks.len() as u32;
    let [bytes, words] = [Type::I8x16, Type::I32x4].map(|ty| ty.resized(bits));
    if !features.contains(Features::AVX2) || picks.chunks(picks.len() / 2).all(|half| as_part(builder, half).is_some())
    {
        return None;
    }
    for (size, stem) in
        [(1, "broadcastb_epi8"), (2, "broadcastw_epi16"), (4, "broadcastd_epi32"), (8, "broadcastq_epi64")]
    {
        if let Some(source) = source_if(picks, |position, byte| byte == position % size)
            && (size >= 4 || has_integers(bytes, features))
        {
            let low = builder.vector_part(source, 0, 16);
            return Some(builder.vector_operation(bits, stem, &[low]));
        }
    }
    let known: Vec<(Value, u32)> = picks.iter().copied().collect::<Option<_>>()?;
    let first = known[0].0;
    if builder[first].ty.bits() != bits {
        return None;
    }
    if source_if(picks, |position, byte| position / 16 == byte / 16).is_some() && has_integers(bytes, features) {
        let order = builder.constant_of_lanes(bytes, known.iter().map(|&(_, byte)| (byte % 16).into()));
        return Some(builder.vector_operation(bits, "shuffle_epi8", &[first, order]));
    }
    let is_whole =
        |word: &[(Value, u32)]| word.iter().zip(0..).all(|(&each, at)| each == (word[0].0, word[0].1 & !3 | at));
    let second = known.iter().map(|&(source, _)| source).find(|&source| source != first);
    if !known.chunks(4).all(is_whole) || (second.is_some() && bits != 512) {
        return None;
    }
    let index = |&(source, byte): &(Value, u32)| u128::from(byte / 4 + if source == first { 0 } else { 16 });
    let order = builder.constant_of_lanes(words, known.iter().step_by(4).map(index));
    Some(match second {
        Some(second) => builder.vector_operation(bits, "permutex2var_epi32", &[first, order, second]),
        None => builder.vector_operation(bits, "permutexvar_epi32", &[order, first]),
    })
}
