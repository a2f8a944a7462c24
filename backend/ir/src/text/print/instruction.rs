//! Prints a function's body. Where LLVM needs two instructions for one of ours, the first is named `%tN`.

use super::*;
use crate::text::{INTRINSIC_ATTRIBUTE, LIBERTY_WORDS};

struct Body<'p, 'm> {
    printer: &'p mut Printer<'m>,
    function: &'p Function,
    numbers: EntityVec<Value, u32>,
    positions: EntityVec<Block, u32>,
    /// The metadata node of each location printed so far.
    locations: EntityVec<LocationId, Option<String>>,
    is_call_site: EntityVec<LocationId, bool>,
    /// In a function with cleanups, how many `invoke`s each block has, and the current one has had so far.
    invokes: Option<(EntityVec<Block, u32>, u32)>,
}

fn may_unwind(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Call(_)) && !instruction.flags.contains(Flags::MUST_TAIL)
}

impl Printer<'_> {
    pub(super) fn function(&mut self, function: &Function) {
        self.function_header(function.symbol, &function.signature);
        let has_cleanups = function.has_cleanups();
        if has_cleanups {
            put!(self, " personality ptr @{}", unwinding::PERSONALITY);
            let declaration = format!("i32 @{}(...)", unwinding::PERSONALITY);
            self.implied_declarations.insert(unwinding::PERSONALITY.into(), declaration);
        }
        if function.scope.is_some() && self.debug.is_enabled() {
            put!(self, " !dbg {}", self.scope(function.scope));
        }
        self.out.push_str(" {\nbb0:\n");
        let invokes = has_cleanups.then(|| {
            put!(self, "  {}", unwinding::EMPTY_LIST);
            let mut counts = function.blocks.side_table(0);
            function
                .instructions()
                .for_each(|value| counts[function[value].block] += u32::from(may_unwind(&function[value])));
            (counts, 0)
        });

        let mut numbers = function.values.side_table(u32::MAX);
        let mut is_call_site = function.locations.side_table(false);
        let mut slots = Vec::new();
        for value in function.instructions() {
            slots.extend(function[value].operands.iter().filter_map(|&operand| match function[operand].op {
                Op::Slot(slot) => Some((slot, operand)),
                _ => None,
            }));
            let mut location = function[value].location;
            while let Some(caller) =
                function.locations.get(location).map(|each| each.inlined_at).filter(|each| each.is_some())
            {
                is_call_site[caller] = true;
                location = caller;
            }
        }
        slots.sort_unstable();
        slots.dedup();
        let parameters = (0..function.signature.parameters.len()).map(Value::from_index);
        let results = function.instructions().filter(|&value| function[value].ty != Type::Void);
        for (number, value) in parameters.chain(slots.iter().map(|&(_, value)| value)).chain(results).enumerate() {
            numbers[value] = number as u32;
        }
        for (slot, value) in slots {
            put!(self, "  %{} = {}\n", numbers[value], allocation(&function.slots[slot]));
        }

        let (positions, locations) = (block_positions(function), function.locations.side_table(None));
        let mut body = Body { printer: self, function, numbers, positions, locations, is_call_site, invokes };
        for (position, &block) in function.layout.iter().enumerate() {
            if position > 0 {
                put!(body.printer, "\nbb{position}:\n");
            }
            body.invokes.iter_mut().for_each(|(_, so_far)| *so_far = 0);
            // LLVM allows nothing between a call that must be a jump and its return.
            let instructions = &function[block].instructions;
            let jump = function
                .required_tail_call(block)
                .and_then(|call| instructions.iter().position(|&value| value == call));
            let last = instructions.len() - 1;
            let shown =
                instructions.iter().take(jump.map_or(last, |position| position + 1)).chain(&instructions[last..]);
            shown.for_each(|&value| body.instruction(value));
        }
        if has_cleanups {
            put!(self, "\n{}", unwinding::LANDING_PAD);
        }
        self.out.push_str("}\n");
    }
}

fn liberty_words(instruction: &Instruction) -> String {
    let (mut left, mut words) = (instruction.liberties, String::new());
    for &(liberties, word) in LIBERTY_WORDS.iter().filter(|_| instruction.can_take_liberties()) {
        if left.contains(liberties) {
            left -= liberties;
            words.extend([" ", word]);
        }
    }
    words
}

fn allocation(slot: &Slot) -> String {
    let ty = match slot.size {
        size if slot.holds_array => format!("[{size} x i8]"),
        size @ (1 | 2 | 4 | 8 | 16) => format!("i{}", size * 8),
        size => format!("<{{ [{size} x i8] }}>"),
    };
    let origin =
        slot.origin.as_ref().map(|(name, line)| format!(", !sancc.origin !{{!{}, i32 {line}}}", quoted(&**name)));
    format!("alloca {ty}, align {}{}", slot.alignment, origin.unwrap_or_default())
}

fn constant(ty: Type, bits: u128) -> String {
    match ty {
        Type::I1 => (bits != 0).to_string(),
        Type::Pointer if bits == 0 => "null".into(),
        Type::Pointer => format!("inttoptr (i64 {} to ptr)", bits as i64),
        Type::F32 => format!("0x{:016X}", widen_float(bits as u32)),
        Type::F64 => format!("0x{bits:016X}"),
        Type::F80 => format!("0xK{bits:020X}"),
        Type::F128 => format!("0xL{:032X}", bits.rotate_left(64)),
        _ => ty.signed(bits).to_string(),
    }
}

/// How a type appears in an overloaded intrinsic's name.
fn mangled(ty: Type) -> String {
    match ty {
        Type::Pointer => "p0".into(),
        _ if ty.is_vector() => format!("v{}{}", ty.lane_count(), mangled(ty.lane())),
        _ => format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.bits()),
    }
}

impl Body<'_, '_> {
    fn value(&self, value: Value) -> String {
        let instruction = &self.function[value];
        match instruction.op {
            Op::Undefined => "undef".into(),
            Op::Symbol(symbol) => self.printer.symbol(symbol),
            Op::LabelAddress(label) => {
                let position = self.positions.get(self.function.labels[label]).copied().unwrap_or(0);
                self.printer.block_address(self.function.symbol, position)
            }
            Op::PooledConstant(_) if instruction.ty.is_vector() => {
                let (lane, lanes) = (instruction.ty.lane(), self.function.constant_lanes(value).into_iter().flatten());
                format!("<{}>", join(lanes.map(|bits| format!("{} {}", lane.keyword(), constant(lane, bits)))))
            }
            _ => match self.function.constant_bits(value) {
                Some(bits) => constant(instruction.ty, bits),
                None => format!("%{}", self.numbers[value]),
            },
        }
    }

    fn type_of(&self, value: Value) -> String {
        match self.function[value].ty {
            Type::Tuple => result_type(self.function.tuple_types(value)),
            ty => ty.keyword().into(),
        }
    }

    fn typed(&self, value: Value) -> String {
        format!("{} {}", self.type_of(value), self.value(value))
    }

    fn label(&self, block: Block) -> String {
        format!("label %bb{}", self.positions[block])
    }

    fn location(&mut self, id: LocationId) -> String {
        if let Some(node) = &self.locations[id] {
            return node.clone();
        }
        let Location { line, column, scope, inlined_at } = self.function.locations[id];
        let caller =
            if inlined_at.is_some() { format!(", inlinedAt: {}", self.location(inlined_at)) } else { String::new() };
        // LLVM keeps a column in 16 bits.
        let column = if column > 0xffff { 0 } else { column };
        let text = format!("!DILocation(line: {line}, column: {column}, scope: {}{caller})", self.printer.scope(scope));
        let node = if self.is_call_site[id] { self.printer.distinct_node(&text) } else { self.printer.node(text) };
        self.locations[id].insert(node).clone()
    }

    fn instruction(&mut self, value: Value) {
        let instruction = &self.function[value];
        let has_location =
            instruction.location.is_some() && self.printer.debug.is_enabled() && self.function.scope.is_some();
        if let Op::DebugAddress(variable) | Op::DebugValue(variable) = instruction.op {
            // A declaration that only records mention is not printed.
            let names_declaration = matches!(self.function[instruction.operands[0]].op, Op::Symbol(symbol) if !self.printer.symbols[symbol].is_defined());
            if has_location && !names_declaration {
                let word = instruction.op.keyword();
                let (location, variable) = (self.location(instruction.location), self.printer.variable(variable));
                let expression = match (self.function.record_offset(value) as u64, instruction.op) {
                    (0, _) => String::new(),
                    (offset, Op::DebugAddress(_)) => format!("DW_OP_plus_uconst, {offset}"),
                    (offset, _) => format!("DW_OP_plus_uconst, {offset}, DW_OP_stack_value"),
                };
                put!(
                    self.printer,
                    "    {word}({}, {variable}, !DIExpression({expression}), {location})\n",
                    self.typed(instruction.operands[0])
                );
            }
            return;
        }

        let (mut text, second_half) = self.operation(value);
        let continuation = self.invokes.as_mut().filter(|_| may_unwind(instruction)).map(|(_, so_far)| {
            *so_far += 1;
            format!("bb{}.{so_far}", self.positions[instruction.block])
        });
        if let Some(name) = &continuation {
            text += &format!(" to label %{name} {}", unwinding::UNWIND_EDGE);
        }
        if let Op::Load(access) | Op::Store(access) = instruction.op
            && access.tag != AliasTag::ANY
        {
            text += &format!(", !tbaa {}", self.printer.alias_tag(access.tag));
        }
        let weights = match instruction.op {
            Op::Branch(weights) if weights != Weights::UNKNOWN => &[weights.if_true, weights.if_false][..],
            Op::Switch(cases) => &self.function.cases[cases].weights,
            Op::IndirectJump(cases) if cases.is_some() => &self.function.cases[cases].weights,
            _ => &[],
        };
        if !weights.is_empty() {
            let weights = join(weights.iter().map(|&weight| format!("i32 {}", weight as i32)));
            text += &format!(", !prof {}", self.printer.node(format!("!{{!\"branch_weights\", {weights}}}")));
        }
        for (_, attachment) in FLAG_ATTACHMENTS.iter().filter(|(flag, _)| instruction.flags.contains(*flag)) {
            text += &format!(", !{attachment} !{{}}");
        }
        if has_location {
            text += &format!(", !dbg {}", self.location(instruction.location));
        }
        let number = self.numbers[value];
        match second_half {
            Some(second) => put!(self.printer, "  %t{number} = {text}\n  %{number} = {second}\n"),
            None if instruction.ty == Type::Void => put!(self.printer, "  {text}\n"),
            None => put!(self.printer, "  %{number} = {text}\n"),
        }
        if let Some(name) = continuation {
            put!(self.printer, "{name}:\n");
        }
    }

    /// The instruction's text, and that of the second instruction if LLVM needs one.
    fn operation(&mut self, value: Value) -> (String, Option<String>) {
        let instruction = &self.function[value];
        let (ty, number, operands) = (instruction.ty.keyword(), self.numbers[value], &instruction.operands);
        let typed = |index: usize| self.typed(operands[index]);
        let all = || join(operands.iter().map(|&operand| self.typed(operand)));
        let pair = || format!("{}, {}", typed(0), self.value(operands[1]));
        let set_flags = FLAG_WORDS.iter().filter(|(flag, _)| instruction.flags.contains(*flag));
        let flags = set_flags.flat_map(|(_, word)| [" ", word]).collect::<String>() + &liberty_words(instruction);
        let accessed = |access: Access| {
            let is_atomic = access.ordering != Ordering::NotAtomic;
            let ending = format!("{}{}, align {}", when(is_atomic, " "), access.ordering.keyword(), access.alignment());
            (when(is_atomic, " atomic"), ending)
        };
        let word = instruction.op.keyword();
        let text = match instruction.op {
            Op::Phi => format!("{word} {ty} {}", self.incoming(instruction)),
            Op::Binary(_) => format!("{word}{flags} {}", pair()),
            Op::Compare(predicate) => format!("{word} {} {}", predicate.keyword(), pair()),
            Op::FloatCompare(predicate) => format!("{word}{flags} {} {}", predicate.keyword(), pair()),
            Op::Cast(_) => format!("{word} {} to {ty}", typed(0)),
            Op::FloatNegate | Op::Select | Op::Blend => format!("{word} {}", all()),
            Op::PointerAdd => format!("{word}{flags} i8, {}", all()),
            Op::ExtractLane(lane) | Op::InsertLane(lane) => format!("{word} {}, i32 {lane}", all()),
            Op::Shuffle => {
                let picks = self.function.pooled_bytes(operands[2]).unwrap_or_default();
                let lanes = join(picks.iter().map(|lane| format!("i32 {lane}")));
                format!("{word} {}, {}, <{} x i32> <{lanes}>", typed(0), typed(1), picks.len())
            }
            Op::Load(access) => {
                let (atomic, ending) = accessed(access);
                format!("{word}{atomic}{flags} {ty}, {}{ending}", typed(0))
            }
            Op::Store(access) => {
                let (atomic, ending) = accessed(access);
                format!("{word}{atomic}{flags} {}, {}{ending}", typed(1), typed(0))
            }
            Op::AtomicUpdate(op, ordering) => {
                format!("{word}{flags} {} {} {}", op.keyword(), all(), ordering.keyword())
            }
            Op::CompareExchange(success, failure) => {
                let text = format!("{word}{flags} {} {} {}", all(), success.keyword(), failure.keyword());
                return (text, Some(format!("extractvalue {{ {ty}, i1 }} %t{number}, 0")));
            }
            Op::Fence(ordering, is_signal) => {
                format!("{word}{} {}", when(is_signal, " syncscope(\"singlethread\")"), ordering.keyword())
            }
            Op::DynamicAlloca(alignment) => format!("{word} i8, {}, align {alignment}", all()),
            Op::Call(signature) => self.call(instruction, &self.function.signatures[signature]),
            Op::Extract(index) => format!("{word} {}, {index}", all()),
            Op::Intrinsic(Intrinsic::CleanupList) => unwinding::LIST_ADDRESS.into(),
            Op::Intrinsic(Intrinsic::Relocated) => format!("load i64, {}, align 8", typed(0)),
            Op::Intrinsic(intrinsic) => return self.intrinsic(value, intrinsic),
            Op::Assembly(id) => format!("{word} {}", self.assembly(value, id, 0)),
            Op::Target(op) => {
                let arguments = operands.iter().map(|&operand| self.typed(operand));
                format!("{word} {} {}", self.type_of(value), super::target::call(self.function, value, op, arguments))
            }
            Op::Check(check) => self.check(check, operands[0]),
            Op::Strict(op) => self.strict(value, op),
            _ => self.terminator(value),
        };
        (text, None)
    }

    /// LLVM wants an entry for each edge, where we have one for each predecessor.
    fn incoming(&self, phi: &Instruction) -> String {
        let mut entries = Vec::new();
        for (&predecessor, &operand) in self.function[phi.block].predecessors.iter().zip(&phi.operands) {
            let edges = self.function[predecessor].successors.iter().filter(|&&successor| successor == phi.block);
            let last_part = self.invokes.as_ref().map_or(0, |(counts, _)| counts[predecessor]);
            entries.extend(edges.map(|_| (self.positions[predecessor], last_part, operand)));
        }
        entries.sort_unstable();
        join(entries.into_iter().map(|(position, part, operand)| match part {
            0 => format!("[ {}, %bb{position} ]", self.value(operand)),
            _ => format!("[ {}, %bb{position}.{part} ]", self.value(operand)),
        }))
    }

    fn terminator(&mut self, value: Value) -> String {
        let instruction = &self.function[value];
        let successors = &self.function[instruction.block].successors;
        let labels = |blocks: &[Block]| join(blocks.iter().map(|&block| self.label(block)));
        if let Some(call) =
            self.function.required_tail_call(instruction.block).filter(|&call| self.function[call].ty == Type::Tuple)
        {
            return format!("ret {}", self.typed(call));
        }
        match (instruction.op, &instruction.operands[..]) {
            (Op::Jump, _) => format!("br {}", labels(successors)),
            (Op::Branch(_), &[condition]) => format!("br {}, {}", self.typed(condition), labels(successors)),
            (Op::Switch(cases), &[tested]) => {
                let ty = self.function[tested].ty;
                let cases = self.function.cases[cases].values.iter().zip(&successors[1..]);
                let line = |(&case, &block): (&u64, &Block)| {
                    format!("    {} {}, {}\n", ty.keyword(), constant(ty, case.into()), self.label(block))
                };
                format!(
                    "switch {}, {} [\n{}  ]",
                    self.typed(tested),
                    self.label(successors[0]),
                    cases.map(line).collect::<String>()
                )
            }
            (Op::IndirectJump(_), &[address]) => {
                format!("indirectbr {}, [{}]", self.typed(address), labels(successors))
            }
            (Op::AssemblyGoto(id), _) => {
                format!(
                    "callbr {} to {} [{}]",
                    self.assembly(value, id, successors.len() - 1),
                    self.label(successors[0]),
                    labels(&successors[1..])
                )
            }
            (Op::Return, []) => "ret void".into(),
            (Op::Return, &[result]) => format!("ret {}", self.typed(result)),
            (Op::Return, &[first, second]) => {
                let (ty, name) = (
                    result_type([first, second].map(|part| self.function[part].ty)),
                    self.positions[instruction.block],
                );
                put!(self.printer, "  %half{name} = insertvalue {ty} poison, {}, 0\n", self.typed(first));
                put!(self.printer, "  %pair{name} = insertvalue {ty} %half{name}, {}, 1\n", self.typed(second));
                format!("ret {ty} %pair{name}")
            }
            (Op::Unreachable, _) => "unreachable".into(),
            (op, _) => format!("<malformed {op:?}>"),
        }
    }

    fn call(&self, call: &Instruction, signature: &Signature) -> String {
        let named = signature.variadic_from.map(|count| {
            let types = signature.parameters.iter().take(count as usize).map(|parameter| parameter.ty.keyword());
            format!(" ({})", join(types.chain(["..."])))
        });
        let arguments = signature.parameters.iter().zip(&call.operands[1..]);
        let arguments = arguments.map(|(parameter, &argument)| {
            format!("{}{} {}", self.type_of(argument), parameter_attributes(parameter), self.value(argument))
        });
        format!(
            "{}{}{}{} {}({}){}",
            if call.flags.contains(Flags::MUST_TAIL) {
                "musttail call"
            } else if self.invokes.is_some() {
                "invoke"
            } else if call.flags.contains(Flags::TAIL) {
                "tail call"
            } else {
                "call"
            },
            liberty_words(call),
            results(signature),
            named.unwrap_or_default(),
            self.value(call.operands[0]),
            join(arguments),
            when(call.flags.contains(Flags::NO_BUILTIN), " nobuiltin"),
        )
    }

    fn assembly(&self, value: Value, id: AssemblyId, label_count: usize) -> String {
        let assembly = &self.function.assemblies[id];
        let outputs =
            assembly.outputs.iter().map(|output| format!("={}{}", when(output.early_clobber, "&"), output.constraint));
        let labels = std::iter::repeat_n("!i".to_owned(), label_count);
        let clobbers = assembly.clobbers.iter().map(|clobber| format!("~{{{clobber}}}"));
        let constraints: Vec<String> =
            outputs.chain(assembly.inputs.iter().cloned()).chain(labels).chain(clobbers).collect();
        let arguments = assembly.inputs.iter().zip(&self.function[value].operands).map(|(constraint, &operand)| {
            format!(
                "{}{} {}",
                self.type_of(operand),
                when(constraint.starts_with('*'), " elementtype(i8)"),
                self.value(operand)
            )
        });
        let (template, effect) = (quoted(&assembly.template), when(assembly.is_volatile, " sideeffect"));
        format!(
            "{} asm{effect} {template}, {}({})",
            self.type_of(value),
            quoted(constraints.join(",")),
            join(arguments)
        )
    }

    /// Calls a function that has no symbol. Each argument is a type and a value.
    fn implied_call(&mut self, result: &str, name: String, arguments: &[(&str, String)]) -> String {
        let text =
            format!("call {result} @{name}({})", join(arguments.iter().map(|(ty, value)| format!("{ty} {value}"))));
        let declaration = |name: &String| format!("{result} @{name}({})", join(arguments.iter().map(|(ty, _)| ty)));
        self.printer.implied_declarations.entry(name).or_insert_with_key(declaration);
        text
    }

    /// An address check prints as the runtime's own out-of-line check, so that the dump still runs.
    fn check(&mut self, check: Check, operand: Value) -> String {
        let ty = self.function[operand].ty;
        let (verb, alignment) = (if check.is_write { "store" } else { "load" }, 1u32 << check.alignment_log2);
        let mut arguments = vec![(ty.keyword(), self.value(operand))];
        let ending = when(check.recovers, "_noabort");
        let name = if check.kind == CheckKind::Mapped {
            // To LLVM this does nothing that a program can see.
            arguments.extend(["0", "3", "1"].map(|number| ("i32", number.to_owned())));
            "llvm.prefetch.p0".into()
        } else if check.kind != CheckKind::Address {
            format!("sancc.check.{}.{}", check.kind.keyword(), mangled(ty))
        } else if check.is_regular() {
            format!("__asan_{verb}{}{ending}", check.size)
        } else {
            arguments.push(("i64", check.size.to_string()));
            format!("__asan_{verb}N{ending}")
        };
        let tag =
            format!("{} {verb} {} {alignment}{}", check.kind.keyword(), check.size, when(check.recovers, " recover"));
        format!("{} \"sancc-check\"=\"{tag}\"", self.implied_call("void", name, &arguments))
    }

    fn strict(&mut self, value: Value, op: StrictOp) -> String {
        let instruction = &self.function[value];
        let (from, to) = (self.function[instruction.operands[0]].ty, instruction.ty);
        let (word, rounds) = strict_spelling(op);
        let types = match op {
            StrictOp::Cast(_) => format!("{}.{}", mangled(to), mangled(from)),
            _ => mangled(from),
        };
        let predicate = if let StrictOp::Compare { predicate, .. } = op { Some(predicate.keyword()) } else { None };
        let words = predicate.into_iter().chain(rounds.then_some("round.dynamic")).chain(["fpexcept.strict"]);
        let operands = instruction.operands.iter().map(|&operand| (from.keyword(), self.value(operand)));
        let arguments: Vec<_> = operands.chain(words.map(|word| ("metadata", format!("!\"{word}\"")))).collect();
        self.implied_call(to.keyword(), format!("{STRICT_PREFIX}{word}.{types}"), &arguments)
    }

    fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic) -> (String, Option<String>) {
        use Intrinsic::*;
        let instruction = &self.function[value];
        let operands = instruction.operands.iter();
        let mut arguments: Vec<_> =
            operands.map(|&operand| (self.function[operand].ty.keyword(), self.value(operand))).collect();
        let first = instruction.operands.first().map_or(Type::Pointer, |&operand| self.function[operand].ty);
        let tagged = |call: String, rest: &str| {
            (format!("{call} \"{INTRINSIC_ATTRIBUTE}\"=\"{}{rest}\"", intrinsic.keyword()), None)
        };
        match intrinsic {
            LoopHints => {
                return tagged(
                    self.implied_call("void", "llvm.donothing".into(), &[]),
                    &format!(" {}", arguments[0].1),
                );
            }
            MayBePoisoned => {
                return tagged(self.implied_call("i64", "__asan_region_is_poisoned".into(), &arguments), "");
            }
            Unset | NarrowBounds | WidenBounds | CheckBounds => {
                let name = format!("sancc.{}.{}", intrinsic.keyword(), mangled(instruction.ty));
                return tagged(self.implied_call(instruction.ty.keyword(), name, &arguments), "");
            }
            ReportIf | AbortIf | ReportBadPointer | AbortOnBadPointer => {
                let types = instruction.operands.iter().map(|&operand| mangled(self.function[operand].ty));
                let name = types.fold(format!("sancc.{}", intrinsic.keyword()), |name, ty| format!("{name}.{ty}"));
                return tagged(self.implied_call("void", name, &arguments), "");
            }
            CountLeadingZeros | CountTrailingZeros => arguments.push(("i1", "true".into())),
            RotateLeft | RotateRight => arguments.insert(0, arguments[0].clone()),
            ObjectSize => arguments.insert(2, ("i1", "true".into())),
            MemoryCopy | MemoryMove | MemorySet => {
                for (argument, alignment) in arguments.iter_mut().zip(instruction.flags.bulk_alignments()) {
                    argument
                        .1
                        .insert_str(0, &if alignment > 1 { format!("align {alignment} ") } else { String::new() });
                }
                arguments.push(("i1", instruction.flags.contains(Flags::VOLATILE).to_string()))
            }
            LifetimeStart | LifetimeEnd => arguments.insert(0, ("i64", "-1".into())),
            Prefetch => arguments.push(("i32", "1".into())),
            _ => {}
        }
        let suffix = match intrinsic {
            ThreadPointer | ReturnAddress | Trap | DebugTrap | CheckTrap => String::new(),
            MemoryCopy | MemoryMove => ".p0.p0.i64".into(),
            MemorySet => ".p0.i64".into(),
            ObjectSize => ".i64.p0".into(),
            FrameAddress => ".p0".into(),
            _ => format!(".{}", mangled(first)),
        };
        let name = format!("llvm.{}{suffix}", intrinsic.keyword());
        if intrinsic.is_overflow_test() {
            let pair = result_type([first, Type::I1]);
            let flag = format!("extractvalue {pair} %t{}, 1", self.numbers[value]);
            return (self.implied_call(&pair, name, &arguments), Some(flag));
        }
        (self.implied_call(instruction.ty.keyword(), name, &arguments), None)
    }
}
