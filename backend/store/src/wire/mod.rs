//! Format 3. These types alone decide the bytes, which are `postcard`'s: a struct is its fields in order, and an enum
//! is its variant's code and then that variant's fields.
//!
//! A new code or flag keeps the format. No code may be given another meaning, and any other change needs a new
//! version. A number that stands for something is its position in a table. What has no comment here means what its
//! namesake in the IR does.

mod codes;
mod debug;
mod function;
mod link;
mod module;

pub use codes::*;
pub use debug::*;
pub use function::*;
pub use link::*;
pub use module::*;
pub use serde_bytes::{ByteBuf, Bytes};

/// Declares enums whose variants are stored under the codes given, whatever their order.
macro_rules! coded {
    ($($(#[$attribute:meta])* $name:ident $(<$lifetime:lifetime>)? {
        $($(#[$note:meta])* $code:literal => $variant:ident
            $(($($part:ident: $part_type:ty),*))? $({ $($field:ident: $field_type:ty),* $(,)? })?),* $(,)?
    })*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum $name $(<$lifetime>)? {
            $($(#[$note])* $variant $(($($part_type),*))? $({ $($field: $field_type),* })?,)*
        }

        impl $(<$lifetime>)? serde::Serialize for $name $(<$lifetime>)? {
            #[inline]
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self {
                    $(Self::$variant $(($($part),*))? $({ $($field),* })? => {
                        const CODE: u32 = $code;
                        (CODE, $($($part,)*)? $($($field,)*)?).serialize(serializer)
                    })*
                }
            }
        }

        impl<'de $(: $lifetime, $lifetime)?> serde::Deserialize<'de> for $name $(<$lifetime>)? {
            #[inline]
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Reader<T>(std::marker::PhantomData<T>);

                impl<'de $(: $lifetime, $lifetime)?> serde::de::Visitor<'de> for Reader<$name $(<$lifetime>)?> {
                    type Value = $name $(<$lifetime>)?;

                    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                        formatter.write_str(stringify!($name))
                    }

                    // A code that is given twice.
                    #[deny(unreachable_patterns)]
                    #[inline]
                    fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut parts: A) -> Result<Self::Value, A::Error> {
                        use $crate::wire::next_part;
                        match next_part::<u32, A>(&mut parts)? {
                            $($code => Ok($name::$variant
                                $(($(next_part::<$part_type, A>(&mut parts)?),*))?
                                $({ $($field: next_part(&mut parts)?),* })?),)*
                            _ => Err(serde::de::Error::custom("unknown code")),
                        }
                    }
                }

                // The code says how many parts follow.
                deserializer.deserialize_tuple(usize::MAX, Reader::<Self>(std::marker::PhantomData))
            }
        }
    )*};
}
use coded;

#[inline]
fn next_part<'a, T: serde::Deserialize<'a>, A: serde::de::SeqAccess<'a>>(parts: &mut A) -> Result<T, A::Error> {
    parts.next_element()?.ok_or_else(|| serde::de::Error::custom("too few parts"))
}
