//! Which stop stands for a result that has several parts.

use crate::budget::Stop;

impl Stop {
    /// Whether the work fell short of what was asked. That is so for every stop but [`Precision`](Self::Precision).
    pub fn is_limit(self) -> bool {
        self != Self::Precision
    }

    /// The stop that a user most needs to hear of, and among equals the last. Those whose results repeat are milder.
    pub(crate) fn gravest(stops: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        stops.into_iter().flatten().max_by_key(|stop| match stop {
            Self::Precision => 0,
            Self::RoundingLimit => 1,
            Self::WorkLimit => 2,
            Self::TimeLimit | Self::MemoryLimit => 3,
            Self::Interrupted => 4,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Stop::{self, *};

    #[test]
    fn every_limit_outranks_the_precision_in_either_order() {
        for limit in [TimeLimit, WorkLimit, MemoryLimit, Interrupted, RoundingLimit] {
            assert_eq!(Stop::gravest([Some(Precision), Some(limit), None, Some(Precision)]), Some(limit));
        }
        assert_eq!(Stop::gravest([Some(Precision), None]), Some(Precision));
    }
}
