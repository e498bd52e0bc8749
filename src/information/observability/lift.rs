//! Proves that a rank found modulo primes is not too low.
//!
//! Say the span has the same r pivots modulo each prime, and let U be its reduced rows modulo M, the primes' product.
//! Take any d > 0, let N be the least residues of d·U, and let H bound d and |N|. A likelihood vector v, scaled to
//! integers of at most B, satisfies d·v_j ≡ Σ_pivots v_i·N_ij (mod M) at every other position j. If (r + 1)·H·B < M,
//! the two sides are equal. Then r entries determine every such vector, and the rank is at most r.
//!
//! Rational reconstruction finds a good d once M is about the square of the true rows' common denominator.

use dashu_base::{BitTest, DivRem};
use dashu_int::UBig;

use super::prime::Prime;
use super::span::Span;
use crate::budget::{Budget, Stop};

/// One span's reduced rows, modulo several primes.
pub struct Lift {
    /// Each row's pivot and number of entries, and the positions of all those entries.
    shape: (Vec<(u32, usize)>, Vec<u32>),
    /// Indexed `[prime][entry]`.
    residues: Vec<(Prime, Vec<u64>)>,
}

impl Lift {
    pub fn new(prime: Prime, span: &Span) -> Self {
        let rows = span.rows().iter().map(|(pivot, rest)| (*pivot, rest.len())).collect();
        let (positions, residues) = span.rows().iter().flat_map(|(_, rest)| rest.iter().copied()).unzip();
        Self { shape: (rows, positions), residues: vec![(prime, residues)] }
    }

    /// Takes in the same span modulo another prime. `false` if its shape differs, because some prime was unlucky.
    pub fn absorb(&mut self, other: Self) -> bool {
        self.residues.extend(other.residues);
        self.shape == other.shape
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.shape.0[..])
            + self.shape.1.len() * (size_of::<u32>() + self.residues.len() * size_of::<u64>())
    }

    /// Whether the primes so far prove the rank, for vectors with B ≤ 2^`scale_bits`.
    pub fn is_proof(&self, scale_bits: usize, budget: &Budget) -> Result<bool, Stop> {
        let modulus: UBig = self.residues.iter().map(|(prime, _)| UBig::from(prime.get())).product();
        let Some(most_bits) = modulus.bit_len().checked_sub(scale_bits + (self.shape.0.len() + 1).bit_len() + 2) else {
            return Ok(false);
        };
        // By the Chinese remainder theorem: each of these is 1 modulo its own prime, and 0 modulo the others.
        let unit = |(prime, _): &(Prime, _)| {
            let others = &modulus / prime.get();
            prime.inverse(prime.reduce(&others)) * others
        };
        let units: Vec<UBig> = self.residues.iter().map(unit).collect();
        let short_bits = (modulus.bit_len() - 2) / 2;
        let (mut denominator, mut height) = (UBig::ONE, UBig::ONE);
        for entry in 0..self.shape.1.len() {
            budget.spend(units.len() * (1 + units.len() / 16))?;
            let combined: UBig = self.residues.iter().zip(&units).map(|((_, all), unit)| unit * all[entry]).sum();
            let (numerator, factor) = reconstruct(combined * &denominator % &modulus, &modulus, short_bits);
            if !factor.is_one() {
                denominator *= &factor;
                height *= factor;
            }
            height = height.max(numerator);
            if height.bit_len() > most_bits.min(short_bits) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Some (n, e) with n ≡ ±e·`residue`, e > 0 and n of at most `bits` bits, by Euclid's algorithm (Wang, 1981).
fn reconstruct(residue: UBig, modulus: &UBig, bits: usize) -> (UBig, UBig) {
    let (mut previous, mut current) = ((modulus.clone(), UBig::ZERO), (residue, UBig::ONE));
    while current.0.bit_len() > bits {
        let (quotient, remainder) = previous.0.div_rem(&current.0);
        // The signs alternate, so the magnitudes add.
        let next = (remainder, previous.1 + quotient * &current.1);
        previous = std::mem::replace(&mut current, next);
    }
    current
}
