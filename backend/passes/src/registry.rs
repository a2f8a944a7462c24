//! The passes by name.

use crate::module::{function_effects, global_dce, global_opt, inline};
use crate::scalar::*;
use crate::*;

/// A pass of any kind.
#[derive(Clone)]
pub enum AnyPass {
    Module(ModulePass),
    CallGraph(CallGraphPass),
    Function(FunctionPass),
    Loop(LoopPass),
}

impl AnyPass {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Module(pass) => &pass.name,
            Self::CallGraph(pass) => &pass.name,
            Self::Function(pass) => &pass.name,
            Self::Loop(pass) => &pass.name,
        }
    }
}

/// `inline<N>` and `loop-unroll<N>` take a size limit.
pub fn standard_pass(name: &str) -> Option<AnyPass> {
    let (base, limit) = match name.split_once('<') {
        Some((base @ ("inline" | "loop-unroll"), rest)) => {
            (base, Some(u32::from(rest.strip_suffix('>')?.parse::<u16>().ok()?)))
        }
        _ => (name, None),
    };
    let on_module = |run: fn(&mut sancc_ir::Module)| AnyPass::Module(module_pass(name, run));
    let on_function =
        |run: fn(&mut sancc_ir::Function, &mut Context) -> Changed| AnyPass::Function(function_pass(name, run));
    Some(match base {
        "globaldce" => on_module(global_dce::run),
        "globalopt" => on_module(global_opt::run),
        "library-effects" => on_module(function_effects::of_library),
        "drop-copies" => on_module(global_dce::drop_copies),
        "share-protections" => AnyPass::Module(module_pass(name, inline::share_protections).required()),

        "always-inline" => AnyPass::CallGraph(
            call_graph_pass(name, |function, callees, context| inline::run(function, callees, context, None))
                .required(),
        ),
        "inline" => AnyPass::CallGraph(call_graph_pass(name, move |function, callees, context| {
            inline::run(function, callees, context, limit.or(Some(USUAL_INLINE_LIMIT)))
        })),
        "function-effects" => AnyPass::CallGraph(call_graph_pass(name, function_effects::of_body)),

        "dce" => on_function(dce::run),
        "dot-cfg" => AnyPass::Function(function_pass(name, dot_cfg::run).required()),
        "dse" => on_function(dse::run),
        "gvn" => on_function(gvn::run),
        "if-convert" => on_function(if_convert::run),
        "instcombine" => on_function(instcombine::run),
        "jump-threading" => on_function(jump_threading::run),
        "libcalls" => on_function(libcalls::run),
        "lower-constant-queries" => on_function(lower_hints::constant_queries),
        "lower-expect" => on_function(lower_hints::expectations),
        "sccp" => on_function(sccp::run),
        "simplifycfg" => on_function(simplifycfg::run),
        "sink" => on_function(sink::run),
        "sroa" => on_function(sroa::run),
        "tail-calls" => on_function(tail_calls::run),
        // As in LLVM, these show what an internal error looks like.
        "trigger-crash" => AnyPass::Function(function_pass(name, |_, _| panic!("a crash was asked for")).required()),
        "trigger-verifier-error" => AnyPass::Module(module_pass(name, |module| module.functions.clear()).required()),

        "indvars" => AnyPass::Loop(loop_pass(name, loops::indvars::run)),
        "licm" => AnyPass::Loop(loop_pass(name, loops::licm::run)),
        "loop-rotate" => AnyPass::Loop(loop_pass(name, loops::rotate::run)),
        "loop-unroll" => AnyPass::Loop(loop_pass(name, move |function, id, context| {
            loops::unroll::run(function, id, context, limit.unwrap_or(USUAL_UNROLL_LIMIT))
        })),
        _ => return None,
    })
}

const USUAL_INLINE_LIMIT: u32 = 30;
const USUAL_UNROLL_LIMIT: u32 = 100;
