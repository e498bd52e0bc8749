use std::process::Command;

use evpo::frontend::{Provenance, Report, ReportSettings};
use evpo::trace::Episode;
use evpo::{Limits, Model, ModelBuilder, Sense};
use itertools::{Itertools, iproduct};

use super::{QUICK, column, rows, settings};
use crate::support::Folder;

const STATES: [&str; 2] = ["=s_1%", "<b>&\"|"];
const ACTIONS: [&str; 3] = ["=a_%&", "<i>|\"x\"", "a"];

/// A tiger with these names, whose rewards are `scale` times 0 for listening, 1 for the right door and −3 for the other.
fn tiger(states: [&str; 2], actions: &[&str], scale: &str, sense: Sense) -> Model {
    let mut builder = ModelBuilder::new(states, actions.iter().copied(), states).unwrap();
    for (state, action) in iproduct!(0..2, 0..actions.len()) {
        builder.transition(state, action, state, 1).unwrap();
        builder.emission(action, state, state, "0.9").unwrap().emission(action, state, 1 - state, "0.1").unwrap();
        let reward = [1, -3, 0].get((action + state) % 2 + 2 * usize::from(action > 1)).unwrap_or(&0);
        builder.reward(state, action, format!("{reward}{scale}")).unwrap();
    }
    builder.sense(sense);
    builder.build().unwrap().with_name("=<m>_&%.pomdp")
}

fn report(model: &Model, horizon: usize) -> Report {
    Report::of_model(model, model.start(), &Episode::new(horizon), &Provenance::of(model), &settings()).unwrap()
}

/// The text of a well-formed XML document, and the kinds of element in it.
fn parse(xml: &str) -> (String, Vec<String>) {
    let document = roxmltree::Document::parse(xml).unwrap();
    let text = document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect();
    let elements = document.descendants().filter(|node| node.is_element());
    (text, elements.map(|node| node.tag_name().name().to_owned()).collect())
}

#[test]
fn names_stay_plain_text_in_every_format() {
    let report = report(&tiger(STATES, &ACTIONS, "", Sense::Reward), 3);
    let file = |path| report.file(path).unwrap();
    let body = &file("index.html")[file("index.html").find("<body>").unwrap()..].replace("</html>", "");
    let body = body.replace(" open>", ">");
    for (xml, names) in
        [(&body[..], &ACTIONS[..]), (file("figures/actions.svg"), &ACTIONS), (file("figures/beliefs.svg"), &STATES)]
    {
        let (text, tags) = parse(xml);
        assert!(names.iter().all(|name| text.contains(name)), "{text}");
        assert!(!tags.iter().any(|tag| ["b", "i", "m"].contains(&tag.as_str())));
    }
    assert_eq!(column(file("tables/start.csv"), "action"), "'=a_%& <i>|\"x\" a");
    for (path, csv) in report.files().filter(|(path, _)| path.ends_with(".csv")) {
        assert!(
            rows(csv).iter().flatten().all(|(heading, cell)| !heading.starts_with('=') && !cell.starts_with('=')),
            "{path}"
        );
    }
    assert!(file("tables/start.md").contains(r#"| \<i\>\|"x" "#) && file("report.md").contains(r"=a\_%\&"));
    assert!(
        file("tables/start.tex").contains(r"=a\_\%\& & ")
            && file("report.tex").contains(r"\textless{}m\textgreater{}\_\&\%")
    );
}

#[test]
fn macros_have_distinct_names_made_of_letters() {
    let report = report(&tiger(STATES, &ACTIONS, "", Sense::Reward), 2);
    let names = column(report.file("tables/numbers.csv").unwrap(), "macro");
    assert!(names.split(' ').all_unique() && names.contains(r"\evpoMActionTwoQInf"), "{names}");
    assert!(names.split(' ').all(|name| name[1..].chars().all(|c| c.is_ascii_alphabetic())), "{names}");
}

#[test]
fn a_rounded_number_never_looks_exact() {
    let model = evpo::load("tiger", &Default::default()).unwrap();
    let report = report(&model, 5);
    assert!(report.file("numbers.tex").unwrap().contains(r"{\evpoTigerV}{\ensuremath{{\approx}{2.763096193}}}"));
    assert!(report.file("figures/actions.svg").unwrap().contains(">≈2.76<"));
    assert_eq!(rows(report.file("tables/start.csv").unwrap())[0]["q"], "4420953909/1600000000");
}

#[test]
fn a_limit_gives_ranges_and_exit_3() {
    let folder = Folder::new();
    folder.evpo("report noisy-grid --steps 2 --work-limit 1 --out r").exits(3);
    assert!(folder.read("r/numbers.tex").contains(r"{\evpoNoisyGridV}{\ensuremath{["));
    folder.evpo("report noisy-grid --steps 2 --work-limit 1 --out r --check").ok();
}

#[test]
fn odd_models_still_give_well_formed_figures() {
    let many = (0..40).map(|n| format!("a-very-long-name-for-the-action-numbered-{n}")).collect_vec();
    let many = many.iter().map(String::as_str).collect_vec();
    let odd =
        [(&ACTIONS[..1], "", 1), (&many, "", 2), (&ACTIONS, "e400", 2), (&ACTIONS, "e-400", 2), (&ACTIONS, "e-12", 17)];
    for ((actions, scale, horizon), sense) in odd.into_iter().zip([Sense::Reward, Sense::Cost].into_iter().cycle()) {
        let (model, limits) = (tiger(["東京", "é\u{ffff}"], actions, scale, sense), Limits::work(100_000));
        let settings = ReportSettings { limits, ..settings() };
        let report =
            Report::of_model(&model, model.start(), &Episode::new(horizon), &Provenance::of(&model), &settings);
        for (path, svg) in report.unwrap().files().filter(|(path, _)| path.ends_with(".svg")) {
            assert!(parse(svg).1.len() > 10 && !svg.contains(['\u{ffff}', '\u{1}']) && !svg.contains("NaN"), "{path}");
        }
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn the_latex_compiles_and_fits_the_page() {
    for report in [&QUICK, &report(&tiger(STATES, &ACTIONS, "", Sense::Cost), 9)] {
        let folder = Folder::new();
        report.write(&folder.path("r")).unwrap();
        let run = Command::new("pdflatex").args(["-halt-on-error", "report"]).current_dir(folder.path("r")).output();
        let run = run.expect("pdflatex runs");
        let log = String::from_utf8_lossy(&run.stdout);
        assert!(run.status.success() && !log.contains("Overfull"), "{log}");
    }
}

#[test]
fn the_true_state_is_drawn_however_unlikely() {
    let names = (0..20).map(|at| format!("room{at}")).collect::<Vec<_>>().join(" ");
    let folder = crate::support::Folder::new()
        .with("m", format!("states: {names} actions: 1 observations: 1 T: * identity O: * uniform"));
    folder.evpo("report m -H 2 --state room19 --out r").ok();
    let figure = folder.read("r/figures/beliefs.svg");
    assert!(figure.contains("room19") && figure.contains("room12") && !figure.contains("room13"));
}
