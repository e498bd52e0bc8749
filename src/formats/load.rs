//! The one way in: a built-in's name, a file or standard input.

use std::path::Path;

use super::text::{check_length, decode, read_bytes, source_file, source_name};
use super::{json, pomdp, pomdpx};
use crate::builtin::BUILTINS;
use crate::error::{Error, Result};
use crate::model::Model;

/// How to load a model.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    /// Parameters of a built-in model, as (name, value).
    pub set: Vec<(String, String)>,
    /// Takes numbers as written, and refuses rounded rows instead of repairing them.
    pub strict: bool,
}

/// Loads the built-in model of that name, or else that file. `-` is standard input.
///
/// ```
/// let maze = evpo::load("t-maze", &Default::default())?;
/// assert_eq!(maze.states().count(), 18);
/// # Ok::<(), evpo::Error>(())
/// ```
pub fn load(model: impl AsRef<Path>, options: &LoadOptions) -> Result<Model> {
    let path = model.as_ref();
    if let Some(builtin) = BUILTINS.iter().find(|builtin| path.as_os_str() == builtin.name) {
        return builtin.build(&options.set, options.strict);
    }
    let is_missing = || path.try_exists().is_ok_and(|exists| !exists) && path != "-";
    let bytes = read_bytes(path).map_err(|error| if is_missing() { no_such_model(path) } else { error })?;
    let mut model = read_model(&source_name(path), &bytes, options)?;
    model.origin.files.extend(source_file(path));
    Ok(model)
}

/// Reads the contents of a `.pomdp`, JSON or POMDPX file; the contents show which. Messages call it `name`.
pub fn read_model(name: &str, contents: impl AsRef<[u8]>, options: &LoadOptions) -> Result<Model> {
    let read = |bytes: &[u8]| {
        if !options.set.is_empty() {
            return Err(Error::new("only a built-in model has parameters to set"));
        }
        check_length(bytes.len() as u64)?;
        let text = decode(bytes);
        match text.trim_start().bytes().next() {
            None => Err(Error::new("the file is empty")),
            Some(b'{' | b'[') => json::read(&text, options.strict),
            Some(b'<') => pomdpx::read(bytes, options.strict),
            Some(_) => pomdp::read(&text, options.strict).map_err(|error| other_language(&text).unwrap_or(error)),
        }
    };
    let mut model = read(contents.as_ref()).map_err(|error| error.in_file(name))?;
    // An export's own digits are all meant, but not those of a discount that is given later.
    model.origin.rule.as_written = options.strict;
    Ok(model.with_name(Path::new(name).file_name().map_or(name.into(), |file| file.to_string_lossy())))
}

/// Names the format of a file that is no `.pomdp` file, if it is another tool's.
fn other_language(text: &str) -> Option<Error> {
    let is_prism = text.split_whitespace().any(|word| word == "endmodule");
    let refusal = || Error::new("this is a model in the PRISM language, which is not read");
    is_prism.then(|| refusal().with_help("write its tables as a .pomdp or JSON file"))
}

/// Suggests a built-in model for a bare name, and a neighbouring file for anything else.
fn no_such_model(path: &Path) -> Error {
    const NEIGHBOURS: usize = 1000;
    let folder = path.parent().unwrap_or(path);
    let typed = path.file_name().unwrap_or_default().to_string_lossy();
    if folder.is_empty() && path.extension().is_none() {
        return Error::unknown_name("model", &typed, BUILTINS.iter().map(|builtin| builtin.name));
    }
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten().take(NEIGHBOURS);
    let files: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    Error::new("no such file").suggesting(&typed, files.iter().map(String::as_str)).in_file(path.display())
}
