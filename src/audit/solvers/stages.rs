//! Finds the per-stage files that `pomdp-solve -save_all true` writes beside its result.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::solver::Horizon;

/// The files of one run, `NAME.alpha1` … `NAME.alphaK` and `NAME.pg1` … `NAME.pgK`. The suffix counts steps left.
pub(super) struct Stages {
    path: PathBuf,
    pub count: usize,
}

impl Stages {
    /// The stages that end in `path`, whose extension is `kind` with or without a number. `None` for a lone file.
    pub fn ending_in(path: &Path, kind: &str) -> Result<Option<Self>> {
        let Some(suffix) = path.extension().and_then(|extension| extension.to_str()?.strip_prefix(kind)) else {
            return Ok(None);
        };
        let mut stages = Self { path: path.to_owned(), count: 0 };
        let present = (1..).take_while(|stage| stages.file(kind, *stage).is_file()).count();
        if let Ok(last @ 1..) = suffix.parse::<usize>() {
            stages.count = last;
            return Ok((last <= present).then_some(stages));
        }
        if present == 0 || !suffix.is_empty() {
            return Ok(None);
        }
        // Stages left by another run must not stand in for the result. Runs on different rewards can share a graph, so
        // the vectors beside it must be the same too.
        let read = |path: &Path| std::fs::read(path).map_err(|error| Error::from(error).in_file(path.display()));
        let (result, vectors) = (read(path)?, read(&path.with_extension("alpha")).ok());
        for stage in (1..=present).rev() {
            let differs = |vectors: &Vec<u8>| read(&stages.file("alpha", stage)).is_ok_and(|own| own != *vectors);
            if read(&stages.file(kind, stage))? == result && !vectors.as_ref().is_some_and(differs) {
                stages.count = stage;
                return Ok(Some(stages));
            }
        }
        Ok(None)
    }

    pub fn file(&self, kind: &str, stage: usize) -> PathBuf {
        self.path.with_extension(format!("{kind}{stage}"))
    }

    /// Whether the last of `count` stages acts with `steps_left` that its values are not for. A run that aims at an
    /// infinite horizon ends in the values for that.
    pub fn are_outrun(count: usize, steps_left: Horizon) -> bool {
        steps_left.steps().is_some_and(|steps| steps > count)
    }

    /// Says which files are in use.
    pub fn note(&self, kind: &str) -> String {
        format!("The per-stage files .{kind}1 to .{kind}{} are used, one for each number of steps left.", self.count)
    }
}
