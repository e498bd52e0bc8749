//! How far a guess must move outward to be true.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::super::{Result, Room};
use super::{Bound, Setting, Side, Sink};

/// The most that any bound from `compute` lies outside its guess, for each unit of mass. It may be negative.
pub(super) fn excess(
    setting: Setting,
    side: Side,
    guesses: &[IBig],
    compute: impl FnOnce(Sink) -> Result<()>,
) -> Result<RBig> {
    let mut most: Option<(IBig, IBig)> = None;
    compute(&mut |Bound { index, above, below, mass }| {
        let (above, below) = ((above - &guesses[index] * below) * side.sign(), below * mass);
        if most.as_ref().is_none_or(|(x, y)| if below == *y { above > *x } else { &above * y > x * &below }) {
            most = Some((above, below));
        }
        setting.go_on()
    })?;
    Ok(most.map_or(RBig::ZERO, |(above, below)| RBig::from_parts_signed(above, below)))
}

/// δ (1 + γ + … + γ^(n−1)) + κγ^n, where n is `steps`.
pub(super) fn shift(setting: Setting, delta: RBig, kappa: RBig, steps: usize, room: &mut Room) -> Result<RBig> {
    let discount = setting.model.discount;
    if discount.is_one() {
        return Ok(delta * RBig::from(steps) + kappa);
    }
    // Long products need scratch space of several times their length.
    const COPIES: usize = 16;
    room.spend(COPIES, (steps / 8).saturating_mul((discount.denominator() - UBig::ONE).bit_len()))?;
    let mut power = RBig::ONE;
    for bit in (0..steps.bit_len()).rev() {
        setting.go_on()?;
        power = if steps.bit(bit) { power.sqr() * discount } else { power.sqr() };
    }
    let limit = delta / (RBig::ONE - discount);
    Ok((kappa - &limit) * power + limit)
}
