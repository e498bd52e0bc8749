//! What the agent believes during an episode: maps beside its path in a grid world, and otherwise a heat map of states.

use std::collections::BTreeMap;

use itertools::{Itertools, chain};

use super::notes;
use crate::model::{Cell, Grid, Index, State};
use crate::number::{Exact, to_float};
use crate::report::plot::{
    Area, BLUE, Drawing, GREEN, HeatMap, INK, Legend, Marker, Tile, VERMILION, WIDTH, draw, shorten,
};
use crate::report::study::Run;

/// A grid with a longer side has no room for its numbers.
const LONGEST_SIDE: usize = 6;
const MOST_STATES: usize = 14;
const MOST_STEPS: usize = 15;

pub fn beliefs(run: &Run) -> Drawing {
    Path::of(run).map_or_else(|| by_state(run), |path| on_grid(run, &path))
}

/// Where the agent truly went in a grid world.
pub(super) struct Path<'r> {
    grid: &'r Grid,
    cells: Vec<Cell>,
    goal: Cell,
}

impl<'r> Path<'r> {
    /// `None` unless the run is simulated on a small grid.
    pub fn of(run: &'r Run) -> Option<Self> {
        let grid = run.model.grid().filter(|grid| grid.width.max(grid.height) <= LONGEST_SIDE)?;
        let states: Vec<State> = run.trace.steps.iter().map(|step| step.state).collect::<Option<_>>()?;
        let cells = states.iter().map(|state| grid.cells[state.position()]).dedup().collect();
        Some(Self { grid, cells, goal: grid.goals[states[0].position()] })
    }

    /// The grid as a heat map that is about `across` pixels along its longer side.
    pub fn map(&self, title: &str, across: u32, tile: impl Fn(Cell) -> Tile) -> HeatMap {
        let Grid { width, height, .. } = *self.grid;
        let side = (across / width.max(height) as u32).max(35);
        HeatMap {
            title: title.to_owned(),
            columns: ("x", (0..width).map(|x| x.to_string()).collect()),
            rows: ("y", (0..height).rev().map(|y| y.to_string()).collect()),
            tiles: (0..height).rev().map(|y| (0..width).map(|x| tile(Cell { x, y })).collect()).collect(),
            tile_size: (side, side),
        }
    }

    fn landmarks(&self) -> Vec<(Cell, Marker, &'static str)> {
        let others = self.grid.goals.iter().unique().filter(|goal| **goal != self.goal);
        chain!(
            [(self.cells[0], Marker::nth(0).coloured(INK), "start")],
            [(self.goal, Marker::nth(3).coloured(GREEN), "goal")],
            others.map(|cell| (*cell, Marker::nth(1).coloured(VERMILION).hollow(), "not the goal")),
            self.grid.cue.map(|cell| (cell, Marker::nth(2).coloured(BLUE), "cue")),
        )
        .collect()
    }

    pub fn legend(&self, width: u32) -> Legend {
        let kinds = self.landmarks().into_iter().unique_by(|(.., name)| *name);
        Legend::new(kinds.map(|(_, marker, name)| (marker, name.to_owned())), width)
    }

    /// Draws an arrow for each move, and the landmarks, over `map`.
    pub fn draw(&self, map: &HeatMap, area: Area) {
        let centre = |cell: Cell| map.centre(self.grid.height - 1 - cell.y, cell.x);
        let moves: Vec<(Cell, Cell)> = self.cells.iter().copied().tuple_windows().unique().collect();
        let gap = (map.tile_size.0 as i32 / 5).clamp(8, 14);
        for &(from, to) in &moves {
            let ((x, y), end) = (centre(from), centre(to));
            let (dx, dy, length) = ((end.0 - x).signum(), (end.1 - y).signum(), map.tile_size.0 as i32);
            // A move and its reverse each keep to their own side.
            let shift = if moves.contains(&(to, from)) { 6 } else { 0 };
            let at =
                |along: i32, aside: i32| (x + dx * along - dy * (aside + shift), y + dy * along + dx * (aside + shift));
            let tip = length - gap;
            area.line([at(gap, 0), at(tip - 6, 0)], INK, 2);
            area.polygon([at(tip, 0), at(tip - 8, 5), at(tip - 8, -5)], INK);
        }
        self.landmarks().into_iter().for_each(|(cell, marker, _)| marker.draw(area, centre(cell), gap / 2 + 2));
    }
}

fn on_grid(run: &Run, path: &Path) -> Drawing {
    const ACROSS: u32 = 175;
    let (grid, last) = (path.grid, run.trace.steps.len() - 1);
    let hidden_goal = !grid.goals.iter().all_equal();
    let (places, subject) = if hidden_goal { (&grid.goals, "Goal") } else { (&grid.cells, "Position") };
    let belief_map = |t: usize| {
        let masses = run.trace.steps[t].solution.belief.masses();
        let chances = masses.map(|(state, mass)| (places[state.position()], mass)).into_grouping_map().sum();
        let agent = run.trace.steps[t].state.map(|state| grid.cells[state.position()]);
        let tile = |cell| Tile { outlined: Some(cell) == agent, ..chances.get(&cell).map_or_default(chance) };
        path.map(&format!("{subject} belief, t = {t}"), ACROSS, tile)
    };
    let times = [0, (last / 2).min(4), last.min(8)].into_iter().dedup();
    let maps = chain!([path.map("The agent's path", ACROSS, |_| Tile::default())], times.map(belief_map)).collect_vec();
    let (width, height) = HeatMap::row_size(&maps);
    let (full_width, key) = (width.max(WIDTH), "The agent's true cell is outlined. A blank cell has probability 0.");
    let legend = path.legend(full_width);
    draw((full_width, height + legend.height()), &notes(&[key], &[run]), |area| {
        HeatMap::draw_row(&maps, area);
        path.draw(&maps[0], area.right_of((full_width - width) / 2));
        legend.draw(area.below(height));
    })
}

fn by_state(run: &Run) -> Drawing {
    let steps = &run.trace.steps[..run.trace.steps.len().min(MOST_STEPS)];
    let mut peaks: BTreeMap<State, f64> = BTreeMap::new();
    for (state, mass) in steps.iter().flat_map(|step| step.solution.belief.masses()) {
        let peak = peaks.entry(state).or_default();
        *peak = peak.max(to_float(&mass));
    }
    let likeliest = peaks.iter().sorted_by(|a, b| b.1.total_cmp(a.1)).map(|(state, _)| *state);
    let visited = steps.iter().filter_map(|step| step.state).unique().collect_vec();
    let room = MOST_STATES.max(visited.len());
    let states = chain!(visited, likeliest).unique().take(room).sorted().collect_vec();
    let row = |state: &State| {
        let tiles =
            steps.iter().map(|s| Tile { outlined: s.state == Some(*state), ..chance(&s.solution.belief.mass(*state)) });
        tiles.collect()
    };
    let name = |state: &State| shorten(run.model.states().name(*state), state.position());
    let map = HeatMap {
        title: "Belief".to_owned(),
        columns: ("step t", (0..steps.len()).map(|t| t.to_string()).collect()),
        rows: ("state", states.iter().map(name).collect()),
        tiles: states.iter().map(row).collect(),
        tile_size: ((560 / steps.len() as u32).clamp(46, 80), 32),
    };
    let key = [
        Some("A blank cell has probability 0."),
        run.trace.seed.map(|_| "The true state is outlined."),
        (states.len() < peaks.len()).then_some("Unlikely states are left out."),
        (steps.len() < run.trace.steps.len()).then_some("Later steps are in the tables."),
    ];
    let (key, (width, height)) = (key.into_iter().flatten().join(" "), map.size());
    draw((width.max(WIDTH), height), &notes(&[&key], &[run]), |area| HeatMap::draw_row(&[map], area))
}

/// A probability as a short fraction, or else as a percentage that is marked as inexact.
fn chance(probability: &Exact) -> Tile {
    let percent = (probability * Exact::from(100)).round();
    let text = match probability {
        _ if probability.is_zero() => String::new(),
        _ if *probability.denominator() <= 20u8.into() => probability.to_string(),
        _ if percent.is_zero() => "<1%".to_owned(),
        _ if percent == 100.into() => ">99%".to_owned(),
        _ => format!("≈{percent}%"),
    };
    Tile { shade: to_float(probability), text, outlined: false }
}
