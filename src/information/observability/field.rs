//! The two fields in which ranks are taken: the rationals, and the integers modulo a prime.

use dashu_int::UBig;

use crate::information::heap_bytes;
use crate::number::Exact;

pub trait Field: Clone {
    const ZERO: Self;
    const ONE: Self;
    /// `None` if the denominator is zero in this field.
    fn ratio(numerator: &UBig, denominator: &UBig) -> Option<Self>;
    fn is_zero(&self) -> bool;
    fn times(&self, other: &Self) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn negated(&self) -> Self;
    /// Only for a number that is not zero.
    fn inverse(&self) -> Self;
    /// The units of work in one operation with this number.
    fn work(&self) -> usize;
    fn heap_bytes(&self) -> usize;
}

impl Field for Exact {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn ratio(numerator: &UBig, denominator: &UBig) -> Option<Self> {
        Some(Self::from_parts(numerator.clone().into(), denominator.clone()))
    }

    fn is_zero(&self) -> bool {
        self.is_zero()
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn negated(&self) -> Self {
        -self
    }

    fn inverse(&self) -> Self {
        Self::ONE / self
    }

    fn work(&self) -> usize {
        let words = self.numerator().as_sign_words().1.len() + self.denominator().as_words().len();
        2 * words + words * words / 8
    }

    fn heap_bytes(&self) -> usize {
        heap_bytes(self.numerator().as_sign_words().1.len()) + heap_bytes(self.denominator().as_words().len())
    }
}

/// A Mersenne prime, so that reducing needs no division.
pub const PRIME: u64 = (1 << 61) - 1;

/// A residue, always below [`PRIME`].
#[derive(Clone, Copy)]
pub struct Modular(u64);

impl Modular {
    fn below_twice_the_prime(number: u64) -> Self {
        Self(if number >= PRIME { number - PRIME } else { number })
    }
}

impl Field for Modular {
    const ZERO: Self = Self(0);
    const ONE: Self = Self(1);

    fn ratio(numerator: &UBig, denominator: &UBig) -> Option<Self> {
        let denominator = Self(denominator % PRIME);
        (!denominator.is_zero()).then(|| Self(numerator % PRIME).times(&denominator.inverse()))
    }

    fn is_zero(&self) -> bool {
        self.0 == 0
    }

    fn times(&self, other: &Self) -> Self {
        let product = u128::from(self.0) * u128::from(other.0);
        Self::below_twice_the_prime((product as u64 & PRIME) + (product >> 61) as u64)
    }

    fn plus(&self, other: &Self) -> Self {
        Self::below_twice_the_prime(self.0 + other.0)
    }

    fn negated(&self) -> Self {
        Self::below_twice_the_prime(PRIME - self.0)
    }

    /// By Fermat's little theorem.
    fn inverse(&self) -> Self {
        if self.0 == 1 {
            return *self;
        }
        (0..61).rev().fold(Self::ONE, |power, bit| {
            let squared = power.times(&power);
            if (PRIME - 2) >> bit & 1 == 1 { squared.times(self) } else { squared }
        })
    }

    fn work(&self) -> usize {
        1
    }

    fn heap_bytes(&self) -> usize {
        0
    }
}
