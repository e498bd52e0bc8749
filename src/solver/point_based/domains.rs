//! Chooses the domains: a few sets of states, such that every belief that can be reached lies within one.
//!
//! It follows each set through every action and observation. Sets that mostly overlap are merged, so that their beliefs
//! share points and α-vectors. A state variable that is always known ends up with a domain for each of its values.

use std::collections::{BTreeMap, VecDeque};

use indexmap::IndexSet;
use itertools::Itertools;

use crate::budget::Meter;
use crate::layout::{Layout, Outline, level_after, sensors};
use crate::model::{Action, Belief, Index, Model, State};

/// A set goes into a domain that is at most so many times its size, or is short anyway.
const MOST_WASTE: usize = 8;
const SHORT: usize = 64;
/// A state is in about so many domains of one kind at most, which keeps their number from exploding.
const MOST_HOLDERS: usize = 4;
/// After so many merges a domain doubles, or a long corridor would be gathered a state at a time.
const SLOW_MERGES: usize = 16;

struct Cover<'m> {
    model: &'m Model,
    outlines: Vec<Outline>,
    /// For each outline, the one that has replaced it or else itself, and how many merges made it.
    history: Vec<(usize, usize)>,
    /// For each state, the outlines that have it and are not replaced.
    holders: Vec<Vec<u32>>,
    waiting: VecDeque<usize>,
}

pub fn support(belief: &Belief) -> Vec<u32> {
    belief.weights().iter().map(|(state, _)| state.position() as u32).collect()
}

fn contains(larger: &[u32], smaller: &[u32]) -> bool {
    let mut rest = larger.iter();
    smaller.iter().all(|state| rest.find(|other| *other >= state) == Some(state))
}

/// The smallest domain that holds `belief` at `level`.
pub fn domain_of(layout: &Layout<'_>, belief: &Belief, level: usize) -> Option<usize> {
    let states = support(belief);
    let holding = layout
        .domains
        .iter()
        .positions(|domain| (domain.level, domain.sensor) == (level, None) && contains(&domain.states, &states));
    holding.min_by_key(|id| layout.domains[*id].states.len())
}

/// A layout for all that can follow some supports, each at a level. `None` when the meter runs out.
pub fn lay_out<'m>(model: &'m Model, starts: &[(usize, Vec<u32>)], meter: &mut Meter<'_>) -> Option<Layout<'m>> {
    let (sensors, holders) = (sensors(model, meter)?, vec![Vec::new(); model.states().count()]);
    let mut cover = Cover { model, outlines: Vec::new(), history: Vec::new(), holders, waiting: VecDeque::new() };
    let starts =
        starts.iter().map(|(level, states)| cover.place((*level, None), states.clone(), 0, meter)).collect_vec();
    while let Some(id) = cover.waiting.pop_front() {
        let (level, sensor, mut next) = (cover.outlines[id].level, cover.outlines[id].sensor, Vec::new());
        for (action, states) in cover.images(id, meter)? {
            let kind = (level_after(level), (level == 0 && sensor.is_none()).then(|| sensors[action]));
            next.push(cover.place(kind, states, 0, meter));
            meter.spend(0)?;
        }
        cover.outlines[id].next = next;
    }
    let mut kept: IndexSet<usize> = starts.into_iter().map(|id| cover.current(id)).collect();
    let mut outlines = Vec::new();
    while let Some(&id) = kept.get_index(outlines.len()) {
        let mut outline = std::mem::take(&mut cover.outlines[id]);
        outline.next.iter_mut().for_each(|next| *next = kept.insert_full(cover.current(*next)).0);
        outlines.push(outline);
    }
    drop(cover);
    Layout::new(model, &outlines, meter)
}

impl Cover<'_> {
    fn current(&self, mut id: usize) -> usize {
        while self.history[id].0 != id {
            id = self.history[id].0;
        }
        id
    }

    fn reached(&self, state: u32, action: Action) -> impl Iterator<Item = u32> {
        self.model
            .transition(State::new(state as usize), action)
            .weights()
            .iter()
            .map(|(next, _)| next.position() as u32)
    }

    /// The states after each action or, with a sensor, after each possible observation.
    fn images(&self, id: usize, meter: &mut Meter<'_>) -> Option<BTreeMap<usize, Vec<u32>>> {
        let (Outline { sensor, states, .. }, mut images) = (&self.outlines[id], BTreeMap::<_, Vec<_>>::new());
        if let Some(action) = sensor {
            for state in states {
                let row = self.model.emission(Action::new(*action), State::new(*state as usize)).weights();
                row.iter().for_each(|(seen, _)| images.entry(seen.position()).or_default().push(*state));
                meter.spend(20 * row.len())?;
            }
        } else if !states.is_empty() {
            for action in self.model.actions().iter() {
                let reached = states.iter().flat_map(|state| self.reached(*state, action)).sorted_unstable();
                meter.spend(100 + 20 * reached.len())?;
                images.insert(action.position(), reached.dedup().collect());
            }
        }
        Some(images)
    }

    /// The outline of this kind that holds `states`, after making or widening one if need be.
    fn place(&mut self, kind: (usize, Option<usize>), states: Vec<u32>, merges: usize, meter: &mut Meter<'_>) -> usize {
        let size = |id: &usize| self.outlines[*id].states.len();
        let is_alike = |id: &usize| size(id).max(states.len()) <= SHORT.max(MOST_WASTE * size(id).min(states.len()));
        let holders = |state: &u32| {
            let ids = self.holders[*state as usize].iter().map(|id| *id as usize);
            ids.filter(|id| (self.outlines[*id].level, self.outlines[*id].sensor) == kind)
        };
        let is_crowded = || states.iter().any(|state| holders(state).count() >= MOST_HOLDERS);
        meter.charge(100 + states.len() * (4 + self.holders[states[0] as usize].len()));
        let holding = holders(&states[0]).filter(|id| contains(&self.outlines[*id].states, &states)).min_by_key(size);
        if let Some(id) = holding.filter(|id| is_alike(id) || is_crowded()) {
            return id;
        }
        let overlaps = states.iter().flat_map(holders).sorted_unstable().dedup_with_count().collect_vec();
        let near = overlaps.iter().filter(|(count, id)| 2 * count >= size(id).min(states.len()) && is_alike(id)).max();
        if let Some(&(_, old)) = near.or(overlaps.iter().max().filter(|_| is_crowded())) {
            let theirs = std::mem::take(&mut self.outlines[old].states);
            theirs.iter().for_each(|state| self.holders[*state as usize].retain(|id| *id as usize != old));
            let (union, merges) = (theirs.into_iter().merge(states).dedup(), 1 + merges.max(self.history[old].1));
            let union = if merges % SLOW_MERGES == 0 { self.doubled(union.collect()) } else { union.collect() };
            self.history[old].0 = self.place(kind, union, merges, meter);
            return self.history[old].0;
        }
        let id = self.outlines.len();
        states.iter().for_each(|state| self.holders[*state as usize].push(id as u32));
        meter.hold(200 + 4 * states.len());
        self.outlines.push(Outline { level: kind.0, sensor: kind.1, states, next: Vec::new() });
        self.history.push((id, merges));
        self.waiting.push_back(id);
        id
    }

    /// With the nearest states that it leads to, until it has twice as many.
    fn doubled(&self, mut states: IndexSet<u32>) -> Vec<u32> {
        let (wanted, mut done) = (2 * states.len(), 0);
        while let Some(&state) = states.get_index(done).filter(|_| states.len() < wanted) {
            states.extend(self.model.actions().iter().flat_map(|action| self.reached(state, action)));
            done += 1;
        }
        states.into_iter().sorted_unstable().collect()
    }
}
