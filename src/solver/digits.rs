//! Shares arithmetic on long numbers between threads, by cutting every number into runs of digits.
//!
//! A backup is linear in the later values and the scale. So each thread can back up its own run of all of them for many
//! steps, with no word from the others, and the results add up to the whole.

use dashu_int::{IBig, UBig, Word};

/// How many steps the runs are backed up apart. They grow meanwhile, and so come to overlap.
pub const STEPS_APART: usize = 32;

/// A shorter run would cost mostly what any number does, whatever its length.
pub const LEAST_WORDS: usize = 32;

/// The words of a number from `start` to before `end`.
#[derive(Clone, Copy)]
pub struct Run {
    start: usize,
    end: usize,
}

impl Run {
    /// At most `most` runs that make up any number, and are about equal on one as long as `typical`.
    pub fn cut(typical: &UBig, most: usize) -> Vec<Self> {
        let length = typical.as_words().len();
        let count = (length / LEAST_WORDS).clamp(1, most);
        let edge = |run: usize| if run == count { usize::MAX } else { run * length / count };
        (0..count).map(|run| Self { start: edge(run), end: edge(run + 1) }).collect()
    }

    pub fn of(self, number: &IBig) -> IBig {
        IBig::from_sign_words(number.sign(), self.words(number.as_sign_words().1))
    }

    pub fn of_scale(self, scale: &UBig) -> UBig {
        UBig::from_words(self.words(scale.as_words()))
    }

    /// What `part`, which came from this run, adds to the whole.
    pub fn worth(self, part: &IBig) -> IBig {
        part << (self.start * Word::BITS as usize)
    }

    fn words(self, all: &[Word]) -> &[Word] {
        &all[self.start.min(all.len())..self.end.min(all.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runs_of_any_number_add_up_to_it() {
        let typical = UBig::from(3u8).pow(5000);
        for most in 1..=4 {
            let runs = Run::cut(&typical, most);
            assert_eq!(runs.len(), most.min(3));
            for number in [0, 1, 2500, 5000, 20_001].map(|power| IBig::from(-3).pow(power)) {
                assert_eq!(runs.iter().map(|run| run.worth(&run.of(&number))).sum::<IBig>(), number);
            }
        }
    }
}
