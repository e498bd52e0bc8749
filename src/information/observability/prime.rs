//! Arithmetic modulo primes just below 2^64.

use dashu_int::UBig;
use num_modular::{ModularUnaryOps, Normalized2by1Divisor, Reducer, Vanilla};
use num_prime::nt_funcs::is_prime64;

/// A modulus, with the reciprocal that reduces a product without dividing. Residues are always below it.
#[derive(Debug, Clone, Copy)]
pub struct Prime(u64, Normalized2by1Divisor<u64>);

impl Prime {
    /// Every prime of 64 bits, largest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let primes = (1 << 63..=u64::MAX).rev().filter(|candidate| is_prime64(*candidate));
        primes.map(|prime| Self(prime, Normalized2by1Divisor::<u64>::new(prime)))
    }

    pub fn get(self) -> u64 {
        self.0
    }

    pub fn reduce(self, number: &UBig) -> u64 {
        number % self.0
    }

    pub fn plus(self, a: u64, b: u64) -> u64 {
        Vanilla::<u64>::new(&self.0).add(&a, &b)
    }

    pub fn negated(self, a: u64) -> u64 {
        Vanilla::<u64>::new(&self.0).neg(a)
    }

    pub fn times(self, a: u64, b: u64) -> u64 {
        self.1.div_rem_2by1(u128::from(a) * u128::from(b)).1
    }

    pub fn inverse(self, a: u64) -> u64 {
        a.invm(&self.0).expect("only residues that are not zero are inverted")
    }
}
