//! What users expect of any command line.

use std::io::Read;
use std::process::Stdio;

use super::COSTLY_GUESS;
use crate::support::{Folder, command, evpo, run};

const COMMANDS: [&str; 9] =
    ["solve", "enumerate", "describe", "export", "verify", "audit", "trace", "report", "completions"];

#[test]
fn each_command_has_an_example_in_its_help() {
    for name in COMMANDS {
        assert!(evpo(&format!("{name} --help")).ok().contains(&format!("\n  evpo {name} ")), "{name}");
    }
}

#[test]
fn the_examples_in_the_help_and_the_manual_run() {
    let helps = COMMANDS[..4].iter().map(|name| evpo(&format!("{name} --help")).stdout).collect::<String>();
    let folder = Folder::new();
    for text in [&helps, include_str!("../../../docs/commands.md"), include_str!("../../../docs/definitions.md")] {
        let examples =
            text.lines().filter(|line| line.starts_with("  ")).filter_map(|l| l.trim().strip_prefix("evpo "));
        let examples: Vec<&str> = examples.flat_map(|example| example.split(" > ").next()).collect();
        assert!(!examples.is_empty());
        for example in examples {
            folder.evpo(example).exits(if example.contains("--work-limit") { 3 } else { 0 });
        }
    }
}

#[test]
fn completions_know_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = evpo(&format!("completions {shell}"));
        assert!(script.ok().contains("enumerate") && script.ok().contains("work-limit"), "{shell}");
    }
}

#[test]
fn no_color_turns_colour_off() {
    let mut help = command("--help");
    assert!(run(help.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"), "").ok().contains('\x1b'));
    assert!(!run(help.env("NO_COLOR", "1"), "").ok().contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let lines = ["table", "json", "csv"].map(|format| format!("enumerate t-maze -H 300 --format {format}"));
    for line in lines.iter().map(String::as_str).chain(["export noisy-grid --set size=12"]) {
        let mut child = command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{line}");
    }
}

#[test]
fn a_model_can_come_from_standard_input() {
    assert_eq!(run(&mut command("solve - -H 2 --format json"), COSTLY_GUESS).json(0)["v"], "15/2");
}

#[test]
fn a_mistyped_name_gets_a_suggestion() {
    for (line, suggestion) in [
        ("slove t-maze", "solve"),
        ("solve tmaze", "`t-maze`"),
        ("solve tiger --horizn 3", "--horizon"),
        ("solve tiger --format jsno", "similar value exists: 'json'"),
        ("solve noisy-grid --set sigam=1", "`sigma`"),
        ("solve tiger --belief tiger-lfet=1", "`tiger-left`"),
        ("solve tiger --history lisen:tiger-left", "`listen`"),
        ("solve t-maze --history down:x1y1,down:cue-rigth", "`cue-right`"),
        ("solve t-maze --observe X1Y2", "`x1y2`"),
    ] {
        evpo(line).refused(&[suggestion]);
    }
}

#[test]
fn a_bad_option_is_named_with_its_repair() {
    for (options, words) in [
        ("-H 0", &["--horizon", "from 1"][..]),
        ("-H -3", &["--horizon", "from 1"]),
        ("-H 1000000000", &["--horizon", "100000"]),
        ("--blind 1,many", &["--blind", "`many`", "inf"]),
        ("--discount 1.5", &["--discount", "1.5"]),
        ("--discount 1e999999999", &["--discount", "exponent"]),
        ("--set accuracy", &["NAME=VALUE"]),
        ("--belief tiger-left=0.5", &["--belief", "0.5"]),
        ("--history listen", &["--history", "ACTION:OBSERVATION"]),
        ("--terminal-values nowhere.alpha", &["nowhere.alpha"]),
        ("--time-limit soon", &["--time-limit", "none"]),
        ("--time-limit nan", &["--time-limit"]),
        ("--memory-limit 2", &["--memory-limit", "2G"]),
        ("--work-limit 0.5", &["--work-limit", "whole"]),
        ("-H forever", &["--horizon", "`inf`"]),
        ("--precision 0", &["precision 0", "positive"]),
        ("--precision -1e-6", &["precision", "positive"]),
        ("--precision inf", &["precision", "finite"]),
        ("--precision nan", &["precision", "positive"]),
        ("--precision fine", &["--precision", "1e-6"]),
        ("--threads 0", &["--threads"]),
    ] {
        evpo(&format!("solve tiger {options}")).refused(words);
    }
    Folder::new().with("model", COSTLY_GUESS).evpo("solve model").refused(&["horizon", "-H"]);
}

#[test]
fn limits_are_read_as_people_write_them() {
    let plain = evpo("solve tiger");
    for options in
        ["--time-limit 1e300 --memory-limit 1.5GiB", "--time-limit 2m --memory-limit '512 mb' --work-limit 1e9"]
    {
        assert_eq!(evpo(&format!("solve tiger {options}")).ok(), plain.ok());
    }
}
