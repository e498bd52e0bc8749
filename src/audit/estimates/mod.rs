//! A table of a solver's estimates, read from CSV.

mod columns;
mod header;
mod lookup;
mod numbers;
mod rows;

use std::path::Path;

use hashbrown::HashMap;

use super::answer::Answer;
use super::auditor::Auditor;
use super::place::{Place, Trail};
use super::policy::Policy;
use super::walk::Visit;
use crate::error::{Error, Result, excerpt};
use crate::formats::read_text;
use crate::model::limits::Size;
use crate::model::{Action, Belief, History, Model, Observation};

/// A solver's estimates at some beliefs. Columns are matched by name; `docs/audit.md` lists them.
#[derive(Debug, Clone)]
pub struct EstimateTable {
    file: String,
    entries: Vec<Entry>,
    /// The most decimal places in any written probability.
    decimals: usize,
    notes: Vec<String>,
}

/// Where a row says that it is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Address {
    steps_left: Option<usize>,
    history: Option<History>,
    belief: Option<Belief>,
}

/// One answer: a row, or a row for each action.
#[derive(Debug, Clone)]
struct Entry {
    line: usize,
    address: Address,
    answer: Answer,
}

impl EstimateTable {
    /// Reads a CSV file. `-` is standard input.
    pub fn read(model: &Model, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(model, &path.display().to_string(), &read_text(path)?)
    }

    /// Reads CSV `text`, which messages call `file`.
    pub fn parse(model: &Model, file: &str, text: &str) -> Result<Self> {
        rows::read(model, file, text).map_err(|error| error.in_file(file))
    }

    /// The most steps left in any row, if the table has such a column.
    pub fn horizon(&self) -> Option<usize> {
        self.entries.iter().filter_map(|entry| entry.address.steps_left).max()
    }

    pub(super) fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The table as a policy, given its `visits`.
    pub(super) fn lookup<'a>(&self, visits: &'a [Visit], by_history: bool) -> impl Policy + use<'a> {
        // A belief with one or two decimals is more likely exact than rounded.
        lookup::Lookup::new(visits, by_history, (self.decimals >= 3).then(|| self.rounding()))
    }

    /// How far a written probability may be from the true one. Single precision sets the floor.
    fn rounding(&self) -> f64 {
        if self.decimals == 0 { 0.0 } else { 0.1f64.powi(self.decimals.min(6) as i32) }
    }

    /// Each entry at its exact belief.
    pub(super) fn visits(&self, auditor: &Auditor) -> Result<Vec<Visit>> {
        let mut tree = HistoryTree::new(auditor);
        let visit = |entry: &Entry| {
            let place = self.place(entry, auditor, &mut tree);
            let visit =
                place.and_then(|place| Ok(Visit { place, answer: entry.answer.clone().settled(auditor.model)? }));
            visit.map_err(|error| error.in_file(&self.file).at_line(entry.line))
        };
        self.entries.iter().map(visit).collect()
    }

    fn place(&self, entry: &Entry, auditor: &Auditor, tree: &mut HistoryTree) -> Result<Place> {
        let Address { steps_left, history, belief } = &entry.address;
        let taken = history.as_ref().map_or(0, |history| history.0.len());
        let steps_left =
            steps_left.or(auditor.horizon.checked_sub(taken)).filter(|steps| *steps > 0).ok_or_else(|| {
                Error::new(format!("a history of {taken} steps leaves none of the horizon {}", auditor.horizon))
            })?;
        let (belief, trail) = match (history, belief) {
            (None, Some(belief)) => (belief.clone(), None),
            (history, written) => {
                let (belief, trail) = self.resolve(history.as_ref().unwrap_or(&History::default()), written, tree)?;
                (belief, Some(trail))
            }
        };
        Ok(Place { belief, steps_left, line: Some(entry.line), trail })
    }

    /// The belief that `history` leads to, which must agree with the `written` one.
    fn resolve(&self, history: &History, written: &Option<Belief>, tree: &mut HistoryTree) -> Result<(Belief, Trail)> {
        let model = tree.model;
        let mut reached = Vec::new();
        for root in 0..tree.roots {
            match tree.follow(root, history) {
                Ok(node) => reached.push(node),
                Err(error) if tree.roots == 1 => return Err(error),
                Err(_) => {}
            }
        }
        let agrees = |belief: &Belief| {
            written.as_ref().is_none_or(|written| written == belief || lookup::gap(written, belief) <= self.rounding())
        };
        let mut agreeing = reached.iter().map(|node| &tree.nodes[*node]).filter(|(belief, _)| agrees(belief));
        match (agreeing.next(), reached.first()) {
            (Some(first), _) if written.is_some() || agreeing.all(|other| other.0 == first.0) => Ok(first.clone()),
            (Some(_), _) => Err(Error::new("the history does not say what was seen before the first action")
                .with_help("add a `belief` column")),
            (None, Some(node)) => Err(Error::new(format!(
                "the history leads to the belief {}, not to the one written",
                excerpt(&model.belief_text(&tree.nodes[*node].0))
            ))
            .with_help("audit from the start belief that the table was made for, or drop one of the two columns")),
            (None, None) => Err(Error::new("the history is impossible from every start")),
        }
    }
}

/// The histories followed so far, so that each step is computed once.
struct HistoryTree<'m> {
    model: &'m Model,
    roots: usize,
    size: Size,
    nodes: Vec<(Belief, Trail)>,
    children: HashMap<(usize, Action, Observation), usize>,
}

impl<'m> HistoryTree<'m> {
    fn new(auditor: &Auditor<'m>) -> Self {
        let nodes: Vec<_> = auditor.starts().into_iter().map(|(_, belief)| (belief, Trail::default())).collect();
        Self { model: auditor.model, roots: nodes.len(), size: Size::default(), nodes, children: HashMap::new() }
    }

    fn follow(&mut self, root: usize, history: &History) -> Result<usize> {
        history.0.iter().try_fold(root, |node, &(action, observation)| {
            if let Some(child) = self.children.get(&(node, action, observation)) {
                return Ok(*child);
            }
            let (belief, trail) = &self.nodes[node];
            let next = self.model.update(belief, action, observation)?;
            self.size.add_row(&next)?;
            self.nodes.push((next, trail.then(action, observation)));
            self.children.insert((node, action, observation), self.nodes.len() - 1);
            Ok(self.nodes.len() - 1)
        })
    }
}
