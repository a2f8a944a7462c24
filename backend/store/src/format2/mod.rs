//! Reads format 2, and gives format 3's wire types. Nothing here knows the IR.
//!
//! Format 2 was the `postcard` form of the compiler's own types at the time. `choices` and `types` are frozen copies:
//! the order of their fields and variants is the format, and must never change.

mod choices;
#[cfg(test)]
mod coverage;
mod functions;
mod link;
mod modules;
mod types;
mod vectors;

use crate::{StoredModule, decode, wire};

pub fn unit(payload: &[u8]) -> Result<(wire::Header<'_>, StoredModule)> {
    let (header, module) = decode(payload)?;
    Ok((link::header(header)?, modules::module(module)?))
}

pub fn index(payload: &[u8]) -> Result<wire::Index<'_>> {
    link::index(decode(payload)?)
}

fn optional(number: u32) -> Option<u32> {
    (number != u32::MAX).then_some(number)
}

/// Declares enums. Under test they list their variants and note each that is read, for `coverage`.
macro_rules! frozen {
    ($($(#[$attribute:meta])* $name:ident $(<$lifetime:lifetime>)? {
        $($variant:ident $(($($parts:tt)*))? $({ $($fields:tt)* })?),* $(,)?
    })*) => {
        #[cfg(test)]
        pub const VARIANTS: &[(&str, &str)] = &[$($((stringify!($name), stringify!($variant)),)*)*];

        $(
            $(#[$attribute])*
            #[derive(Debug, Deserialize)]
            #[cfg_attr(test, serde(remote = "Self"))]
            pub enum $name $(<$lifetime>)? {
                $($variant $(($($parts)*))? $({ $($fields)* })?,)*
            }

            #[cfg(test)]
            impl<'de $(: $lifetime, $lifetime)?> Deserialize<'de> for $name $(<$lifetime>)? {
                fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    let value = Self::deserialize(deserializer)?;
                    let variant = match value {
                        $(Self::$variant { .. } => stringify!($variant),)*
                    };
                    super::coverage::SEEN.with_borrow_mut(|seen| seen.insert((stringify!($name), variant)));
                    Ok(value)
                }
            }
        )*
    };
}
use frozen;
use sancc_support::Result;
