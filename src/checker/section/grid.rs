//! A backup's arithmetic: whole numbers, with every division rounded outward.
//!
//! So a backup is sound on any grid. On an exact grid the units are so fine that no division leaves a remainder.

use dashu_base::{BitTest, DivRem, Sign, UnsignedAbs};
use dashu_int::IBig;

use super::super::stage::{Scaled, common_multiple};
use super::super::vector::mass;
use super::super::{Result, Room};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in super::super) enum Side {
    Lower,
    Upper,
}

impl Side {
    /// The outward direction.
    pub(super) fn sign(self) -> Sign {
        if self == Self::Upper { Sign::Positive } else { Sign::Negative }
    }

    /// `above` / `below`, rounded outward. `below` is positive.
    pub(super) fn divide(self, above: IBig, below: &IBig) -> IBig {
        if below.is_one() {
            return above;
        }
        let (toward_zero, remainder) = above.div_rem(below);
        let fell_short = !remainder.is_zero() && remainder.sign() == self.sign();
        if fell_short { toward_zero + IBig::ONE * self.sign() } else { toward_zero }
    }
}

/// A backup takes whole numbers over some scale, and computes in units that are `finer` times smaller.
pub(super) struct Grid<'m> {
    model: &'m Scaled<'m>,
    pub side: Side,
    pub finer: IBig,
    /// The finer units in 1.
    one: IBig,
    is_exact: bool,
}

impl<'m> Grid<'m> {
    pub fn rounded(model: &'m Scaled, side: Side, scale: &IBig) -> Self {
        Self { model, side, finer: IBig::ONE, one: scale.clone(), is_exact: false }
    }

    /// A discounted sum can be divided by any of `divisors`, and the result again by the mass of any Z row.
    pub fn exact<'a>(
        model: &'m Scaled,
        side: Side,
        scale: &IBig,
        divisors: impl Iterator<Item = &'a IBig>,
        mut room: Room,
    ) -> Result<Self> {
        let divisors = divisors.cloned().chain([model.transitions.denominator.clone()]);
        let future = common_multiple(divisors, 1, &mut room)? * model.discount.denominator();
        let finer = common_multiple([future, model.denominator.clone()].into_iter(), 1, &mut room)?;
        let finer = finer * &model.emissions.denominator;
        Ok(Self { model, side, one: scale * &finer, finer, is_exact: true })
    }

    /// How much finer again the units must be, for one sum that has `divisors` of its own.
    pub fn refinement<'a>(&self, divisors: impl Iterator<Item = &'a IBig>, mut room: Room) -> Result<IBig> {
        if self.is_exact { common_multiple(divisors.cloned(), 1, &mut room) } else { Ok(IBig::ONE) }
    }

    /// R(state, action), in the finer units.
    pub fn gain(&self, action: usize, state: usize) -> IBig {
        self.side.divide(&self.model.gains[action][state] * &self.one, &self.model.denominator)
    }

    /// γ × `above` / `below`.
    pub fn discounted(&self, above: IBig, below: &IBig) -> IBig {
        let discount = self.model.discount;
        self.side.divide(above * discount.numerator(), &(below * discount.denominator()))
    }
}

/// A scale at which a backup on the rounded grid stays within the format's allowance.
///
/// For each unit of mass, less than one unit is lost to each of: the bounds at 0 steps, R, T, an entry, and the move at
/// each branch. Dividing by a Z row's mass loses less than one for each unit of that mass.
pub(super) fn scale_of_steps(model: &Scaled) -> IBig {
    const ALLOWANCE_BITS: usize = 56;
    let heaviest = model.emissions.rows.iter().flatten().map(mass).max().unwrap_or_default();
    let lost = heaviest + IBig::from(model.observations + 4);
    let greatest = model.gains.iter().chain(&model.terminal).flatten().map(UnsignedAbs::unsigned_abs).max();
    // If every gain is 0 then so is every bound, and nothing is rounded.
    let greatest = IBig::from(greatest.unwrap_or_default()).max(IBig::ONE);
    IBig::ONE << (((lost * &model.denominator) << ALLOWANCE_BITS) / greatest).bit_len()
}
