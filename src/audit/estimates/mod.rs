//! Audits a table of a solver's estimates, read from CSV.

mod columns;
mod header;
mod lookup;
mod numbers;
mod table;

use std::time::Instant;

use hashbrown::HashMap;
use lookup::Lookup;
pub use table::EstimateTable;
use table::{Address, Entry};

use super::auditor::Auditor;
use super::evaluation::{Evaluation, PolicyEvaluator, Visit};
use super::findings::Audit;
use super::interview::Interview;
use super::place::{Place, Trail};
use crate::error::{Error, Result, excerpt};
use crate::model::limits::Size;
use crate::model::{Action, Belief, History, Model, Observation};

impl Auditor<'_> {
    /// Audits every row of a table. It has a regret too if it covers each belief that its own choices reach.
    pub fn table(&self, table: &EstimateTable) -> Result<Audit> {
        let (started, mut tree) = (Instant::now(), HistoryTree::new(self));
        let visit = |entry: &Entry| {
            let place = table.place(entry, self, &mut tree);
            let visit = place.and_then(|place| Ok(Visit { place, answer: entry.answer.clone().settled(self.model)? }));
            visit.map_err(|error| error.in_file(&table.file).at_line(entry.line))
        };
        let visits: Vec<Visit> = table.entries.iter().map(visit).collect::<Result<_>>()?;
        drop(tree);
        // A belief with one or two decimals is more likely exact than rounded.
        let mut lookup = Lookup::new(&visits, self.by_history, (table.decimals >= 3).then(|| table.rounding()));
        let on_policy = Self { all_beliefs: false, also_at: Vec::new(), ..self.clone() };
        let mut evaluation = PolicyEvaluator::follow(&on_policy, &mut lookup, started)?;
        drop(lookup);
        evaluation.notes.extend(table.notes.iter().cloned());
        // Every row is audited, however far its choices were followed.
        let evaluation = Evaluation { visits, is_cut_short: false, ..evaluation };
        Interview { auditor: self, evaluation, started }.judge()
    }
}

impl EstimateTable {
    fn place(&self, entry: &Entry, auditor: &Auditor, tree: &mut HistoryTree) -> Result<Place> {
        let Address { steps_left, history, belief } = &entry.address;
        let taken = history.as_ref().map_or(0, |history| history.0.len());
        let steps_left = steps_left.or(auditor.horizon.after(taken)).ok_or_else(|| {
            Error::new(format!("a history of {taken} steps leaves none of the horizon {}", auditor.horizon))
        })?;
        steps_left.check(auditor.model)?;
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
