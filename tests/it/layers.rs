//! Imports point down the table in docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

/// The library's top-level modules, from the highest. Each may import only those after it.
const LAYERS: &[&str] = &[
    "report",
    "output",
    "query",
    "trace",
    "agents",
    "audit",
    "verify",
    "information",
    "solver",
    "kernel",
    "proof",
    "policy",
    "layout",
    "dynamics",
    "budget",
    "file",
    "formats",
    "builtin",
    "model",
    "number",
    "error",
    "leftovers",
    "checker",
];

/// The Rust files at or below `path`.
fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then_some(path)),
    }
}

/// The word after each `crate::` outside comments and unit tests. A path written in place counts as a `use` does.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    let lines =
        code.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    paths.flat_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

#[test]
fn the_kernel_is_small_and_cites_lemmas_that_exist() {
    let read = |folder: &str, extension: &str| -> String {
        let files =
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap().map(|file| file.unwrap().path());
        files
            .filter(|file| file.extension().is_some_and(|own| own == extension))
            .map(|file| fs::read_to_string(file).unwrap())
            .collect()
    };
    let proofs = read("proofs/Evpo", "lean") + &read("proofs/Evpo/Checker", "lean");
    for (folder, most_lines, least_citations) in [("src/kernel", 1200, 21), ("src/kernel/points", 650, 6)] {
        let code = read(folder, "rs");
        assert!(code.lines().count() <= most_lines, "{folder} has {} lines", code.lines().count());
        let citations = code.lines().filter_map(|line| line.split_once("Lean: "));
        let names: Vec<_> = citations.flat_map(|(_, names)| names.split('`').skip(1).step_by(2)).collect();
        assert!(names.len() >= least_citations, "{folder} cites only {names:?}");
        names.iter().for_each(|name| assert!(proofs.contains(&format!("theorem {name} ")), "{name} is not proved"));
    }
}

#[test]
fn no_module_imports_from_a_higher_layer() {
    let (root, mut checked) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    for file in sources(root.clone()) {
        let top = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_string_lossy();
        let module = top.trim_end_matches(".rs");
        if ["bin", "lib"].contains(&module) {
            continue;
        }
        let layer = LAYERS.iter().position(|name| *name == module).unwrap_or_else(|| panic!("`{module}` has no layer"));
        for import in imports(&fs::read_to_string(&file).unwrap()) {
            assert!(LAYERS[layer..].contains(&import), "{} imports `crate::{import}`", file.display());
            checked += 1;
        }
    }
    assert!(checked > LAYERS.len(), "only {checked} imports were found");
}
