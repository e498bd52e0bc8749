//! What the fuzz targets share. A target passes if nothing panics, hangs or runs out of memory.

use std::path::PathBuf;
use std::sync::LazyLock;

use evpo::{Auditor, Limits, LoadOptions, Model, load, read_model};
use tempfile::TempDir;

/// The model that policies and options are read against.
pub static TIGER: LazyLock<Model> = LazyLock::new(|| load("tiger", &LoadOptions::default()).unwrap());

/// Reads a model. One that is accepted must come back unchanged from both exports.
pub fn read_and_export(bytes: &[u8]) {
    const SMALL: usize = 200;
    let Ok(model) = read_model("input", bytes, &LoadOptions::default()) else { return };
    if model.states().count() * model.actions().count() > SMALL || model.observations().count() > SMALL {
        return;
    }
    let (mut pomdp, mut json) = (Vec::new(), Vec::new());
    model.write_pomdp(&mut pomdp).unwrap();
    model.write_json(&mut json).unwrap();
    for export in [pomdp, json] {
        let copy = read_model("export", export, &LoadOptions { strict: true, ..LoadOptions::default() });
        assert_eq!(copy.unwrap().hash(), model.hash());
    }
}

/// A short audit on the tiger, so that what a reader accepts is also used.
pub fn auditor() -> Auditor<'static> {
    Auditor {
        limits: Limits { threads: Some(1), memory: Some(1 << 28), ..Limits::work(20_000) },
        ..Auditor::new(&TIGER, 3)
    }
}

/// Saves `bytes` in a scratch folder, for a reader that takes a path.
pub fn save(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let path = FOLDER.path().join(name);
    // Overwriting makes some file systems flush to disk, which would take nearly all the time.
    drop(std::fs::remove_file(&path));
    std::fs::write(&path, bytes).unwrap();
    path
}
