//! At a limit, finished values stay exact, the rest are true enclosures, and the exit code is 3.

use itertools::Itertools;
use serde_json::Value;

use super::{assert_encloses, bounds};
use crate::support::{Folder, evpo};

/// Ten states in a ring, and fifty observations that each say something different about them.
fn talkative_model() -> String {
    let weight = |state: usize, seen: usize| 1 + (state * state * 7 + seen * (state + 3) + seen * seen) % 53;
    let row = |state| {
        let total: usize = (0..50).map(|seen| weight(state, seen)).sum();
        (0..50).map(|seen| format!("{}/{total}", weight(state, seen))).join(" ")
    };
    let dynamics = (0..10).cartesian_product(0..3).map(|(state, action)| {
        let (next, reward) = ((state + action + 1) % 10, (state * (action + 2) + action) % 7);
        format!("T: {action} : {state} : {next} 0.7\nT: {action} : {state} : {state} 0.3\nR: {action} : {state} : * : * {reward}")
    });
    format!(
        "states: 10 actions: 3 observations: 50\nO: *\n{}\n{}",
        (0..10).map(row).join("\n"),
        { dynamics }.join("\n")
    )
}

#[test]
fn every_reported_enclosure_holds_the_exact_value() {
    let exact = evpo("solve noisy-grid -H 5 --set size=3 --format json").json(0);
    let mut enclosures = 0;
    for limit in ["--time-limit 0", "--work-limit 1", "--memory-limit 1K"] {
        let stopped = evpo(&format!("solve noisy-grid -H 5 --set size=3 --format json {limit}")).json(3);
        assert!(limit.contains(stopped["stop"].as_str().unwrap()), "{limit}: {}", stopped["stop"]);
        let of_belief = ["/v", "/v_blind/1", "/v_blind/inf", "/evpo/1", "/evpo/inf"].map(str::to_owned);
        let of_actions = (0..5).cartesian_product(["q", "q_blind/1", "q_blind/inf", "eqpo/1", "eqpo/inf"]);
        for field in of_actions.map(|(action, field)| format!("/actions/{action}/{field}")).chain(of_belief) {
            let value = stopped.pointer(&field).unwrap();
            assert_encloses(value, exact.pointer(&field).unwrap());
            assert!(!field.contains("po/") || bounds(value)[0] >= num_traits::zero(), "{field} may be negative");
            enclosures += usize::from(value.is_object());
        }
        let names = |solution: &Value, list: &str| solution[list].as_array().unwrap().clone();
        let (optimal, proved) = (names(&exact, "optimal"), names(&stopped, "optimal"));
        assert!(proved.iter().all(|action| optimal.contains(action)));
        assert!(optimal.iter().all(|a| proved.contains(a) || names(&stopped, "possibly_optimal").contains(a)));
    }
    assert!(enclosures > 30);
}

#[test]
fn a_hard_q_leaves_the_blind_value_exact_on_any_number_of_threads() {
    let [one, two] = [1, 2].map(|n| evpo(&format!("solve noisy-grid --work-limit 1e6 --threads {n} --format json")));
    assert_eq!(one.exits(3), two.exits(3));
    let up = &one.json(3)["actions"][0];
    assert_eq!((&up["q_blind"]["inf"], up["q"].is_object()), (&Value::from("2892157/1151329"), true));
    assert!(one.stderr.contains("work limit"));
    assert!(one.stdout.contains("quantisation"));
}

#[test]
fn an_enclosure_never_looks_exact() {
    for format in ["table", "csv", "markdown", "latex"] {
        let run = evpo(&format!("solve noisy-grid --work-limit 1 --blind none --format {format}"));
        let rows = run.exits(3).lines().filter(|line| line.trim_start_matches("| ").starts_with("stay")).collect_vec();
        assert!(rows.len() == 1 && rows[0].contains('['), "{}", run.stdout);
        assert!(run.stdout.contains("quantisation"));
    }
}

#[test]
fn running_out_of_memory_gives_an_enclosure() {
    let folder = Folder::new().with("model", talkative_model());
    let stopped = folder.evpo("solve model -H 12 --memory-limit 2M --time-limit none --format json").json(3);
    let [lower, upper] = bounds(&stopped["v"]);
    assert!(stopped["stop"] == "memory-limit" && lower < upper, "{stopped}");
}

#[test]
fn an_enumeration_cut_short_is_a_prefix_and_says_so() {
    let folder = Folder::new().with("model", talkative_model());
    let line = "enumerate model -H 3 --blind none --format csv";
    let [short, longer] = ["1M", "2M"].map(|size| folder.evpo(&format!("{line} --memory-limit {size}")));
    let places = |csv: &str| csv.lines().skip(1).map(|row| row.split("\",").next().unwrap().to_owned()).collect_vec();
    let (few, more) = (places(short.exits(3)), places(longer.exits(3)));
    assert!(151 < few.len() && few.len() < more.len() && more.starts_with(&few), "{} {}", few.len(), more.len());
    assert!(short.stderr.contains("cut short") && short.stderr.contains("memory limit"));
    assert!(evpo("enumerate invisible-goal --work-limit 50").exits(3).contains("A limit cut this list short"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_work_after_a_whole_row() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};

    let mut command = crate::support::command("enumerate t-maze -H 5000 --format json --time-limit none");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    rows.next().unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let last: Value = serde_json::from_str(&rows.last().unwrap()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(last["horizon"].as_u64() > Some(1) && String::from_utf8_lossy(&output.stderr).contains("interrupt"));
}

/// Hides the cgroups, in a mount namespace of its own, behind files that limit only the process's own, to 64 MiB.
#[cfg(target_os = "linux")]
const MOCK_CGROUP: &str = r#"
mount -t tmpfs none /sys/fs/cgroup
own=$(sed -n 's|^[0-9]*:memory:|/memory|p' /proc/self/cgroup)
folder=/sys/fs/cgroup${own:-$(sed -n 's|^0::||p' /proc/self/cgroup)}
limit=67108864
mkdir -p "$folder"
while [ "$folder" != /sys/fs ]; do
    echo $limit | tee "$folder/memory.max" > "$folder/memory.limit_in_bytes"
    echo 0 | tee "$folder/memory.current" > "$folder/memory.usage_in_bytes"
    printf 'anon 0\ntotal_rss 0\n' > "$folder/memory.stat"
    folder=$(dirname "$folder") limit=9223372036854771712
done
exec evpo export model
"#;

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs leave to make a mount namespace"]
fn a_limit_on_our_own_cgroup_holds() {
    let model = "states: 1000000 actions: 1 observations: 1 T: * identity O: * uniform";
    let folder = Folder::new().with("model", model).with("mock.sh", MOCK_CGROUP);
    folder.shell("unshare --map-root-user --mount sh -e mock.sh").refused(&["64 MiB"]);
}
