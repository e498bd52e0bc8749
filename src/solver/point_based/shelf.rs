//! The vectors of one domain in single precision, laid out to multiply a sparse vector with all of them at once.
//!
//! This is the engine's hot loop. It only draws up shortlists, which are then judged in double precision.

pub const BREADTH: usize = 32;

/// One state's entry in a block of vectors.
pub type Block = [f32; BREADTH];

#[derive(Default, Clone)]
pub struct Shelf {
    length: usize,
    /// What the vector in each slot belongs to.
    pub members: Vec<u32>,
    /// Indexed `[block × length + position]`.
    blocks: Vec<Block>,
}

impl Shelf {
    pub fn add(&mut self, member: usize, vector: impl ExactSizeIterator<Item = f64>) {
        let slot = self.members.len();
        self.length = vector.len();
        self.members.push(member as u32);
        self.blocks.resize(self.blocks() * self.length, [0.0; BREADTH]);
        let entries = self.blocks[slot / BREADTH * self.length..].iter_mut();
        entries.zip(vector).for_each(|(block, entry)| block[slot % BREADTH] = entry as f32);
    }

    pub fn blocks(&self) -> usize {
        self.members.len().div_ceil(BREADTH)
    }

    /// What [`products`](Self::products) takes over all the blocks.
    pub fn ticks(&self, entries: usize) -> usize {
        self.blocks() * (6 + entries)
    }

    /// The products of one block's vectors with `query`, which lists (position, weight).
    #[inline(always)]
    pub fn products(&self, block: usize, query: &[(u32, f32)]) -> Block {
        let (entries, (pairs, last)) = (&self.blocks[block * self.length..][..self.length], query.as_chunks::<2>());
        // Two running sums hide the latency of addition.
        let (mut even, mut odd) = ([0.0; BREADTH], [0.0; BREADTH]);
        for [first, second] in pairs {
            add_scaled(&mut even, first.1, &entries[first.0 as usize]);
            add_scaled(&mut odd, second.1, &entries[second.0 as usize]);
        }
        if let [(at, weight)] = last {
            add_scaled(&mut even, *weight, &entries[*at as usize]);
        }
        add_scaled(&mut even, 1.0, &odd);
        even
    }
}

#[inline(always)]
fn add_scaled(sums: &mut Block, weight: f32, entries: &Block) {
    for lane in 0..BREADTH {
        sums[lane] += weight * entries[lane];
    }
}

/// The lanes that are above `floor`, in order.
#[inline(always)]
pub fn lanes_above(block: &Block, floor: f32) -> impl Iterator<Item = usize> + use<> {
    let mut mask = 0u32;
    for (lane, value) in block.iter().enumerate() {
        mask |= u32::from(*value > floor) << lane;
    }
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// Four running sums hide the latency of addition.
#[inline(always)]
pub fn sum(weights: &[f64]) -> f64 {
    let ((fours, rest), mut sums) = (weights.as_chunks::<4>(), [0.0; 4]);
    fours.iter().for_each(|four| (0..4).for_each(|lane| sums[lane] += four[lane]));
    sums.iter().chain(rest).sum()
}
