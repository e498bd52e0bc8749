//! `evpo trace` and `evpo report`.

mod documents;
mod folder;
mod own_model;
mod post;
mod trace;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use evpo::frontend::{PostScope, Report, ReportSettings};

/// The post's report without the noisy grid.
static QUICK: LazyLock<Report> = LazyLock::new(|| Report::of_post(PostScope::WithoutNoisyGrid, &settings()).unwrap());

fn settings() -> ReportSettings<'static> {
    let limits = evpo::Limits::work(Report::POST_WORK);
    ReportSettings { limits, command: "evpo report --out DIR".to_owned(), progress: &|_, _| () }
}

/// The rows of a CSV text, by heading.
fn rows(csv: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// One column of a CSV text, with spaces between its cells.
fn column(csv: &str, heading: &str) -> String {
    rows(csv).iter().map(|row| row[heading].as_str()).collect::<Vec<_>>().join(" ")
}
