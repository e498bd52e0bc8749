//! Solves every (belief, steps left) that some actions and observations lead to, breadth first.
//!
//! Each belief is stored and expanded once, however many depths it recurs at. It keeps the step that first reached it,
//! and since the walk is breadth first, those steps spell a shortest history.

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;

use super::Solution;
use crate::budget::{Budget, Stop, TICKS_PER_UNIT};
use crate::error::Result;
use crate::model::{Action, Belief, History, Observation};
use crate::solver::{Blind, Solver, check_horizon};

/// A belief that can be reached with so many steps left.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reached {
    /// The belief.
    pub belief: Belief,
    /// The rewards to go.
    pub steps_left: usize,
    /// A shortest history to the belief. It has fewer steps than have passed if the belief can be reached sooner.
    pub history: History,
    /// The [start case](crate::Model::start_cases) that the history begins in, if there are several.
    pub case: Option<String>,
}

/// The solution at each reachable (belief, steps left), from the most steps left down to 1. It holds the beliefs, but
/// no solution.
///
/// ```
/// use evpo::{Limits, LoadOptions, Solver};
///
/// let model = evpo::load("tiger", &LoadOptions::default())?;
/// let mut values = Vec::new();
/// for row in Solver::new(&model, &Limits::default()).enumerate(model.start(), 2, &[])? {
///     let (_reached, solution) = row?;
///     values.push(solution.v.to_string());
/// }
/// assert_eq!(values, ["-39/20", "-1", "-1", "-1"]);
/// # Ok::<(), evpo::Error>(())
/// ```
pub struct Enumeration<'m> {
    pub(crate) solver: Solver<'m>,
    pub(crate) horizon: usize,
    pub(crate) blind: Vec<Blind>,
    /// The start cases come first.
    nodes: IndexMap<Belief, Node, DefaultHashBuilder>,
    case_names: Vec<Option<String>>,
    steps_left: usize,
    /// The nodes at `steps_left`, of which `visited` have been handed out, and those found so far one step further.
    level: Vec<u32>,
    visited: usize,
    next_level: Vec<u32>,
    budget: Budget,
    /// The limit that kept the walk from seeing everything, and the gravest stop that left a value unfinished.
    walk_stop: Option<Stop>,
    value_stop: Option<Stop>,
}

struct Node {
    reached_by: Option<(u32, Action, Observation)>,
    /// Empty until the node is expanded.
    successors: Box<[u32]>,
    /// The fewest steps left that the node has been queued with.
    queued_at: usize,
}

impl<'m> Solver<'m> {
    /// As [`solve`](Self::solve), at every (belief, steps left) that is reachable from `start`.
    pub fn enumerate(self, start: &Belief, horizon: usize, blind: &[Blind]) -> Result<Enumeration<'m>> {
        check_horizon(horizon)?;
        self.model().check_belief(start)?;
        let cases = self.model().start_cases(start);
        let several = cases.len() > 1;
        let mut walk = Enumeration {
            horizon,
            blind: Blind::ordered(blind),
            nodes: IndexMap::default(),
            case_names: Vec::new(),
            steps_left: horizon,
            level: Vec::new(),
            visited: 0,
            next_level: Vec::new(),
            budget: self.task_budget(1),
            walk_stop: None,
            value_stop: None,
            solver: self,
        };
        for case in cases {
            let (node, _) = walk.intern(case.belief, None);
            walk.level.push(node);
            walk.case_names.push(case.name.filter(|_| several));
        }
        Ok(walk)
    }
}

impl Iterator for Enumeration<'_> {
    type Item = Result<(Reached, Solution)>;

    fn next(&mut self) -> Option<Self::Item> {
        let reached = self.advance()?;
        Some(self.solver.solve(&reached.belief, reached.steps_left, &self.blind).map(|solution| {
            self.value_stop = Stop::gravest([self.value_stop, solution.stop]);
            (reached, solution)
        }))
    }
}

impl Enumeration<'_> {
    /// What has left rows out or values enclosed so far.
    pub fn stop(&self) -> Option<Stop> {
        self.walk_stop.or(self.value_stop)
    }

    /// Whether a limit has left rows out.
    pub fn is_cut_short(&self) -> bool {
        self.walk_stop.is_some()
    }

    /// Whether [`Reached::case`] is set.
    pub(crate) fn has_cases(&self) -> bool {
        self.case_names.len() > 1
    }

    /// The next belief, or `None` when all have been seen or a limit has ended the walk.
    ///
    /// At the work or memory limit the walk looks no further, but still hands out what it has found.
    fn advance(&mut self) -> Option<Reached> {
        if self.visited == self.level.len() {
            self.level = std::mem::take(&mut self.next_level);
            self.visited = 0;
            self.steps_left = self.steps_left.saturating_sub(1);
        }
        let node = *self.level.get(self.visited)?;
        if let Some(stop) = self.solver.expired() {
            self.walk_stop = Some(stop);
            return None;
        }
        self.visited += 1;
        if self.steps_left > 1 && self.walk_stop.is_none() {
            self.walk_stop = self.queue_successors(node as usize).err();
        }
        Some(self.reached(node as usize))
    }

    fn reached(&self, node: usize) -> Reached {
        let (mut steps, mut origin) = (Vec::new(), node);
        while let Some((parent, action, observation)) = self.nodes[origin].reached_by {
            steps.push((action, observation));
            origin = parent as usize;
        }
        steps.reverse();
        let (belief, case) = (self.nodes.keys()[node].clone(), self.case_names[origin].clone());
        Reached { belief, steps_left: self.steps_left, history: History(steps), case }
    }

    fn queue_successors(&mut self, node: usize) -> Result<(), Stop> {
        if self.nodes[node].successors.is_empty() {
            self.nodes[node].successors = self.expand(node)?;
        }
        for at in 0..self.nodes[node].successors.len() {
            let successor = self.nodes[node].successors[at];
            let queued_at = &mut self.nodes[successor as usize].queued_at;
            if *queued_at >= self.steps_left {
                *queued_at = self.steps_left - 1;
                self.next_level.push(successor);
            }
        }
        self.budget.spend(self.nodes[node].successors.len())
    }

    fn expand(&mut self, node: usize) -> Result<Box<[u32]>, Stop> {
        let model = self.solver.model();
        let mut successors = Vec::new();
        for action in model.actions().iter() {
            let (mut entries, mut bytes) = (0, 0);
            for (observation, _, belief) in model.successors(&self.nodes.keys()[node], action) {
                entries += belief.weights().len() + belief.reduction_ticks() / TICKS_PER_UNIT as usize;
                let (successor, added) = self.intern(belief, Some((node as u32, action, observation)));
                successors.push(successor);
                bytes += added + size_of::<u32>();
            }
            self.budget.keep(bytes)?;
            self.budget.spend(entries)?;
        }
        // Any limit on memory is reached long before this, except the very largest.
        if self.nodes.len() > (u32::MAX / 2) as usize { Err(Stop::MemoryLimit) } else { Ok(successors.into()) }
    }

    /// The belief's node, and the bytes that were added if it is new.
    fn intern(&mut self, belief: Belief, reached_by: Option<(u32, Action, Observation)>) -> (u32, usize) {
        if let Some(known) = self.nodes.get_index_of(&belief) {
            return (known as u32, 0);
        }
        // The lists and the index that hold a node may be half empty.
        let bytes = 2 * size_of::<(Belief, Node)>() + belief.bytes();
        // The copy has no spare capacity.
        self.nodes.insert(belief.clone(), Node { reached_by, successors: Box::new([]), queued_at: usize::MAX });
        (self.nodes.len() as u32 - 1, bytes)
    }
}
