//! Finds the statements whose patterns cover a point.

use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexMap;

use super::Ledger;
use crate::error::{Error, Result};

/// One of the four things that a table can depend on, in the order in which a step reveals them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::formats) enum Role {
    Action,
    State,
    Next,
    Observation,
}

/// A position for each [`Role`].
pub(in crate::formats) type Point = [u32; 4];

/// One index of a table: a whole role, or one digit of it where the role is a product of variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::formats) struct Axis {
    pub role: Role,
    pub size: u32,
    pub stride: u32,
}

impl Axis {
    pub fn whole(role: Role, size: usize) -> Self {
        Self { role, size: size as u32, stride: 1 }
    }

    pub fn value(self, point: Point) -> u32 {
        point[self.role as usize] / self.stride % self.size
    }

    /// How many states in a row have the same value on this axis.
    pub(super) fn run(self) -> u32 {
        if self.role == Role::Action { u32::MAX } else { self.stride }
    }
}

/// What is known of the patterns that fix one set of axes.
struct Shape {
    /// The last role among those axes.
    depth: Role,
    /// The least run among them.
    run: u32,
    /// The [`action_bit`] of each action that the patterns may cover. Most shapes serve few, and the rest skip them.
    actions: u64,
}

fn action_bit(value: u32) -> u64 {
    1 << (value % u64::BITS)
}

/// The latest statement with each pattern. Statements are numbered from 1, so that 0 is none and later is greater.
pub(super) struct Patterns {
    axes: Vec<Axis>,
    /// A pattern's key is the sum of (value + 1) × scale over the axes that it fixes.
    scales: Vec<u64>,
    /// Each set of axes that some pattern fixes, as a mask.
    shapes: IndexMap<u64, Shape, DefaultHashBuilder>,
    /// The position of the action's first axis.
    action: Option<usize>,
    latest: HashMap<u64, u32>,
}

impl Patterns {
    pub fn new(axes: Vec<Axis>) -> Result<Self> {
        let (mut scales, mut scale) = (Vec::new(), 1u64);
        for axis in &axes {
            scales.push(scale);
            scale = scale
                .checked_mul(u64::from(axis.size) + 1)
                .ok_or_else(|| Error::new("a table is past the limit of 2^64 cells"))?;
        }
        let action = axes.iter().position(|axis| axis.role == Role::Action);
        Ok(Self { axes, scales, action, shapes: IndexMap::default(), latest: HashMap::new() })
    }

    /// Files `statement` under `pattern`, where `None` is a wildcard, and returns the one that was there.
    pub fn insert(&mut self, pattern: &[Option<u32>], statement: u32) -> u32 {
        let (mut key, mut mask, mut depth, mut run) = (0, 0, Role::Action, u32::MAX);
        for (at, value) in pattern.iter().enumerate() {
            if let Some(value) = value {
                key += u64::from(value + 1) * self.scales[at];
                mask |= 1 << at;
                depth = depth.max(self.axes[at].role);
                run = run.min(self.axes[at].run());
            }
        }
        self.latest.insert(key, statement).unwrap_or_else(|| {
            let actions = self.action.and_then(|at| pattern[at]).map_or(u64::MAX, action_bit);
            self.shapes.entry(mask).or_insert(Shape { depth, run, actions }).actions |= actions;
            0
        })
    }

    /// The shapes that may have a pattern for `action`, with their masks.
    #[inline]
    fn shapes_for(&self, action: u32) -> impl Iterator<Item = (&u64, &Shape)> {
        let bit = self.action.map_or(1, |at| action_bit(self.axes[at].value([action, 0, 0, 0])));
        self.shapes.iter().filter(move |(_, shape)| shape.actions & bit != 0)
    }

    /// How many states in a row, from a multiple of that number, the same patterns cover under `action`.
    pub fn run(&self, action: u32) -> u32 {
        self.shapes_for(action).map(|(_, shape)| shape.run).fold(u32::MAX, u32::min)
    }

    /// The latest statement of each pattern that covers `point`, among those whose last role is `wanted`.
    pub fn covering(&self, point: Point, wanted: impl Fn(Role) -> bool) -> impl Iterator<Item = u32> {
        let shapes = self.shapes_for(point[Role::Action as usize]);
        shapes.filter(move |(_, shape)| wanted(shape.depth)).filter_map(move |(mask, _)| {
            let (mut key, mut rest) = (0, *mask);
            while rest != 0 {
                let at = rest.trailing_zeros() as usize;
                key += u64::from(self.axes[at].value(point) + 1) * self.scales[at];
                rest &= rest - 1;
            }
            self.latest.get(&key).copied()
        })
    }

    /// Pays for one call of [`covering`](Self::covering). The shapes that four axes can have are free.
    pub fn charge(&self, ledger: &mut Ledger) -> Result<()> {
        ledger.spend(self.shapes.len().saturating_sub(16))
    }

    /// Whether some pattern whose last role is `depth` fixes an axis of `role`.
    pub fn uses(&self, depth: Role, role: Role) -> bool {
        let fixes = |mask: u64| self.axes.iter().enumerate().any(|(at, axis)| axis.role == role && mask >> at & 1 == 1);
        self.shapes.iter().any(|(mask, shape)| shape.depth == depth && fixes(*mask))
    }
}
