//! The lines of an upper section. Its bounds are the corners, level by level, and then the points.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::super::Fault::{Malformed, Unproved};
use super::super::support::Supports;
use super::super::text::{self, Fields, position};
use super::super::vector::{Groups, Sum, Vector, find, mass, width};
use super::super::{Result, Room};
use super::grid::Grid;
use super::level::Level;
use super::mixture::Mixture;
use super::table::Backup;
use super::{Bound, Rules, Setting, Side, Sink};

pub(super) struct Point {
    pub level: Level,
    /// As in [`Upper::sensors`].
    pub sensor: Option<usize>,
    pub weights: Vector,
    pub mass: IBig,
    /// By (branch, action).
    pub moves: BTreeMap<(usize, usize), Mixture>,
}

pub(super) struct Upper<'m> {
    pub setting: Setting<'m>,
    /// For each action, the first with the same Z rows.
    pub sensors: Vec<usize>,
    pub points: Vec<Point>,
    /// By (level, state, action).
    pub entries: BTreeMap<(Level, usize, usize), Mixture>,
    pub by_state: Groups<Sum>,
}

impl<'m> Upper<'m> {
    pub fn new(setting: Setting<'m>, room: Room) -> Result<Self> {
        let model = setting.model;
        // This also keeps the corners' numbers from overflowing.
        Room(room.0).array(setting.levels.count().saturating_mul(model.states), 0)?;
        let mut first = HashMap::new();
        let rows = model.emissions.rows.iter().enumerate();
        let sensors = rows.map(|(action, rows)| *first.entry(rows).or_insert(action)).collect();
        Ok(Self { setting, sensors, points: Vec::new(), entries: BTreeMap::new(), by_state: Groups::new(model.states) })
    }

    /// The numbers of the bounds that are one level's corners.
    pub fn corners(&self, level: Level) -> Range<usize> {
        let (index, states) = (self.setting.levels.index(level), self.setting.model.states);
        index * states..(index + 1) * states
    }

    /// The number of the first point's bound.
    pub fn first_point(&self) -> usize {
        self.setting.levels.count() * self.setting.model.states
    }

    /// The branches that have weight. With a sensor, each state's entries are yet to be divided by its Z row's mass.
    pub fn branches(
        &self,
        vector: &Vector,
        sensor: Option<usize>,
        groups: &mut Groups<Vector>,
        room: &mut Room,
    ) -> Result<Vec<(usize, Vector)>> {
        let Some(sensor) = sensor else { return Ok(vec![(0, vector.clone())]) };
        let emissions = &self.setting.model.emissions;
        for (state, weight) in vector {
            let row = &emissions.rows[sensor][*state];
            room.spend(row.len(), width([weight]) + width([&emissions.denominator]))?;
            row.iter().for_each(|(seen, chance)| groups.at(*seen).push((*state, weight * chance)));
        }
        Ok(groups.drain().collect())
    }

    fn set_move(&mut self, line: &mut Fields, room: &mut Room) -> Result<Option<Mixture>> {
        let (model, index) = (self.setting.model, position(line.next()?, self.points.len(), "point")?);
        let Point { level, sensor, weights, mass, .. } = &self.points[index];
        let branch = position(line.next()?, sensor.map_or(1, |_| model.observations), "branch")?;
        let action = self.setting.action(line.next()?)?;
        let (vector, unit) = match *sensor {
            None => (weights.clone(), &IBig::ONE),
            Some(sensor) => {
                let unit = &model.emissions.denominator;
                Room(room.0).spend(weights.len(), width([mass]) + width([unit]))?;
                let seen = weights.iter().filter_map(|(state, weight)| {
                    let (factor, row) = model.emissions.row(sensor, *state);
                    Some((*state, weight * find(row, branch)? * factor))
                });
                (seen.collect(), unit)
            }
        };
        let mixture = self.mixture(line, (*level, action), (&vector, unit), room)?;
        Ok(self.points[index].moves.insert((branch, action), mixture))
    }

    fn set_entry(&mut self, line: &mut Fields, room: &mut Room) -> Result<Option<Mixture>> {
        let level = self.setting.levels.named(line.next()?)?;
        let state = position(line.next()?, self.setting.model.states, "state")?;
        let action = self.setting.action(line.next()?)?;
        let mixture = self.mixture(line, (level, action), (&vec![(state, IBig::ONE)], &IBig::ONE), room)?;
        Ok(self.entries.insert((level, state, action), mixture))
    }
}

impl Rules for Upper<'_> {
    const SIDE: Side = Side::Upper;
    const ADD: &'static str = "point";

    fn bounds(&self) -> usize {
        self.first_point() + self.points.len()
    }

    fn add(&mut self, line: &mut Fields, _: &Supports, room: &mut Room) -> Result<()> {
        let (level, sensor) = (self.setting.levels.named(line.next()?)?, line.next()?);
        let sensor = if sensor == "-" { None } else { Some(self.sensors[self.setting.action(sensor)?]) };
        Unproved.unless(sensor.is_none() || level == Some(0), "a point with a sensor must be at level 0")?;
        let weights = text::weights(line.rest()?, self.setting.model.states, "state", room)?;
        // A map's first entry brings room for about a dozen.
        room.spend(1, size_of::<Point>() + 12 * size_of::<((usize, usize), Mixture)>())?;
        self.points.push(Point { level, sensor, mass: mass(&weights), weights, moves: BTreeMap::new() });
        Ok(())
    }

    fn line(&mut self, keyword: &str, line: &mut Fields, room: &mut Room) -> Result<Range<usize>> {
        let replaced = match keyword {
            "move" => self.set_move(line, room)?,
            "entry" => self.set_entry(line, room)?,
            "corners" => return Ok(self.corners(self.setting.levels.named(line.next()?)?)),
            "value" => {
                let index = self.first_point() + position(line.next()?, self.points.len(), "point")?;
                return Ok(index..index + 1);
            }
            _ => return Err(Malformed.because("the line does not belong in an upper section")),
        };
        room.0 += replaced.map_or(0, |mixture| mixture.paid);
        Ok(0..0)
    }

    fn divisors(&self) -> impl Iterator<Item = &IBig> {
        self.entries.values().map(|mixture| &mixture.denominator)
    }

    fn start(&self, scale: &IBig, room: Room, sink: Sink) -> Result<()> {
        let (model, mut sum) = (self.setting.model, Sum::default());
        let mut best = |vector: &Vector| model.terminal.iter().map(|values| sum.dot(vector, values)).max();
        for index in 0..self.first_point() {
            let above = best(&vec![(index % model.states, scale.clone())]).expect("there is a terminal vector");
            sink(Bound { index, above, below: &model.denominator, mass: &IBig::ONE })?;
        }
        let (sensed, mut groups) = (&model.denominator * &model.emissions.denominator, Groups::new(model.observations));
        for (index, Point { sensor, weights, mass, .. }) in (self.first_point()..).zip(&self.points) {
            // With one terminal vector, V is linear and the sensor makes no difference.
            let (total, below) = match sensor.filter(|_| model.terminal.len() > 1) {
                None => (best(weights), &model.denominator),
                Some(sensor) => {
                    let mut room = room;
                    let whole = |(state, weight): &(usize, IBig)| {
                        Ok((*state, room.keep(weight * model.emissions.row(sensor, *state).0)?))
                    };
                    let weights = weights.iter().map(whole).collect::<Result<_>>()?;
                    let branches = self.branches(&weights, Some(sensor), &mut groups, &mut room)?;
                    (branches.iter().map(|(_, branch)| best(branch)).sum(), &sensed)
                }
            };
            sink(Bound { index, above: total.expect("there is a terminal vector") * scale, below, mass })?;
        }
        Ok(())
    }

    fn back_up(&mut self, values: &[IBig], grid: &Grid, mut room: Room, sink: Sink) -> Result<()> {
        let mut backup = Backup::new(self, values, grid, &mut room)?;
        backup.corners(sink)?;
        backup.points(room, sink)
    }

    fn root(
        &mut self,
        at: (Level, usize),
        line: &mut Fields,
        values: &[IBig],
        grid: &Grid,
        mut room: Room,
    ) -> Result<RBig> {
        let belief = &self.setting.query.belief;
        let mixture = self.mixture(line, at, (belief, &mass(belief)), &mut room)?;
        Ok(Backup::new(self, values, grid, &mut room)?.root(at, belief, &mixture))
    }
}
