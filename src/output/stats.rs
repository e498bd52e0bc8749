//! The table of where a solver's work went.

use super::{Cell, Table};
use crate::solver::{Activity, Stats, Technique};

impl Stats {
    /// A row for each kind of work that was done, and for each technique that was tried.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["work", "units", "share", "tries", "successes"]);
        let total = Activity::ALL.iter().map(|activity| self.work(*activity)).sum::<u64>();
        let (count, blank) = (|count: u64| Cell::from(count as usize), || Cell::from(""));
        for (activity, units) in Activity::ALL.iter().map(|activity| (activity, self.work(*activity))) {
            if units > 0 {
                table.push([activity.to_string().into(), count(units), format!("{}%", 100 * units / total).into()]);
            }
        }
        for (technique, (tries, successes)) in Technique::ALL.iter().map(|technique| (technique, self.uses(*technique)))
        {
            if tries > 0 {
                table.push([technique.to_string().into(), blank(), blank(), count(tries), count(successes)]);
            }
        }
        table.note(format!("The search made {} Bellman backups.", self.backups));
        table
    }
}
