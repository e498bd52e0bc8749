//! The Lean checker, on the files that the Rust one gets. proofs/check builds it and runs these tests.

use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use super::written::{COMMITTED, Checked, builtins, committed, public_models};
use super::{check, claims, edited, mutation, rules};
use crate::support::{Folder, Run, run};

fn lean(options: &[&str], certificate: &Path) -> Run {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("proofs/.lake/build/bin/evpo-check");
    assert!(program.exists(), "run proofs/check, which builds the Lean checker");
    run(Command::new(program).args(options).arg(certificate), "")
}

fn lean_on_text(options: &[&str], certificate: &str) -> Run {
    lean(options, &Folder::new().with("text.cert", certificate).path("text.cert"))
}

/// The Lean checker accepted `certificate`, and read the same claims as the Rust one.
#[track_caller]
fn assert_agreed(lean: &Run, certificate: &str) {
    let proved = check(certificate).unwrap_or_else(|rejection| panic!("{rejection} in\n{certificate}"));
    assert_eq!(lean.ok().lines().sorted().collect_vec(), claims(&proved));
}

fn accept(run: &Checked) {
    assert_agreed(&lean(&[], &run.path()), &run.folder.read("run.cert"));
}

#[test]
#[ignore = "run by proofs/check"]
fn accepts_the_committed_certificates() {
    for (file, ..) in COMMITTED {
        assert_agreed(&lean(&[], &committed(file)), &std::fs::read_to_string(committed(file)).unwrap());
    }
}

#[test]
#[ignore = "run by proofs/check"]
fn the_theorem_is_about_the_built_in_t_maze() {
    let certified = |options: &str| {
        let folder = Folder::new();
        folder.evpo(&format!("solve t-maze -H 2 {options} --certificate maze.cert")).ok();
        folder.read("maze.cert")
    };
    let built_in = certified("");
    lean_on_text(&["--t-maze"], &built_in).ok();
    let actions = built_in.lines().filter_map(|line| line.strip_prefix("action ")).join(" ");
    assert_eq!(actions, r#""up" "right" "down" "left" "stay""#);

    let changes = ["--set prior=1/3", "--set accuracy=0.9", "--set wrong-reward=-9", "--discount 0.9", "--set size=5"];
    let other_move = edited(&built_in, "T 3:1", "T 0:1");
    for other in changes.map(certified).into_iter().chain([other_move]) {
        assert!(lean_on_text(&["--t-maze"], &other).stderr.contains("not the T-maze"));
    }
}

#[test]
#[ignore = "run by proofs/check"]
fn enforces_each_rule() {
    for certificate in rules::valid() {
        assert_agreed(&lean_on_text(&[], &certificate), &certificate);
    }
    for (certificate, _, words) in rules::broken() {
        // It counts names and does not compare them.
        if certificate.matches("action \"left\"").count() < 2 {
            assert!(matches!(lean_on_text(&[], &certificate).code, 1 | 2), "`{words}` was accepted:\n{certificate}");
        }
    }
}

#[test]
#[ignore = "run by proofs/check"]
fn accepts_the_built_in_models() {
    builtins(accept);
}

#[test]
#[ignore = "run by proofs/check when EVPO_CORPUS is set"]
fn accepts_the_public_models() {
    public_models(std::env::var_os("EVPO_CORPUS").expect("EVPO_CORPUS names the corpus").as_ref(), accept);
}

/// The mutation test has shown that what the Rust checker accepts of these is true.
#[test]
#[ignore = "run by proofs/check"]
fn agrees_on_a_sample_of_the_mutants() {
    agree_on(mutation::mutants().step_by(15), 100);
}

#[test]
#[ignore = "run by proofs/check"]
fn accepts_the_solvers_sections_and_agrees_on_a_sample_of_their_mutants() {
    let originals = mutation::with_sections();
    originals.iter().for_each(|text| assert_agreed(&lean_on_text(&[], text), text));
    agree_on(mutation::section_mutants(&originals).step_by(5), 30);
}

fn agree_on(mutants: impl Iterator<Item = String>, least_accepted: usize) {
    let (mut accepted, mut rounded) = (0, 0);
    for mutant in mutants {
        let lean = lean_on_text(&[], &mutant);
        match (check(&mutant), lean.code) {
            (Ok(_), 0) => {
                assert_agreed(&lean, &mutant);
                accepted += 1;
            }
            (Err(_), 1 | 2) => {}
            // Only the Rust checker decodes names.
            (Err(rejection), 0) if rejection.rule.contains("a name") => {}
            // Only it rounds a cover down, which can save a true claim.
            (Ok(_), 1) if mutant.contains(['{', '^']) => rounded += 1,
            (rust, _) => panic!("{:?}, but {lean:?}:\n{mutant}", rust.err()),
        }
    }
    assert!(
        accepted > least_accepted && rounded * 50 < accepted,
        "{accepted} accepted, and {rounded} only with rounding"
    );
}
