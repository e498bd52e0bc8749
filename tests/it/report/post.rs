use evpo::frontend::{PostScope, Report, ReportSettings};
use evpo::{Limits, Stop};

use super::{QUICK, column, rows, settings};
use crate::support::Folder;

fn file(path: &str) -> &'static str {
    QUICK.file(path).unwrap_or_else(|| panic!("{path} is missing"))
}

fn with_noisy_grid(threads: usize) -> Report {
    let limits = Limits { threads: Some(threads), ..Limits::work(1) };
    Report::of_post(PostScope::Everything, &ReportSettings { limits, ..settings() }).unwrap()
}

#[test]
fn each_claim_has_the_outcome_that_the_values_give() {
    let expected = [
        ("purely epistemic", "confirmed", "leads by 1 in Q and by 0 in"),
        ("4.1, against 4.5", "corrected", "is 4 for up and 5 for down"),
        ("delays down", "confirmed", "is 4. Q of down at 9 is 4"),
        ("correct behaviour", "confirmed", "is 0"),
        ("spikes twice", "confirmed", "peaks at t = 2, 5"),
        (
            "approximation error",
            "corrected",
            "5/3, 7/3, 3, 2, 5/2, 3, 0 with a receding horizon, and 5/3, 5/3, 5/3, 1/2",
        ),
        ("the same actions", "confirmed", "6 of the episode's 6"),
        ("falls with entropy", "corrected", "5, 6, 0"),
        ("better measure", "confirmed", "at most 0 and eqpo_inf is 5/3"),
        ("more observable", "confirmed", "1 for noisy-grid (σ = 1), 4 for t-maze and 5 for invisible-goal"),
    ];
    let claims = rows(file("tables/claims.csv"));
    assert_eq!(claims.len(), expected.len());
    for (claim, (says, outcome, values)) in claims.iter().zip(expected) {
        let holds = claim["The post says"].contains(says) && claim["Values"].contains(values);
        assert!(holds && claim["Outcome"] == outcome, "{claim:#?}");
    }
}

#[test]
fn the_tables_have_the_known_values() {
    assert_eq!(column(file("tables/t-maze-start.csv"), "q"), "4 -3/2 5 -3/2 4");
    assert_eq!(column(file("tables/invisible-goal-start.csv"), "q_inf"), "7/3 7/3 2 2 2");
    assert_eq!(column(file("tables/t-maze-blind-steps.csv"), "down"), "0 1 2 3 4 5 5 5 5 5");
    let horizons = rows(file("tables/t-maze-horizon.csv"));
    assert_ne!(horizons[4]["optimal"], "down");
    for (h, row) in (6..=13).zip(&horizons[5..]) {
        assert_eq!(
            [&row["q(down)"], &row["q(up)"], &row["optimal"]],
            [&(h - 5).to_string(), &(h - 6).to_string(), "down"]
        );
    }
}

#[test]
fn the_published_values_agree_where_the_agent_is_certain() {
    for row in rows(file("tables/t-maze-published.csv")).iter().filter(|row| row["t"] != "0") {
        assert_eq!([&row["q error"], &row["q_inf error"], &row["eqpo_inf error"]], ["≈0"; 3]);
    }
    let errors = column(file("tables/invisible-goal-published.csv"), "q error");
    assert_eq!(errors, "≈-1.6 ≈-1.7 ≈-1.3 ≈-1.3 ≈-1.3 ≈-2.6 ≈-2.3 ≈-2.1 ≈-2.3 ≈-2.6 ≈0 ≈0 ≈0 ≈0 ≈0");
}

#[test]
fn regrets_are_those_that_audit_gives() {
    let regrets = rows(file("tables/regret.csv"));
    assert_eq!(regrets.len(), evpo::Agent::ALL.len());
    let open_loop = regrets.iter().find(|row| row["agent"] == "open-loop").unwrap();
    // An agent that plans blind never visits the cue, so it earns nothing of the optimal 5.
    assert_eq!(open_loop["regret in t-maze"], "5");
    let audit = crate::support::evpo("audit invisible-goal --agent open-loop --format json").json(0);
    assert_eq!(audit["regret"], open_loop["regret in invisible-goal"]);
}

#[test]
fn macros_hold_single_numbers() {
    for definition in [
        r"{\evpoTMazeDownQ}{\ensuremath{5}}",
        r"{\evpoTMazeRightQInf}{\ensuremath{-9/2}}",
        r"{\evpoTMazeDownLabel}{purely epistemic}",
        r"{\evpoInvisibleGoalEvpoInf}{\ensuremath{5/3}}",
        r"{\evpoTMazeTurningHorizon}{\ensuremath{6}}",
    ] {
        assert!(file("numbers.tex").contains(definition), "{definition}");
    }
}

#[test]
fn every_file_carries_its_provenance() {
    let models = ["t-maze", "invisible-goal"].map(|name| evpo::load(name, &Default::default()).unwrap());
    for (path, text) in QUICK.files() {
        assert!(models.iter().any(|model| text.contains(model.hash())), "{path} lacks a model's hash");
        for part in [concat!("evpo ", env!("CARGO_PKG_VERSION")), "evpo report -"] {
            assert!(text.contains(part), "{path} lacks {part}");
        }
    }
}

#[test]
fn the_page_needs_no_other_file_and_leads_with_the_t_maze() {
    let page = file("index.html").replace("http://www.w3.org/2000/svg", "");
    for outside in ["http:", "https:", "src=", "<link", "<script", "url(", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
    assert!(page.find("purely epistemic").unwrap() < page.find("<h2>").unwrap());
    assert_eq!(page.matches("<svg").count(), QUICK.files().filter(|(path, _)| path.ends_with(".svg")).count());
    for link in page.split("href=\"").skip(1) {
        file(link.split('"').next().unwrap());
    }
}

#[test]
fn wide_enclosures_show_as_such_and_repeat_whatever_the_threads() {
    let report = with_noisy_grid(1);
    assert_eq!(report.stop(), Some(Stop::WorkLimit));
    assert!(report == with_noisy_grid(3));
    let claims = rows(report.file("tables/claims.csv").unwrap());
    assert_eq!(
        claims.iter().find(|claim| claim["The post says"].contains("differ little")).unwrap()["Outcome"],
        "undecided"
    );
    for figure in ["time", "actions", "plane"] {
        let svg = report.file(&format!("figures/noisy-grid-{figure}.svg")).unwrap();
        assert!(svg.contains("true enclosure") && svg.contains("quantises"), "{figure}");
    }
}

#[test]
fn options_for_a_model_need_a_model() {
    let folder = Folder::new();
    for option in ["-H 5", "--seed 2", "--set sigma=1", "--countdown", "--history up:x1y2"] {
        folder.evpo(&format!("report --out r {option}")).refused(&["MODEL"]);
    }
    folder.evpo("report tiger --out r --skip-noisy-grid").refused(&["--skip-noisy-grid"]);
    assert!(!folder.path("r").exists());
}

#[test]
fn the_citation_has_this_version() {
    assert!(include_str!("../../../CITATION.cff").contains(concat!("\nversion: ", env!("CARGO_PKG_VERSION"), "\n")));
}
