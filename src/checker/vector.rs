//! Sparse vectors of whole numbers, and sums of products.

use dashu_int::{DoubleWord, IBig, Sign, Word};

/// (position, entry) pairs, by increasing position.
pub(crate) type Vector = Vec<(usize, IBig)>;

pub(crate) fn mass(vector: &Vector) -> IBig {
    let mut sum = Sum::default();
    weights(vector).for_each(|weight| sum.add(weight, &IBig::ONE));
    sum.take()
}

pub(super) fn weights(vector: &Vector) -> impl Iterator<Item = &IBig> {
    vector.iter().map(|(_, weight)| weight)
}

/// The index of the item at `position`, among items whose positions increase. It takes one look if none is skipped.
pub(super) fn locate<T>(items: &[T], position: usize, position_of: impl Fn(&T) -> usize) -> Option<usize> {
    let is_dense = items.get(position).is_some_and(|item| position_of(item) == position);
    if is_dense { Some(position) } else { items.binary_search_by_key(&position, position_of).ok() }
}

pub(super) fn find<T>(vector: &[(usize, T)], position: usize) -> Option<&T> {
    locate(vector, position, |(at, _)| *at).map(|index| &vector[index].1)
}

/// The bytes in the longest of `numbers`.
pub(super) fn width<'a>(numbers: impl IntoIterator<Item = &'a IBig>) -> usize {
    numbers.into_iter().map(|number| size_of_val(number.as_sign_words().1)).max().unwrap_or(0)
}

/// A sum of products. Nearly all the time goes here, and the library would allocate for each product.
#[derive(Default)]
pub(super) struct Sum {
    positive: Part,
    negative: Part,
}

/// The products of one sign. Each array ends in a spare word, so overflow takes more terms than fit in memory.
#[derive(Default)]
struct Part {
    /// For factors of up to two words, where fixed lengths let the compiler unroll the loops.
    short: [Word; 5],
    long: Vec<Word>,
}

/// Adds x·y to `sum`, by long multiplication.
#[inline(always)]
fn multiply_into(sum: &mut [Word], x: &[Word], y: &[Word]) {
    for (shift, factor) in x.iter().enumerate() {
        let (low, high) = sum[shift..].split_at_mut(y.len());
        let mut carry = 0;
        for (word, other) in low.iter_mut().zip(y) {
            (*word, carry) = factor.carrying_mul_add(*other, *word, carry);
        }
        let mut overflowed = false;
        for word in high {
            (*word, overflowed) = word.carrying_add(std::mem::take(&mut carry), overflowed);
        }
    }
}

impl Part {
    #[inline(never)]
    fn add_long(&mut self, x: &[Word], y: &[Word]) {
        if self.long.len() <= x.len() + y.len() {
            self.long.resize(x.len() + y.len() + 1, 0);
        }
        let (shorter, longer) = if x.len() < y.len() { (x, y) } else { (y, x) };
        multiply_into(&mut self.long, shorter, longer);
    }

    fn take(&mut self) -> IBig {
        let mut total = match std::mem::take(&mut self.short) {
            [low, high, 0, 0, 0] => IBig::from(DoubleWord::from(high) << Word::BITS | DoubleWord::from(low)),
            words => IBig::from_sign_words(Sign::Positive, &words),
        };
        if !self.long.is_empty() {
            total += IBig::from_sign_words(Sign::Positive, &self.long);
            self.long.clear();
        }
        total
    }
}

impl Sum {
    /// Adds x·y.
    #[inline(always)]
    pub fn add(&mut self, x: &IBig, y: &IBig) {
        let ((x_sign, x), (y_sign, y)) = (x.as_sign_words(), y.as_sign_words());
        let part = if x_sign == y_sign { &mut self.positive } else { &mut self.negative };
        // Each arm is compiled for its own lengths.
        match (x, y) {
            ([_], [_]) => multiply_into(&mut part.short, x, y),
            ([_], [_, _]) => multiply_into(&mut part.short, x, y),
            ([_, _], [_]) => multiply_into(&mut part.short, y, x),
            ([_, _], [_, _]) => multiply_into(&mut part.short, x, y),
            _ => part.add_long(x, y),
        }
    }

    /// The total so far. The sum starts again from 0.
    pub fn take(&mut self) -> IBig {
        let (positive, negative) = (self.positive.take(), self.negative.take());
        if negative.is_zero() { positive } else { positive - negative }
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

    #[inline(always)]
    pub fn at(&mut self, position: usize) -> &mut T {
        if self.groups.get(self.index[position]).is_none_or(|(at, _)| *at != position) {
            self.index[position] = self.groups.len();
            self.groups.push((position, T::default()));
        }
        &mut self.groups[self.index[position]].1
    }

    pub fn clear(&mut self) {
        self.groups.clear();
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
