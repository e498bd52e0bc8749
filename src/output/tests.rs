//! Tables keep names plain and never let an inexact number look exact.

use super::{Cell, Table, TableFormat};
use crate::number::{Value, parse_number};
use crate::solver::Blind;

fn between(lower: &str, upper: &str) -> Value {
    Value::new(&parse_number(lower).unwrap(), &parse_number(upper).unwrap()).unwrap()
}

fn exact(number: &str) -> Value {
    between(number, number)
}

#[test]
fn names_stay_plain_text() {
    let mut table = Table::new([Cell::from("name"), Cell::Symbol("Q", Blind::Forever)]);
    table.push([Cell::from(r#"=a_b%&<c>|"d""#), exact("-3/2").into()]);
    table.push([Cell::from("[x]\\{$#~^*}--"), Cell::Empty]);
    for (format, lines) in [
        (TableFormat::Text, [r#"=a_b%&<c>|"d"  -3/2"#, r"[x]\{$#~^*}--"]),
        (TableFormat::Csv, [r#""'=a_b%&<c>|""d""",-3/2"#, r"[x]\{$#~^*}--,"]),
        (TableFormat::Markdown, [r#"| =a\_b%\&\<c\>\|"d"   | -3/2 |"#, r"| \[x\]\\{\$\#\~^\*}-- |      |"]),
        (
            TableFormat::Latex,
            [
                r"=a\_b\%\&\textless{}c\textgreater{}\textbar{}\texttt{\char34}d\texttt{\char34} & \ensuremath{-3/2} \\",
                r"{[}x{]}\textbackslash{}\{\$\#\textasciitilde{}\textasciicircum{}{*}\}-{}- &  \\",
            ],
        ),
        (
            TableFormat::Html,
            [
                r#"<tr><td>=a_b%&amp;&lt;c&gt;|&quot;d&quot;</td><td class="number">-3/2</td></tr>"#,
                r#"<tr><td>[x]\{$#~^*}--</td><td class="number"></td></tr>"#,
            ],
        ),
    ] {
        let text = table.render(format);
        lines.iter().for_each(|line| assert!(text.lines().any(|found| found == *line), "{line} is not in\n{text}"));
    }
}

#[test]
fn wide_characters_keep_columns_aligned() {
    let mut table = Table::new(["name", "n"]);
    table.push([Cell::from("虎虎虎"), 1.into()]);
    table.push([Cell::from("e\u{301}"), 20.into()]);
    assert_eq!(table.render(TableFormat::Text), "name     n\n虎虎虎   1\ne\u{301}       20\n");
}

#[test]
fn inexact_numbers_are_marked_and_explained() {
    let long = exact("-4420953909/1600000000");
    for (cell, text, csv, key) in [
        (Cell::from(exact("11549/5000")), "11549/5000", "11549/5000", None),
        (Cell::from(&long), "≈-2.763096193", "-4420953909/1600000000", Some("--format json")),
        (Cell::Brief(long.clone()), "≈-2.76", "-4420953909/1600000000", Some("--format json")),
        (Cell::from(between("-1/3", "1/3")), "[-0.3334, 0.3334]", "\"[-1/3, 1/3]\"", Some("true enclosure")),
        (Cell::Brief(between("2.8149", "2.8151")), "[2.81, 2.82]", "\"[28149/10000, 28151/10000]\"", Some("enclosure")),
        (Cell::Approximate(1.0), "≈1", "≈1", None),
    ] {
        let mut table = Table::new(["x"]);
        table.push([cell]);
        let shown = table.render(TableFormat::Text);
        assert_eq!(shown.lines().nth(1), Some(text));
        assert!(key.map_or(shown.lines().count() == 2, |key| shown.contains(key)), "{shown}");
        assert_eq!(table.render(TableFormat::Csv), format!("x\n{csv}\n"));
    }
    let tiny = Cell::from(exact("-1e-30")).render(TableFormat::Latex);
    assert_eq!(tiny, r"\ensuremath{{\approx}{-1.000000000 \times 10^{-30}}}");
}

#[test]
fn no_spreadsheet_finds_a_formula_inside_a_cell() {
    let mut table = Table::new(["x", "y"]);
    table.rows.push(vec!["a;=1".into(), "b\t=2".into()]);
    assert_eq!(table.render(TableFormat::Csv), "x,y\n\"a;=1\",b =2\n");
}
