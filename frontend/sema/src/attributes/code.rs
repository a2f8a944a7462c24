//! The attributes that ask something of a function's machine code.

use crate::{Sema, syntax};
use sancc_options::{CodeFlags, CodeOptions, CodeOverrides, Zeroing, register_switch};

impl Sema<'_, '_> {
    pub(super) fn code_attribute(
        &mut self,
        code: &mut CodeOverrides,
        name: &str,
        attribute: &syntax::Attribute,
    ) -> Option<()> {
        let is_valid = match name {
            "zero_call_used_regs" => {
                code.zeroing = Zeroing::named(self.string_argument(attribute, 0)?);
                code.zeroing.is_some()
            }
            "function_return" => {
                let choice = self.string_argument(attribute, 0)?;
                code.set(CodeFlags::RETURN_THUNK, choice == "thunk-extern");
                matches!(choice, "keep" | "thunk-extern")
            }
            _ => {
                let count = u16::try_from(self.number_argument(attribute, 0)?).ok();
                let before = if attribute.arguments.len() > 1 { self.number_argument(attribute, 1)? } else { 0 };
                let both = count.zip(u16::try_from(before).ok());
                code.patch_room = both.and_then(|(count, before)| CodeOptions::room_for_patches(count, before));
                code.patch_room.is_some()
            }
        };
        if !is_valid {
            self.error(attribute.name.location, format!("invalid argument to '{name}'"));
        }
        Some(())
    }
}

/// Beside those of `register_switch`.
pub(super) const TARGET_WORDS: &str =
    "retpoline retpoline-external-thunk retpoline-indirect-calls retpoline-indirect-branches";

/// Applies a word of the `target` attribute that concerns more than which extensions there are.
pub(super) fn apply_target_word(code: &mut CodeOverrides, word: &str) {
    let (base, on) = word.strip_prefix("no-").map_or((word, true), |base| (base, false));
    match (register_switch(word), base) {
        (Some((flags, on)), _) => code.set(flags, on),
        (_, "retpoline-external-thunk") if on => code.set(CodeFlags::RETPOLINE | CodeFlags::EXTERNAL_THUNKS, true),
        (_, "retpoline-external-thunk") => code.set(CodeFlags::EXTERNAL_THUNKS, false),
        (_, "retpoline" | "retpoline-indirect-calls" | "retpoline-indirect-branches") => {
            code.set(CodeFlags::RETPOLINE, on)
        }
        _ => {}
    }
}
