//! `.alpha` files as terminal values.

use evpo::{parse_terminal_values, read_terminal_values};

use super::{LAMP, assert_fails, read};

#[test]
fn vectors_are_read_exactly() -> evpo::Result<()> {
    let expected = read(LAMP).with_terminal_values([["-3.0000000000000008881784197", "2"], ["1/3", "0"]])?;
    let text = "# two plans\n1\n-3.0000000000000008881784197 2.0 \n\nwait # by name\n1/3\t0";
    for line_end in ["\n", "\r\n", "\r"] {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, format!("\u{feff}{}", text.replace('\n', line_end)))?;
        assert_eq!(read_terminal_values(&read(LAMP), &file)?, expected);
    }
    Ok(())
}

#[test]
fn each_fault_is_named_with_its_line() {
    for (text, parts) in [
        ("0\n1 2\n\n0\n1 2 3", &["line 5", "3 values", "2 states"][..]),
        ("0\n1\n\n1\n2", &["line 2", "1 values"]),
        ("0\n1 2\n1", &["line 3", "0 values"]),
        ("2\n1 2", &["line 1", "no action 2"]),
        ("1 2", &["line 1", "a line with its action"]),
        ("0\n1,5 2", &["line 2", "decimal point"]),
        ("# nothing", &["no vectors"]),
    ] {
        assert_fails(parse_terminal_values(&read(LAMP), text), parts);
    }
}
