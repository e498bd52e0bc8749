//! Proves a plan optimal at a belief that is a mixture of beliefs where it is already proved optimal.
//!
//! The loss is concave and the plan's loss is linear, so they agree on the whole hull of the points where they agree.
//! This is what tames a model whose optimal policy reaches exponentially many beliefs with only a few plans. Floats
//! propose the mixture and whole numbers confirm it, so a hull that is too thin for floats is merely missed.

use dashu_base::{Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::node::Node;
use super::packing::Problem;
use super::{Bounds, Search};
use crate::model::Belief;
use crate::solver::float::dot;
use crate::solver::lanes::{Vectors, WIDTH};
use crate::solver::store::integers::words;
use crate::solver::store::memo::Entries;
use crate::solver::term::Multiplier;

/// The share of the belief that the floats must fill before whole numbers are tried.
const NEARLY_ALL: f64 = 1.0 - 1e-11;

impl Search<'_> {
    pub(super) fn solve_by_hull(&mut self, node: &Node<'_>) -> Option<Bounds> {
        let memo = &node.view.memo;
        if node.faint || !memo.is_worth_trying(&memo.hulls) {
            return None;
        }
        let start = self.meter.ticks();
        let found = self.find_hull(node, &*memo.read()?);
        memo.hulls.ticks.add(self.meter.ticks() - start);
        memo.hulls.hits.add(found.is_some().into());
        found
    }

    fn find_hull(&mut self, node: &Node<'_>, known: &Entries) -> Option<Bounds> {
        let (store, length) = (self.store, node.weights.len());
        self.meter.charge(known.cones.len() * 4);
        let cones = known.cones.iter().filter(|(_, members)| members.len() > 1);
        let losses = cones.map(|(plan, members)| {
            self.meter.charge(10 + length);
            (dot(store.plan_losses(*plan, &mut self.meter), node.weights), *plan, members)
        });
        let (loss, plan, members) = losses.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let mut points = Vectors::zeros(members.len(), length);
        self.meter.charge(2 * members.len() * length);
        for (state, weight) in node.weights.iter().enumerate() {
            let (mut least, mut most) = (f64::INFINITY, 0.0f64);
            for (column, member) in members.iter().enumerate() {
                let entry = known.points.get(*member as usize, state);
                points.set(column, state, entry);
                (least, most) = (least.min(entry), most.max(entry));
            }
            if *weight < least * NEARLY_ALL || *weight * NEARLY_ALL > most {
                return None;
            }
        }
        let (values, base) = (vec![[1.0; WIDTH]; points.blocks()], vec![0.0; length]);
        let problem = Problem {
            belief: node.weights,
            points: &points,
            first_block: 0,
            values: &values,
            base: &base,
            wanted: NEARLY_ALL,
            finish: true,
        };
        if self.pack(&problem) < NEARLY_ALL {
            return None;
        }

        let used = self.packing.shares().map(|(column, _)| Some(&known.entries[*members.get(column)? as usize]));
        let used = used.collect::<Option<Vec<_>>>()?;
        let corners = used.iter().map(|entry| entry.belief.as_ref()).collect::<Option<Vec<_>>>()?;
        let belief = self.belief(node);
        let size = used.len() * words(belief.total());
        self.meter.charge(length * used.len().pow(2) * (30 + size * size / 4));
        let multipliers = mixture(&corners, belief)?;
        let parts = used.iter().zip(multipliers).filter(|(_, multiplier)| !multiplier.is_zero());
        let term =
            self.record_cover(|| lowest_terms(parts.map(|(entry, multiplier)| (entry.lemma, multiplier)).collect()));
        Some(Bounds { lower: store.rounding.below(loss), upper: store.rounding.above(loss), plan, term })
    }
}

/// Multipliers, none negative, under which `corners` add up to a positive multiple of `belief`.
///
/// Fraction-free elimination (Bareiss, 1968): every division is exact. `None` also when the corners are dependent.
fn mixture(corners: &[&Belief], belief: &Belief) -> Option<Vec<UBig>> {
    let row = |state: usize| {
        corners.iter().chain([&belief]).map(|column| IBig::from(column.weights()[state].1.clone())).collect()
    };
    let mut rows: Vec<Vec<IBig>> = (0..belief.weights().len()).map(row).collect();
    let (count, mut previous) = (corners.len(), IBig::ONE);
    for column in 0..count {
        let found = (column..rows.len()).find(|row| !rows[*row][column].is_zero())?;
        rows.swap(column, found);
        let (done, rest) = rows.split_at_mut(column + 1);
        let pivot = &done[column];
        for row in rest {
            for at in column + 1..=count {
                row[at] = (&row[at] * &pivot[column] - &row[column] * &pivot[at]) / &previous;
            }
        }
        previous = pivot[column].clone();
    }
    if rows[count..].iter().any(|row| !row[count].is_zero()) {
        return None;
    }
    // Each unknown times the determinant is a whole number.
    let mut scaled = vec![IBig::ZERO; count];
    for (column, row) in rows[..count].iter().enumerate().rev() {
        let known: IBig = (column + 1..count).map(|at| &row[at] * &scaled[at]).sum();
        scaled[column] = (&row[count] * &previous - known) / &row[column];
    }
    let agrees = |sign: Sign| sign == previous.sign();
    scaled
        .into_iter()
        .map(|amount| (amount.is_zero() || agrees(amount.sign())).then(|| amount.unsigned_abs()))
        .collect()
}

fn lowest_terms(parts: Vec<(u32, UBig)>) -> Box<[(u32, Multiplier)]> {
    let divisor = parts.iter().fold(UBig::ZERO, |divisor, (_, multiplier)| divisor.gcd(multiplier));
    parts.into_iter().map(|(lemma, multiplier)| (lemma, Multiplier::Whole(multiplier / &divisor))).collect()
}
