//! The `.gcno` file, in the format of gcc 4.8, which clang 19 writes too. It is records of 32-bit words.

use super::graph::Graph;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

pub const VERSION: u32 = u32::from_be_bytes(*b"408*");
const MAGIC: u32 = u32::from_be_bytes(*b"gcno");
const FUNCTION: u32 = 0x0100_0000;
const BLOCKS: u32 = 0x0141_0000;
const ARCS: u32 = 0x0143_0000;
const LINES: u32 = 0x0145_0000;

fn checksum(contents: impl Hash) -> u32 {
    FxBuildHasher.hash_one(contents) as u32
}

/// What pairs a function's notes with its counts.
pub fn identity(number: u32, graph: &Graph) -> [u32; 3] {
    [number, checksum((&graph.name, graph.line)), checksum(&graph.arcs)]
}

/// Gives the file, and the stamp that the counts must bear.
pub fn write(graphs: &[Graph]) -> (Vec<u8>, u32) {
    let mut words = Vec::new();
    let mut record = |tag: u32, parts: &[&[u32]]| {
        let contents = parts.concat();
        words.extend([tag, contents.len() as u32]);
        words.extend(contents);
    };
    for (number, graph) in (0..).zip(graphs) {
        let file = string(&graph.file);
        record(FUNCTION, &[&identity(number, graph), &string(graph.name.as_bytes()), &file, &[graph.line]]);
        record(BLOCKS, &[&vec![0; graph.nodes.len()]]);
        for arcs in graph.arcs.chunk_by(|left, right| left.0 == right.0) {
            let targets_and_flags: Vec<u32> = arcs.iter().flat_map(|&(_, target)| [target, 0]).collect();
            record(ARCS, &[&[arcs[0].0], &targets_and_flags]);
        }
        for (node, lines) in (0..).zip(&graph.nodes).filter(|(_, lines)| !lines.is_empty()) {
            // Line 0 is followed by the name of a file, and an empty name ends the list.
            record(LINES, &[&[node, 0], &file, lines, &[0, 0]]);
        }
    }
    let stamp = checksum(&words);
    let whole = [&[MAGIC, VERSION, stamp], &words[..], &[0, 0]].concat();
    (whole.into_iter().flat_map(u32::to_le_bytes).collect(), stamp)
}

/// The count of words, then the text and one to four zeros.
fn string(text: &[u8]) -> Vec<u32> {
    let padded = [text, &[0; 4]].concat();
    let words = padded.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    std::iter::once(words.len() as u32).chain(words).collect()
}
