//! Keeps the numbers in README.md and docs/findings.md true. With `EVPO_BLESS=1` it rewrites them instead.
//!
//! A block between `<!-- generated: SOURCE -->` and `<!-- end -->` holds one of:
//! - the output of a command, as in `evpo solve t-maze`;
//! - the rows of a table of the post's report, as in `tables/claims.md`;
//! - the paragraph of that report which has some words, as in `paragraph An agent in a T-maze`.

use std::fs;
use std::path::{Path, PathBuf};

use evpo::frontend::{PostScope, Report};
use evpo::{Rational, parse_number};
use itertools::Itertools;

use super::{QUICK, rows, settings};
use crate::support::evpo;

const OPEN: &str = "<!-- generated: ";
const CLOSE: &str = "<!-- end -->";

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}")).replace("\r\n", "\n")
}

fn expect(name: &str, wanted: &str) {
    if std::env::var_os("EVPO_BLESS").is_some() {
        return fs::write(path(name), wanted).unwrap();
    }
    let found = read(name);
    let difference =
        found.lines().zip_longest(wanted.lines()).find(|pair| pair.as_ref().left() != pair.as_ref().right());
    assert!(difference.is_none(), "{name} is stale; run this test with EVPO_BLESS=1. It differs at {difference:#?}");
}

/// What a block should hold. Without the noisy grid, whatever needs it stays as it is.
fn generate(source: &str, old: &str, report: &Report) -> String {
    let partial = report.file("figures/noisy-grid-time.svg").is_none();
    if let Some(line) = source.strip_prefix("evpo ") {
        let output = evpo(line).ok().to_owned();
        return if line.contains("--format markdown") { output } else { format!("```text\n{output}```\n") };
    }
    if let Some(words) = source.strip_prefix("paragraph ") {
        let found = report.file("report.md").unwrap().lines().find(|line| line.contains(words));
        assert!(found.is_some() || partial, "no paragraph has `{words}`");
        return found.map_or(old.to_owned(), |paragraph| format!("{paragraph}\n"));
    }
    let rule = |cell: &str| if cell.ends_with(':') { "--:" } else { "---" };
    let table = report.file(source).unwrap_or_else(|| panic!("the report has no {source}"));
    let new = table.lines().filter(|line| line.starts_with('|')).map(|row| match row.strip_prefix("|-") {
        Some(rules) => format!("|{}|", rules.split_terminator('|').map(rule).join("|")),
        None => row.split_whitespace().join(" "),
    });
    let noisy_rows = old.lines().skip(new.clone().count()).filter(|_| partial && source == "tables/claims.md");
    new.chain(noisy_rows.map(str::to_owned)).map(|row| row + "\n").collect()
}

/// Checks the blocks and the figures of a page, and gives the rest of its text.
fn check_page(name: &str, report: &Report) -> String {
    let page = read(name);
    let mut parts = page.split(OPEN);
    let mut prose = parts.next().unwrap().to_owned();
    let mut wanted = prose.clone();
    for part in parts {
        let (source, rest) = part.split_once(" -->\n").unwrap();
        let (old, after) = rest.split_once(CLOSE).unwrap();
        wanted +=
            &format!("{OPEN}{source} -->\n{}\n{CLOSE}{after}", generate(source, old.trim_end(), report).trim_end());
        prose += after;
    }
    expect(name, &wanted);
    for link in prose.split("figures/").skip(1).filter_map(|rest| rest.split_once(".svg)")) {
        match report.file(&format!("figures/{}.svg", link.0)) {
            Some(svg) => expect(&format!("docs/figures/{}.svg", link.0), svg),
            None => assert!(link.0.starts_with("noisy-grid"), "the report has no figure {}", link.0),
        }
    }
    prose
}

/// The words that hold a digit, outside code and the targets of links.
fn numbers(prose: &str) -> Vec<String> {
    let text = prose.split('`').step_by(2).join(" ");
    let words = text.split_whitespace().map(|word| word.split("](").next().unwrap_or_default());
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '×'));
    words.filter(|word| word.contains(|c: char| c.is_ascii_digit())).map(str::to_owned).collect()
}

#[test]
fn the_findings_have_only_generated_numbers() {
    assert_eq!(numbers(&check_page("docs/findings.md", &QUICK)), ["2023"]);
}

#[test]
fn the_readme_has_only_generated_or_measured_numbers() {
    let prose = check_page("README.md", &QUICK);
    assert!(prose.contains("(docs/figures/t-maze.svg)"));
    let measured = read("docs/performance.md") + &read("Cargo.toml");
    for number in numbers(&prose).iter().filter(|word| word.contains(['/', '.', '×'])) {
        assert!(measured.contains(number), "{number} is neither in a generated block nor in docs/performance.md");
    }
}

#[test]
#[ignore = "takes minutes; run it in a release build"]
fn full_report_has_narrow_enclosures_and_is_what_the_findings_show() {
    let report = Report::of_post(PostScope::Everything, &settings()).unwrap();
    check_page("docs/findings.md", &report);
    let episodes =
        report.files().filter(|(path, _)| path.contains("noisy-grid") && path.ends_with("episode-actions.csv"));
    let episodes = episodes.map(|(_, csv)| rows(csv)).collect_vec();
    assert_eq!(episodes.iter().map(Vec::len).collect_vec(), [50; 4]);
    let bounds = |cell: &str| {
        let ends = cell.trim_matches(['[', ']']).split(", ").map(|bound| parse_number(bound).unwrap());
        ends.minmax().into_option().unwrap()
    };
    // Q(up) at the start for σ = 1, 1/100, 1/2 and 3/2, from an independent search in floats.
    for (episode, known) in episodes.iter().zip(["2.81480829707", "2", "2.321207343", "3.25095027017"]) {
        let ((lower, upper), slack) = (bounds(&episode[0]["q"]), parse_number("1e-9").unwrap());
        assert!((lower - &slack..upper + slack).contains(&parse_number(known).unwrap()), "{:#?}", episode[0]);
    }
    for (row, heading) in
        episodes.iter().flatten().cartesian_product(["v", "v_inf", "evpo_inf", "q", "q_inf", "eqpo_inf"])
    {
        let (lower, upper) = bounds(&row[heading]);
        assert!(upper - lower <= Rational::new(1.into(), 5.into()), "{heading} in {row:#?}");
    }
}
