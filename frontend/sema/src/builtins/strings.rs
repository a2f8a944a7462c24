//! The functions of strings and memory whose results are constants when their data is.

use crate::constant::{Evaluator, displace};
use crate::{Base, Constant, Expr, StringQuery, Type};

impl<'a> Evaluator<'_, 'a> {
    /// The characters from `pointer` to the end of its constant object.
    fn characters(&mut self, pointer: &Expr<'a>, unit: Type) -> Option<impl Iterator<Item = i128> + use<'a>> {
        let Constant::Address(base, offset) = self.value(pointer)? else { return None };
        let (data, integer) = (self.data_of(base)?, self.unit.types.integer(unit)?);
        let (size, start) = (integer.size(), u64::try_from(offset).ok()?);
        let is_text = data.relocations.is_empty() && !matches!(base, Base::String(_, own) if u64::from(own) != size);
        // Zeros past the first would only take time to read.
        let end = data.size.min((data.bytes.len() as u64).max(start) + 2 * size);
        let read = move |index: u64| Some(integer.wrap(data.read(start + index * size, size)?.bits()?));
        is_text.then(|| (0..end.saturating_sub(start) / size).map_while(read))
    }

    /// Nothing if the function would read past an object.
    pub fn string_query(&mut self, query: StringQuery, arguments: &[Expr<'a>]) -> Option<Constant<'a>> {
        let types = &self.unit.types;
        let unit =
            types.pointee(arguments.first()?.ty).filter(|&unit| types.size(unit) > 1).unwrap_or(Type::UNSIGNED_CHAR);
        let count = match arguments.get(2) {
            Some(count) => usize::try_from(self.integer(count)?).ok()?,
            None => usize::MAX,
        };
        let mut first = self.characters(&arguments[0], unit)?;
        match query {
            StringQuery::Length => {
                first.position(|character| character == 0).map(|length| Constant::Integer(length as i128))
            }
            StringQuery::Compare | StringQuery::CompareMemory => {
                let mut second = self.characters(&arguments[1], unit)?;
                let mut order = 0;
                for _ in 0..count {
                    let (one, other) = (first.next()?, second.next()?);
                    order = if order == 0 { one.cmp(&other) as i128 } else { order };
                    // `memcmp` may read all of its bytes, and a sanitizer says so if they are not there.
                    if query == StringQuery::Compare && (order != 0 || one == 0) {
                        break;
                    }
                }
                Some(Constant::Integer(order))
            }
            StringQuery::Find | StringQuery::FindInMemory => {
                let wanted = types.integer(unit)?.wrap(self.integer(&arguments[1])?);
                for index in 0..count {
                    match first.next()? {
                        found if found == wanted => {
                            return displace(self.value(&arguments[0])?, index as i64 * types.size(unit) as i64);
                        }
                        0 if query == StringQuery::Find => break,
                        _ => {}
                    }
                }
                Some(Constant::Integer(0))
            }
        }
    }
}
