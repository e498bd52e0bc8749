//! Certificates that the solver wrote: the committed ones, the built-in models' and the public models'.

use std::path::{Path, PathBuf};

use evpo::{Blind, Limits, LoadOptions, Model, Solver, Value, load, verify};
use itertools::Itertools;

use crate::support::Folder;

pub const BLIND: [Blind; 3] = [Blind::NEVER, Blind::Steps(1), Blind::Forever];

/// (file, model, history, Q, Q^1, Q^∞). The values are those of an independent transcription of the definitions.
pub const COMMITTED: [(&str, &str, &str, [&str; 3]); 4] = [
    ("t-maze", "t-maze", "", ["4 -3/2 5 -3/2 4", "4 -3/2 5 -3/2 4", "0 -9/2 0 -9/2 0"]),
    ("t-maze-second-step", "t-maze", "down:x1y1", ["4 4 6 4 5", "4 4 5 4 5", "0 0 0 0 0"]),
    ("t-maze-after-cue", "t-maze", "down:x1y1,down:cue-right", ["7 7 6 5 6"; 3]),
    ("invisible-goal", "invisible-goal", "", ["4 4 3 3 3", "4 4 3 3 3", "7/3 7/3 2 2 2"]),
];

pub fn committed(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("proofs/certificates/{name}.cert"))
}

fn model(source: impl AsRef<Path>) -> Model {
    load(source.as_ref(), &LoadOptions::default()).unwrap()
}

/// A run's certificate, which the Rust checker has accepted with the run's own values.
pub struct Checked {
    pub folder: Folder,
    pub q: Vec<Vec<Value>>,
    pub stopped: bool,
}

impl Checked {
    fn new(model: &Model, horizon: usize, limits: &Limits) -> Self {
        let mut text = Vec::new();
        let values = Solver::new(model, limits).certify(model.start(), horizon, &BLIND, &mut text).unwrap();
        let checked =
            Self { folder: Folder::new().with("run.cert", text), q: values.q, stopped: values.stop.is_some() };
        let verified = verify(checked.path(), Some(model), limits).unwrap_or_else(|e| panic!("{}: {e}", model.name()));
        assert_eq!(BLIND.map(|k| verified.q(k).unwrap())[..], checked.q, "{}", model.name());
        checked
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path("run.cert")
    }
}

/// A finished run, then one stopped at once and one stopped partway.
fn runs(model: &Model, horizon: usize) -> [Checked; 3] {
    let limits = Limits::work(u64::MAX);
    let whole = Checked::new(model, horizon, &limits);
    assert!(!whole.stopped);
    let [first, partway] =
        [1, limits.monitor.work_done() / 2].map(|work| Checked::new(model, horizon, &Limits::work(work)));
    [whole, first, partway]
}

/// Checks the built-in models, and hands each run to `then`.
pub fn builtins(mut then: impl FnMut(&Checked)) {
    let horizons = [("t-maze", 10), ("invisible-goal", 10), ("tiger", 10), ("noisy-grid", 4)];
    assert!(evpo::BUILTINS.iter().all(|builtin| horizons.iter().any(|(name, _)| *name == builtin.name)));
    horizons.iter().flat_map(|(name, horizon)| runs(&model(name), *horizon)).for_each(|run| then(&run));
    let stopped = Checked::new(&model("noisy-grid"), 10, &Limits::work(1_000_000));
    assert!(stopped.stopped);
    then(&stopped);
}

/// Checks every solvable line of the corpus against its expected values, and hands each run to `then`.
pub fn public_models(corpus: &Path, mut then: impl FnMut(&Checked)) {
    let lines = std::fs::read_to_string(corpus.join("expected.jsonl")).unwrap();
    let lines = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let (mut finished, mut stopped) = (0, 0);
    for line in lines.filter(|line| line.get("refuse").is_none()) {
        let model = model(corpus.join(line["file"].as_str().unwrap()));
        for run in runs(&model, line["horizon"].as_u64().unwrap() as usize) {
            let expected = ["q", "q1", "qinf"].into_iter().flat_map(|field| line[field].as_array().unwrap());
            for (value, expected) in run.q.iter().flatten().zip_eq(expected) {
                assert!(value.contains(&expected.as_str().unwrap().parse().unwrap()), "{}", line["file"]);
            }
            *(if run.stopped { &mut stopped } else { &mut finished }) += 1;
            then(&run);
        }
    }
    println!("public models: {finished} finished and {stopped} stopped runs");
    assert!(finished > 0 && stopped > 0);
}

/// With the Lean checker's `--t-maze` on the same file, this ties the theorem's maze to the built-in one.
#[test]
fn the_committed_certificates_prove_the_headline_tables_of_the_built_in_models() {
    for (file, name, history, expected) in COMMITTED {
        let model = model(name);
        let verified = verify(committed(file), Some(&model), &Limits::none()).unwrap();
        assert_eq!(verified.horizon(), 10);
        let belief = model.follow(model.start(), &evpo::History::parse(&model, history).unwrap()).unwrap();
        assert_eq!(verified.belief().map(|(state, p)| format!("{state}={p}")).join(","), model.belief_text(&belief));
        assert_eq!(BLIND.map(|k| verified.q(k).unwrap().iter().join(" ")), expected, "{file}");
    }
}

#[test]
fn the_built_in_models_are_certified() {
    builtins(|_| ());
}

#[test]
#[ignore = "needs EVPO_CORPUS"]
fn the_corpus_is_certified() {
    public_models(std::env::var_os("EVPO_CORPUS").expect("EVPO_CORPUS names the corpus").as_ref(), |_| ());
}
