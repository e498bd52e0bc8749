//! Shares one round between the actions of a stage.

use super::Schedule;
use super::sweep::Sweep;
use super::task::Task;
use crate::solver::search::Search;
use crate::solver::search::node::Node;

/// Until a question has taken this many ticks, a wide gap is no sign that the exact search has far to go.
const TICKS_BEFORE_DOUBT: u64 = 1 << 25;

/// What each kind of work gets at most, for each tick of the exact search. A long sweep takes more.
const DIVING: f64 = 0.3;
const SWEEPING: f64 = 0.35;
const NARROWING: f64 = 0.55;

/// Actions share much of their work, and each turn must find its way down again. So the most promising action takes
/// this part of every turn at the exact search, and the others save theirs up until it is `LEAST_TURN` of that.
const FOCUS: f64 = 0.8;
const LEAST_TURN: f64 = 0.4;

impl Schedule<'_, '_> {
    /// Gives one stage's actions their turns at the exact search. Those that may be optimal get most, as they decide V.
    pub(super) fn solve_each(&self, tasks: &mut [Task], ticks: f64) {
        let best = tasks.iter().map(|task| task.bounds.upper).fold(f64::INFINITY, f64::min);
        let may_be_best = |task: &Task| task.bounds.lower <= best;
        let is_v_open = tasks.iter().any(|task| task.exact.is_none() && may_be_best(task));
        let is_early = self.budget.spent() + ticks as u64 * (tasks.len() as u64) < TICKS_BEFORE_DOUBT;
        let share = |task: &Task| {
            let priority = match (is_v_open, may_be_best(task)) {
                (false, _) => 1.0,
                (true, true) => 1.5,
                (true, false) => 0.25,
            };
            ticks * priority * if is_early { 1.0 } else { task.hope() }
        };
        let mut open: Vec<_> = tasks.iter_mut().filter(|task| task.exact.is_none()).collect();
        open.sort_by(|a, b| a.bounds.upper.total_cmp(&b.bounds.upper));
        let mut handed_on = FOCUS * open.iter().map(|task| share(task)).sum::<f64>();
        let least = LEAST_TURN * handed_on;
        for task in open {
            task.saved += (1.0 - FOCUS) * share(task) + std::mem::take(&mut handed_on);
            if task.saved >= least {
                let turn = std::mem::take(&mut task.saved);
                let taken = self.take_turn(task, turn, Task::solve);
                if task.exact.is_some() {
                    handed_on = least.max(turn - taken as f64);
                }
            }
        }
    }

    /// Works on those enclosures of one stage's actions that floats can still narrow. The widest gets most.
    pub(super) fn enclose_each(&self, tasks: &mut [Task], sweep: &mut Sweep, ticks: f64) {
        let noise = |task: &Task| self.store.rounding.noise(self.store.stage(task.stage).weight) * task.bounds.upper;
        let mut open: Vec<_> =
            tasks.iter_mut().filter(|task| !task.is_solved && task.gap() > 2.0 * noise(task)).collect();
        for task in &mut open {
            self.take_turn(task, ticks * DIVING * task.curiosity, Task::dive);
        }
        let Some(widest) = open.iter().map(|task| task.gap()).reduce(f64::max) else { return };
        self.sweep(sweep, widest, ticks * SWEEPING * open.len() as f64);
        for task in open {
            let share = task.eagerness * (task.gap() / widest).max(0.25);
            self.take_turn(task, ticks * NARROWING * share, Task::narrow);
        }
    }

    /// Returns the ticks taken.
    fn take_turn(&self, task: &mut Task, ticks: f64, job: fn(&mut Task, &mut Search<'_>, &Node<'_>)) -> u64 {
        if self.is_over() {
            return 0;
        }
        self.search(ticks as u64, |search| {
            search.at(task.stage, self.belief, |search, node| job(task, search, node));
            search.meter.ticks()
        })
    }
}
