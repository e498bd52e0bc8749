//! Tables, figures and LaTeX for a write-up.
//!
//! A report is a pure function of its model and options: work is counted, not timed, and each job has its own solver.
//! So the same command gives the same bytes, and a folder can be checked by making its report again.

mod document;
mod figure;
mod folder;
mod macros;
mod one_model;
mod plot;
mod post;
mod prose;
mod study;
mod tables;

use std::collections::BTreeMap;

pub use post::PostScope;

use crate::budget::{Limits, Stop};

/// The files of a write-up, held in memory.
///
/// ```
/// use evpo::frontend::{Provenance, Report, ReportSettings};
/// use evpo::trace::Episode;
///
/// let model = evpo::load("tiger", &Default::default())?;
/// let limits = evpo::Limits::work(Report::MODEL_WORK);
/// let settings = ReportSettings { limits, command: String::new(), progress: &|_, _| () };
/// let report = Report::of_model(&model, model.start(), &Episode::new(3), &Provenance::of(&model), &settings)?;
/// assert!(report.file("numbers.tex").unwrap().contains(r"\newcommand{\evpoTigerV}{\ensuremath{11549/5000}}"));
/// # Ok::<(), evpo::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    files: BTreeMap<String, String>,
    command: String,
    stop: Option<Stop>,
}

/// How to make a [`Report`].
#[derive(Clone)]
pub struct ReportSettings<'a> {
    /// What each question may spend. Results repeat only if work is the limit that stops them.
    pub limits: Limits,
    /// The command to cite in every file, if there is one.
    pub command: String,
    /// Hears how many of the slow questions are answered, and how many there are.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Report {
    /// The usual work for each question about one model, where every question may be hard.
    pub const MODEL_WORK: u64 = 50_000_000;
    /// The usual work for each question about the post's noisy grid, where only a few are.
    pub const POST_WORK: u64 = 200_000_000;

    /// Each file's path within the folder, with `/` between its parts, and its text.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// The text of one file, such as `figures/t-maze.svg`.
    pub fn file(&self, path: &str) -> Option<&str> {
        self.files.get(path).map(String::as_str)
    }

    /// The limit that left enclosures. Only after [`Stop::WorkLimit`] are they sure to repeat.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }
}
