//! JSON values that serialise from borrowed parts. An enumeration writes a document for every row, so it pays not to
//! build a tree for each, as `serde_json::json!` does.

use std::fmt::Display;

use serde::{Serialize, Serializer};

/// An object with these fields, in this order. A field may have serde's attributes.
macro_rules! object {
    ($($(#[$attribute:meta])* $name:ident: $value:expr),* $(,)?) => {{
        #[derive(serde::Serialize)]
        struct Object<$($name),*> { $($(#[$attribute])* $name: $name),* }
        Object { $($name: $value),* }
    }};
}
pub(super) use object;

/// The string that a value displays as.
pub(super) struct Text<T>(pub T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// An array of the items that a function gives.
pub(super) struct Array<F>(pub F);

impl<F: Fn() -> I, I: IntoIterator<Item: Serialize>> Serialize for Array<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// An object of the (key, value) pairs that a function gives.
pub(super) struct Map<F>(pub F);

impl<F: Fn() -> I, I: IntoIterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize for Map<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}
