use std::fs;

use crate::support::Folder;

const REPORT: &str = "report tiger -H 3 --out r";

fn written() -> Folder {
    let folder = Folder::new();
    folder.evpo(REPORT).ok();
    folder
}

fn edit(folder: &Folder, name: &str, from: &str, to: &str) -> String {
    let text = folder.read(name);
    assert!(text.contains(from));
    fs::write(folder.path(name), text.replace(from, to)).unwrap();
    folder.read(name)
}

#[test]
fn the_bytes_depend_on_neither_the_folder_nor_the_threads() {
    let folder = written();
    folder.evpo("report tiger -H 3 --threads 1 --out=elsewhere/deep").ok();
    assert_eq!(folder.read("r/evpo-report.json"), folder.read("elsewhere/deep/evpo-report.json"));
    assert_eq!(folder.read("r/index.html"), folder.read("elsewhere/deep/index.html"));
    assert!(folder.evpo(&format!("{REPORT} --check")).ok().contains("up to date"));
}

#[test]
fn check_names_a_stale_number_and_changes_nothing() {
    let folder = written();
    let stale = edit(&folder, "r/numbers.tex", "11549/5000", "11548/5000");
    fs::remove_file(folder.path("r/figures/plane.svg")).unwrap();
    let run = folder.evpo(&format!("{REPORT} --check"));
    for part in ["numbers.tex:", "11548/5000", "11549/5000", "figures/plane.svg: missing"] {
        assert!(run.exits(1).contains(part), "{run:#?}");
    }
    assert_eq!(folder.read("r/numbers.tex"), stale);
    folder.evpo("report tiger -H 3 --out nowhere --check").exits(1);
    assert!(!folder.path("nowhere").exists());
}

#[test]
fn check_fails_when_the_model_or_the_command_changes() {
    let folder = Folder::new();
    let model = folder.evpo("export tiger").stdout;
    let folder = folder.with("m.pomdp", model);
    folder.evpo("report m.pomdp -H 3 --out r").ok();
    assert!(folder.evpo("report m.pomdp -H 4 --out r --check").exits(1).contains("another command"));
    edit(&folder, "m.pomdp", "0.95", "0.9");
    assert!(folder.evpo("report m.pomdp -H 3 --out r --check").exits(1).contains("tables/start.tex:"));
}

#[test]
fn windows_line_ends_are_not_a_change() {
    let folder = written();
    edit(&folder, "r/tables/start.csv", "\n", "\r\n");
    folder.evpo(&format!("{REPORT} --check")).ok();
}

#[test]
fn other_files_are_left_alone() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("r/figures")).unwrap();
    let own = ["r/paper.tex", "r/figures/mine.svg", "r/.hidden"];
    let folder = own.iter().fold(folder, |folder, name| folder.with(name, name));
    for line in [REPORT, "report t-maze --out r", "report t-maze --out r --check"] {
        folder.evpo(line).ok();
        assert_eq!(own.map(|name| folder.read(name)), own);
    }
}

#[test]
fn a_users_file_with_a_report_name_stops_everything() {
    for name in ["r/index.html", "r/figures/plane.svg", "r/evpo-report.json", "r/tables"] {
        let folder = Folder::new();
        fs::create_dir_all(folder.path("r/figures")).unwrap();
        let folder = folder.with(name, "mine");
        folder.evpo(REPORT).refused(&[name]);
        assert_eq!(folder.read(name), "mine");
        assert!(!folder.path("r/numbers.tex").exists());
    }
    Folder::new().with("r", "mine").evpo(REPORT).refused(&["not a folder"]);
}

#[test]
fn an_edited_file_is_moved_aside_and_never_lost() {
    let folder = written();
    let edits = ["one", "two"].map(|mark| {
        let edited = edit(&folder, "r/report.md", "# What", &format!("# {mark}"));
        assert!(folder.evpo(REPORT).stderr.contains("report.md.edited-"));
        edited
    });
    assert_eq!([1, 2].map(|n| folder.read(&format!("r/report.md.edited-{n}"))), edits);
    folder.evpo(&format!("{REPORT} --check")).ok();
}

#[test]
fn only_unedited_files_of_an_earlier_report_are_removed() {
    let folder = Folder::new();
    super::QUICK.write(&folder.path("r")).unwrap();
    let edited = edit(&folder, "r/tables/claims.md", "confirmed", "agreed");
    assert!(folder.evpo(&format!("{REPORT} --check")).exits(1).contains("tables/regret.csv: left over"));
    folder.evpo(REPORT).ok();
    assert!(!folder.path("r/tables/regret.csv").exists());
    assert_eq!(folder.read("r/tables/claims.md"), edited);
}

#[test]
fn a_manifest_cannot_reach_outside_its_folder() {
    let folder = written();
    fs::copy(folder.path("r/report.md"), folder.path("outside.md")).unwrap();
    edit(&folder, "r/evpo-report.json", "\"report.md\"", "\"../outside.md\"");
    folder.evpo(REPORT).refused(&["evpo-report.json"]);
    assert!(folder.path("outside.md").exists());
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_makes_no_file_look_edited() {
    use std::os::unix::fs::PermissionsExt;

    let folder = written();
    let protect = |mode| fs::set_permissions(folder.path("r/index.html"), PermissionsExt::from_mode(mode)).unwrap();
    protect(0o444);
    for horizon in [4, 5] {
        folder.evpo(&format!("report tiger -H {horizon} --out r")).refused(&["index.html", "permission denied"]);
    }
    protect(0o644);
    edit(&folder, "r/numbers.tex", "11549/5000", "mine");
    let run = folder.evpo("report tiger -H 6 --out r");
    assert_eq!((run.code, run.stderr.as_str()), (0, "note: an edited file was moved aside, to numbers.tex.edited-1\n"));
    folder.evpo("report tiger -H 6 --out r --check").ok();
    assert!(!folder.read("r/evpo-report.json").contains("replacing"));
}
