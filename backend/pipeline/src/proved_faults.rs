//! `-Wproved-fault`: runs the search on copies of a module, and puts what it finds into words.

use crate::callbacks::{self, Fault, Finding};
use sancc_ir::{Function, InlineAssembly, Instruction, Module, Op, Type, Value};
use sancc_options::{CodeGenOptions, OptimizationLevel, Sanitizers};
use sancc_passes::analysis::{library_callee, underlying_object};
use sancc_passes::{Observer, PassBuilder};
use sancc_support::{Place, Result};

/// The sanitizers of whose checks something can be proved.
pub const SANITIZERS: Sanitizers = Sanitizers::ADDRESS
    .union(Sanitizers::KERNEL_ADDRESS)
    .union(Sanitizers::HWADDRESS)
    .union(Sanitizers::KERNEL_HWADDRESS)
    .union(Sanitizers::LOCAL_BOUNDS)
    .union(Sanitizers::LANGUAGE_CHECKS);

pub struct ProvedFault {
    pub place: Place,
    pub message: String,
    pub notes: Vec<Note>,
}

pub struct Note {
    pub place: Place,
    /// Of a declaration, whose place has no column.
    pub name: Option<String>,
    pub message: String,
}

/// The quick look that every module gets. It needs no debug information.
pub fn suspects_any(module: &Module, options: &CodeGenOptions) -> Result<bool> {
    let search = |is_sifted_out: bool| -> Result<bool> {
        let chosen =
            module.functions.iter().filter(|it| callbacks::may_have_fault(it, &module.symbols) != is_sifted_out);
        let functions: Vec<Function> = chosen.cloned().collect();
        if functions.is_empty() {
            return Ok(false);
        }
        let (symbols, settings) = (module.symbols.clone(), module.settings.clone());
        let mut part = Module { functions, symbols, settings, ..Module::default() };
        Ok(!callbacks::prove_faults(&mut part, false, options)?.is_empty())
    };
    debug_assert!(!search(true)?, "the sieve dropped a function that has a fault");
    search(false)
}

/// The module must have full debug information.
pub fn find(mut module: Module, options: &CodeGenOptions) -> Result<Vec<ProvedFault>> {
    let mut findings = callbacks::prove_faults(&mut module, true, options)?;
    // Of two reports of one access, that of memory says more.
    findings.sort_by_key(|finding| matches!(finding.fault, Fault::Undefined(_)));
    let described: Vec<_> = findings.iter().map(|finding| describe(&module, finding)).collect();
    let survivors = survivors(module, &findings)?;
    let mut faults = Vec::<ProvedFault>::new();
    for fault in described.into_iter().zip(survivors).filter_map(|(fault, survives)| fault.filter(|_| survives)) {
        if !faults.iter().any(|known| (&known.place.file, known.place.line) == (&fault.place.file, fault.place.line)) {
            faults.push(fault);
        }
    }
    faults.sort_by_key(|fault| (fault.place.file.clone(), fault.place.line));
    Ok(faults)
}

/// Whether each finding is still there after the whole optimizer, which sees more dead code than the search does.
fn survivors(mut module: Module, findings: &[Finding]) -> Result<Vec<bool>> {
    let name = |index: usize| format!("finding {index}");
    for (index, finding) in findings.iter().enumerate() {
        let function = &mut module.functions[finding.function];
        let block = function[finding.instruction].block;
        let position = function[block].instructions.iter().position(|&value| value == finding.instruction);
        let mark = Op::Assembly(function.assemblies.push(InlineAssembly::complaint(&name(index), false)));
        function.insert(block, position.expect("it is in its block"), Instruction::new(mark, Type::Void, &[]));
    }
    PassBuilder::default()
        .per_module_pipeline(OptimizationLevel::O2)
        .run(&mut module, &Observer::new(&Default::default())?);
    let mut log = String::new();
    // The program's own complaints are for its real compilation to make.
    let _ = module.take_complaints(&mut log);
    Ok((0..findings.len()).map(|index| log.lines().any(|line| line == name(index))).collect())
}

fn place_of(module: &Module, function: &Function, value: Value) -> Option<Place> {
    sancc_codegen::place_of(module, function, function[value].location)
}

fn describe(module: &Module, finding: &Finding) -> Option<ProvedFault> {
    let function = &module.functions[finding.function];
    let kind = |is_write: bool| if is_write { "write" } else { "read" };
    let bytes = |count: u64| format!("{count} byte{}", if count == 1 { "" } else { "s" });
    let of_free = |free: Value, message: &str| {
        let freed = place_of(module, function, free).map(|place| Note { place, name: None, message: message.into() });
        let block = function.operand(free, 1);
        let allocates =
            library_callee(function, block, &module.symbols).is_some_and(|(_, row)| !row.allocates.is_empty());
        [freed, origin(module, function, block).filter(|_| allocates)]
    };
    let (message, notes) = match finding.fault {
        Fault::OutOfBounds { object, size, offset, length, is_write, in_loop } => {
            let note = origin(module, function, object);
            let name = note
                .as_ref()
                .and_then(|note| note.name.as_ref())
                .map_or("an object".into(), |name| format!("'{name}'"));
            let (access, round) = (kind(is_write), if in_loop { "in one round of the loop, " } else { "" });
            let (length, size) = (bytes(length as u64), bytes(size));
            (
                format!("{round}this {access} of {length} at offset {offset} goes outside {name}, which has {size}"),
                [note, None],
            )
        }
        Fault::UseAfterFree { free, is_write } => {
            (format!("this {} is of memory that has been freed", kind(is_write)), of_free(free, "it is freed here"))
        }
        Fault::DoubleFree { free } => {
            ("this memory has been freed already".into(), of_free(free, "it is first freed here"))
        }
        Fault::Undefined(rule) => {
            // An index is added to its array in the same place as it is checked.
            let place = place_of(module, function, finding.instruction);
            let is_step =
                |&value: &Value| function[value].op == Op::PointerAdd && place_of(module, function, value) == place;
            let array = function.instructions().find(is_step).map(|step| underlying_object(function, step));
            let variable = array.filter(|&array| matches!(function[array].op, Op::Slot(_) | Op::Symbol(_)));
            (format!("whenever this runs, {rule}"), [variable.and_then(|array| origin(module, function, array)), None])
        }
    };
    let place = place_of(module, function, finding.instruction)?;
    Some(ProvedFault { place, message, notes: notes.into_iter().flatten().collect() })
}

/// Where an object is declared or allocated.
fn origin(module: &Module, function: &Function, object: Value) -> Option<Note> {
    let variable = match function[object].op {
        Op::Symbol(symbol) => module.symbols[symbol].variable()?.debug,
        Op::Slot(_) => function.instructions().find_map(|value| match function[value].op {
            Op::DebugAddress(variable) if function.operand(value, 0) == object => Some(variable),
            _ => None,
        })?,
        _ => {
            return Some(Note {
                place: place_of(module, function, object)?,
                name: None,
                message: "it is allocated here".into(),
            });
        }
    };
    let variable = module.debug.variables.get(variable)?;
    let place = Place::new(&module.debug.files[variable.file], variable.line, 0);
    Some(Note { place, name: Some(variable.name.clone()), message: format!("'{}' is declared here", variable.name) })
}
