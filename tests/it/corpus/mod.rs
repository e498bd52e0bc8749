//! Public models, against values from independent programs. `EVPO_CORPUS` names the folder that holds them.

mod pomdpx;

use std::fs;
use std::path::{Path, PathBuf};

use evpo::{Blind, Limits, LoadOptions, Model, Rational, Sense, Solver, load, read_model};
use itertools::Itertools;
use serde_json::Value;

fn corpus() -> PathBuf {
    std::env::var_os("EVPO_CORPUS").expect("EVPO_CORPUS names the corpus").into()
}

fn model(file: impl AsRef<Path>) -> Model {
    load(corpus().join(file), &LoadOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn files(folder: &str) -> Vec<PathBuf> {
    fs::read_dir(corpus().join(folder)).unwrap().map(|entry| entry.unwrap().path()).sorted().collect()
}

fn expectations() -> Vec<Value> {
    let texts = ["expected.jsonl", "float-noise.jsonl"].map(|name| fs::read_to_string(corpus().join(name)).unwrap());
    texts.iter().flat_map(|text| text.lines()).map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Q^k at the start, indexed `[k][action]`.
fn exact_values(solver: &mut Solver, horizon: usize, blind: &[Blind]) -> Vec<Vec<Rational>> {
    let values = solver.action_values(solver.model().start(), horizon, blind).unwrap();
    values.q.iter().map(|row| row.iter().map(|value| value.exact().expect("no limit was set")).collect()).collect()
}

#[test]
#[ignore = "needs EVPO_CORPUS"]
fn every_expected_value_is_matched() {
    let lines = expectations().into_iter().filter(|line| line.get("refuse").is_none()).collect_vec();
    assert!(!lines.is_empty());
    for line in lines {
        let (model, horizon) = (model(line["file"].as_str().unwrap()), line["horizon"].as_u64().unwrap() as usize);
        let blind = [Blind::NEVER, Blind::Steps(1), Blind::Forever];
        let found = exact_values(&mut Solver::new(&model, &Limits::none()), horizon, &blind);
        for (field, row) in ["q", "q1", "qinf"].into_iter().zip(found) {
            assert_eq!(
                Value::from_iter(row.iter().map(Rational::to_string)),
                line[field],
                "{field} of {}",
                line["file"]
            );
        }
    }
}

#[test]
#[ignore = "needs EVPO_CORPUS"]
fn every_broken_file_is_refused_for_its_fault() {
    let lines = expectations().into_iter().filter(|line| line.get("refuse").is_some()).collect_vec();
    assert!(!lines.is_empty());
    for line in lines {
        let (file, reason) = (line["file"].as_str().unwrap(), line["refuse"].as_str().unwrap());
        let message = load(corpus().join(file), &LoadOptions::default()).expect_err(file).to_string();
        let fault = reason.find("sums to").map_or("unknown keyword", |at| &reason[at..]);
        assert!(message.contains(fault), "{file} has {reason}, but: {message}");
        let line_number = message.split_once(&format!("{file}:")).unwrap().1;
        assert!(line_number.starts_with(char::is_numeric), "{message}");
    }
}

#[test]
#[ignore = "needs EVPO_CORPUS"]
fn every_fraction_from_storm_is_matched() {
    let table = fs::read_to_string(corpus().join("../peers/storm-exact.tsv")).unwrap();
    let rows =
        table.lines().skip(1).map(|line| line.split('\t').collect_tuple::<(_, _, _, _)>().unwrap()).collect_vec();
    assert!(!rows.is_empty());
    for (file, horizon, _, expected) in rows {
        let model = model(Path::new("pomdp").join(file));
        let q = exact_values(&mut Solver::new(&model, &Limits::none()), horizon.parse().unwrap(), &[Blind::NEVER]);
        // Storm was given costs as negative rewards.
        let gains = q[0].iter().map(|value| if model.sense() == Sense::Cost { -value } else { value.clone() });
        let best = gains.max_by(|a, b| (a.numer() * b.denom()).cmp(&(b.numer() * a.denom()))).unwrap();
        assert_eq!(best.to_string(), expected, "{file} at horizon {horizon}");
    }
}

#[test]
#[ignore = "needs EVPO_CORPUS"]
fn every_sound_file_loads_and_survives_export() {
    let broken = expectations().into_iter().filter(|line| line.get("refuse").is_some());
    let broken = broken.map(|line| corpus().join(line["file"].as_str().unwrap())).collect_vec();
    for file in [files("pomdp"), files("pomdpx")].concat().iter().filter(|file| !broken.contains(file)) {
        let (original, mut pomdp, mut json) = (model(file), Vec::new(), Vec::new());
        original.write_pomdp(&mut pomdp).unwrap();
        original.write_json(&mut json).unwrap();
        for exported in [pomdp, json] {
            let copy = read_model(original.name(), exported, &LoadOptions { strict: true, ..LoadOptions::default() });
            assert_eq!(copy.unwrap().hash(), original.hash(), "{}", file.display());
        }
    }
}
