//! `evpo enumerate` lists each reachable (belief, steps left) once, with a history that leads there.

use std::collections::HashMap;

use evpo::{History, Limits, LoadOptions, Solver};
use itertools::Itertools;
use serde_json::{Value, json};

use super::SEEN_COIN;
use crate::support::{Folder, evpo};

fn lines(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_grid_worlds_have_their_known_numbers_of_beliefs() {
    for (model, pairs, beliefs) in [("t-maze", 181, 26), ("invisible-goal", 378, 91)] {
        let rows = lines(evpo(&format!("enumerate {model} --format json")).ok());
        assert_eq!(rows.len(), pairs);
        assert!(rows.iter().map(|row| (&row["belief"], &row["horizon"])).all_unique());
        assert_eq!(rows.iter().map(|row| &row["belief"]).unique().count(), beliefs);
    }
}

#[test]
fn each_history_is_a_shortest_one_to_its_belief() {
    let model = evpo::load("invisible-goal", &LoadOptions::default()).unwrap();
    let mut rows = Solver::new(&model, &Limits::none()).enumerate(model.start(), 10, &[]).unwrap();
    let mut first_depths = HashMap::new();
    for (reached, _) in rows.by_ref().map(Result::unwrap) {
        assert_eq!(model.follow(model.start(), &reached.history).unwrap(), reached.belief);
        assert_eq!(reached.history.0.len(), *first_depths.entry(reached.belief).or_insert(10 - reached.steps_left));
    }
    assert_eq!((first_depths.len(), rows.stop(), rows.next().is_none()), (91, None, true));
}

#[test]
fn a_row_is_what_solve_gives_for_its_history_and_steps_left() {
    let mut row = lines(evpo("enumerate tiger -H 4 --format json").ok())
        .into_iter()
        .find(|row| row["history"][1].is_array())
        .unwrap();
    assert_eq!(row["history"], json!([["listen", "tiger-left"], ["listen", "tiger-left"]]));
    row.as_object_mut().unwrap().remove("history");
    assert_eq!(row, evpo("solve tiger -H 2 --history listen:tiger-left,listen:tiger-left --format json").json(0));
}

#[test]
fn csv_has_the_values_of_json_and_cells_that_the_options_read_back() {
    let model = evpo::load("tiger", &LoadOptions::default()).unwrap();
    let csv = evpo("enumerate tiger -H 7 --format csv");
    let records: Vec<HashMap<String, String>> =
        csv::Reader::from_reader(csv.ok().as_bytes()).deserialize().try_collect().unwrap();
    for (record, row) in records.iter().zip_eq(lines(evpo("enumerate tiger -H 7 --format json").ok())) {
        assert_eq!(record["horizon"], row["horizon"].to_string());
        assert_eq!(row["evpo"]["inf"], record["evpo_inf"]);
        assert_eq!(row["actions"][1]["q"], record["q:open-left"]);
        assert_eq!(row["actions"][0]["q_blind"]["1"], record["q_1:listen"]);
        let reached = model.follow(model.start(), &History::parse(&model, &record["history"]).unwrap()).unwrap();
        assert_eq!(model.parse_belief(&record["belief"], true).unwrap().0, reached);
    }
    assert!(records[0]["provenance"].contains(model.hash()));
}

#[test]
fn a_table_goes_on_past_the_rows_that_size_its_columns() {
    // Tiger reaches 2d + 1 beliefs in d steps, so h² pairs in all.
    let table = evpo("enumerate tiger -H 25 --blind none --format markdown");
    assert_eq!(table.ok().lines().filter(|line| line.starts_with("| ")).count(), 1 + 25 * 25);
}

#[test]
fn each_start_case_is_walked() {
    let output = Folder::new().with("coin", SEEN_COIN).evpo("enumerate coin -H 2 --format json");
    let rows = lines(output.ok()).iter().map(|row| json!([row["case"], row["horizon"], row["v"]])).collect_vec();
    assert_eq!(json!(rows), json!([["heads", 2, "3"], ["tails", 2, "5"], ["heads", 1, "1"], ["tails", 1, "3"]]));
}
