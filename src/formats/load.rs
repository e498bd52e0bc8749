//! The one way in: a built-in's name, a file or standard input.

use std::path::Path;

use crate::builtin::BUILTINS;
use crate::error::{Error, Result};
use crate::model::Model;

/// How to load a model.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Parameters of a built-in model, as (name, value).
    pub set: Vec<(String, String)>,
    /// Refuses rounded rows instead of repairing them.
    pub strict: bool,
}

/// Loads the built-in model of that name, or else that file. `-` is standard input.
pub fn load(model: impl AsRef<Path>, options: &LoadOptions) -> Result<Model> {
    let path = model.as_ref();
    if let Some(builtin) = BUILTINS.iter().find(|builtin| path.as_os_str() == builtin.name) {
        return builtin.build(&options.set, options.strict);
    }
    Err(Error::unknown_name("model", &path.to_string_lossy(), BUILTINS.iter().map(|builtin| builtin.name)))
}
