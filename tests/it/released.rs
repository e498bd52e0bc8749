//! What a release stored opens whole. The files in tests/inputs/VERSION were written by that release.

use serde_json::Value;

use crate::support::{Folder, evpo, input};

fn stored(name: &str) -> String {
    input(&format!("0.1.0/{name}"))
}

fn stored_json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(stored(name)).unwrap()).unwrap()
}

#[test]
fn an_export_keeps_its_hash_though_its_numbers_look_like_float_noise() {
    for file in ["export.pomdp", "export.json"] {
        let model = evpo::load(stored(file), &Default::default()).unwrap();
        assert_eq!(model.hash(), stored_json("export.json")["source"]["hash"], "{file}");
        // A number that is given later is not the export's.
        assert_eq!(model.with_discount(0.1 + 0.2).unwrap().discount().to_string(), "3/10");
    }
}

#[test]
fn a_certificate_verifies_and_results_keep_their_fields() {
    let (then, verified) =
        (stored_json("solve.json"), format!("verify {} --model tiger --format json", stored("tiger.cert")));
    assert_eq!(evpo(&verified).json(0)["actions"][0]["q"], then["actions"][0]["q"]);
    let now = evpo("solve tiger -H 2 --format json").json(0);
    for (field, value) in then.as_object().unwrap().iter().filter(|(field, _)| *field != "provenance") {
        assert_eq!(&now[field], value, "{field}");
    }
    assert_eq!(
        evpo(&format!("audit tiger --q {} --tolerance 0 --format json", stored("truth.csv"))).json(0)["regret"],
        "0"
    );
}

/// The mutation tests hold its claims against the reference.
#[test]
fn a_certificate_with_sections_verifies() {
    let path = input("0.2.0/steps.cert");
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.starts_with("evpo-certificate 2\n") && text.contains("\nstep "));
    evpo(&format!("verify {path}")).ok();
}

#[test]
fn a_reports_file_list_still_says_which_files_are_evpos() {
    let list = std::fs::read(stored("evpo-report.json")).unwrap();
    let folder = Folder::new().with("evpo-report.json", list).with("index.html", "edited");
    assert!(folder.evpo("report tiger -H 1 --out .").stderr.contains("index.html.edited-1"));
}
