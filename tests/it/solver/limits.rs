//! Limits and interruption.

use std::time::Duration;

use evpo::trace::Episode;
use evpo::{ActionValues, Blind, Limits, Model, Solver, Stop};

use super::{builtin, searching, solve, solve_and_check};

fn run(model: &Model, horizon: usize, blind: &[Blind], limits: &Limits) -> ActionValues {
    Solver::new(model, limits).action_values(model.start(), horizon, blind).unwrap()
}

fn widest(values: &ActionValues) -> f64 {
    values.q.concat().iter().map(|value| value.approximate().1 - value.approximate().0).fold(0.0, f64::max)
}

#[test]
fn ten_times_the_work_gives_a_visibly_narrower_enclosure() {
    let grid = builtin("noisy-grid");
    let widths =
        [200_000, 2_000_000, 20_000_000].map(|work| widest(&run(&grid, 10, &[Blind::NEVER], &Limits::work(work))));
    assert!(widths[1] < 0.7 * widths[0] && widths[2] < 0.7 * widths[1], "{widths:?}");
}

#[test]
fn a_hard_quantity_does_not_starve_an_easy_one() {
    let values = run(&builtin("noisy-grid"), 10, &[Blind::NEVER, Blind::Forever], &Limits::work(1_000_000));
    assert_eq!(values.stop, Some(Stop::WorkLimit));
    assert!(values.q[0].iter().all(|value| !value.is_exact()));
    assert_eq!(values.q[1][0].to_string(), "2892157/1151329");
}

#[test]
fn asking_for_a_certificate_changes_nothing() {
    let (grid, limits) = (builtin("noisy-grid"), Limits::work(300_000));
    assert_eq!(solve_and_check(&grid, 8, &[Blind::NEVER], &limits), run(&grid, 8, &[Blind::NEVER], &limits));
}

#[test]
fn a_limit_that_comes_before_any_search_still_gives_a_checked_enclosure() {
    let (tiger, kinds) = (builtin("tiger"), [Blind::NEVER, Blind::Forever]);
    let interrupted = Limits::none();
    interrupted.monitor.interrupt();
    let cases = [
        (interrupted, Stop::Interrupted),
        (Limits { time: Some(Duration::ZERO), ..Limits::none() }, Stop::TimeLimit),
        (Limits { memory: Some(1000), ..Limits::none() }, Stop::MemoryLimit),
        (Limits::work(0), Stop::WorkLimit),
    ];
    for horizon in [6, 200] {
        let exact = solve(&tiger, horizon, &kinds).concat();
        for (limits, stop) in &cases {
            let values = solve_and_check(&tiger, horizon, &kinds, limits);
            assert_eq!(values.stop, Some(*stop));
            assert!(values.q.concat().iter().zip(&exact).all(|(value, exact)| value.contains(exact)));
        }
    }
}

#[test]
fn the_path_of_a_deep_search_counts_against_the_memory_limit() {
    // The tables take under half of this, and the first descent of 20,000 levels takes more than all of it.
    let limits = Limits { memory: Some(60 << 20), ..Limits::work(4_000_000) };
    let tiger = builtin("tiger");
    let values = searching(&tiger, &limits).action_values(tiger.start(), 20_000, &[Blind::NEVER]).unwrap();
    assert_eq!(values.stop, Some(Stop::MemoryLimit));
}

#[test]
fn a_belief_from_another_model_is_refused() {
    let (tiger, maze) = (builtin("tiger"), builtin("t-maze"));
    let (solver, foreign) = (|| Solver::new(&tiger, &Limits::none()), maze.start());
    for error in [
        solver().action_values(foreign, 3, &[Blind::NEVER]).err(),
        solver().solve_cases(foreign, 3, &[]).err(),
        solver().enumerate(foreign, 3, &[]).err(),
        solver().trace(foreign, &Episode::new(3)).err(),
        tiger.update(foreign, "listen", "tiger-left").err(),
        tiger.observe(foreign, "tiger-left").err(),
    ] {
        assert!(error.unwrap().to_string().contains("another model"));
    }
}
