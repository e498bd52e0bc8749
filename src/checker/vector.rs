//! Sparse vectors of whole numbers, and sums of products.

use dashu_int::{IBig, Sign, Word};

/// (position, entry) pairs, by increasing position.
pub(crate) type Vector = Vec<(usize, IBig)>;

pub(crate) fn mass(vector: &Vector) -> IBig {
    vector.iter().map(|(_, weight)| weight).sum()
}

pub(super) fn find(vector: &Vector, position: usize) -> Option<&IBig> {
    vector.binary_search_by_key(&position, |(at, _)| *at).ok().map(|index| &vector[index].1)
}

/// The bytes in the longest of `numbers`.
pub(super) fn width<'a>(numbers: impl IntoIterator<Item = &'a IBig>) -> usize {
    numbers.into_iter().map(|number| size_of_val(number.as_sign_words().1)).max().unwrap_or(0)
}

/// A sum of products. Nearly all the time goes here, and the library would allocate for each product.
#[derive(Default)]
pub(super) struct Sum {
    positive: Vec<Word>,
    negative: Vec<Word>,
}

impl Sum {
    /// Adds x·y, by long multiplication.
    #[inline]
    pub fn add(&mut self, x: &IBig, y: &IBig) {
        let ((x_sign, x), (y_sign, y)) = (x.as_sign_words(), y.as_sign_words());
        let sum = if x_sign == y_sign { &mut self.positive } else { &mut self.negative };
        let (short, long) = if x.len() < y.len() { (x, y) } else { (y, x) };
        // The spare word cannot overflow: that takes more terms than fit in memory.
        if sum.len() <= short.len() + long.len() {
            sum.resize(short.len() + long.len() + 1, 0);
        }
        for (shift, factor) in short.iter().enumerate() {
            let (low, high) = sum[shift..].split_at_mut(long.len());
            let mut carry = 0;
            for (word, other) in low.iter_mut().zip(long) {
                (*word, carry) = factor.carrying_mul_add(*other, *word, carry);
            }
            for word in high {
                let overflowed;
                (*word, overflowed) = word.overflowing_add(carry);
                if !overflowed {
                    break;
                }
                carry = 1;
            }
        }
    }

    /// The total so far. The sum starts again from 0.
    pub fn take(&mut self) -> IBig {
        let part = |sign, words: &mut Vec<Word>| {
            while words.pop_if(|word| *word == 0).is_some() {}
            let part = IBig::from_sign_words(sign, words);
            words.clear();
            part
        };
        let positive = part(Sign::Positive, &mut self.positive);
        if self.negative.is_empty() { positive } else { positive + part(Sign::Negative, &mut self.negative) }
    }

    pub fn dot(&mut self, belief: &Vector, values: &[IBig]) -> IBig {
        belief.iter().for_each(|(state, weight)| self.add(weight, &values[*state]));
        self.take()
    }
}

/// Items gathered by position, in time that depends only on the positions used.
pub(super) struct Groups<T> {
    /// For each position, its index in `groups`, or else any number.
    index: Vec<usize>,
    groups: Vec<(usize, T)>,
}

impl<T: Default> Groups<T> {
    pub fn new(positions: usize) -> Self {
        Self { index: vec![0; positions], groups: Vec::new() }
    }

    #[inline]
    pub fn at(&mut self, position: usize) -> &mut T {
        if self.groups.get(self.index[position]).is_none_or(|(at, _)| *at != position) {
            self.index[position] = self.groups.len();
            self.groups.push((position, T::default()));
        }
        &mut self.groups[self.index[position]].1
    }

    /// Removes every group, by increasing position.
    pub fn drain(&mut self) -> impl Iterator<Item = (usize, T)> {
        self.groups.sort_unstable_by_key(|(position, _)| *position);
        self.groups.drain(..)
    }
}

impl Groups<Sum> {
    pub fn totals(&mut self) -> Vector {
        self.drain().map(|(position, mut sum)| (position, sum.take())).collect()
    }
}
