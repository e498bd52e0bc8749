//! Proposes the mixture of points that saves most within a belief: a simplex method that prices all the points in
//! single precision, and pivots among a shortlist.

use super::basis::Basis;
use super::shelf::{BREADTH, Block, Shelf, lanes_above};
use crate::budget::Meter;
use crate::kernel::points::Point;

/// The points of one domain.
#[derive(Default)]
pub struct Stock {
    pub shelf: Shelf,
    /// A bit for each position at which a point has weight, in a run of words for each point.
    supports: Vec<u64>,
}

fn bits(weights: &[f64], is_set: impl Fn(f64) -> bool + Copy) -> impl Iterator<Item = u64> {
    weights.chunks(64).map(move |word| word.iter().rfold(0, |bits, weight| bits << 1 | u64::from(is_set(*weight))))
}

impl Stock {
    pub fn add(&mut self, position: usize, point: &Point) {
        self.shelf.add(position, point.weights.iter().copied());
        self.supports.extend(bits(&point.weights, |weight| weight > 0.0));
    }

    /// The savings of its points, as the shelf has them.
    pub fn arrange(&self, savings: &[f64]) -> Vec<Block> {
        let mut blocks = vec![[f32::MIN; BREADTH]; self.shelf.blocks()];
        blocks
            .as_flattened_mut()
            .iter_mut()
            .zip(&self.shelf.members)
            .for_each(|(own, point)| *own = savings[*point as usize] as f32);
        blocks
    }
}

pub struct Program<'a> {
    /// It sums to 1.
    pub belief: &'a [f64],
    pub stock: &'a Stock,
    pub arranged: &'a [Block],
    pub points: &'a [Point],
    pub savings: &'a [f64],
    /// A gain too small to work for, and a weight too small to count as room.
    pub tolerance: f64,
    pub faintest: f64,
}

/// How many points a pass pivots among, and the most passes.
const SHORTLIST: usize = 32;
const PASSES: usize = 12;

/// Working space, kept between programs.
#[derive(Default)]
pub struct Packer {
    basis: Basis,
    /// Each row's position in the belief, and the reciprocal of its weight. Dividing keeps small weights precise.
    rows: Vec<(usize, f64)>,
    column: Vec<f64>,
    savings: Vec<Block>,
    query: Vec<(u32, f32)>,
    candidates: Vec<(f32, u32)>,
    /// The shortlist's entries, by row.
    entries: Vec<[f64; SHORTLIST]>,
}

impl Packer {
    /// The shares of points in a good mixture. It starts from an `earlier` one, if that is still a basis.
    #[inline(always)]
    pub fn solve(&mut self, program: &Program<'_>, earlier: &[(u32, f64)], meter: &mut Meter<'_>) -> Vec<(u32, f64)> {
        let Program { belief, stock, faintest, .. } = *program;
        self.rows.clear();
        self.rows.extend(
            belief
                .iter()
                .enumerate()
                .filter(|(_, weight)| **weight > faintest)
                .map(|(at, weight)| (at, weight.recip())),
        );
        program.arranged.clone_into(&mut self.savings);
        if self.rows.len() < belief.len() {
            let outside: Vec<u64> = bits(belief, |weight| weight <= faintest).collect();
            for (saving, support) in
                self.savings.as_flattened_mut().iter_mut().zip(stock.supports.chunks_exact(outside.len()))
            {
                if support.iter().zip(&outside).any(|(own, outside)| own & outside != 0) {
                    *saving = f32::MIN;
                }
            }
            meter.charge(2 * stock.shelf.members.len());
        }
        meter.charge(300 + 4 * belief.len());
        if self.restore(program, earlier, meter).is_none() {
            self.basis.reset(self.rows.len());
        }
        for _ in 0..PASSES {
            self.shortlist(program, meter);
            if self.improve(program, meter) == 0 || meter.exhausted() {
                break;
            }
        }
        let held = self.basis.points.iter().zip(&self.basis.amounts);
        held.filter_map(|(point, share)| Some(((*point)?, *share)))
            .filter(|(_, share)| (1e-13..2.0).contains(share))
            .collect()
    }

    #[inline(always)]
    fn prepare(&mut self, program: &Program<'_>, point: u32, meter: &mut Meter<'_>) -> f64 {
        let weights = &program.points[point as usize].weights;
        self.column.clear();
        self.column.extend(self.rows.iter().map(|(at, reciprocal)| weights[*at] * reciprocal));
        meter.charge(60 + self.rows.len() * 3 + self.basis.tight.len() * (8 + self.rows.len() / 4));
        program.savings[point as usize] - self.basis.prepare(&self.column)
    }

    /// Pivots the earlier points back in, on the rows that they fill.
    #[inline(always)]
    fn restore(&mut self, program: &Program<'_>, earlier: &[(u32, f64)], meter: &mut Meter<'_>) -> Option<()> {
        self.basis.reset(self.rows.len());
        let mut used = vec![0.0; program.belief.len()];
        for (point, share) in earlier {
            let weights = &program.points[*point as usize].weights;
            used.iter_mut().zip(weights).for_each(|(used, weight)| *used += share * weight);
        }
        let is_full = |row: &usize| used[self.rows[*row].0] * self.rows[*row].1 > 1.0 - 1e-8;
        let mut full: Vec<usize> = (0..self.rows.len()).filter(is_full).collect();
        for (point, _) in earlier {
            let gain = self.prepare(program, *point, meter);
            let size = |at: &usize| self.basis.entering[full[*at]].abs();
            let largest = (0..full.len()).max_by(|a, b| size(a).total_cmp(&size(b))).filter(|at| size(at) > 1e-9)?;
            self.basis.pivot(full.swap_remove(largest), Some(*point), gain);
        }
        self.basis.amounts.iter().all(|amount| *amount > -1e-9).then_some(())
    }

    /// Lists the points that promise most at the present prices.
    #[inline(always)]
    fn shortlist(&mut self, program: &Program<'_>, meter: &mut Meter<'_>) {
        let (shelf, by_gain) = (&program.stock.shelf, |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0));
        self.query.clear();
        let prices =
            self.basis.tight.iter().map(|(row, dual)| (self.rows[*row].0 as u32, (dual * self.rows[*row].1) as f32));
        self.query.extend(prices);
        // Where the tolerance is finer than single precision, points that seem to gain nothing are worth a look too.
        let largest =
            self.basis.points.iter().flatten().map(|point| program.savings[*point as usize]).fold(0.0, f64::max);
        let mut floor = (program.tolerance - 3e-7 * largest) as f32;
        self.candidates.clear();
        for (block, savings) in self.savings.iter().enumerate() {
            let mut gains = shelf.products(block, &self.query);
            gains.iter_mut().zip(savings).for_each(|(gain, saving)| *gain = saving - *gain);
            for lane in lanes_above(&gains, floor).filter(|lane| savings[*lane] > 0.0) {
                self.candidates.push((gains[lane], shelf.members[block * BREADTH + lane]));
            }
            if self.candidates.len() > 4 * SHORTLIST
                || block + 1 == self.savings.len() && self.candidates.len() > SHORTLIST
            {
                meter.charge(10 * self.candidates.len());
                floor = self.candidates.select_nth_unstable_by(SHORTLIST, by_gain).1.0;
                self.candidates.truncate(SHORTLIST);
            }
        }
        self.entries.resize(self.rows.len(), [0.0; SHORTLIST]);
        for (slot, (_, point)) in self.candidates.iter().enumerate() {
            let weights = &program.points[*point as usize].weights;
            self.entries
                .iter_mut()
                .zip(&self.rows)
                .for_each(|(own, (at, reciprocal))| own[slot] = weights[*at] * reciprocal);
        }
        meter.charge(shelf.ticks(self.query.len()) + self.candidates.len() * (20 + self.rows.len()));
    }

    /// Pivots among the shortlist and the slacks, and says how often.
    #[inline(always)]
    fn improve(&mut self, program: &Program<'_>, meter: &mut Meter<'_>) -> usize {
        let mut savings = [f64::MIN; SHORTLIST];
        savings.iter_mut().zip(&self.candidates).for_each(|(own, (_, point))| *own = program.savings[*point as usize]);
        for pivots in 0..SHORTLIST {
            let mut gains = savings;
            let mut best = (program.tolerance, None, None);
            for (position, (row, dual)) in self.basis.tight.iter().enumerate() {
                gains.iter_mut().zip(&self.entries[*row]).for_each(|(gain, entry)| *gain -= dual * entry);
                // A point has about as many entries as there are tight rows, and a slack is scaled up to match.
                let gain = -dual * self.rows[*row].1.min(self.basis.tight.len() as f64);
                if gain > best.0 {
                    best = (gain, None, Some(position));
                }
            }
            for (gain, (_, point)) in gains.iter().zip(&self.candidates) {
                if *gain > best.0 {
                    best = (*gain, Some(*point), None);
                }
            }
            meter.charge(40 + 4 * self.basis.tight.len());
            let pivoted = match best {
                (_, Some(point), _) => {
                    let gain = self.prepare(program, point, meter);
                    self.basis.leaving().map(|row| {
                        self.basis.amounts[row] = self.basis.amounts[row].max(0.0);
                        self.basis.pivot(row, Some(point), gain);
                    })
                }
                (_, _, Some(position)) => {
                    meter.charge(self.rows.len() * 2 + self.basis.tight.len() * (4 + self.rows.len() / 6));
                    self.basis.release(position)
                }
                _ => None,
            };
            if pivoted.is_none() {
                return pivots;
            }
        }
        SHORTLIST
    }
}
