//! The counters of source-based coverage, and the records by which the profile runtime and llvm-cov find them.
//!
//! Each function has an array of counters, so that its code does not depend on how many the others have, and the module
//! has one of records. The linker is told to keep them. A function that several modules define has a record in each;
//! the tools add up those of one name.

use crate::{Lowering, Shared};
use rustc_hash::FxHashMap;
use sancc_ir::{
    self as ir, Access, Address, AtomicOp, BinaryOp, Data, Flags, Linkage, Ordering, Piece, SymbolId, Value,
};
use sancc_options::{Sanitizers, Visibility, map_path_prefix};
use sancc_regions::records::{self, Sections};
use sancc_sema::{GlobalId, Site};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

const COUNTER_SIZE: u64 = 8;

/// What becomes of a function's counters.
pub enum Counting {
    /// With their array.
    Emitted(SymbolId),
    /// A profile has their values. With the blocks so far that have one, and its number.
    Measured(Vec<(ir::Block, u32)>),
}

#[derive(Default)]
pub struct Arrays {
    /// The counters of each function that has been lowered.
    symbols: FxHashMap<GlobalId, SymbolId>,
    /// A function that is lowered from now on will not be emitted.
    pub is_complete: bool,
}

impl Shared<'_, '_> {
    pub fn counting_of(&mut self, id: GlobalId) -> Option<Counting> {
        let function = self.unit.counters.functions.get(&id)?;
        if self.counters.is_complete {
            return None;
        }
        if !self.codegen.profile.counts_regions {
            let is_of_use = function.counts.is_some() && self.codegen.optimization.optimizes();
            return is_of_use.then_some(Counting::Measured(Vec::new()));
        }
        if !self.counters.symbols.contains_key(&id) {
            let zeros = Data::zeros(u64::from(function.counter_count) * COUNTER_SIZE);
            let symbol = self.add_record("counters", ir::REGION_COUNTERS_SECTION, zeros, false);
            self.counters.symbols.insert(id, symbol);
        }
        Some(Counting::Emitted(self.counters.symbols[&id]))
    }

    fn add_record(&mut self, name: &str, section: &str, data: Data, is_constant: bool) -> SymbolId {
        let variable = ir::Variable { data: Some(data), is_constant, no_sanitize: true, ..Default::default() };
        let symbol = ir::Symbol::new_variable(format!("profile.{name}"), Linkage::Private, 8, variable);
        self.module.symbols.add(ir::Symbol {
            section: Some(section.into()),
            is_used: true,
            is_retained: true,
            ..symbol
        })
    }

    fn set_data(&mut self, symbol: SymbolId, data: Data) {
        self.module.symbols[symbol].variable_mut().expect("a record is a variable").data = Some(data);
    }

    pub fn describe_counters(&mut self, path: &Path) {
        let mut functions = Vec::from_iter(self.unit.counters.functions.keys().copied());
        functions.sort_by_key(|&id| self.unit[id].order);
        self.describe_regions(&functions, path);
        functions.retain(|id| self.counters.symbols.contains_key(id));
        if functions.is_empty() {
            return;
        }
        let (table, mut data) =
            (self.add_record("functions", "__llvm_prf_data", Data::default(), false), Data::default());
        for &id in &functions {
            let (function, counters) = (&self.unit.counters.functions[&id], self.counters.symbols[&id]);
            // From the record to its counters.
            let (plus, minus, addend) = (Address::Symbol(counters), Address::Symbol(table), -(data.size() as i64));
            let hashes = [records::name_hash(&self.unit.profile_name(id, self.context, path)), function.hash];
            data.push_bytes(hashes.map(u64::to_le_bytes).as_flattened());
            data.push(Piece::Difference { plus, minus, addend, size: 8 });
            // What is left empty serves MC/DC and the profiling of values.
            data.push_zeros(24);
            data.push_bytes(&function.counter_count.to_le_bytes());
            data.push_zeros(12);
        }
        self.set_data(table, data);
        if let Some(file) = &self.codegen.profile.counts_file {
            self.name_counts_file(file);
        }
    }

    fn name_counts_file(&mut self, file: &[u8]) {
        const NAME: &str = "__llvm_profile_filename";
        if self.module.symbols.find(NAME).is_none() {
            let data = Some(Data::bytes(&[file, &[0]].concat()));
            let variable = ir::Variable { data, is_constant: true, no_sanitize: true, ..Default::default() };
            let symbol = ir::Symbol::new_variable(NAME, Linkage::Weak, 1, variable);
            self.module.symbols.add(ir::Symbol { visibility: Visibility::Hidden, is_used: true, ..symbol });
        }
    }

    /// A function that was not lowered has no counters, but is reported as never run.
    fn describe_regions(&mut self, functions: &[GlobalId], path: &Path) {
        let (options, counters) = (&self.codegen.profile, &self.unit.counters);
        let files = [&options.compilation_directory[..]].into_iter().chain(counters.mapper.files.iter().copied());
        let paths = Vec::from_iter(files.map(|file| map_path_prefix(&options.prefix_map, &without_dots(file))));
        let (mut sections, mut names) = (Sections::new(&paths), Vec::new());
        for &id in functions {
            let (function, name) = (&counters.functions[&id], self.unit.profile_name(id, self.context, path));
            let is_lowered = self.counters.symbols.contains_key(&id);
            match &function.mapping {
                mapping if mapping.counted.is_empty() && !is_lowered => continue,
                mapping if mapping.counted.is_empty() => {}
                mapping if is_lowered => sections.add_function(&name, function.hash, &mapping.counted),
                mapping => sections.add_function(&name, 0, &mapping.unused),
            }
            names.push(name);
        }
        if !names.is_empty() {
            let names = self.add_record("names", "__llvm_prf_names", Data::bytes(&records::names(&names)), true);
            self.module.symbols[names].alignment = 1;
        }
        if !sections.functions.is_empty() {
            self.add_record("files", "__llvm_covmap", Data::bytes(&sections.files), true);
            self.add_record("regions", "__llvm_covfun", Data::bytes(&sections.functions), true);
        }
    }
}

/// So that a header has one name, however it was found.
fn without_dots(path: &[u8]) -> Vec<u8> {
    let mut plain = PathBuf::new();
    for part in Path::new(OsStr::from_bytes(path)).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain.into_os_string().into_encoded_bytes()
}

impl Lowering<'_, '_, '_> {
    #[inline]
    pub fn counter_of(&self, site: Site) -> Option<u32> {
        self.counting.as_ref()?;
        self.unit.counters.sites.get(&site).copied()
    }

    #[inline]
    pub fn count(&mut self, site: Site) {
        if let Some(counter) = self.counter_of(site) {
            self.count_block(counter);
        }
    }

    pub fn count_block(&mut self, counter: u32) {
        let is_live = self.is_live();
        match &mut self.counting {
            Some(Counting::Measured(blocks)) if is_live => blocks.push((self.ir.block, counter)),
            Some(Counting::Emitted(_)) => {
                let one = self.word(1);
                self.increment(counter, one);
            }
            _ => {}
        }
    }

    /// Counts without a branch, on which the memory sanitizer would report a value that the program may not use.
    #[inline]
    pub fn count_if(&mut self, site: Site, truth: Value, wanted: bool) {
        if let Some(counter) = self.counter_of(site) {
            let holds = if wanted { truth } else { self.inverted(truth) };
            let step = self.ir.resize(holds, ir::Type::I64, false);
            self.increment(counter, step);
        }
    }

    /// Lets `jump` go to `target`, through a block that counts the times if the site has a counter.
    #[inline]
    pub fn count_jumps(&mut self, site: Site, target: ir::Block, jump: impl FnOnce(&mut Self, ir::Block)) {
        let through = if self.counter_of(site).is_some() { self.ir.create_block() } else { target };
        jump(self, through);
        self.count_on_the_way(site, through, target);
    }

    /// The code so far must have ended in a jump.
    pub fn count_on_the_way(&mut self, site: Site, through: ir::Block, target: ir::Block) {
        if through != target {
            self.start(through);
            self.count(site);
            self.jump(target);
        }
    }

    fn increment(&mut self, counter: u32, step: Value) {
        let (&Some(Counting::Emitted(counters)), true) = (&self.counting, self.is_live()) else { return };
        let is_atomic = self.shared.codegen.profile.is_atomic || self.is_sanitized_by(Sanitizers::THREAD);
        let flags = std::mem::replace(&mut self.ir.flags, Flags::NO_SANITIZE);
        let array = self.ir.symbol_address(counters);
        let address = self.ir.offset(array, (u64::from(counter) * COUNTER_SIZE) as i64);
        if is_atomic {
            self.ir.emit(ir::Op::AtomicUpdate(AtomicOp::Add, Ordering::Relaxed), ir::Type::I64, &[address, step]);
        } else {
            let old = self.ir.load(ir::Type::I64, address, Access::aligned(8));
            let new = self.ir.binary(BinaryOp::Add, old, step);
            self.ir.store(address, new, Access::aligned(8));
        }
        self.ir.flags = flags;
    }
}
