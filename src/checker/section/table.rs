//! One backup of an upper section.
//!
//! The table is never held whole. Its entries are worked out for the corners, and again where points have weight.

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::super::vector::{Groups, Sum, Vector, mass};
use super::super::{Result, Room};
use super::grid::Grid;
use super::level::{Level, after};
use super::mixture::Mixture;
use super::upper::{Point, Upper};
use super::{Bound, Sink};

/// A_a(s) and U_a(s), in the grid's finer units.
struct Entry {
    plain: IBig,
    least: IBig,
}

pub(super) struct Backup<'a> {
    section: &'a Upper<'a>,
    values: &'a [IBig],
    grid: &'a Grid<'a>,
    /// u − c·p for each point, in the units of `values`.
    gaps: Vec<IBig>,
    sum: Sum,
    by_action: Vec<Sum>,
}

impl<'a> Backup<'a> {
    pub fn new(section: &'a Upper, values: &'a [IBig], grid: &'a Grid, room: &mut Room) -> Result<Self> {
        let mut sum = Sum::default();
        let gap = |(point, bound): (&Point, &IBig)| {
            room.keep(bound - sum.dot(&point.weights, &values[section.corners(point.level)]))
        };
        let gaps = section.points.iter().zip(&values[section.first_point()..]).map(gap).collect::<Result<_>>()?;
        let by_action = section.setting.model.gains.iter().map(|_| Sum::default()).collect();
        Ok(Self { section, values, grid, gaps, sum, by_action })
    }

    /// What `mixture` adds to A_a·b, in units that are `finer` times smaller than those of `values`.
    fn change(&mut self, mixture: &Mixture, finer: &IBig) -> IBig {
        self.grid.discounted(self.sum.dot(&mixture.parts, &self.gaps) * finer, &mixture.denominator)
    }

    fn entry(&mut self, level: Level, state: usize, action: usize) -> Entry {
        let (grid, row) = (self.grid, &self.section.setting.model.transitions.rows[action][state]);
        let future = self.sum.dot(row, &self.values[self.section.corners(after(level))]);
        let plain = grid.gain(action, state) + grid.discounted(future * &grid.finer, &mass(row));
        let change = self.section.entries.get(&(level, state, action)).map(|mixture| self.change(mixture, &grid.finer));
        Entry { least: &plain + change.unwrap_or_default().min(IBig::ZERO), plain }
    }

    pub fn corners(&mut self, sink: Sink) -> Result<()> {
        let actions = self.section.setting.model.gains.len();
        for level in self.section.setting.levels.all() {
            for (state, index) in self.section.corners(level).enumerate() {
                let greatest = (0..actions).map(|action| self.entry(level, state, action).least).max();
                let above = greatest.expect("a model has an action");
                sink(Bound { index, above, below: &self.grid.finer, mass: &IBig::ONE })?;
            }
        }
        Ok(())
    }

    pub fn points(&mut self, room: Room, sink: Sink) -> Result<()> {
        let (section, model) = (self.section, self.section.setting.model);
        let kind = |index: &usize| (section.points[*index].level, section.points[*index].sensor);
        let mut order = Vec::from_iter(0..section.points.len());
        order.sort_by_key(kind);
        let mut groups = Groups::new(model.observations);
        // Points of one level and sensor share the table's rows.
        for alike in order.chunk_by(|one, other| kind(one) == kind(other)) {
            let (mut room, mut table) = (room, Vec::from_iter((0..model.states).map(|_| Vec::new())));
            for &index in alike {
                let point = &section.points[index];
                for &(state, _) in &point.weights {
                    if table[state].is_empty() {
                        table[state] = self.row(point, state, &mut room)?;
                    }
                }
                let again = self.grid.refinement(point.moves.values().map(|mixture| &mixture.denominator), room)?;
                let branches = section.branches(&point.weights, point.sensor, &mut groups, &mut Room(room.0))?;
                let below = &again * &self.grid.finer;
                let bound =
                    |(branch, vector): &(usize, Vector)| self.branch(point, *branch, vector, &table, &again, &below);
                let above = branches.iter().map(bound).sum();
                sink(Bound { index: section.first_point() + index, above, below: &below, mass: &point.mass })?;
            }
        }
        Ok(())
    }

    /// The entries at `state`, over the mass of the sensor's Z row. Dividing these keeps the branches' weights short.
    fn row(&mut self, point: &Point, state: usize, room: &mut Room) -> Result<Vec<Entry>> {
        let (setting, side) = (self.section.setting, self.grid.side);
        let total = point.sensor.map_or(IBig::ONE, |sensor| mass(&setting.model.emissions.rows[sensor][state]));
        let mut row = Vec::with_capacity(setting.model.gains.len());
        for action in 0..setting.model.gains.len() {
            let Entry { plain, least } = self.entry(point.level, state, action);
            let mut divided = |value| room.keep(side.divide(value, &total));
            row.push(Entry { plain: divided(plain)?, least: divided(least)? });
        }
        setting.go_on().map(|()| row)
    }

    /// The bound on V at a branch, in units `again` times smaller than the table's, and so `finer` in all.
    fn branch(
        &mut self,
        point: &Point,
        branch: usize,
        vector: &Vector,
        table: &[Vec<Entry>],
        again: &IBig,
        finer: &IBig,
    ) -> IBig {
        for (state, weight) in vector {
            self.by_action.iter_mut().zip(&table[*state]).for_each(|(sum, entry)| sum.add(weight, &entry.least));
        }
        let actions = 0..self.by_action.len();
        let bound = |action: usize| {
            let least = self.by_action[action].take() * again;
            let Some(mixture) = point.moves.get(&(branch, action)) else { return least };
            vector.iter().for_each(|(state, weight)| self.sum.add(weight, &table[*state][action].plain));
            least.min(self.sum.take() * again + self.change(mixture, finer))
        };
        actions.map(bound).max().expect("a model has an action")
    }

    /// The bound on Q(belief, action), where the belief and its mixture are for a mass of 1.
    pub fn root(&mut self, (level, action): (Level, usize), belief: &Vector, mixture: &Mixture) -> RBig {
        let (mut plain, mut least) = (Sum::default(), Sum::default());
        for (state, weight) in belief {
            let entry = self.entry(level, *state, action);
            plain.add(weight, &entry.plain);
            least.add(weight, &entry.least);
        }
        let again = &mixture.denominator;
        let finer = &self.grid.finer * mass(belief) * again;
        let above = (plain.take() * again + self.change(mixture, &finer)).min(least.take() * again);
        RBig::from_parts_signed(above, finer)
    }
}
