//! Files as editors and other systems save them.

use super::json::LAMP_JSON;
use super::{LAMP, assert_refused, edit, pomdpx, read};

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

#[test]
fn line_ends_marks_and_spacing_change_nothing() {
    for clean in [format!("# a lamp\n{LAMP}"), LAMP_JSON.to_owned(), pomdpx::lamp()] {
        let marked = format!("\u{feff}{clean}");
        let variants: [Vec<u8>; 7] = [
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            format!("\n\n{}", clean.replace('\n', " \t\n\n")).into(),
            clean.trim_end().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into(),
        ];
        for variant in variants {
            assert_eq!(read(variant), read(LAMP));
        }
    }
    assert_eq!(read(LAMP.replace(' ', "\u{a0}")), read(LAMP));
    assert_eq!(read(LAMP.to_uppercase()).start(), read(LAMP).start());
}

#[test]
fn lines_are_counted_however_they_end() {
    for line_end in ["\r\n", "\r"] {
        for (clean, line) in
            [(LAMP.to_owned(), "test:11:"), (LAMP_JSON.to_owned(), "test:5:"), (pomdpx::lamp(), "test:10:")]
        {
            assert_refused(edit(&clean, "0.8", "0.5").replace('\n', line_end), &[line]);
        }
        assert_refused(edit(&pomdpx::lamp(), "</ObsFunction>", "</Obs>").replace('\n', line_end), &["test:17:"]);
    }
}

#[test]
fn accents_are_the_same_however_they_are_typed() {
    let accented = LAMP.replace("off", "éteint");
    assert_eq!(read(edit(&accented, "é", "e\u{301}")), read(&accented));
    assert_eq!(read(latin1(&pomdpx::lamp().replace("off", "éteint"))), read(&accented));
}

#[test]
fn another_encoding_is_harmless_in_a_comment_and_named_in_a_name() {
    assert_eq!(read(latin1(&format!("# modèle\n{LAMP}"))), read(LAMP));
    assert_refused(latin1(&LAMP.replace("off", "éteint")), &["test:3:", "save the file as UTF-8"]);
    assert_refused(latin1(&LAMP_JSON.replace("off", "éteint")), &["test:3:", "save the file as UTF-8"]);
}
