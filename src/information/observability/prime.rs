//! Arithmetic modulo primes just below 2^61.

use dashu_int::UBig;

const BITS: u32 = 61;
const LOW_BITS: u64 = (1 << BITS) - 1;

/// A modulus 2^61 − c with c < 2^29, so that reducing needs no division. Residues are always below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Prime(u64);

impl Prime {
    /// Every such prime, largest first. There are over twelve million.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..1 << 29).step_by(2).map(|c| Self((1 << BITS) - c)).filter(|candidate| candidate.is_prime())
    }

    pub fn get(self) -> u64 {
        self.0
    }

    pub fn reduce(self, number: &UBig) -> u64 {
        number % self.0
    }

    pub fn plus(self, a: u64, b: u64) -> u64 {
        let sum = a + b;
        sum.min(sum.wrapping_sub(self.0))
    }

    pub fn negated(self, a: u64) -> u64 {
        self.plus(self.0 - a, 0)
    }

    /// Twice replaces 2^61 by c, which leaves less than twice the modulus.
    pub fn times(self, a: u64, b: u64) -> u64 {
        let c = (1 << BITS) - self.0;
        let product = u128::from(a) * u128::from(b);
        let folded = u128::from((product >> BITS) as u64) * u128::from(c) + u128::from(product as u64 & LOW_BITS);
        self.plus((folded >> BITS) as u64 * c, folded as u64 & LOW_BITS)
    }

    /// By Fermat's little theorem, for a residue that is not zero.
    pub fn inverse(self, a: u64) -> u64 {
        if a == 1 { 1 } else { self.power(a, self.0 - 2) }
    }

    fn power(self, base: u64, exponent: u64) -> u64 {
        (0..BITS).rev().fold(1, |power, bit| {
            let squared = self.times(power, power);
            if exponent >> bit & 1 == 1 { self.times(squared, base) } else { squared }
        })
    }

    /// Miller-Rabin, which these bases make certain below 2^64.
    fn is_prime(self) -> bool {
        let twos = (self.0 - 1).trailing_zeros();
        [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37].into_iter().all(|base| {
            let first = self.power(base, (self.0 - 1) >> twos);
            let squares = std::iter::successors(Some(first), |x| Some(self.times(*x, *x)));
            first == 1 || squares.take(twos as usize).any(|x| x == self.0 - 1)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_primes_are_the_known_ones() {
        let offsets: Vec<u64> = Prime::all().take(10).map(|prime| (1 << 61) - prime.get()).collect();
        assert_eq!(offsets, [1, 31, 45, 229, 259, 283, 339, 391, 403, 465]);
    }

    #[test]
    fn products_are_right_at_the_extremes() {
        for modulus in [(1 << 61) - 1, (1 << 61) - (1 << 29) + 1] {
            let residues = [0, 1, 2, 1 << 32, 0x0123_4567_89ab_cdef, modulus / 2, modulus - 2, modulus - 1];
            for (a, b) in itertools::iproduct!(residues, residues) {
                assert_eq!(u128::from(Prime(modulus).times(a, b)), u128::from(a) * u128::from(b) % u128::from(modulus));
            }
        }
    }
}
