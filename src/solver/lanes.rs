//! Products of one belief with eight vectors at a time.
//!
//! Every instruction set does the same operations in the same order, so results are the same on every machine.

pub const WIDTH: usize = 8;

/// One state's entry in eight vectors.
pub type Lanes = [f64; WIDTH];

/// Fills lanes that hold no vector. Real losses are at most 1, so such a lane is never the least.
pub const UNUSED: f64 = 1e30;

#[inline(always)]
pub fn add_scaled(sum: &mut Lanes, weight: f64, lanes: &Lanes) {
    *sum = std::array::from_fn(|lane| sum[lane] + weight * lanes[lane]);
}

/// Σ weight × lanes. Two running sums hide the latency of addition.
#[inline(always)]
pub fn weighted_sum<'a>(weights: &[f64], lanes: impl Fn(usize) -> &'a Lanes) -> Lanes {
    let (mut even, mut odd) = ([0.0; WIDTH], [0.0; WIDTH]);
    let (pairs, last) = weights.as_chunks::<2>();
    for (pair, weights) in pairs.iter().enumerate() {
        add_scaled(&mut even, weights[0], lanes(2 * pair));
        add_scaled(&mut odd, weights[1], lanes(2 * pair + 1));
    }
    if let [weight] = last {
        add_scaled(&mut even, *weight, lanes(weights.len() - 1));
    }
    std::array::from_fn(|lane| even[lane] + odd[lane])
}

#[inline(always)]
pub fn least(lanes: &Lanes) -> f64 {
    let lesser = |a: f64, b: f64| if a < b { a } else { b };
    let half: [f64; 4] = std::array::from_fn(|lane| lesser(lanes[lane], lanes[lane + 4]));
    lesser(lesser(half[0], half[2]), lesser(half[1], half[3]))
}

/// A bit for each lane that passes `test`.
#[inline(always)]
pub fn mask(lanes: &Lanes, test: impl Fn(f64) -> bool) -> u32 {
    (0..WIDTH).fold(0, |mask, lane| mask | u32::from(test(lanes[lane])) << lane)
}

/// The least value in any block, and the first position that has it.
#[inline(always)]
pub fn least_of(blocks: usize, block: impl Fn(usize) -> Lanes) -> (f64, usize) {
    let mut best = (f64::INFINITY, 0);
    for index in 0..blocks {
        let lanes = block(index);
        let value = least(&lanes);
        if value < best.0 {
            best = (value, index * WIDTH + mask(&lanes, |other| other == value).trailing_zeros() as usize);
        }
    }
    best
}

/// A list of vectors of one length, stored eight abreast.
#[derive(Debug, Clone, Default)]
pub struct Vectors {
    length: usize,
    count: usize,
    /// Indexed `[block × length + entry]`.
    lanes: Vec<Lanes>,
}

impl Vectors {
    /// `count` vectors of `length` zeros.
    pub fn zeros(count: usize, length: usize) -> Self {
        let mut lanes = Vec::with_capacity(count.div_ceil(WIDTH) * length);
        for first in (0..count).step_by(WIDTH) {
            let block: Lanes = std::array::from_fn(|lane| if first + lane < count { 0.0 } else { UNUSED });
            lanes.extend(std::iter::repeat_n(block, length));
        }
        Self { length, count, lanes }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn blocks(&self) -> usize {
        self.count.div_ceil(WIDTH)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.lanes.as_slice())
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> &[Lanes] {
        &self.lanes[block * self.length..][..self.length]
    }

    pub fn get(&self, vector: usize, entry: usize) -> f64 {
        self.lanes[vector / WIDTH * self.length + entry][vector % WIDTH]
    }

    pub fn set(&mut self, vector: usize, entry: usize, value: f64) {
        self.lanes[vector / WIDTH * self.length + entry][vector % WIDTH] = value;
    }

    /// Replaces a vector, or adds one when `vector` is the count.
    pub fn put(&mut self, vector: usize, values: &[f64]) {
        self.length = values.len();
        if vector == self.count {
            self.count += 1;
            self.lanes.resize(self.blocks() * self.length, [UNUSED; WIDTH]);
        }
        values.iter().enumerate().for_each(|(entry, value)| self.set(vector, entry, *value));
    }

    /// The products of one block's vectors with `weights`.
    #[inline(always)]
    pub fn products(&self, block: usize, weights: &[f64]) -> Lanes {
        let lanes = &self.block(block)[..weights.len()];
        weighted_sum(weights, |entry| &lanes[entry])
    }

    /// The products of one block's vectors with `weights` that stand at `entries`.
    #[inline(always)]
    pub fn sparse_products(&self, block: usize, entries: &[u32], weights: &[f64]) -> Lanes {
        let (lanes, entries) = (self.block(block), &entries[..weights.len()]);
        weighted_sum(weights, |at| &lanes[entries[at] as usize])
    }

    /// The least product with `weights` that stand at `entries`, and its vector.
    #[inline(always)]
    pub fn least_product(&self, entries: &[u32], weights: &[f64]) -> (f64, usize) {
        least_of(
            self.blocks(),
            #[inline(always)]
            |block| self.sparse_products(block, entries, weights),
        )
    }

    /// The least product with `weights`, and its vector.
    #[inline(always)]
    pub fn least_dense_product(&self, weights: &[f64]) -> (f64, usize) {
        least_of(
            self.blocks(),
            #[inline(always)]
            |block| self.products(block, weights),
        )
    }

    /// The least value that any vector has at `entry`.
    pub fn least_entry(&self, entry: usize) -> f64 {
        (0..self.blocks()).map(|block| least(&self.block(block)[entry])).fold(f64::INFINITY, f64::min)
    }
}
