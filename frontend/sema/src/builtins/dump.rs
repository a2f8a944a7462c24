//! `__builtin_dump_struct`: calls of a function like `printf` that show each member of a struct.

use crate::{BinaryOperator, Expr, ExprKind, FloatKind, Rank, Sema, Type, TypeKind};
use sancc_source::Location;

/// A struct that holds others can have exponentially many members.
const MOST_LINES: usize = 1 << 16;

/// A format, and the value that it shows.
type Line<'a> = (String, Option<Expr<'a>>);

impl<'a> Sema<'_, 'a> {
    /// `extra` goes before the format in each call.
    pub(super) fn dump_struct(
        &mut self,
        pointer: Expr<'a>,
        printer: Expr<'a>,
        extra: &[Expr<'a>],
        location: Location,
    ) -> Option<Expr<'a>> {
        let types = &self.unit.types;
        let ty = types.pointee(pointer.ty).filter(|&ty| types.record(ty).is_some() && types.is_complete(ty))?;
        types.function(types.pointee(printer.ty)?)?;
        let mut lines = vec![(format!("{} {{\n", types.spell(ty.bare(), &self.context.names)), None)];
        let object = self.dereference(Expr { kind: ExprKind::Bound, ..pointer }, location);
        self.dump_members(object, 1, &mut lines)?;
        lines.push(("}\n".to_owned(), None));

        let mut calls = Expr::integer(0, Type::INT, location);
        for (format, value) in lines {
            let format = self.string_of(format.into_bytes(), Type::CHAR, location);
            let format = self.rvalue(format);
            let arguments = Vec::from_iter(extra.iter().copied().chain([format]).chain(value).map(|it| (it, location)));
            let call = self.finish_call(printer, &arguments, location, location);
            if call.ty.is_error() {
                return Some(call);
            }
            calls = self.binary(BinaryOperator::Comma, calls, call, location);
        }
        let calls = self.cast(calls, Type::VOID, location);
        Some(Expr { kind: ExprKind::Bind(self.keep(pointer), self.keep(calls)), ..calls })
    }

    fn dump_members(&mut self, object: Expr<'a>, depth: usize, lines: &mut Vec<Line<'a>>) -> Option<()> {
        let indent = "  ".repeat(depth);
        for field in self.unit.types.record(object.ty)?.fields {
            (lines.len() < MOST_LINES).then_some(())?;
            let member = Expr { kind: ExprKind::Member(self.keep(object), field), ty: field.ty, ..object };
            let is_record = self.unit.types.record(field.ty).is_some();
            if field.name.is_empty() {
                if is_record {
                    self.dump_members(member, depth, lines)?;
                }
                continue;
            }
            let width = field.bits.map_or_else(String::new, |bits| format!(" : {}", bits.width));
            let start = format!(
                "{indent}{} {}{width} =",
                self.unit.types.spell(field.ty, &self.context.names),
                self.name(field.name)
            );
            if is_record {
                lines.push((format!("{start} {{\n"), None));
                self.dump_members(member, depth + 1, lines)?;
                lines.push((format!("{indent}}}\n"), None));
                continue;
            }
            lines.push(match self.conversion_for(field.ty) {
                Some(conversion) => (format!("{start} {conversion}\n"), Some(self.rvalue(member))),
                None if field.bits.is_some() => (format!("{start} ?\n"), None),
                None => {
                    let address = self.address_of(member, member.location);
                    (format!("{start} *%p\n"), Some(self.convert(address, Type::VOID_POINTER)))
                }
            });
        }
        Some(())
    }

    /// Nothing if `printf` has none.
    fn conversion_for(&self, ty: Type) -> Option<String> {
        let types = &self.unit.types;
        if let Some(integer) = types.integer(ty) {
            let length = match integer.rank {
                Rank::Bool | Rank::Int => "",
                Rank::Char => "hh",
                Rank::Short => "h",
                Rank::Long => "l",
                Rank::LongLong => "ll",
                Rank::BitPrecise | Rank::Int128 => return None,
            };
            return Some(format!(
                "%{length}{}",
                if integer.is_signed || integer.rank == Rank::Bool { 'd' } else { 'u' }
            ));
        }
        let conversion = match types.kind(ty) {
            TypeKind::Float(FloatKind::Single | FloatKind::Double) => "%f",
            TypeKind::Float(FloatKind::Extended) => "%Lf",
            TypeKind::Pointer(target) if types.integer(target).is_some_and(|it| it.rank == Rank::Char) => "\"%.32s\"",
            TypeKind::Pointer(_) => "%p",
            _ => return None,
        };
        Some(conversion.to_owned())
    }
}
