//! How messages look, their fixes, the flags that choose them, and those that come from the back end.

mod back_end;
mod drawing;
mod flags;
mod recovery;
mod text;
