//! The passes by name, and the parser for pipelines written as text, such as `cgscc(inline,function(sroa,loop(licm)))`.
//!
//! A pass of a narrower kind than its manager gets its adaptor, so `sroa,licm` is a pipeline too.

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
        // As in LLVM, this shows what an internal error looks like.
        "trigger-crash" => AnyPass::Function(function_pass(name, |_, _| panic!("a crash was asked for")).required()),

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

/// A name in a pipeline's text, with what it has in parentheses.
pub struct Element<'t> {
    name: &'t str,
    inner: Option<Vec<Element<'t>>>,
}

pub fn parse_elements(text: &str) -> Result<Vec<Element<'_>>, String> {
    let mut open: Vec<(&str, Vec<Element>)> = Vec::new();
    let mut elements = Vec::new();
    for piece in text.split_inclusive([',', '(', ')']) {
        let name = piece.trim_end_matches([',', '(', ')']).trim();
        if piece.ends_with('(') && open.len() < 4 {
            open.push((name, std::mem::take(&mut elements)));
            continue;
        }
        elements.extend((!name.is_empty()).then_some(Element { name, inner: None }));
        if piece.ends_with([')', '(']) {
            let (name, outer) = open
                .pop()
                .filter(|_| piece.ends_with(')'))
                .ok_or_else(|| format!("misplaced parenthesis in '{text}'"))?;
            let inner = Some(std::mem::replace(&mut elements, outer));
            elements.push(Element { name, inner });
        }
    }
    if open.is_empty() { Ok(elements) } else { Err(format!("unclosed parenthesis in '{text}'")) }
}

/// Finds a pass by its name.
pub type Lookup<'l> = &'l dyn Fn(&str) -> Option<AnyPass>;

/// A kind of step that an element of a pipeline's text can stand for.
pub trait ParsedStep: Sized {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self, String>;
}

pub fn parse_steps<Step: ParsedStep>(elements: &[Element], lookup: Lookup) -> Result<PassManager<Step>, String> {
    Ok(PassManager { steps: elements.iter().map(|element| Step::parse(element, lookup)).collect::<Result<_, _>>()? })
}

impl Element<'_> {
    /// What the adaptor of this name holds; or else the element alone, which is to get that adaptor.
    fn within(&self, adaptor: &str) -> &[Self] {
        self.inner.as_deref().filter(|_| self.name == adaptor).unwrap_or(std::slice::from_ref(self))
    }

    fn pass(&self, lookup: Lookup) -> Option<AnyPass> {
        lookup(self.name).filter(|_| self.inner.is_none())
    }
}

impl ParsedStep for ModuleStep {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self, String> {
        match element.pass(lookup) {
            Some(AnyPass::Module(pass)) => Ok(pass.into()),
            pass if element.name == "cgscc" || matches!(pass, Some(AnyPass::CallGraph(_))) => {
                parse_steps(element.within("cgscc"), lookup).map(Self::CallGraph)
            }
            _ => parse_steps(element.within("function"), lookup).map(Self::Functions),
        }
    }
}

impl ParsedStep for CallGraphStep {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self, String> {
        match element.pass(lookup) {
            Some(AnyPass::CallGraph(pass)) => Ok(pass.into()),
            _ => parse_steps(element.within("function"), lookup).map(Self::Functions),
        }
    }
}

impl ParsedStep for FunctionStep {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self, String> {
        match element.pass(lookup) {
            Some(AnyPass::Function(pass)) => Ok(pass.into()),
            _ => parse_steps(element.within("loop"), lookup).map(Self::Loops),
        }
    }
}

impl ParsedStep for LoopPass {
    fn parse(element: &Element, lookup: Lookup) -> Result<Self, String> {
        match element.pass(lookup) {
            Some(AnyPass::Loop(pass)) => Ok(pass),
            None if !matches!(element.name, "cgscc" | "function" | "loop") => {
                Err(format!("unknown pass '{}'", element.name))
            }
            _ => Err(format!("'{}' cannot run at this level of the pipeline", element.name)),
        }
    }
}
