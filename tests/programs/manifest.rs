//! Cargo wants a target. The package exists only for its dependencies.
