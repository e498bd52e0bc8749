//! Points, and mixtures of them that fit inside the belief after an action. A mixture holds at every stage.

use super::*;

/// Weights and shares are whole multiples of 2^−60, so that a certificate can state them exactly.
pub const GRID_BITS: usize = 60;
const GRID: f64 = (1u64 << GRID_BITS) as f64;

fn on_grid(number: f64) -> f64 {
    (number * GRID).floor() / GRID
}

/// Weights on a domain, which add up to 1 within rounding.
pub type Point = Sealed<Weights>;

pub struct Weights {
    pub(super) id: u64,
    pub(super) set: u64,
    pub domain: usize,
    pub weights: Vec<f64>,
    pub role: Role,
}

pub enum Role {
    /// The floats are the point. Only these go into mixtures.
    Plain,
    /// Certain of this state, so that its mixtures lower the table.
    Corner(usize),
    /// The floats are this belief, rounded.
    Exact(Arc<Belief>),
}

impl Point {
    pub fn belief(&self) -> &Arc<Belief> {
        let Role::Exact(belief) = &self.role else { refuse("a point has no exact belief") };
        belief
    }
}

/// The points that have bounds. It only grows.
pub type PointSet<'m> = Sealed<Members<'m>>;

pub struct Members<'m> {
    pub(super) id: u64,
    pub layout: Arc<Layout<'m>>,
    pub points: Vec<Point>,
    pub(super) range: Range,
}

/// Proposed shares of points, for one branch of a prediction or, with `None`, for all of it.
pub type Leg = (Option<usize>, Vec<(u32, f64)>);

/// Shares of points that fit inside what follows one action, at one branch of a point.
pub type Mixture = Sealed<Shares>;

pub struct Shares {
    pub(super) owner: u64,
    pub branch: usize,
    pub action: usize,
    pub points: Box<[u32]>,
    pub shares: Box<[f64]>,
    /// Each leg's branch, and where its points end.
    pub legs: Box<[(Option<usize>, usize)]>,
}

impl<'m> PointSet<'m> {
    pub fn new(layout: Arc<Layout<'m>>) -> Self {
        Sealed(Members { id: fresh_ids(1), range: Range::of(layout.model), layout, points: Vec::new() })
    }

    /// A point in proportion to `weights`, as near as the grid allows.
    pub fn plain(&self, domain: usize, weights: &[f64]) -> Point {
        let mass: f64 = weights.iter().sum();
        let is_belief = mass > TINY && mass < 2.0 && weights.iter().all(|weight| *weight >= 0.0);
        require(is_belief && weights.len() == self.layout.domains[domain].states.len(), "that is no belief");
        let weights = weights.iter().map(|weight| on_grid(weight / mass)).collect();
        Sealed(Weights { id: fresh_ids(1), set: self.id, domain, weights, role: Role::Plain })
    }

    pub fn exact(&self, domain: usize, belief: Arc<Belief>) -> Point {
        require(self.layout.domains[domain].sensor.is_none(), "a belief awaits no observation");
        let weights = self.layout.spread(domain, &belief);
        Sealed(Weights { id: fresh_ids(1), set: self.id, domain, weights, role: Role::Exact(belief) })
    }

    pub fn corner(&self, domain: usize, state: usize) -> Point {
        Sealed(Weights { role: Role::Corner(state), ..self.exact(domain, Belief::certain(State::new(state)).into()).0 })
    }

    pub fn add(&mut self, point: Point) {
        require(point.set == self.id, "a point is from another set");
        self.0.points.push(point);
    }

    /// Scales each leg until it just fits.
    #[inline(always)]
    pub fn fit(&self, point: &Point, branch: usize, action: usize, proposal: &[Leg]) -> Mixture {
        let in_order = proposal.is_sorted_by(|a, b| a.0.is_some() && a.0 < b.0);
        require(point.set == self.id && in_order, "a mixture's legs overlap");
        let (layout, [mut belief, mut predicted, mut seen, mut used]) = (&self.layout, Default::default());
        let from = &layout.domains[point.domain].branches[branch];
        let step = &layout.domains[from.domain].steps[action];
        layout.observe(from, &point.weights, &mut belief);
        layout.predict(step, &belief, &mut predicted);
        let (mut points, mut shares, mut legs) = (Vec::new(), Vec::new(), Vec::new());
        for (outcome, parts) in proposal {
            let onward = outcome.map(|outcome| &layout.domains[step.next].branches[outcome]);
            onward.inspect(|onward| layout.observe(onward, &predicted, &mut seen));
            let (domain, room) = onward.map_or((step.next, &predicted), |onward| (onward.domain, &seen));
            used.clear();
            used.resize(room.len(), 0.0);
            for (part, share) in parts {
                let part = &self.points[*part as usize];
                require(part.domain == domain && matches!(part.role, Role::Plain), "a point is from another place");
                require((1.0 / GRID..=2.0).contains(share), "a mixture has a share out of range");
                used.iter_mut().zip(&part.weights).for_each(|(used, weight)| *used += share * weight);
            }
            let rounding = Rounding { margin: (layout.terms + parts.len() + 24) as f64 * f64::EPSILON };
            // Where nothing is used the quotient is infinite or NaN, and `min` passes over both.
            let scale = room.iter().zip(&used).map(|(room, used)| rounding.below(*room) / used).fold(GRID, f64::min);
            let fitted = parts.iter().map(|(part, share)| (*part, on_grid(scale * share)));
            for (part, share) in fitted.filter(|(_, share)| *share > 0.0) {
                points.push(part);
                shares.push(share);
            }
            legs.push((*outcome, points.len()));
        }
        Sealed(Shares {
            owner: point.id,
            branch,
            action,
            points: points[..].into(),
            shares: shares[..].into(),
            legs: legs.into(),
        })
    }
}
