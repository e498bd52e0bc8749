//! Finite-state controllers on a layout's domains, and their α-vectors in floats.

use std::sync::Arc;

use crate::layout::Layout;

/// What one node of a controller does.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Decision {
    pub domain: usize,
    pub action: usize,
    /// The next node, for each branch of the prediction's domain.
    pub next: Arc<[u32]>,
}

impl Decision {
    /// Sets `vector` to the node's α-vector, given those of the `later` nodes. `sums` is working space.
    #[inline(always)]
    pub fn back_up(
        &self,
        (layout, discount): (&Layout<'_>, f64),
        later: &[Vec<f64>],
        sums: &mut Vec<f64>,
        vector: &mut Vec<f64>,
    ) {
        let step = &layout.domains[self.domain].steps[self.action];
        let predicted = &layout.domains[step.next];
        sums.clear();
        sums.resize(predicted.states.len(), 0.0);
        for (branch, next) in predicted.branches.iter().zip(&*self.next) {
            branch.pull(&later[*next as usize], sums);
        }
        vector.resize(step.rewards.len(), 0.0);
        step.back_up(discount, sums, vector);
    }

    /// What [`back_up`](Self::back_up) takes.
    pub fn ticks(&self, layout: &Layout<'_>) -> usize {
        let step = &layout.domains[self.domain].steps[self.action];
        20 + step.transitions.entries() + step.rewards.len() + self.next.len() * (8 + step.rewards.len() / 6)
    }
}
