//! The attributes that change the type that a declarator starts from.

use super::plain_name;
use crate::{Sema, Type, TypeKind, Types, syntax};
use sancc_source::{Location, Warning};

impl Sema<'_, '_> {
    #[inline]
    pub(crate) fn apply_type_attributes(&mut self, mut ty: Type, list: syntax::Attributes) -> Type {
        for attribute in list {
            let changed = match self.context.names.bytes(attribute.name.symbol) {
                b"mode" | b"__mode__" if self.look_up(attribute).is_some() => self.type_of_mode(ty, attribute),
                b"vector_size" | b"__vector_size__" if self.look_up(attribute).is_some() => self
                    .number_argument(attribute, 0)
                    .and_then(|size| self.vector_type(ty.bare(), size, attribute.name.location)),
                b"ext_vector_type" | b"__ext_vector_type__" if self.look_up(attribute).is_some() => {
                    let lane = i128::from(self.unit.types.size(ty));
                    let count = self.number_argument(attribute, 0).unwrap_or(1);
                    let vector = self.vector_type(ty.bare(), count.saturating_mul(lane), attribute.name.location);
                    vector.map(|_| self.unit.types.extended_vector(ty, count as u32))
                }
                b"address_space" | b"__address_space__" if self.look_up(attribute).is_some() => {
                    Some(self.in_numbered_segment(ty, attribute))
                }
                _ => continue,
            };
            ty = self.unit.types.qualified(changed.unwrap_or(Type::ERROR), ty.qualifiers());
        }
        ty
    }

    pub(crate) fn vector_type(&mut self, element: Type, size: i128, location: Location) -> Option<Type> {
        let types = &self.unit.types;
        let lane = i128::from(types.size(element));
        let message = if types.is_bool(element) {
            "a vector of '_Bool' is not supported".to_owned()
        } else if types.float(element).is_none()
            && types.integer(element).is_none_or(|it| u64::from(it.bits) != 8 * it.size())
        {
            format!("invalid vector element type {}", self.show(element))
        } else if size <= 0 || size % lane != 0 {
            "vector size is not a positive multiple of the element's size".to_owned()
        } else if size > 4096 {
            "vector size exceeds the limit of 4096 bytes".to_owned()
        } else {
            let element = types.canonical(element);
            return Some(self.unit.types.intern(TypeKind::Vector(element, (size / lane) as u32)));
        };
        self.error(location, message);
        None
    }

    fn type_of_mode(&mut self, ty: Type, attribute: &syntax::Attribute) -> Option<Type> {
        let word = self.word_argument(attribute)?;
        let mode = plain_name(&word);
        let lane_mode =
            mode.strip_prefix('V').map_or(mode, |rest| rest.trim_start_matches(|digit: char| digit.is_ascii_digit()));
        let types = &mut self.unit.types;
        let integer = |bits: u64| Types::integer_of(bits, types.is_signed(ty));
        let lane = match lane_mode {
            "QI" | "byte" => integer(8),
            "HI" => integer(16),
            "SI" => integer(32),
            "DI" | "word" | "pointer" | "unwind_word" => integer(64),
            "TI" => integer(128),
            "HF" | "HC" if types.target.types.has_halves => Some(Type::FLOAT16),
            "SF" | "SC" => Some(Type::FLOAT),
            "DF" | "DC" => Some(Type::DOUBLE),
            "XF" | "XC" if types.float(Type::LONG_DOUBLE) == Some(crate::FloatKind::Extended) => {
                Some(Type::LONG_DOUBLE)
            }
            "TF" | "TC" if types.target.types.has_float128 => Some(Type::FLOAT128),
            _ => None,
        };
        let Some(lane) = lane.filter(|&lane| types.is_arithmetic(ty) && types.is_integer(lane) == types.is_integer(ty))
        else {
            self.error(
                attribute.name.location,
                format!("machine mode '{mode}' is unknown or does not suit {}", self.show(ty)),
            );
            return None;
        };
        match mode[..mode.len() - lane_mode.len()].trim_start_matches('V').parse::<u16>() {
            Ok(count) => {
                let (size, location) = (i128::from(count) * i128::from(types.size(lane)), attribute.name.location);
                self.warn(
                    Warning::DeprecatedAttributes,
                    location,
                    "a vector 'mode' is deprecated; write 'vector_size'",
                );
                self.vector_type(lane, size, location)
            }
            Err(_) if mode.ends_with('C') => Some(types.intern(TypeKind::Complex(lane))),
            Err(_) => Some(lane),
        }
    }
}
