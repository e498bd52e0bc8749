//! The engine for hard models and infinite horizons: points and a controller that serve every stage.
//!
//! The two sides take turns, and each guides the other. The controller's values show where the mixtures are poor, and
//! the points that matter are where its episodes start. Neither's numbers are bounds until the kernel makes them so.

mod aims;
mod basis;
mod crew;
mod cycles;
mod domains;
mod ledger;
mod lower;
mod packer;
mod proofs;
mod sections;
mod shelf;
mod stages;
mod tuning;
mod turns;
mod upper;

use std::sync::Arc;

pub use crew::Crew;
use itertools::Itertools;
use ledger::Ledger;
use lower::Controller;
use proofs::Proofs;
pub use sections::level_name;
pub use tuning::Tuning;
use upper::Mesh;

use crate::budget::Stop;
use crate::kernel::Answer;
use crate::layout::FOREVER;
use crate::model::{Belief, Model};
use crate::policy::{Decision, StageKey};

/// It can go on from one question to the next, if their beliefs and horizons suit it.
pub struct PointBased<'m> {
    mesh: Mesh<'m>,
    controller: Controller<'m>,
    tuning: Tuning,
    horizon: usize,
    roots: Vec<Root>,
    proofs: Proofs,
    /// The width at which a value needs no more work, in the layout's unit.
    precision: f64,
    /// For each state, what even the worst policy gains.
    floor: Vec<f64>,
    /// About the greatest magnitude of any value.
    magnitude: f64,
    pub ledger: Ledger,
    /// Whether it can do no more for this question.
    pub is_finished: bool,
}

/// One stage that is asked about.
struct Root {
    stage: StageKey,
    point: usize,
    /// For each action, the controller's value and how it gets that.
    lowers: Vec<(f64, Decision)>,
    exact: Vec<Option<Answer>>,
    /// False once another engine has settled it.
    is_wanted: bool,
}

/// How many observations a stage loses. One that loses them all would do so at any horizon.
pub fn level((horizon, blind): StageKey) -> usize {
    if blind == horizon { FOREVER } else { blind }
}

/// The levels of `stages`, and all that come after them, in increasing order.
pub fn levels(stages: impl Iterator<Item = StageKey>) -> Vec<usize> {
    let (forever, finite): (Vec<_>, Vec<_>) = stages.map(level).partition(|level| *level == FOREVER);
    finite.into_iter().max().into_iter().flat_map(|most| 0..=most).chain(forever.first().copied()).collect()
}

impl<'m> PointBased<'m> {
    /// An engine for these `stages` at `belief`, and at any other belief if it is `roomy`.
    pub fn new(
        model: &'m Model,
        belief: &Belief,
        stages: &[StageKey],
        roomy: bool,
        tuning: Tuning,
        crew: Crew<'_>,
    ) -> Result<Self, Stop> {
        let (mut meter, horizon) = (crew.budget.meter(), stages[0].0);
        let everywhere = roomy.then(|| Vec::from_iter(0..model.states().count() as u32));
        let supports = [domains::support(belief)].into_iter().chain(everywhere);
        let starts = stages.iter().map(|stage| level(*stage)).cartesian_product(supports).collect_vec();
        let layout = domains::lay_out(model, &starts, &mut meter);
        let layout = Arc::new(layout.ok_or_else(|| crew.budget.stop().unwrap_or(Stop::WorkLimit))?);
        // A finite horizon is planned for as a discounted one of about the same length.
        let discount = layout.discount.min((1.0 - 1.0 / (horizon as f64).min(1e9)).max(0.8));
        let entries: usize =
            layout.domains.iter().flat_map(|domain| &domain.steps).map(|step| step.rewards.len()).sum();
        crew.budget.fits(64 * entries + 48 * layout.levels.len() * layout.states()).ok_or(Stop::MemoryLimit)?;
        let (mesh, ticks) = (Mesh::new(layout.clone(), discount, tuning, &mut meter), meter.ticks());
        let floor = upper::mdp_bound(&layout, (discount, -1.0), &mut meter);
        drop(meter);
        let mut controller = Controller::new(layout, discount, tuning);
        controller.step_error = 1e-3 * (1.0 - discount);
        controller.evaluate(ticks as f64, crew);
        let (roots, proofs, precision, ledger, is_finished) = Default::default();
        let magnitude = 1.0 + mesh.values.corners.iter().fold(0.0, |most, value| value.abs().max(most));
        Ok(Self { mesh, controller, tuning, horizon, roots, proofs, precision, floor, magnitude, ledger, is_finished })
    }

    /// Whether it has just the horizon and the levels of these `stages`, as the sections of their certificate must.
    pub fn serves(&self, stages: &[StageKey]) -> bool {
        stages[0].0 == self.horizon && levels(stages.iter().copied()) == self.mesh.set.layout.levels
    }

    /// Works from now on only at the stages that are `wanted`.
    pub fn focus(&mut self, wanted: &[StageKey]) {
        self.roots.iter_mut().for_each(|root| root.is_wanted = wanted.contains(&root.stage));
    }

    /// Turns to a new question. `None` if it was not made for such a one.
    pub fn ask(
        &mut self,
        belief: &Arc<Belief>,
        stages: &[StageKey],
        (precision, recording): (f64, bool),
        crew: Crew<'_>,
    ) -> Option<()> {
        let layout = self.mesh.set.layout.clone();
        let domain =
            |stage: &StageKey| domains::domain_of(&layout, belief, level(*stage)).filter(|_| self.serves(stages));
        let domains: Vec<usize> = stages.iter().map(domain).collect::<Option<_>>()?;
        let root = |(stage, domain): (&StageKey, usize)| {
            let point = self.mesh.add(self.mesh.set.exact(domain, belief.clone()), &mut crew.budget.unlimited());
            Root {
                stage: *stage,
                point,
                lowers: Vec::new(),
                exact: vec![None; layout.everywhere.len()],
                is_wanted: true,
            }
        };
        self.roots = stages.iter().zip(domains).map(root).collect();
        self.precision =
            libm::scalbn(precision, -layout.unit.clamp(-2000, 2000) as i32).clamp(self.rounding_floor() / 4.0, 1e30);
        (self.is_finished, self.ledger) = Default::default();
        self.proofs = Proofs::new(recording);
        self.mesh.compare(self.roots[0].point, &self.controller, crew);
        self.read_controller(&mut crew.budget.unlimited());
        Some(())
    }
}
