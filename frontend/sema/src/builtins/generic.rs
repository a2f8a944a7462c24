//! The builtins that no signature describes: each has rules of its own for its arguments and its result.

use super::{machine, operator_named};
use crate::attributes::is_listed;
use crate::*;
use BinaryOperator as Op;
use sancc_options::VaList;
use sancc_options::map_path_prefix;

/// `inf`, `huge_val`, `nan` or `nans`, and the type that its suffix gives.
fn float_constant(name: &str) -> Option<(&str, Type)> {
    let suffixes = [
        ("", Type::DOUBLE),
        ("f", Type::FLOAT),
        ("l", Type::LONG_DOUBLE),
        ("f128", Type::FLOAT128),
        ("f16", Type::FLOAT16),
    ];
    suffixes.into_iter().find_map(|(suffix, ty)| {
        Some((name.strip_suffix(suffix).filter(|stem| is_listed("inf huge_val nan nans", stem))?, ty))
    })
}

/// By their least number of arguments.
const GENERIC: [&str; 7] = [
    "LINE COLUMN FILE FILE_NAME FUNCTION dwarf_cfa dwarf_sp_column readsteadycounter",
    "constant_p classify_type assume unpredictable va_end ms_va_end extract_return_addr cpu_supports isnan isinf isinf_sign \
     isfinite isnormal signbit signbitf signbitl popcountg clzg ctzg cpu_is \
     frob_return_addr nontemporal_load issignaling issubnormal iszero addressof function_start launder \
     nondeterministic_value allow_runtime_check extend_pointer eh_return_data_regno",
    "va_start ms_va_start ms_va_copy object_size dynamic_object_size assume_aligned __clear_cache complex shufflevector isgreater \
     isgreaterequal isless islessequal islessgreater isunordered align_up align_down is_aligned nontemporal_store \
     isfpclass dump_struct annotation assume_separate_storage alloca_with_align alloca_with_align_uninitialized stdarg_start",
    "add_overflow sub_overflow mul_overflow",
    "",
    "",
    "fpclassify",
];

/// Nothing if the name is not that of one of these builtins.
pub(super) fn least_argument_count(name: &str) -> Option<usize> {
    match float_constant(name) {
        Some((stem, _)) => Some(usize::from(stem.starts_with("nan"))),
        None => GENERIC.iter().position(|list| is_listed(list, name)).or_else(|| Some(super::lanes::describe(name)?.1)),
    }
}

pub(super) fn takes_more_arguments(name: &str) -> bool {
    is_listed("assume_aligned shufflevector dump_struct clzg ctzg", name)
}

impl<'a> Sema<'_, 'a> {
    /// Nothing if the arguments do not suit it.
    pub(super) fn generic_builtin(&mut self, name: &str, values: &[Expr<'a>], location: Location) -> Option<Expr<'a>> {
        if let Some((builtin, _)) = super::lanes::describe(name) {
            return self.lane_builtin(builtin, values, location);
        }
        let (types, arena) = (&self.unit.types, self.context.arena);
        let make = |builtin: Builtin, arguments: &[Expr<'a>], ty: Type| Expr {
            kind: ExprKind::Builtin(builtin, arena.alloc_slice_copy(arguments)),
            ty,
            location,
        };
        let integer = |value: i128| Expr::integer(value, Type::INT, location);
        if let Some((stem, ty)) = float_constant(name) {
            let bits = match values {
                [text] => {
                    let text = self.unit.evaluator(true, true).string(text)?;
                    let payload = sancc_preprocess::literal::number(text).ok().and_then(|it| {
                        if let sancc_preprocess::literal::Number::Integer(it) = it { Some(it.value) } else { None }
                    });
                    types.float(ty)?.nan(stem == "nans", payload.filter(|_| !text.is_empty()))
                }
                _ => types.float(ty)?.infinity(),
            };
            return Some(Expr { kind: ExprKind::Float(Bits::new(bits as i128)), ty, location });
        }
        Some(match (name, values) {
            ("LINE", _) => Expr::integer(self.context.sources.position(location).line.into(), Type::UNSIGNED, location),
            ("COLUMN", _) => {
                Expr::integer(self.context.sources.position(location).column.into(), Type::UNSIGNED, location)
            }
            ("FILE" | "FILE_NAME" | "FUNCTION", _) => {
                let text = if name != "FUNCTION" {
                    let path = self.context.sources.position(location).file;
                    let last = path.rsplit(|&byte| byte == b'/').next().filter(|_| name == "FILE_NAME");
                    let shown = last.map_or_else(|| map_path_prefix(&self.language.prefix_map, path), <[u8]>::to_vec);
                    self.string_of(shown, Type::CHAR, location)
                } else {
                    self.function_name(location)
                };
                self.rvalue(text)
            }
            ("constant_p", _) => make(Builtin::IsConstant, values, Type::INT),
            ("classify_type", [value]) => integer(match types.kind(value.ty) {
                TypeKind::Void => 0,
                TypeKind::Pointer(_) => 5,
                TypeKind::Float(_) => 8,
                TypeKind::Complex(_) => 9,
                TypeKind::Integer(Integer { rank: Rank::BitPrecise, .. }) | TypeKind::WideInteger(_) => 18,
                TypeKind::Vector(..) => 19,
                TypeKind::Record(id) => 12 + i128::from(types.records[id as usize].is_union),
                _ => {
                    if types.is_bool(value.ty) {
                        4
                    } else {
                        1
                    }
                }
            }),
            ("assume", &[condition]) if condition.as_integer() == Some(0) => {
                Expr { kind: ExprKind::Builtin(Builtin::Unreachable, &[]), ty: Type::VOID, location }
            }
            ("assume", _) => self.cast(integer(0), Type::VOID, location),
            ("va_end", &[list]) if types.same(list.ty, self.va_list) => self.cast(list, Type::VOID, location),
            (name @ ("ms_va_start" | "ms_va_copy" | "ms_va_end"), all) => {
                self.microsoft_list_builtin(name, all, location)?
            }
            ("__clear_cache", &[start, end]) => {
                Some(self.binary(Op::Comma, start, end, location)).map(|both| self.cast(both, Type::VOID, location))?
            }
            ("unpredictable", &[value]) => self.cast(value, Type::LONG, location),
            ("assume_aligned", &[pointer, alignment, ref offset @ ..]) => {
                let pointer = self.cast(pointer, Type::VOID_POINTER, location);
                let [alignment, offset] = [alignment, offset.first().copied().unwrap_or_else(|| integer(0))]
                    .map(|number| self.cast(number, Type::UNSIGNED_LONG, location));
                make(Builtin::AssumeAligned, &[pointer, alignment, offset], Type::VOID_POINTER)
            }
            ("extract_return_addr" | "frob_return_addr", &[pointer]) => {
                self.cast(pointer, Type::VOID_POINTER, location)
            }
            ("va_start" | "stdarg_start", &[list, _]) if types.same(list.ty, self.va_list) => {
                self.check_variadic("va_start", sancc_options::Abi::Usual, location)?;
                let list = self.list_address(list);
                Expr { kind: ExprKind::Builtin(Builtin::VaStart, self.keep_all(&[list])), ty: Type::VOID, location }
            }
            ("cpu_supports", [feature]) => {
                let bit = machine::feature_bit(self.unit.evaluator(true, true).string(feature)?)?;
                make(Builtin::CpuSupports(bit), &[], Type::BOOL)
            }
            ("cpu_is", [name]) => {
                let (word, number) = machine::processor_number(self.unit.evaluator(true, true).string(name)?)?;
                make(Builtin::CpuIs { word, number }, &[], Type::BOOL)
            }
            ("nontemporal_load", &[pointer]) if types.is_pointer(pointer.ty) => {
                let place = self.dereference(pointer, location);
                self.rvalue(place)
            }
            ("nontemporal_store", &[value, pointer]) if types.is_pointer(pointer.ty) => {
                let place = self.dereference(pointer, location);
                let stored = self.require_modifiable(&place, location).then(|| self.assign(place, value, location))?;
                self.cast(stored, Type::VOID, location)
            }
            ("clzg" | "ctzg", [value, for_zero @ ..])
                if types.is_integer(value.ty)
                    && !types.is_signed(value.ty)
                    && for_zero.len() < 2
                    && for_zero.iter().all(|result| types.same(result.ty, Type::INT)) =>
            {
                make(if name == "clzg" { Builtin::LeadingZeros } else { Builtin::TrailingZeros }, values, Type::INT)
            }
            ("align_up" | "align_down" | "is_aligned", &[value, alignment])
                if (types.integer(value.ty).is_some() || types.is_pointer(value.ty))
                    && types.is_integer(alignment.ty) =>
            {
                self.unit.evaluate_integer(&alignment).is_none_or(|it| it > 0 && it.count_ones() == 1).then_some(())?;
                let (kind, ty) = match name {
                    "align_up" => (Alignment::Up, value.ty),
                    "align_down" => (Alignment::Down, value.ty),
                    _ => (Alignment::Test, Type::BOOL),
                };
                make(Builtin::Align(kind), &[value, self.convert(alignment, Type::SIZE)], ty)
            }
            ("object_size" | "dynamic_object_size", [pointer, kind]) => {
                let query = SizeQuery::new(self.unit.evaluate_integer(kind)?, name != "object_size")?;
                let pointer = self.as_pointer(*pointer)?;
                Expr { location, ..self.object_size(pointer, query) }
            }
            ("complex", [real, imaginary]) if types.same(real.ty, imaginary.ty) && types.float(real.ty).is_some() => {
                make(Builtin::MakeComplex, values, self.unit.types.intern(TypeKind::Complex(real.ty)))
            }
            ("popcountg", [value]) if types.is_integer(value.ty) && !types.is_signed(value.ty) => {
                make(Builtin::CountOnes, values, Type::INT)
            }
            ("isfpclass", [value, classes]) if types.float(value.ty).is_some() => {
                let classes = self.unit.evaluate_integer(classes).filter(|classes| (0..1024).contains(classes))?;
                make(Builtin::FloatTest(FloatTest::Class(classes as u16)), &[*value], Type::INT)
            }
            ("dump_struct", [pointer, printer, extra @ ..]) => self.dump_struct(*pointer, *printer, extra, location)?,
            ("addressof", &[value]) => match value.kind {
                ExprKind::Load(&place) | ExprKind::Address(&place) => self.address_of(place, location),
                _ => return None,
            },
            ("function_start", &[function]) if function.addressed_global().is_some() => {
                self.cast(function, Type::VOID_POINTER, location)
            }
            ("launder", &[pointer]) if types.is_pointer(pointer.ty) => pointer,
            ("annotation", &[value, _]) if types.is_integer(value.ty) => value,
            ("nondeterministic_value", &[value]) if types.is_real(types.element(value.ty)) => {
                let zero = self.convert(integer(0), types.element(value.ty));
                self.convert(zero, value.ty)
            }
            ("allow_runtime_check", _) => Expr::integer(1, Type::BOOL, location),
            ("assume_separate_storage", &[first, second]) => {
                let both = self.binary(Op::Comma, first, second, location);
                self.cast(both, Type::VOID, location)
            }
            // x86 has no such counter.
            ("readsteadycounter", _) => Expr::integer(0, Type::UNSIGNED_LONG_LONG, location),
            ("extend_pointer", &[pointer]) => self.cast(pointer, Type::UNSIGNED_LONG_LONG, location),
            ("dwarf_sp_column", _) => Expr::integer(7, Type::UNSIGNED, location),
            ("eh_return_data_regno", [index]) => {
                integer(Some(self.unit.evaluate_integer(index)?).filter(|index| (0..2).contains(index)).unwrap_or(-1))
            }
            // Between the frame pointer and the caller's frame lie the saved one and the return address.
            ("dwarf_cfa", _) => {
                let frame = make(Builtin::FrameAddress, &[integer(0)], Type::VOID_POINTER);
                let (pointer, index) = (self.keep(frame), self.keep(Expr::integer(16, Type::LONG, location)));
                Expr { kind: ExprKind::PointerAdd { pointer, index, subtracts: false }, ..frame }
            }
            ("alloca_with_align" | "alloca_with_align_uninitialized", &[size, bits]) if types.is_integer(size.ty) => {
                let bits = self.unit.evaluate_integer(&bits).filter(|&bits| bits >= 8)?;
                let alignment = Expr::integer(self.checked_alignment(bits / 8, location)?.into(), Type::SIZE, location);
                let is_filled = name == "alloca_with_align";
                make(Builtin::Alloca { is_filled }, &[self.convert(size, Type::SIZE), alignment], Type::VOID_POINTER)
            }
            ("shufflevector", [first, second, picks @ ..]) if types.same(first.ty, second.ty) => {
                let (lane, count) = types.vector(first.ty)?;
                picks
                    .iter()
                    .all(|pick| {
                        self.unit.evaluate_integer(pick).is_some_and(|pick| (-1..2 * i128::from(count)).contains(&pick))
                    })
                    .then_some(())?;
                let size = i128::from(types.size(lane)) * picks.len() as i128;
                let ty = if picks.len() == count as usize { first.ty } else { self.vector_type(lane, size, location)? };
                make(Builtin::Shuffle, values, ty)
            }
            ("add_overflow" | "sub_overflow" | "mul_overflow", [left, right, result]) => {
                let target = types.pointee(result.ty).filter(|target| !target.has(Qualifiers::CONST))?;
                [left.ty, right.ty, target]
                    .iter()
                    .all(|&ty| types.is_integer(ty))
                    .then(|| make(Builtin::Overflow(operator_named(name)), values, Type::BOOL))?
            }
            (_, &[left, right]) if name.starts_with("is") && types.is_real(left.ty) && types.is_real(right.ty) => {
                let (left, right, ty) = self.balance(left, right);
                self.unit.types.float(ty)?;
                let ty = if self.unit.types.is_half(ty) { Type::FLOAT } else { ty };
                let (left, right) = (self.convert(left, ty), self.convert(right, ty));
                let test = match name {
                    "isgreater" => FloatTest::Quietly(Op::Greater),
                    "isgreaterequal" => FloatTest::Quietly(Op::GreaterEqual),
                    "isless" => FloatTest::Quietly(Op::Less),
                    "islessequal" => FloatTest::Quietly(Op::LessEqual),
                    "isunordered" => FloatTest::Unordered,
                    _ => FloatTest::LessOrGreater,
                };
                make(Builtin::FloatTest(test), &[left, right], Type::INT)
            }
            (_, [results @ .., value])
                if types.float(value.ty).is_some() && results.iter().all(|result| types.is_integer(result.ty)) =>
            {
                let test = match name {
                    "isnan" => FloatTest::Nan,
                    "isinf" => FloatTest::Infinite,
                    "isinf_sign" => FloatTest::SignedInfinite,
                    "isfinite" => FloatTest::Finite,
                    "isnormal" => FloatTest::Normal,
                    "issignaling" => FloatTest::Class(0x001),
                    "issubnormal" => FloatTest::Class(0x090),
                    "iszero" => FloatTest::Class(0x060),
                    "signbit" | "signbitf" | "signbitl" => FloatTest::SignBit,
                    "fpclassify" => FloatTest::Classify,
                    _ => return None,
                };
                let arguments: Vec<_> =
                    results.iter().map(|&result| self.convert(result, Type::INT)).chain([*value]).collect();
                make(Builtin::FloatTest(test), &arguments, Type::INT)
            }
            _ => return None,
        })
    }

    /// The address of the `va_list` whose value this is. One that is an array has decayed to that already.
    pub(super) fn list_address(&mut self, list: Expr<'a>) -> Expr<'a> {
        match (self.unit.types.target.types.va_list, list.without_implicit_conversions().kind) {
            (VaList::SystemV, _) => list,
            (VaList::Pointer, ExprKind::Load(object)) if self.unit.types.same(object.ty, self.va_list) => {
                Expr { kind: ExprKind::Address(object), ty: self.unit.types.pointer_to(object.ty), ..list }
            }
            (VaList::Pointer, _) => self.invalid(list.location, "expected an object of type 'va_list'"),
        }
    }

    pub(crate) fn variable_argument(
        &mut self,
        list: &syntax::Expr,
        name: &syntax::TypeName,
        location: Location,
    ) -> Expr<'a> {
        let (list, ty) = (self.value(list), self.type_name(name).bare());
        let (types, microsoft_list) = (&self.unit.types, self.microsoft_list(list));
        if microsoft_list.is_none()
            && !types
                .pointee(list.ty)
                .zip(types.pointee(self.va_list))
                .is_some_and(|(given, wanted)| types.same(given, wanted))
        {
            return self.invalid(
                location,
                format!("first argument to 'va_arg' is of type {} and not 'va_list'", self.show(list.ty)),
            );
        }
        if !types.is_complete(ty) || types.is_array(ty) || types.function(ty).is_some() {
            return self.invalid(location, format!("'va_arg' cannot give a value of type {}", self.show(ty)));
        }
        if !types.compatible_unqualified(types.promoted_argument(ty), ty) && self.unevaluated == 0 {
            self.warn(
                Warning::Varargs,
                name.specifiers.location,
                format!("second argument to 'va_arg' is of promotable type {}", self.show(ty)),
            );
        }
        if let Some(list) = microsoft_list {
            return self.on_microsoft_list(Builtin::MicrosoftVaArg, list, ty, location);
        }
        let list = self.list_address(list);
        Expr { kind: ExprKind::Builtin(Builtin::VaArg, self.keep_all(&[list])), ty, location }
    }
}
