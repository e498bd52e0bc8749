//! Value iteration over the cached edges.

use itertools::Itertools;

use super::Mesh;
use crate::budget::Meter;
use crate::layout::Layout;
use crate::solver::point_based::crew::{Crew, vectorised};

/// Later sweeps go on with the MDP bound, so its first estimate may stop at so many steps or ticks.
const MDP_STEPS: usize = 2000;
const MDP_TICKS: u64 = 1 << 30;

/// Values of the fully observed problem that no backup would raise. With a `sign` of −1, the same from below for the
/// worst policy.
pub fn mdp_bound(layout: &Layout<'_>, (discount, sign): (f64, f64), meter: &mut Meter<'_>) -> Vec<f64> {
    let (mut values, mut row, end) =
        (vec![0.0; layout.states()], vec![0.0; layout.states()], meter.ticks() + MDP_TICKS);
    for steps in 1.. {
        let mut next = vec![f64::MIN; values.len()];
        for step in &layout.everywhere {
            step.back_up(discount, &values, &mut row);
            next.iter_mut().zip(&row).for_each(|(most, value)| *most = most.max(sign * value));
            meter.charge(20 + 2 * row.len() + step.transitions.entries());
        }
        let changes = next.iter().zip(&values).map(|(next, value)| next - sign * value);
        let (least, most) = changes.minmax().into_option().unwrap_or_default();
        values = next.into_iter().map(|value| sign * value).collect();
        if most - least < 1e-7 * (1.0 - discount) || steps == MDP_STEPS || meter.ticks() > end || meter.exhausted() {
            values.iter_mut().for_each(|value| *value += sign * discount * most / (1.0 - discount));
            break;
        }
    }
    values
}

impl Mesh<'_> {
    /// What working out a table takes.
    pub fn table_ticks(&self) -> usize {
        let layout = &self.set.layout;
        let entries: usize =
            layout.everywhere.iter().map(|step| 3 * layout.states() + step.transitions.entries()).sum();
        let gathered: usize = self.table.domains.iter().flatten().map(|own| 20 + own.len()).sum();
        let weights: usize = self.set.points.iter().map(|point| 10 + point.weights.len() / 4).sum();
        500 + entries * layout.levels.len() + gathered + weights + 40 * self.corners.len() * layout.everywhere.len()
    }

    pub(super) fn refresh_table(&mut self, meter: &mut Meter<'_>) {
        vectorised!(self.set.layout, self.table.refresh(&self.set, &self.values, &self.sites));
        meter.charge(self.table_ticks());
    }

    /// Sweeps for about so many `ticks`, unless the values settle first.
    pub fn lower_values(&mut self, ticks: f64, crew: Crew<'_>) {
        let (spent, mut meter) = (|| crew.budget.spent() as f64, crew.budget.meter());
        let end = spent() + ticks + self.credit[0].min(0.0);
        self.credit[1] = self.credit[1].min(self.table_ticks() as f64) + ticks;
        self.sweep_in_place(&mut meter);
        let is_due = self.credit[1] > 0.0;
        while self.credit[1] > 0.0 && !meter.exhausted() {
            self.credit[1] -= self.table_ticks() as f64;
            self.refresh_table(&mut meter);
            let unevenness = self.sweep_together(crew);
            meter = crew.budget.meter();
            if spent() >= end || unevenness < self.step_error * self.tuning.tolerance {
                break;
            }
        }
        self.credit[0] = end - spent();
        if is_due {
            self.credit[1] -= self.table_ticks() as f64;
            self.refresh_table(&mut meter);
        }
    }

    /// Backs up each point in turn. The newest go first, which carries news along a whole path.
    fn sweep_in_place(&mut self, meter: &mut Meter<'_>) {
        let (layout, mut belief) = (&self.set.layout, Vec::new());
        for at in (0..self.set.points.len()).rev() {
            let value = vectorised!(
                layout,
                self.sites.0[at].back_up(layout, &self.table, &self.set.points[at], &mut belief, meter)
            );
            let fall = (self.values.points[at] - value).max(0.0);
            self.values.points[at] -= fall;
            self.table.savings[at] += fall;
            if meter.exhausted() {
                return;
            }
        }
    }

    /// Backs everything up from the same values. What all of them fall by they will fall by again and again, so that is
    /// taken off at once (MacQueen, 1966). Gives how much the falls differ.
    fn sweep_together(&mut self, crew: Crew<'_>) -> f64 {
        let (layout, table) = (&self.set.layout, &self.table);
        let sites = self.sites.0.iter_mut().zip(&self.set.points);
        let points = crew.for_ticks(300 * sites.len()).map(sites, |(site, point), belief, meter| {
            meter.spend(0).map(|()| vectorised!(layout, site.back_up(layout, table, point, belief, meter)))
        });
        let Some(points) = points.into_iter().collect::<Option<Vec<_>>>() else { return 0.0 };
        let pairs = self.values.corners.iter().zip(&table.corners).chain(self.values.points.iter().zip(&points));
        let (least, most) = pairs.map(|(old, new)| old - new).minmax().into_option().unwrap_or_default();
        let shift = least.max(0.0) * table.discount / (1.0 - table.discount);
        let pairs =
            self.values.corners.iter_mut().zip(&table.corners).chain(self.values.points.iter_mut().zip(&points));
        pairs.for_each(|(old, new)| *old = new - shift);
        most - least
    }
}
