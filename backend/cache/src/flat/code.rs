//! The bytes of a function's machine code.

use super::{Flat, Reader, Writer, carried, enums, indices, structs};
use sancc_ir as ir;
use sancc_mc::{
    Contents, Field, Fixup, FrameRule, FunctionCode, FunctionDebug, InlineText, Label, Landing, LocalLabel, Modifier,
    Piece, Position, Step, Steps, Stretch, StretchKind, Sum, SymbolId, Target, VariableLocation, VariableOperand,
    VariablePlace, label_name,
};
use std::borrow::Cow;

impl Flat for FunctionCode {
    fn put(&self, writer: &mut Writer) {
        let Self {
            symbol,
            place,
            alignment,
            landing_size,
            has_checks,
            stack_usage,
            pieces,
            labels,
            exported,
            frame_rules,
            landing,
            relocated,
            debug,
        } = self;
        symbol.put(writer);
        place.put(writer);
        alignment.put(writer);
        landing_size.put(writer);
        has_checks.put(writer);
        stack_usage.put(writer);
        pieces.put(writer);
        labels.put(writer);
        // Each name has the function's number in it. Those of the IR's labels can be made again, but not the text of
        // an assembly statement that holds another.
        let is_usual = |(name, index): (&String, u32)| *name == label_name(writer.module, *symbol, ir::Label(index));
        writer.is_portable &= exported.iter().map(|(name, _)| name).zip(0..).all(is_usual);
        Vec::from_iter(exported.iter().map(|&(_, label)| label)).put(writer);
        frame_rules.put(writer);
        landing.put(writer);
        relocated.put(writer);
        debug.put(writer);
    }

    fn take(reader: &mut Reader) -> Self {
        let (symbol, module) = (reader.take(), reader.module);
        let named = |(label, index): (Label, u32)| (label_name(module, symbol, ir::Label(index)), label);
        Self {
            symbol,
            place: reader.take(),
            alignment: reader.take(),
            landing_size: reader.take(),
            has_checks: reader.take(),
            stack_usage: reader.take(),
            pieces: reader.take(),
            labels: reader.take(),
            exported: reader.take::<Vec<Label>>().into_iter().zip(0..).map(named).collect(),
            frame_rules: reader.take(),
            landing: reader.take(),
            relocated: reader.take(),
            debug: reader.take(),
        }
    }
}

impl Flat for Position {
    #[inline(always)]
    fn put(&self, writer: &mut Writer) {
        let Self { stretches, offset } = *self;
        writer.numbers([stretches, offset]);
    }

    #[inline(always)]
    fn take(reader: &mut Reader) -> Self {
        let [stretches, offset] = reader.numbers();
        Self { stretches, offset }
    }
}

indices!(Label);

carried! {
    SymbolId: ir::SymbolId = |it| ir::SymbolId(it.0), |id| Self(id.0);
    Steps: [Option<Step>; 3] = |it| it.0, |steps| Self(steps);
    Box<Sum>: Sum = |it| **it, |sum| Self::new(sum);
    Box<[u8]>: Vec<u8> = |it| it.to_vec(), |bytes| bytes.into();
    Box<str>: String = |it| it.to_string(), |text| text.into();
    Cow<'static, str>: String = |it| it.to_string(), |text| text.into();
}

structs! {
    Piece { contents, assembly }
    InlineText { text, place }
    Contents { bytes, stretches, fixups }
    Stretch { offset, kind }
    Fixup { position, size, field, modifier, value, origin }
    Sum { plus, minus, addend }
    Landing { pad, ranges, personality }
    FunctionDebug { scope, locations, rows, variables }
    VariableLocation { variable, inlined_at, place, range }
}

enums! {
    Target { Symbol(id), Label(label) }
    LocalLabel { At { piece, position }, Named(name), Constant(bytes), JumpTable(labels) }
    Field { Absolute, SignExtended, Relative, Relaxable, RelaxableWithRex, Within(offset), InstructionCount(offset) }
    Modifier {
        None, Plt, GotPcRelative, Got, GotOffset, PltOffset, TlsGeneralDynamic, TlsLocalDynamic, TlsModuleOffset,
        TlsGotOffset, TlsOffset, TlsDescriptor, TlsDescriptorCall, TlsVariablePointer, Size,
    }
    StretchKind {
        Branch { condition, target, origin }, Align { log2, fill, limit }, Fill { count, byte },
        Space { count, byte, is_exact, origin }, Leb128 { value, is_signed, origin }, Range(labels),
        Text { line, target },
    }
    FrameRule {
        Base { register, offset }, BaseRegister(register), BaseOffset(offset), Saved { register, offset },
        AdjustBaseOffset(offset), SavedFromBaseRegister { register, offset }, Restored(register), Undefined(register),
        SameValue(register), InRegister { register, holder }, RememberState, RestoreState, Escape(byte),
    }
    VariablePlace { Frame { offset, alignment }, At(operand, offset), Value(operand, steps) }
    VariableOperand { Register(number), Behind(number, offset), InFrame(offset), FrameAddress(offset), Constant(value) }
    Step { Add(value), Multiply(value), And(value), Widen { bits, is_signed }, ShiftRight { bits, count, is_signed } }
}
