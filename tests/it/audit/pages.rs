//! Runs the examples in the manual's pages about audits.

use std::process::Command;

use crate::support::{Folder, run};

/// Saves each block that follows "`NAME`:" as a file, and runs each `console` block. A line `…` matches the rest.
fn run_examples(page: &str) {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_evpo"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let (mut folder, mut commands) = (Folder::new(), 0);
    for [prose, block] in page.split("```").collect::<Vec<_>>().as_chunks().0 {
        let (language, body) = block.split_once('\n').unwrap();
        if language != "console" {
            folder = folder.with(prose.rsplit('`').nth(1).unwrap(), body);
            continue;
        }
        for example in body.split("$ ").skip(1) {
            let (line, expected) = example.split_once('\n').unwrap();
            let ran = run(Command::new("sh").args(["-c", line]).env("PATH", &path).current_dir(folder.path("")), "");
            match expected.strip_suffix("…\n") {
                Some(start) => assert!(ran.ok().starts_with(start), "`{line}` printed:\n{}", ran.stdout),
                None => assert_eq!(ran.ok(), expected, "{line}"),
            }
            commands += 1;
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_examples_print_what_the_pages_show() {
    run_examples(include_str!("../../../docs/audit.md"));
    run_examples(include_str!("../../../docs/other-languages.md"));
}
