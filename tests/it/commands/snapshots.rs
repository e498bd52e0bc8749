//! The ground truth in the top-level snapshots/, as the commands print it.

use crate::support::evpo;

fn snapshot(name: &str, line: &str) {
    let output = evpo(line);
    insta::with_settings!({
        snapshot_path => "../../../snapshots",
        prepend_module_to_snapshot => false,
        description => format!("evpo {line}"),
        omit_expression => true,
    }, { insta::assert_snapshot!(name, output.ok()) });
}

#[test]
fn t_maze() {
    snapshot("t-maze-start", "solve t-maze --blind 1,2,3,4,5,6,inf");
    snapshot("t-maze-every-belief", "enumerate t-maze");
}

#[test]
fn invisible_goal() {
    snapshot("invisible-goal-start", "solve invisible-goal");
    snapshot("invisible-goal-every-belief", "enumerate invisible-goal");
}

#[test]
fn tiger() {
    snapshot("tiger-start", "solve tiger");
    snapshot("tiger-start-fractions", "solve tiger --format json");
}

#[test]
fn noisy_grid() {
    snapshot("noisy-grid-start-h4", "solve noisy-grid -H 4");
    snapshot("noisy-grid-start-h4-fractions", "solve noisy-grid -H 4 --format json");
    snapshot("noisy-grid-start-sigma-0.01", "solve noisy-grid --set sigma=1/100");
}
