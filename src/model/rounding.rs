//! The rule for probability rows that were rounded when they were written.
//!
//! Float noise is removed first. A row that then sums to 1 is taken as it is. Otherwise, with δ = |sum − 1|:
//! 1. if δ > 10⁻⁵ the row is refused;
//! 2. if the simplest fractions within max(δ, 10⁻¹⁵) of the entries sum to 1, they are taken;
//! 3. otherwise the row is divided by its sum.

use std::ops::{Add, Div, Mul, Sub};

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;

use super::limits::{Size, flat_bytes};
use super::repairs::{Repairs, distance};
use super::{Distribution, Index};
use crate::error::{Error, Result, excerpt};
use crate::number::{Exact, Literal, MAX_DIGITS, is_too_long, power_of_ten, spell, to_float};

/// Probabilities as written, by position. No position stands twice.
pub(crate) type Row = [(u32, Literal)];

/// Applies the rules to the numbers of one model, and counts their repairs and their size.
#[derive(Debug, Clone, Default)]
pub(crate) struct RowRule {
    strict: bool,
    /// Whether float noise is left in.
    pub as_written: bool,
    pub repairs: Repairs,
    size: Size,
}

impl RowRule {
    pub fn new(strict: bool) -> Self {
        Self { strict, as_written: strict, ..Self::default() }
    }

    /// The same rule for a file that may be one of evpo's exports, whose every digit is meant.
    pub fn for_file(strict: bool, is_export: bool) -> Self {
        Self { as_written: strict || is_export, ..Self::new(strict) }
    }

    /// Counts the memory of a flat model's names and pairs, so that its entries must fit beside them.
    pub fn reserve(&mut self, states: usize, actions: usize, observations: usize) -> Result<()> {
        self.size.hold(flat_bytes(states, actions, observations))
    }

    /// What a number outside any row stands for, such as a reward.
    #[inline]
    pub fn number(&mut self, number: Literal) -> Literal {
        if self.as_written { number } else { self.repairs.cleaned(number) }
    }

    /// The distribution that `row` stands for. `subject` names the row, as in "the start belief".
    pub fn apply<I: Index>(&mut self, row: &Row, subject: impl Fn() -> String) -> Result<Distribution<I>> {
        if self.as_written || row.iter().all(|(_, number)| number.without_noise().is_none()) {
            return self.normalise(row, subject);
        }
        let cleaned: Vec<_> =
            row.iter().map(|(at, number)| (*at, number.without_noise().unwrap_or(number.clone()))).collect();
        let before = self.repairs.clone();
        let distribution = self.normalise::<I>(&cleaned, subject)?;
        // The row counts once, and its changes are from what was written, whichever rules made them.
        self.repairs = Repairs { rows: before.rows + 1, ..before };
        for (at, number) in row {
            let weight = distribution.weight(I::new(*at as usize)).cloned().unwrap_or_default();
            self.repairs.note_move(&number.parts(), (&weight, distribution.total()));
        }
        Ok(distribution)
    }

    fn normalise<I: Index>(&mut self, row: &Row, subject: impl Fn() -> String) -> Result<Distribution<I>> {
        let fault = |fault: String| Error::new(format!("{} {fault}", subject()));
        if let Some((_, negative)) = row.iter().find(|(_, number)| number.is_negative()) {
            return Err(fault(format!("has the negative probability {}", excerpt(&spell(&negative.exact())))));
        }
        let written = || row.iter().filter(|(_, number)| !number.is_zero());
        let scale = bounded_denominator(written().map(|(_, number)| number.parts().1))?;
        self.size.add_over(written().count(), &scale)?;
        let mut weights = Vec::with_capacity(written().count());
        weights.extend(written().map(|(at, number)| {
            let (above, below) = number.parts();
            (I::new(*at as usize), if below == scale { above } else { above * (&scale / below) })
        }));
        let sum: UBig = weights.iter().map(|(_, weight)| weight).sum();
        if sum != scale && !sum.is_zero() {
            let gap = distance(&sum, &scale);
            let shown = || show_sum(&Exact::from_parts(sum.clone().into(), scale.clone()));
            if &gap * power_of_ten(5) > scale {
                return Err(fault(format!("sums to {}, not 1", shown()))
                    .with_help("correct the row; only a sum within 0.00001 of 1 is put down to rounding"));
            }
            if self.strict {
                return Err(fault(format!("sums to {}, not exactly 1", shown()))
                    .with_help("write exact fractions such as 1/3, or turn strict mode off to have the row repaired"));
            }
            self.repair(&mut weights, &scale, &sum, gap)?;
        }
        Distribution::from_weights(weights)
            .ok_or_else(|| fault("is missing or has no mass".to_owned()).with_help("give probabilities that sum to 1"))
    }

    /// Steps 2 and 3, on a row of `weights` / `scale` whose `sum` misses `scale` by `gap`.
    fn repair<I>(&mut self, weights: &mut [(I, UBig)], scale: &UBig, sum: &UBig, gap: UBig) -> Result<()> {
        self.repairs.rows += 1;
        let fractions = simplest_fractions(weights, scale, &gap).filter(|fractions| may_sum_to_one(fractions));
        let common = bounded_denominator(fractions.iter().flatten().map(|(_, below)| below.clone()))?;
        let scaled = |(above, below): &(UBig, UBig)| above * (&common / below);
        let Some(fractions) = fractions.filter(|fractions| fractions.iter().map(scaled).sum::<UBig>() == common) else {
            let largest = weights.iter().map(|(_, weight)| weight).max().unwrap_or(sum);
            self.repairs.note_change(largest * gap, sum * scale);
            return Ok(());
        };
        if common.bit_len() > scale.bit_len().max(128) {
            self.size.add_over(weights.len(), &common)?;
        }
        for ((_, weight), fraction) in weights.iter_mut().zip(&fractions) {
            self.repairs.note_move(fraction, (weight, scale));
            *weight = scaled(fraction);
        }
        Ok(())
    }
}

fn show_sum(sum: &Exact) -> String {
    let exact = spell(sum);
    if exact.len() <= 42 { exact } else { format!("about {:?}", to_float(sum)) }
}

/// The least common multiple, unless it is too long to write in a file.
pub(crate) fn bounded_denominator(denominators: impl IntoIterator<Item = UBig>) -> Result<UBig> {
    let mut common = UBig::ONE;
    for denominator in denominators {
        if common != denominator && !(&common % &denominator).is_zero() {
            common = &denominator / (&common).gcd(&denominator) * common;
            if is_too_long(&common) {
                return Err(Error::new(format!("a row's common denominator is past the limit of {MAX_DIGITS} digits")));
            }
        }
    }
    Ok(common)
}

/// Each entry's simplest neighbour as (numerator, denominator), unless some entry is within reach of 0.
fn simplest_fractions<I>(weights: &[(I, UBig)], scale: &UBig, gap: &UBig) -> Option<Vec<(UBig, UBig)>> {
    let floor = power_of_ten(15);
    // The reach is max(δ, 10⁻¹⁵), over the denominator `scale` × `stretch`.
    let (reach, stretch) = if gap * &floor >= *scale { (gap, UBig::ONE) } else { (scale, floor) };
    let below = scale * &stretch;
    let simplest = |(_, weight): &(I, UBig)| {
        let centre = weight * &stretch;
        (centre > *reach).then(|| simplest_between(&centre - reach, centre + reach, &below))
    };
    weights.iter().map(simplest).collect()
}

/// False only if the sum is not 1. Working modulo a prime spares unrelated fractions their huge common denominator.
fn may_sum_to_one(fractions: &[(UBig, UBig)]) -> bool {
    const PRIME: u64 = (1 << 31) - 1;
    let (above, below) = fractions.iter().fold((0, 1), |(above, below), fraction| {
        let (top, bottom) = (&fraction.0 % PRIME, &fraction.1 % PRIME);
        ((above * bottom + top * below) % PRIME, below * bottom % PRIME)
    });
    above == below
}

/// The fraction of least denominator in [`low`, `high`] / `below`.
fn simplest_between(low: UBig, high: UBig, below: &UBig) -> (UBig, UBig) {
    let (Ok(low), Ok(high), Ok(below)) = (u128::try_from(&low), u128::try_from(&high), u128::try_from(below)) else {
        return shared_convergent::<UBig>(low, high, below.clone());
    };
    let (above, below) = shared_convergent::<u128>(low, high, below);
    (above.into(), below.into())
}

/// Follows the continued fractions of the two ends until they part. No number grows past the arguments.
fn shared_convergent<N: Clone + Ord + From<u8>>(low: N, high: N, below: N) -> (N, N)
where
    for<'a> &'a N: Add<Output = N> + Sub<Output = N> + Mul<Output = N> + Div<Output = N>,
{
    let (zero, one) = (N::from(0), N::from(1));
    let (mut low, mut high) = ((low, below.clone()), (high, below));
    let (mut last, mut before) = ((one.clone(), zero.clone()), (zero.clone(), one.clone()));
    loop {
        let whole = &low.0 / &low.1;
        let (low_rest, high_rest) = (&low.0 - &(&whole * &low.1), &high.0 - &(&whole * &high.1));
        let parted = low_rest == zero || high_rest >= high.1;
        let term = if parted && low_rest != zero { &whole + &one } else { whole };
        let next = (&(&term * &last.0) + &before.0, &(&term * &last.1) + &before.1);
        if parted {
            return next;
        }
        (before, last) = (last, next);
        (low, high) = ((high.1, high_rest), (low.1, low_rest));
    }
}
