//! A lower section. Its bounds are the entries of the nodes' vectors, node by node.

use std::iter;
use std::ops::Range;
use std::rc::Rc;

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::super::Fault::{Malformed, Unproved};
use super::super::support::Supports;
use super::super::text::{self, Fields, position};
use super::super::vector::{Groups, Sum, find, locate, mass};
use super::super::{Result, Room};
use super::grid::Grid;
use super::level::{Level, after};
use super::{Bound, Rules, Setting, Side, Sink};

struct Node {
    level: Level,
    support: Rc<[usize]>,
    terminal: usize,
    /// The numbers of its bounds, one for each state of its support.
    bounds: Range<usize>,
    choice: Option<Choice>,
}

/// Invariant: the next nodes are at the level after, and depend on the observation only at level 0.
struct Choice {
    action: usize,
    next: Next,
    paid: usize,
}

enum Next {
    Always(usize),
    /// (observation, node), by increasing observation.
    Observed(Vec<(usize, usize)>),
}

pub(super) struct Lower<'m> {
    setting: Setting<'m>,
    nodes: Vec<Node>,
    /// Scratch space for a backup.
    ahead: Groups<Option<IBig>>,
}

impl<'m> Lower<'m> {
    pub fn new(setting: Setting<'m>) -> Self {
        Self { setting, nodes: Vec::new(), ahead: Groups::new(setting.model.states) }
    }

    fn node(&self, field: &str) -> Result<usize> {
        position(field, self.nodes.len(), "node")
    }

    /// Reads NEXT.
    fn choice(&self, line: &mut Fields, (level, action): (Level, usize), room: &mut Room) -> Result<Choice> {
        let node = |field: &str| {
            let node = self.node(field)?;
            Unproved.unless(self.nodes[node].level == after(level), "a next node is not at the level after")?;
            Ok(node)
        };
        let (text, before) = (line.rest()?, room.0);
        if !text.contains([':', ' ']) {
            return Ok(Choice { action, next: Next::Always(node(text)?), paid: 0 });
        }
        Unproved.unless(level == Some(0), "a choice cannot depend on an observation that is lost")?;
        let pair = |field: &str| {
            room.spend(1, 0)?;
            let (seen, next) = field.split_once(':').ok_or_else(|| Malformed.because("expected `observation:node`"))?;
            Ok((position(seen, self.setting.model.observations, "observation")?, node(next)?))
        };
        let pairs = text.split(' ').map(pair).collect::<Result<Vec<_>>>()?;
        text::increasing(pairs.iter().map(|(seen, _)| *seen))?;
        Ok(Choice { action, next: Next::Observed(pairs), paid: before - room.0 })
    }
}

/// One backup of one choice.
struct Backup<'a> {
    setting: Setting<'a>,
    nodes: &'a [Node],
    values: &'a [IBig],
    grid: &'a Grid<'a>,
    choice: &'a Choice,
}

impl Backup<'_> {
    fn alpha(&self, node: usize, state: usize) -> Result<&IBig> {
        let Node { support, bounds, .. } = &self.nodes[node];
        let undefined = || Unproved.because(format!("node {node} follows, but is not defined at state {state}"));
        Ok(&self.values[bounds.start + locate(support, state, |state| *state).ok_or_else(undefined)?])
    }

    /// Σ Z(o | action, reached) α_o(reached), in the grid's finer units.
    fn ahead(&self, reached: usize, sum: &mut Sum) -> Result<IBig> {
        let pairs = match &self.choice.next {
            Next::Always(node) => return Ok(self.alpha(*node, reached)? * &self.grid.finer),
            Next::Observed(pairs) => pairs,
        };
        let row = &self.setting.model.emissions.rows[self.choice.action][reached];
        for (seen, weight) in row {
            let unlisted = || Unproved.because(format!("observation {seen} can follow, but is not listed"));
            sum.add(weight, self.alpha(*find(pairs, *seen).ok_or_else(unlisted)?, reached)?);
        }
        Ok(self.grid.side.divide(sum.take() * &self.grid.finer, &mass(row)))
    }

    /// Gives `take` the new entry at each of `states`, with its position among them, in the grid's finer units.
    fn vector(
        &self,
        states: impl Iterator<Item = usize>,
        known: &mut Groups<Option<IBig>>,
        mut room: Room,
        mut take: impl FnMut(usize, IBig) -> Result<()>,
    ) -> Result<()> {
        let (action, mut future, mut scratch) = (self.choice.action, Sum::default(), Sum::default());
        known.clear();
        for (position, state) in states.enumerate() {
            let row = &self.setting.model.transitions.rows[action][state];
            for (reached, weight) in row {
                let ahead = match known.at(*reached) {
                    Some(ahead) => ahead,
                    unknown => unknown.insert(room.keep(self.ahead(*reached, &mut scratch)?)?),
                };
                future.add(weight, ahead);
            }
            take(position, self.grid.gain(action, state) + self.grid.discounted(future.take(), &mass(row)))?;
        }
        Ok(())
    }
}

impl Rules for Lower<'_> {
    const SIDE: Side = Side::Lower;
    const ADD: &'static str = "node";

    fn bounds(&self) -> usize {
        self.nodes.last().map_or(0, |node| node.bounds.end)
    }

    fn add(&mut self, line: &mut Fields, supports: &Supports, room: &mut Room) -> Result<()> {
        let (level, support) = (self.setting.levels.named(line.next()?)?, supports.named(line.next()?)?.clone());
        let terminal = position(line.next()?, self.setting.model.terminal.len(), "terminal vector")?;
        // A byte for each bound keeps their numbers from overflowing.
        room.spend(1, size_of::<Node>() + support.len())?;
        let bounds = self.bounds()..self.bounds() + support.len();
        self.nodes.push(Node { level, support, terminal, bounds, choice: None });
        Ok(())
    }

    fn line(&mut self, keyword: &str, line: &mut Fields, room: &mut Room) -> Result<Range<usize>> {
        Malformed.unless(matches!(keyword, "choose" | "vector"), "the line does not belong in a lower section")?;
        let node = self.node(line.next()?)?;
        if keyword == "vector" {
            return Ok(self.nodes[node].bounds.clone());
        }
        let action = self.setting.action(line.next()?)?;
        let choice = self.choice(line, (self.nodes[node].level, action), room)?;
        room.0 += self.nodes[node].choice.replace(choice).map_or(0, |choice| choice.paid);
        Ok(0..0)
    }

    fn divisors(&self) -> impl Iterator<Item = &IBig> {
        iter::empty()
    }

    fn start(&self, scale: &IBig, _: Room, sink: Sink) -> Result<()> {
        let model = self.setting.model;
        for node in &self.nodes {
            for (index, state) in node.bounds.clone().zip(node.support.iter()) {
                let above = &model.terminal[node.terminal][*state] * scale;
                sink(Bound { index, above, below: &model.denominator, mass: &IBig::ONE })?;
            }
        }
        Ok(())
    }

    fn back_up(&mut self, values: &[IBig], grid: &Grid, room: Room, sink: Sink) -> Result<()> {
        for (number, node) in self.nodes.iter().enumerate() {
            let choice =
                node.choice.as_ref().ok_or_else(|| Unproved.because(format!("node {number} has no choice")))?;
            let backup = Backup { setting: self.setting, nodes: &self.nodes, values, grid, choice };
            backup.vector(node.support.iter().copied(), &mut self.ahead, room, |position, above| {
                sink(Bound { index: node.bounds.start + position, above, below: &grid.finer, mass: &IBig::ONE })
            })?;
        }
        Ok(())
    }

    fn root(
        &mut self,
        at: (Level, usize),
        line: &mut Fields,
        values: &[IBig],
        grid: &Grid,
        mut room: Room,
    ) -> Result<RBig> {
        let (choice, belief, mut sum) = (self.choice(line, at, &mut room)?, &self.setting.query.belief, Sum::default());
        let backup = Backup { setting: self.setting, nodes: &self.nodes, values, grid, choice: &choice };
        backup.vector(belief.iter().map(|(state, _)| *state), &mut self.ahead, room, |position, value| {
            sum.add(&belief[position].1, &value);
            self.setting.go_on()
        })?;
        Ok(RBig::from_parts_signed(sum.take(), mass(belief) * &grid.finer))
    }
}
