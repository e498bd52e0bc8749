//! One backup of upper bounds, in plain floats. The engine uses it on its own numbers, which proves nothing.

use super::*;

/// A number for every state at every level, and for every point.
#[derive(Clone, Default)]
pub struct Values {
    pub corners: Vec<f64>,
    pub points: Vec<f64>,
}

/// Gives the mixture, if there is one, for a point's position, a branch and an action.
pub trait Mixtures {
    fn get(&self, point: usize, branch: usize, action: usize) -> Option<&Mixture>;
}

/// What it takes to bound any action at any belief, with one step more than some [`Values`].
#[derive(Default)]
pub struct Table {
    pub discount: f64,
    /// How far each point's bound is below that of its corners.
    pub savings: Vec<f64>,
    /// The corners with one step more.
    pub corners: Vec<f64>,
    /// For each domain: its corners; each action's backup of the corners; and that as the corners' mixtures lower it.
    pub domains: Vec<[Vec<f64>; 3]>,
}

impl Table {
    pub fn new(discount: f64) -> Self {
        Self { discount, ..Self::default() }
    }

    #[inline(always)]
    pub fn refresh(&mut self, set: &PointSet<'_>, values: &Values, mixtures: &impl Mixtures) {
        let (layout, states) = (&set.layout, set.layout.states());
        self.domains.resize_with(layout.domains.len(), Default::default);
        for (domain, [corners, ahead, lowered]) in layout.domains.iter().zip(&mut self.domains) {
            [&mut *corners, ahead, lowered].into_iter().for_each(Vec::clear);
            let all = &values.corners[layout.offset(domain.level)..];
            corners.extend(domain.states.iter().map(|state| all[*state as usize]));
        }
        self.savings.clear();
        for (point, value) in set.points.iter().zip(&values.points) {
            self.savings.push(self.at_corners(point) - value);
        }
        self.corners = vec![f64::MIN; layout.levels.len() * states];
        let mut row = vec![0.0; states];
        let corner =
            |(at, point): (usize, &Point)| if let Role::Corner(state) = point.role { Some((at, state)) } else { None };
        let level_of = |(at, _): &(usize, usize)| layout.domains[set.points[*at].domain].level;
        let corners = set.points.iter().enumerate().filter_map(corner).into_group_map_by(level_of);
        let domains = (0..layout.domains.len()).filter(|id| layout.domains[*id].sensor.is_none());
        let domains = domains.into_group_map_by(|id| layout.domains[*id].level);
        for ((position, level), (action, step)) in
            layout.levels.iter().enumerate().cartesian_product(layout.everywhere.iter().enumerate())
        {
            let gather = |table: &mut Self, kind: usize, row: &[f64]| {
                for id in &domains[level] {
                    table.domains[*id][kind]
                        .extend(layout.domains[*id].states.iter().map(|state| row[*state as usize]));
                }
            };
            step.back_up(self.discount, &values.corners[layout.offset(level_after(*level))..], &mut row);
            gather(self, 1, &row);
            // Two points at one corner must not both take their saving off.
            for (at, state) in corners.get(level).into_iter().flatten().unique_by(|(_, state)| *state) {
                let saving =
                    mixtures.get(*at, 0, action).map(|mixture| self.saving(&set.points[*at], (0, action), mixture));
                row[*state] -= saving.map_or(0.0, |saving| saving.max(0.0));
            }
            gather(self, 2, &row);
            self.corners[position * states..].iter_mut().zip(&row).for_each(|(most, value)| *most = most.max(*value));
        }
    }

    /// A point's bound by its corners alone.
    #[inline(always)]
    pub fn at_corners(&self, point: &Point) -> f64 {
        dot(&point.weights, &self.domains[point.domain][0])
    }

    /// What a mixture takes off the backup of the corners.
    #[inline(always)]
    pub fn saving(&self, point: &Point, (branch, action): (usize, usize), mixture: &Mixture) -> f64 {
        require((mixture.owner, mixture.branch, mixture.action) == (point.id, branch, action), "another mixture");
        let ((points, rest), (shares, _)) = (mixture.points.as_chunks::<4>(), mixture.shares.as_chunks::<4>());
        let mut sums = [0.0; 4];
        for (points, shares) in points.iter().zip(shares) {
            (0..4).for_each(|lane| sums[lane] += shares[lane] * self.savings[points[lane] as usize]);
        }
        for (point, share) in rest.iter().zip(&mixture.shares[4 * points.len()..]) {
            sums[0] += share * self.savings[*point as usize];
        }
        self.discount * ((sums[0] + sums[1]) + (sums[2] + sums[3]))
    }

    /// Bounds Q(belief, action) on a domain, given the `saving` of its mixture. Lean: `mixture_sound`.
    #[inline(always)]
    pub fn action(&self, (domain, belief): (usize, &[f64]), action: usize, saving: Option<f64>) -> f64 {
        let [_, ahead, lowered] = self.domains[domain].each_ref();
        let tabled = dot(belief, &lowered[action * belief.len()..]);
        saving.map_or(tabled, |saving| lesser(tabled, dot(belief, &ahead[action * belief.len()..]) - saving))
    }
}
