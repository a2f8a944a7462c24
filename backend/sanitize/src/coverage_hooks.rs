//! Tells the coverage runtime of the calls that could lose counts, or that could come upon its signal handlers.

use crate::gcov;
use crate::rewrite::for_each_function_without;
use crate::runtime::RuntimeFunction;
use sancc_ir::named_types::{I32, Void};
use sancc_ir::{Attribute, Module, SymbolId};

/// The runtime has a function in the place of each, which also serves a call through a pointer.
const WRAPPED: [&str; 13] = [
    "_exit",
    "quick_exit",
    "execv",
    "execve",
    "execveat",
    "execvp",
    "execvpe",
    "fexecve",
    "daemon",
    "fork",
    "pthread_sigmask",
    "sigaltstack",
    "sigprocmask",
];
/// These run no destructors. Those that abort reach no handler if the signal is ignored.
const LEAVING: [&str; 14] = [
    "abort",
    "__assert_fail",
    "_exit",
    "_Exit",
    "quick_exit",
    "execl",
    "execle",
    "execlp",
    "execv",
    "execve",
    "execveat",
    "execvp",
    "execvpe",
    "fexecve",
];
/// Their first argument is a signal.
const SETTING_ACTIONS: [&str; 7] =
    ["sigaction", "signal", "__sysv_signal", "sysv_signal", "bsd_signal", "ssignal", "sigset"];

/// Those of compiler-rt's functions that name or write its file.
const PROFILE_CALLS: [&str; 4] = [
    "__llvm_profile_initialize_file",
    "__llvm_profile_set_filename",
    "__llvm_profile_write_file",
    "__llvm_profile_dump",
];

/// The parts of the runtime that a module needs.
pub struct RuntimeNeeds {
    pub arcs: bool,
    pub regions: bool,
    pub threads: bool,
    /// The C library's functions that the module now reaches through the runtime.
    pub wrapped: Vec<&'static str>,
}

#[derive(Clone, Default)]
struct Hooks {
    before: Option<RuntimeFunction>,
    after: Option<RuntimeFunction>,
    pass_signal: bool,
}

/// Gives nothing if the module has no counters, or is a dump that has its runtime already.
pub fn run(module: &mut Module) -> Option<RuntimeNeeds> {
    let (arcs, regions) = (module.symbols.find(gcov::REGISTRAR).is_some(), module.has_region_counters());
    if !(arcs || regions) || module.symbols.find("__sancc_process").is_some() {
        return None;
    }
    let wrapped = WRAPPED.into_iter().filter(|name| replace(module, name, &format!("__sancc_wrap_{name}"))).collect();
    let mut hooked: Vec<(SymbolId, Hooks)> = Vec::new();
    let mut hook = |names: &[&str], before: Option<&str>, after: Option<&str>, pass_signal: bool| {
        for id in Vec::from_iter(names.iter().filter_map(|name| declared(module, name))) {
            let parameters = &[I32][..usize::from(pass_signal)];
            let [before, after] =
                [before, after].map(|name| name.map(|name| RuntimeFunction::declare(module, name, Void, parameters)));
            hooked.push((id, Hooks { before, after, pass_signal }));
        }
    };
    hook(&LEAVING, Some("__sancc_before_leaving"), None, false);
    hook(&SETTING_ACTIONS, Some("__sancc_before_action"), Some("__sancc_after_action"), true);
    hook(&["fork", "_Fork", "forkpty"], None, Some("__sancc_after_fork"), false);
    // The parent ends within it.
    hook(&["daemon"], Some("__sancc_before_leaving"), Some("__sancc_after_fork"), false);
    if regions {
        hook(&PROFILE_CALLS, Some("__sancc_before_profile_call"), Some("__sancc_after_profile_call"), false);
    }
    if !hooked.is_empty() {
        add_calls(module, &hooked);
    }

    replace(module, "__sanitizer_set_death_callback", "__sancc_set_death_callback");
    if arcs {
        replace(module, "__gcov_dump", "__sancc_gcov_dump");
        replace(module, "__gcov_reset", "__sancc_gcov_reset");
    }
    Some(RuntimeNeeds { arcs, regions, threads: replace(module, "pthread_create", "__sancc_create_thread"), wrapped })
}

fn replace(module: &mut Module, name: &str, own: &str) -> bool {
    // The program may test whether a weak one is there.
    let id = declared(module, name).filter(|&id| !module.symbols[id].is_weak_declaration());
    id.inspect(|&id| module.symbols.rename(id, own.into())).is_some()
}

fn declared(module: &Module, name: &str) -> Option<SymbolId> {
    module.symbols.find(name).filter(|&id| module.symbols[id].function().is_some_and(|function| !function.is_defined))
}

fn add_calls(module: &mut Module, hooked: &[(SymbolId, Hooks)]) {
    for_each_function_without(Attribute::NAKED, module, |function, _, _| {
        function.rewrite(|builder, value| {
            let callee = builder.callee(value);
            let Some((_, hooks)) = hooked.iter().find(|entry| Some(entry.0) == callee) else {
                return builder.keep(value);
            };
            let signal = builder[value].operands.get(1).copied().filter(|&first| builder[first].ty == I32);
            let arguments = match (hooks.pass_signal, signal) {
                (true, None) => return builder.keep(value),
                (true, Some(signal)) => vec![signal],
                (false, _) => Vec::new(),
            };
            hooks.before.iter().for_each(|hook| _ = hook.call(builder, &arguments));
            builder.keep(value);
            hooks.after.iter().for_each(|hook| _ = hook.call(builder, &arguments));
        });
    });
}
