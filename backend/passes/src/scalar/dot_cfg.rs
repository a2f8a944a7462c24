//! Prints a function's control-flow graph for Graphviz, with each block's instructions as its label.

use crate::{Changed, Context};
use sancc_ir::*;

crate::register_pass!("dot-cfg", Required, Function(run));

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\l");
    let text = print_function(function, context.symbols);
    let body = text.split_once(" {\n").and_then(|(_, rest)| rest.rsplit_once("}\n")).map_or("", |(body, _)| body);
    let mut graph = format!(
        "digraph \"{}\" {{\n  node [shape=box, fontname=monospace];\n",
        escaped(&context.symbols[function.symbol].name)
    );
    for (&block, listing) in function.layout.iter().zip(body.split("\n\n")) {
        graph += &format!("  block{} [label=\"{}\\l\"];\n", block.0, escaped(listing.trim_end()));
        let is_branch = matches!(function[function.terminator(block)].op, Op::Branch(_));
        for (index, successor) in function.distinct_successors(block).into_iter().enumerate() {
            let label = if is_branch { [" [label=true]", " [label=false]"][index] } else { "" };
            graph += &format!("  block{} -> block{}{label};\n", block.0, successor.0);
        }
    }
    context.log += &(graph + "}\n");
    Changed::Nothing
}
