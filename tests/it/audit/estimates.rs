//! CSV files of estimates, in the shapes that people have.

use serde_json::{Value, json};

use crate::support::{Folder, Run, evpo};

/// Tiger at h = 2. Every number is exact but the last, which is 0.5 too high.
const LONG: &str = "\
history,action,q
,listen,-1.95
,open-left,-45.95
,open-right,-45.95
listen:tiger-left,listen,-1
listen:tiger-left,open-left,-83.5
listen:tiger-left,open-right,-6.5
listen:tiger-right,listen,-1
listen:tiger-right,open-left,-6.5
listen:tiger-right,open-right,-83
";

fn run(table: impl AsRef<[u8]>, options: &str) -> Run {
    Folder::new().with("q.csv", table).evpo(&format!("audit tiger --q q.csv --format json {options}"))
}

#[track_caller]
fn figures(table: impl AsRef<[u8]>) -> Value {
    let audit = run(table, "-H 2").json(0);
    let error = &audit["value_error"]["q"];
    json!([audit["regret"], audit["beliefs_audited"], error["worst"], error["mean"]])
}

#[test]
fn every_layout_gives_the_same_audit() {
    let layouts = [
        LONG,
        "Steps left,P(tiger-left),Q(listen),Q(open-left),Q(open-right)\n\
         2,0.5,-1.95,-45.95,-45.95\n1,0.85,-1,-83.5,-6.5\n1,15%,-1,-6.5,-83\n",
        ",open_right,listen,open_left,h,tiger_right,tiger_left\n\
         0,-45.95,-1.95,-45.95,2.0,1/2,1/2\n1,-6.5,-1,-83.5,1.0,0.15000000000000002,0.85\n2,-83,-1,-6.5,1.0,.85,.15\n",
        "belief\thorizon\tq_listen\tq_open-left\tq_open-right\n[0.5 0.5]\t2\t-1.95\t-45.95\t-45.95\n\
         [0.85, 0.15]\t1\t-1\t-83.5\t-6.5\ntiger-right=0.85,tiger-left=0.15\t1\t-1\t-6.5\t-8.3E+01\n",
    ];
    for layout in layouts {
        assert_eq!(figures(layout), json!(["0", 3, "1/2", "1/18"]), "{layout}");
    }
}

#[test]
fn files_as_people_save_them_give_the_same_audit() {
    let european = LONG.replace(',', ";").replace('.', ",");
    let utf16: Vec<u8> = format!("\u{feff}{LONG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        LONG.replace('\n', "\r\n"),
        LONG.replace('\n', "\r"),
        format!("\u{feff}{LONG}"),
        format!("Q estimates, café run\n\n,,\n{LONG}"),
        format!("sep=;\n{european}"),
        european,
        LONG.replace('\n', ",,\n\n,,,,\n"),
        LONG.replace(',', " , "),
        LONG.replace("history,action,q", "History,ACTION,Q value").replace(",listen,", ",Listen,"),
        LONG.replace(",-", ",−"),
    ];
    for variant in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(figures(&variant), figures(LONG), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn the_output_of_enumerate_is_a_table_of_estimates() {
    let truth = evpo("enumerate t-maze -H 7 --format csv").ok().to_owned();
    let audit = |table: &str, code| {
        Folder::new().with("q.csv", table).evpo("audit t-maze --q q.csv --tolerance 0 --format json").json(code)
    };
    let clean = audit(&truth, 0);
    assert_eq!(clean["beliefs_audited"], truth.lines().count() - 1);
    assert_eq!([&clean["horizon"], &clean["regret"], &clean["notes"]], [&json!(7), &json!("0"), &json!([])]);
    assert_eq!(clean["value_error"]["eqpo_inf"]["worst"], "0");

    let mut rows: Vec<Vec<String>> = (csv::ReaderBuilder::new().has_headers(false).from_reader(truth.as_bytes()))
        .deserialize()
        .map(Result::unwrap)
        .collect();
    let column = rows[0].iter().position(|heading| heading == "q:up").unwrap();
    rows[1][column] = "2.5".into();
    let mut edited = csv::Writer::from_writer(Vec::new());
    rows.iter().for_each(|row| edited.write_record(row).unwrap());
    let wrong = audit(&String::from_utf8(edited.into_inner().unwrap()).unwrap(), 1);
    // Q(down) = h − 5 and Q(up) = h − 6.
    assert_eq!([&wrong["regret"], &wrong["value_error"]["q"]["worst"], &wrong["check"]], ["1", "3/2", "fail"]);
    assert_eq!(wrong["decision_loss"]["worst_at"]["line"], 2);
}

#[test]
fn thousands_separators_are_read_where_they_leave_no_doubt() {
    for cell in ["1,234.5", "1.234,5", "1\u{a0}234,5", "1'234.5", "1234,500"] {
        assert_eq!(run(format!("h;listen\n1;{cell}\n"), "").json(0)["value_error"]["q"]["worst"], "2471/2", "{cell}");
    }
}

#[test]
fn enumerate_is_read_back_for_numbered_awkward_and_fully_observed_names() {
    let tiger = evpo("export tiger --format json").ok().replace("tiger-left", "=a, b").replace("listen", "-q: 1");
    let mut numbered = Vec::new();
    super::evaluation::random_model(5).write_pomdp(&mut numbered).unwrap();
    for model in [numbered, tiger.into(), super::files::COLOURS.into()] {
        let folder = Folder::new().with("model", model);
        let table = folder.evpo("enumerate model -H 3 --format csv").ok().to_owned();
        let audit = folder.with("q.csv", &table).evpo("audit model --q q.csv --tolerance 0 --format json").json(0);
        assert_eq!([&audit["regret"], &audit["notes"]], [&json!("0"), &json!([])]);
        assert_eq!(audit["value_error"]["q_1"]["beliefs"], table.lines().count() - 1);
    }
}

#[test]
fn a_table_that_is_no_policy_has_no_regret_and_says_why() {
    let partial = run(LONG.lines().take(7).collect::<Vec<_>>().join("\n"), "-H 2").json(0);
    assert!(partial.get("regret").is_none());
    assert!(partial["notes"][0].as_str().unwrap().contains("no choice after listen:tiger-right"));

    let runs = "history,action,q,chosen\n,listen,-1,1\n,open-left,-2,0\n,listen,-1,0\n,open-left,-45,1\n";
    let repeated = run(runs, "-H 1").json(0);
    assert_eq!([&repeated["decision_loss"]["worst"], &repeated["decision_loss"]["mean"]], ["44", "22"]);
    assert!(repeated["notes"][0].as_str().unwrap().contains("choose differently"));
}

#[test]
fn rounded_beliefs_and_probabilities_define_a_policy() {
    let rows = "3,0.5,listen\n2,0.85,listen\n2,0.15,listen\n1,0.9698,open-right\n1,0.5,listen\n1,0.0302,open-left\n";
    assert_eq!(run(format!("h,tiger-left,action\n{rows}"), "").json(0)["regret"], "0");
    let mixed = run("history,action,probability\n,listen,0.75\n,open-left,0.25\n", "-H 1").json(0);
    assert_eq!(mixed["regret"], "11");
}

#[test]
fn faults_are_named_with_their_line() {
    for (table, words) in [
        ("", &["no header"][..]),
        ("history,action,q\n", &["no rows"]),
        ("history,action,q\r\n\r\n,lisen,1\r\n", &["q.csv:3", "did you mean `listen`"]),
        ("history,q:lisen\n,1\n", &["q.csv:1", "did you mean `listen`"]),
        ("history,action,q\n,listen,nan\n", &["q.csv:2", "`q`", "`nan` is not a number"]),
        ("history,action,q\n,listen,-1,95\n", &["q.csv:2", "4 cells"]),
        ("history,action,q\n,listen,\"1,234\"\n", &["q.csv:2", "decimals or thousands"]),
        ("history;action;q\n;listen;1.234\n;open-left;2,5\n", &["q.csv:3", "decimal comma"]),
        ("history,belief,listen\nlisten:tiger-left,\"0.5,0.5\",1\n", &["q.csv:2", "leads to the belief"]),
        ("tiger-left,tiger-right,listen\n0.6,0.6,1\n", &["q.csv:2", "sums to 1.2"]),
        ("where,listen\n0.6,1\n0.7,1\n", &["q.csv:3", "at which belief"]),
        ("history,listen\n\"listen:tiger-left,listen:tiger-left\",1\n", &["q.csv:2", "horizon 2"]),
        ("h,listen\n#DIV/0!,1\n2,1\n", &["q.csv:2", "#DIV/0!"]),
        ("h,listen\n1000000000,1\n", &["q.csv:2", "out of range"]),
        ("history,listen,q:listen\n,1,1\n", &["mean the same"]),
        ("history,listen\n,NA\n", &["no choice and no estimate"]),
    ] {
        run(table, "-H 2").refused(words);
    }
}
