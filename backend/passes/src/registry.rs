//! The standard passes by name. Each states itself with `register_pass!` in its own file, and the linker gathers the
//! statements into one table, so nothing runs at start-up. The table's order is the linker's, and nothing may show it.

use crate::{CallGraphPass, Callees, Changed, Context, FunctionPass, LoopPass, ModulePass};
use crate::{call_graph_pass, function_pass, loop_pass, module_pass};
use sancc_ir::{Function, LoopId, Module};

/// A pass of any kind.
#[derive(Clone)]
pub enum AnyPass {
    Module(ModulePass),
    CallGraph(CallGraphPass),
    Function(FunctionPass),
    Loop(LoopPass),
}

impl AnyPass {
    pub fn name(&self) -> &str {
        match self {
            Self::Module(pass) => &pass.name,
            Self::CallGraph(pass) => &pass.name,
            Self::Function(pass) => &pass.name,
            Self::Loop(pass) => &pass.name,
        }
    }

    /// Whether a function can ask to be spared it. A module pass asks no function.
    pub fn can_be_disabled(&self) -> bool {
        match self {
            Self::Module(_) => false,
            Self::CallGraph(pass) => !pass.is_required,
            Self::Function(pass) => !pass.is_required,
            Self::Loop(pass) => !pass.is_required,
        }
    }

    fn required(self) -> Self {
        match self {
            Self::Module(pass) => Self::Module(pass.required()),
            Self::CallGraph(pass) => Self::CallGraph(pass.required()),
            Self::Function(pass) => Self::Function(pass.required()),
            Self::Loop(pass) => Self::Loop(pass.required()),
        }
    }
}

/// A pass's kind and its body. One that takes a limit can be named `NAME<N>`, and gives the limit for plain `NAME`.
#[derive(Clone, Copy)]
pub enum Kind {
    Module(fn(&mut Module)),
    CallGraph(fn(&mut Function, &Callees, &mut Context) -> Changed),
    CallGraphWithLimit(fn(&mut Function, &Callees, &mut Context, u32) -> Changed, u32),
    Function(fn(&mut Function, &mut Context) -> Changed),
    Loop(fn(&mut Function, LoopId, &mut Context) -> Changed),
    LoopWithLimit(fn(&mut Function, LoopId, &mut Context, u32) -> Changed, u32),
}

#[derive(PartialEq, Eq)]
pub enum Need {
    Optional,
    /// It runs whatever the function's attributes and the bisection limit say.
    Required,
}

pub struct Registration {
    pub name: &'static str,
    pub need: Need,
    pub kind: Kind,
}

#[linkme::distributed_slice]
pub static REGISTRATIONS: [Registration];

/// Makes a pass known by name: `register_pass!("dce", Optional, Function(run));`.
macro_rules! register_pass {
    ($name:literal, $need:ident, $kind:ident $body:tt) => {
        const _: () = {
            use $crate::registry::{Kind, Need, REGISTRATIONS, Registration};
            const KIND: Kind = Kind::$kind $body;
            // The lint is for the section's name, which linkme chooses, and whose entries' type it checks.
            #[allow(unsafe_code)]
            #[linkme::distributed_slice(REGISTRATIONS)]
            static REGISTRATION: Registration = Registration { name: $name, need: Need::$need, kind: KIND };
        };
    };
}
pub(crate) use register_pass;

/// Every standard pass, in no fixed order.
pub(crate) fn standard_passes() -> impl Iterator<Item = AnyPass> {
    REGISTRATIONS.iter().filter_map(|registration| standard_pass(registration.name))
}

pub(crate) fn standard_pass(name: &str) -> Option<AnyPass> {
    let (base, limit) = match name.split_once('<') {
        Some((base, rest)) => (base, Some(u32::from(rest.strip_suffix('>')?.parse::<u16>().ok()?))),
        None => (name, None),
    };
    let registration = REGISTRATIONS.iter().find(|registration| registration.name == base)?;
    let pass = match registration.kind {
        Kind::CallGraphWithLimit(run, usual) => {
            let limit = limit.unwrap_or(usual);
            AnyPass::CallGraph(call_graph_pass(name, move |function, callees, context| {
                run(function, callees, context, limit)
            }))
        }
        Kind::LoopWithLimit(run, usual) => {
            let limit = limit.unwrap_or(usual);
            AnyPass::Loop(loop_pass(name, move |function, id, context| run(function, id, context, limit)))
        }
        _ if limit.is_some() => return None,
        Kind::Module(run) => AnyPass::Module(module_pass(name, run)),
        Kind::CallGraph(run) => AnyPass::CallGraph(call_graph_pass(name, run)),
        Kind::Function(run) => AnyPass::Function(function_pass(name, run)),
        Kind::Loop(run) => AnyPass::Loop(loop_pass(name, run)),
    };
    Some(if registration.need == Need::Required { pass.required() } else { pass })
}

// As in LLVM, these show what an internal error looks like.
register_pass!("trigger-crash", Required, Function(|_, _| panic!("a crash was asked for")));
register_pass!("trigger-verifier-error", Required, Module(|module| module.functions.clear()));

#[cfg(test)]
mod tests {
    use super::{REGISTRATIONS, standard_pass};
    use crate::PassBuilder;

    /// Of two passes with one name, the linker would choose.
    #[test]
    fn each_name_stands_once_and_reads_as_a_pipeline() {
        assert!(!REGISTRATIONS.is_empty());
        for name in REGISTRATIONS.iter().map(|registration| registration.name) {
            assert_eq!(REGISTRATIONS.iter().filter(|other| other.name == name).count(), 1, "{name}");
            let text = PassBuilder::default().parse_pipeline(name).expect(name).to_string();
            assert_eq!(text.trim_end_matches(')').rsplit('(').next(), Some(name));
        }
    }

    #[test]
    fn only_a_pass_that_takes_a_limit_is_given_one() {
        assert!(["inline<7>", "loop-unroll<0>"].iter().all(|name| standard_pass(name).is_some()));
        assert!(["dce<7>", "inline<>", "inline<7", "inline<65536>"].iter().all(|name| standard_pass(name).is_none()));
    }
}
