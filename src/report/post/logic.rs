//! Claims as predicates over enclosures, in three-valued logic.

use crate::number::Value;
use crate::output::Cell;

/// `None` where the enclosures are too wide to tell.
pub type Truth = Option<bool>;

/// One statement of the post, and what the values say to it.
pub struct Claim {
    pub statement: &'static str,
    /// The predicate in words, and the weaker one that counts as a correction.
    pub test: Cell,
    pub as_stated: Truth,
    /// Whether the weaker predicate holds. `Some(false)` for a claim that has none.
    pub in_substance: Truth,
    /// The values that the predicates read, without comment.
    pub evidence: Cell,
}

impl Claim {
    pub fn outcome(&self) -> &'static str {
        match (self.as_stated, self.in_substance) {
            (Some(true), _) => "confirmed",
            (Some(false), Some(true)) => "corrected",
            (Some(false), Some(false)) => "refuted",
            (None, _) | (Some(false), None) => "undecided",
        }
    }
}

pub fn all(truths: impl IntoIterator<Item = Truth>) -> Truth {
    let truths: Vec<Truth> = truths.into_iter().collect();
    if truths.contains(&Some(false)) { Some(false) } else { (!truths.contains(&None)).then_some(true) }
}

pub fn not(truth: Truth) -> Truth {
    truth.map(|holds| !holds)
}

pub fn implies(premise: Truth, conclusion: Truth) -> Truth {
    not(all([premise, not(conclusion)]))
}

pub fn less(a: &Value, b: &Value) -> Truth {
    if a.upper < b.lower { Some(true) } else { (a.lower >= b.upper).then_some(false) }
}

pub fn at_most(a: &Value, b: &Value) -> Truth {
    not(less(b, a))
}

pub fn equal(a: &Value, b: &Value) -> Truth {
    all([at_most(a, b), at_most(b, a)])
}

pub fn least<'a>(values: impl IntoIterator<Item = &'a Value>) -> Value {
    -Value::greatest(&values.into_iter().map(|value| -value.clone()).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use itertools::{Itertools, iproduct};

    use super::*;

    #[test]
    fn a_comparison_is_decided_exactly_when_all_values_within_the_enclosures_agree() {
        let enclosures = iproduct!(0..4i8, 0..4i8).filter(|(lower, upper)| lower <= upper);
        for (a, b) in iproduct!(enclosures.clone(), enclosures) {
            let value = |(lower, upper): (i8, i8)| Value::between(lower.into(), upper.into());
            let pairs = || iproduct!(a.0..=a.1, b.0..=b.1);
            let agreed = |test: fn(&i8, &i8) -> bool| pairs().map(|(x, y)| test(&x, &y)).all_equal_value().ok();
            assert_eq!(less(&value(a), &value(b)), agreed(i8::lt));
            assert_eq!(at_most(&value(a), &value(b)), agreed(i8::le));
            assert_eq!(equal(&value(a), &value(b)), agreed(i8::eq));
            let distances = pairs().map(|(x, y)| (x - y).abs()).minmax().into_option().unwrap();
            assert_eq!(value(a).distance(&value(b)), value(distances));
        }
    }

    #[test]
    fn one_false_part_decides_and_one_unknown_part_does_not() {
        assert_eq!(all([None, Some(false)]), Some(false));
        assert_eq!(all([None, Some(true)]), None);
        assert_eq!([implies(Some(false), None), implies(None, Some(true))], [Some(true); 2]);
        assert_eq!(implies(None, Some(false)), None);
    }
}
