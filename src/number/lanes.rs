//! Products of one belief with eight vectors at a time. Every instruction set does the same operations in the same
//! order, so results are the same on every machine.

use super::float::lesser;

pub const WIDTH: usize = 8;

/// One state's entry in eight vectors.
pub type Lanes = [f64; WIDTH];

/// Fills lanes that hold no vector. Real costs are at most 1, so such a lane is never the least.
const UNUSED: f64 = 1e30;

#[inline(always)]
pub fn add_scaled(sum: &mut Lanes, weight: f64, lanes: &Lanes) {
    *sum = std::array::from_fn(|lane| sum[lane] + weight * lanes[lane]);
}

#[inline(always)]
pub fn least(lanes: &Lanes) -> f64 {
    let half: [f64; 4] = std::array::from_fn(|lane| lesser(lanes[lane], lanes[lane + 4]));
    lesser(lesser(half[0], half[2]), lesser(half[1], half[3]))
}

/// The least value in any block, and the first position that has it.
#[inline(always)]
pub fn least_of(blocks: usize, block: impl Fn(usize) -> Lanes) -> (f64, usize) {
    let mut best = (f64::INFINITY, 0);
    for index in 0..blocks {
        let lanes = block(index);
        let value = least(&lanes);
        if value < best.0 {
            let equal = (0..WIDTH).fold(0u32, |mask, lane| mask | u32::from(lanes[lane] == value) << lane);
            best = (value, index * WIDTH + equal.trailing_zeros() as usize);
        }
    }
    best
}

/// A list of vectors of one length, stored eight abreast.
#[derive(Clone, Default)]
pub struct Vectors {
    length: usize,
    pub count: usize,
    /// Indexed `[block × length + entry]`.
    pub lanes: Vec<Lanes>,
}

impl Vectors {
    /// `count` vectors of `length` entries, each `entry(vector, position)`.
    pub fn new(count: usize, length: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut all = Self { length, count, lanes: vec![[UNUSED; WIDTH]; count.div_ceil(WIDTH) * length] };
        (0..count).for_each(|vector| (0..length).for_each(|at| all.set(vector, at, entry(vector, at))));
        all
    }

    /// Replaces a vector, or adds one when `vector` is the count.
    pub fn put(&mut self, vector: usize, values: &[f64]) {
        (self.length, self.count) = (values.len(), self.count.max(vector + 1));
        self.lanes.resize(self.blocks() * self.length, [UNUSED; WIDTH]);
        values.iter().enumerate().for_each(|(at, value)| self.set(vector, at, *value));
    }

    pub fn blocks(&self) -> usize {
        self.count.div_ceil(WIDTH)
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> &[Lanes] {
        &self.lanes[block * self.length..][..self.length]
    }

    pub fn get(&self, vector: usize, at: usize) -> f64 {
        self.lanes[vector / WIDTH * self.length + at][vector % WIDTH]
    }

    pub fn set(&mut self, vector: usize, at: usize, value: f64) {
        self.lanes[vector / WIDTH * self.length + at][vector % WIDTH] = value;
    }

    /// The least value that any vector has at one position.
    pub fn least_entry(&self, at: usize) -> f64 {
        (0..self.blocks()).map(|block| least(&self.block(block)[at])).fold(f64::INFINITY, lesser)
    }

    /// The products of one block's vectors with `weights`, of which the i-th stands at `position(i)`.
    #[inline(always)]
    pub fn products(&self, block: usize, weights: &[f64], position: impl Fn(usize) -> usize) -> Lanes {
        // Two running sums hide the latency of addition.
        let (lanes, (pairs, last)) = (self.block(block), weights.as_chunks::<2>());
        let (mut even, mut odd) = ([0.0; WIDTH], [0.0; WIDTH]);
        for (pair, weights) in pairs.iter().enumerate() {
            add_scaled(&mut even, weights[0], &lanes[position(2 * pair)]);
            add_scaled(&mut odd, weights[1], &lanes[position(2 * pair + 1)]);
        }
        if let [weight] = last {
            add_scaled(&mut even, *weight, &lanes[position(weights.len() - 1)]);
        }
        std::array::from_fn(|lane| even[lane] + odd[lane])
    }

    /// The least product with `weights` that stand at `states`, and its vector.
    #[inline(always)]
    pub fn least_product(&self, states: &[u32], weights: &[f64]) -> (f64, usize) {
        let states = &states[..weights.len()];
        least_of(
            self.blocks(),
            #[inline(always)]
            |block| self.products(block, weights, |at| states[at] as usize),
        )
    }
}
