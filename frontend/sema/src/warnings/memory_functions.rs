//! Calls of the C library's functions with the wrong size, the wrong pointer or the wrong kind of number.

use super::Written;
use super::written::{Variable, is_logical, measured_expression, operator_of, place_of, sizeof_operand, without_casts};
use crate::{BinaryOperator as Op, ExprKind, FunctionType, Sema, SizeQuery, Type, TypeKind};
use sancc_parse::syntax::{Call, ExprKind as Syntax, UnaryOperator as Unary};
use sancc_source::Warning;

/// A `sizeof`, or a sum or a product with one.
fn looks_like_size(written: &Written, depth: u32) -> bool {
    match written.without_parens().kind {
        Syntax::Binary(Op::Add | Op::Multiply, left, right) => {
            depth < 16 && [right, left].iter().any(|it| looks_like_size(it, depth + 1))
        }
        _ => sizeof_operand(written).is_some(),
    }
}

impl Sema<'_, '_> {
    pub(super) fn check_library_call(&mut self, name: &[u8], written: &Written, call: &Call, function: &FunctionType) {
        match (name, call.arguments) {
            (b"memset", [target, value, size]) => {
                self.check_size_argument(call, &[target], size);
                self.check_fill(value, size);
                self.check_size_fits(written, target, size);
            }
            (b"bzero", [target, size]) => {
                self.check_size_argument(call, &[target], size);
                if self.is_plain_zero(size) {
                    self.flag(Warning::SuspiciousBzero, place_of(size), &[size], "'bzero' is asked to clear no bytes");
                }
            }
            (b"memcpy" | b"memmove" | b"mempcpy" | b"strncpy", [target, source, size]) => {
                self.check_size_argument(call, &[target, source], size);
                self.check_size_fits(written, target, size);
            }
            (b"memcmp" | b"bcmp" | b"strncmp" | b"strncasecmp", [first, second, size]) => {
                self.check_size_argument(call, &[first, second], size)
            }
            (b"strndup", [source, size]) => self.check_size_argument(call, &[source], size),
            (b"stpncpy", [target, _, size]) => self.check_size_fits(written, target, size),
            (b"strncat", [target, source, size]) => {
                self.check_appended_size(call, target, source, size);
                self.check_size_fits(written, target, size);
            }
            (b"strcpy" | b"stpcpy", [target, source]) => self.check_string_fits(written, target, source),
            (b"sprintf", [target, format, ..]) | (b"__sprintf_chk", [target, _, _, format, ..]) => {
                self.check_printed_size(written, target, None, format)
            }
            (b"snprintf" | b"vsnprintf", [target, size, format, ..]) => {
                self.check_printed_size(written, target, Some(size), format);
                self.check_size_fits(written, target, size);
            }
            (
                b"__memcpy_chk" | b"__memmove_chk" | b"__memset_chk" | b"__mempcpy_chk" | b"__strncpy_chk"
                | b"__strncat_chk",
                [_, _, size, room],
            )
            | (b"__snprintf_chk" | b"__vsnprintf_chk", [_, size, _, room, ..]) => {
                if let Some((size, room)) =
                    self.number_in(size).zip(self.number_in(room)).filter(|(size, room)| size > room && *room >= 0)
                {
                    let text = format!("this call always overflows: {size} bytes go into a buffer of {room}");
                    self.flag(Warning::BuiltinMemcpyChkSize, written.start(), &[written], text);
                }
            }
            (b"free", [pointer]) => self.check_freed(pointer),
            (
                b"abs" | b"labs" | b"llabs" | b"fabsf" | b"fabs" | b"fabsl" | b"cabsf" | b"cabs" | b"cabsl",
                [argument],
            ) => {
                function.parameters.iter().take(1).for_each(|&parameter| self.check_absolute(call, argument, parameter))
            }
            _ => {}
        }
    }

    /// Says whether the size is a truth value, as in `memcmp(a, b, size != 0)`.
    fn check_size_is_no_test(&mut self, call: &Call, size: &Written) -> bool {
        let size = size.without_parens();
        let is_test = operator_of(size).is_some_and(|operator| operator.is_comparison() || is_logical(operator));
        if is_test
            && self.flag(
                Warning::MemsizeComparison,
                size.location,
                &[size],
                "the size is a comparison; a parenthesis may be misplaced",
            )
            && let Syntax::Binary(_, left, _) = size.kind
        {
            self.add_note(size.location, "this compares the call's result");
            self.add_fix(&[(self.span(left).after(), ")"), (self.context.span(call.close, call.close, 1), "")]);
        }
        is_test
    }

    fn check_size_argument(&mut self, call: &Call, pointers: &[&Written], size: &Written) {
        if self.check_size_is_no_test(call, size) || sizeof_operand(size).is_none() {
            return;
        }
        for &pointer in pointers {
            let (types, ty) = (&self.unit.types, self.typed(pointer).ty);
            let Some(target) = types.pointee(ty).filter(|&target| !types.is_void(target)) else { continue };
            let text = format!("the size is that of the pointer, not of the {} that it points to", self.show(target));
            if let Some(measured) =
                measured_expression(size).filter(|measured| self.is_spelled_alike(measured, pointer))
            {
                let is_text = types.size(target) == 1;
                let place = self.context.sources.file_location(place_of(measured));
                if self.flag_types(Warning::SizeofPointerMemaccess, place, &[pointer, measured], text) {
                    let span = self.span(measured);
                    match measured.kind {
                        Syntax::Unary(Unary::AddressOf, _) => {
                            self.suggest_token(measured.position, "", "without '&' it is the object's size")
                        }
                        _ if is_text => self.add_note(place, "give the length itself"),
                        _ => {
                            self.add_note(place, "with '*' it is the object's size");
                            self.add_fix(&[(span.before(), "*")]);
                        }
                    }
                }
                return;
            } else if types.record(target).is_some() && types.compatible_unqualified(self.measured_type(size), ty) {
                self.flag_types(Warning::SizeofPointerMemaccess, place_of(size), &[pointer], text);
                return;
            }
        }
    }

    /// A zero from a macro may be another number elsewhere.
    fn is_plain_zero(&self, size: &Written) -> bool {
        self.literal(size) == Some(0) && matches!(size.kind, Syntax::Number(_)) && !size.location.is_in_macro()
    }

    fn check_fill(&mut self, value: &Written, size: &Written) {
        if self.is_plain_zero(size) && self.literal(value) != Some(0) {
            self.flag(
                Warning::MemsetTransposedArgs,
                place_of(size),
                &[value, size],
                "the size is 0; the last two arguments may be exchanged",
            );
        } else if looks_like_size(value, 0) && !looks_like_size(size, 0) {
            self.flag(
                Warning::MemsetTransposedArgs,
                place_of(value),
                &[value, size],
                "the value is a size; the last two arguments may be exchanged",
            );
        }
    }

    /// The argument of a call of `strlen`.
    fn length_of<'s>(&self, written: &Written<'s>) -> Option<&'s Written<'s>> {
        let Syntax::Call(Call { callee, arguments: [string], .. }) = without_casts(written).kind else { return None };
        (self.library_name(self.callee(callee)?)? == b"strlen").then_some(string)
    }

    fn is_variable(&self, written: Option<&Written>, other: &Written) -> bool {
        written
            .and_then(|it| self.variable(without_casts(it)))
            .is_some_and(|it| self.variable(without_casts(other)) == Some(it))
    }

    fn check_appended_size(&mut self, call: &Call, target: &Written, source: &Written, size: &Written) {
        if self.check_size_is_no_test(call, size) {
            return;
        }
        let size = without_casts(size);
        let (whole, used) = match size.kind {
            Syntax::Binary(Op::Subtract, whole, used) => (without_casts(whole), Some(used)),
            _ => (size, None),
        };
        let measured = measured_expression(whole);
        let text = if self.is_variable(measured, target)
            && used.is_none_or(|used| self.is_variable(self.length_of(used), target))
        {
            "'strncat' takes the room that is left: the buffer's size, less its string's length, less 1"
        } else if self.is_variable(measured, source) {
            "'strncat' takes the room that is left in the destination, not the size of the source"
        } else {
            return;
        };
        self.flag(Warning::StrncatSize, self.context.sources.file_location(size.start()), &[size], text);
    }

    /// The bytes from a pointer to the end of its object.
    pub(super) fn room_at(&mut self, pointer: &Written) -> Option<u64> {
        // A pointer variable tells nothing.
        if self.unit.types.is_pointer(self.typed(pointer).ty) && self.typed(pointer).is_lvalue() {
            return None;
        }
        let pointer = self.value_of(pointer);
        self.unit.evaluator(true, false).object_size(&pointer, SizeQuery::new(0, false)?)
    }

    fn check_size_fits(&mut self, written: &Written, target: &Written, size: &Written) {
        if let Some(bytes) = self.number_in(size).map(|number| number as u64)
            && let Some(room) = self.room_at(target).filter(|&room| room < bytes)
        {
            self.flag_overflow(Warning::FortifySource, written, target, room, &format!("the size is {bytes}"));
        }
    }

    fn check_string_fits(&mut self, written: &Written, target: &Written, source: &Written) {
        let source = self.value_of(source);
        if let Some(bytes) = self.unit.evaluator(true, false).string(&source).map(|text| text.len() as u64 + 1)
            && let Some(room) = self.room_at(target).filter(|&room| room < bytes)
        {
            self.flag_overflow(
                Warning::FortifySource,
                written,
                target,
                room,
                &format!("the string takes {bytes} with its terminator"),
            );
        }
    }

    pub(super) fn flag_overflow(&mut self, warning: Warning, at: &Written, target: &Written, room: u64, need: &str) {
        if self.flag(warning, at.start(), &[], format!("the destination has {room} bytes, but {need}")) {
            self.add_range(self.span(target), format!("{room} bytes"));
            self.variable(target).into_iter().for_each(|variable| self.note_declaration(variable));
        }
    }

    fn check_freed(&mut self, pointer: &Written) {
        let inner = without_casts(pointer);
        let named = if let Syntax::Unary(Unary::AddressOf, place) = inner.kind { place } else { inner };
        let (types, value) = (&self.unit.types, self.typed(named));
        let is_object = !std::ptr::eq(named, inner) || types.is_array(value.ty) || types.function(value.ty).is_some();
        let what = match (named.kind, value.kind) {
            (Syntax::Identifier(name), _) if is_object && Variable::at(value).is_some() => {
                format!("'{}'", self.name(name))
            }
            (Syntax::Member { name, .. }, _) if !std::ptr::eq(named, inner) => {
                format!("the member '{}'", self.name(name.symbol))
            }
            (_, ExprKind::LabelAddress(_)) => "a label".to_owned(),
            (Syntax::Number(_), _)
                if self.literal(named).is_some_and(|it| it != 0) && matches!(pointer.kind, Syntax::Cast(..)) =>
            {
                "a number".to_owned()
            }
            _ => return,
        };
        self.flag(
            Warning::FreeNonheapObject,
            pointer.start(),
            &[pointer],
            format!("'free' is given {what}, which no allocation made"),
        );
    }

    fn check_absolute(&mut self, call: &Call, argument: &Written, parameter: Type) {
        let (types, ty) = (&self.unit.types, self.type_of_operand(argument));
        let family = |ty: Type| match types.kind(ty) {
            TypeKind::Complex(_) => [("cabsf", 8), ("cabs", 16), ("cabsl", 32)],
            TypeKind::Float(_) => [("fabsf", 4), ("fabs", 8), ("fabsl", 16)],
            _ => [("abs", 4), ("labs", 8), ("llabs", 8)],
        };
        let better = family(ty).into_iter().find(|entry| entry.1 >= types.size(ty)).filter(|_| types.is_arithmetic(ty));
        let (text, better) = match () {
            () if types.is_integer(ty) && !types.is_signed(ty) => {
                ("an unsigned number is its own absolute value", None)
            }
            () if !types.is_arithmetic(ty) => ("this takes the absolute value of an address", None),
            () if family(ty) != family(parameter) => ("this absolute value is for another kind of number", better),
            () if types.size(ty) > types.size(parameter) => {
                ("this absolute value is for a narrower type, and may cut the argument", better)
            }
            () => return,
        };
        if self.flag_types(Warning::AbsoluteValue, call.callee.start(), &[argument], text)
            && let Some((name, _)) = better
        {
            self.suggest_token(call.callee.without_parens().position, name, format!("'{name}' suits it"));
        }
    }
}
