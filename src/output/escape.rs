//! Keeps users' text plain in each format.

use std::fmt::Write;

use super::TableFormat;

/// What a spreadsheet takes for the start of a formula, and the apostrophe that disarms those.
const CSV_GUARDED: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// The Greek letters that pdflatex has only as mathematics.
#[rustfmt::skip]
const GREEK: [(char, &str); 34] = [
    ('α', "alpha"), ('β', "beta"), ('γ', "gamma"), ('δ', "delta"), ('ε', "varepsilon"), ('ζ', "zeta"), ('η', "eta"),
    ('θ', "theta"), ('ι', "iota"), ('κ', "kappa"), ('λ', "lambda"), ('μ', "mu"), ('ν', "nu"), ('ξ', "xi"), ('π', "pi"),
    ('ρ', "rho"), ('σ', "sigma"), ('τ', "tau"), ('υ', "upsilon"), ('φ', "phi"), ('χ', "chi"), ('ψ', "psi"),
    ('ω', "omega"), ('Γ', "Gamma"), ('Δ', "Delta"), ('Θ', "Theta"), ('Λ', "Lambda"), ('Ξ', "Xi"), ('Π', "Pi"),
    ('Σ', "Sigma"), ('Υ', "Upsilon"), ('Φ', "Phi"), ('Ψ', "Psi"), ('Ω', "Omega"),
];

/// Appends `text` so that `format` shows it as it is. CSV quoting is left to the CSV writer.
pub(super) fn push_text(out: &mut String, text: &str, format: TableFormat) {
    if format == TableFormat::Csv {
        if out.is_empty() && text.starts_with(CSV_GUARDED) {
            out.push('\'');
        }
        return out.push_str(text);
    }
    for c in text.chars() {
        match (format, c) {
            (TableFormat::Latex, c) => push_latex(out, c),
            (_, c) if c.is_control() => out.push(char::REPLACEMENT_CHARACTER),
            (TableFormat::Markdown, '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '#') => {
                out.extend(['\\', c]);
            }
            (TableFormat::Html, '&') => out.push_str("&amp;"),
            (TableFormat::Html, '<') => out.push_str("&lt;"),
            (TableFormat::Html, '>') => out.push_str("&gt;"),
            (TableFormat::Html, '"') => out.push_str("&quot;"),
            (TableFormat::Html, '\'') => out.push_str("&#39;"),
            (_, c) => out.push(c),
        }
    }
}

/// Needs no package, and suits the default font encoding.
fn push_latex(out: &mut String, c: char) {
    let math = match c {
        '∞' => Some("infty"),
        '≈' => Some("approx"),
        '≥' => Some("geq"),
        '≤' => Some("leq"),
        '≠' => Some("neq"),
        _ => GREEK.iter().find(|(letter, _)| *letter == c).map(|(_, name)| *name),
    };
    if let Some(name) = math {
        let _ = write!(out, "\\ensuremath{{\\{name}}}");
        return;
    }
    match c {
        '_' | '%' | '&' | '#' | '$' | '{' | '}' => out.extend(['\\', c]),
        // After a row's `\\`, a bare `[` or `*` would be read as its argument.
        '[' | ']' | '*' => out.extend(['{', c, '}']),
        // A second hyphen would make a dash.
        '-' if out.ends_with('-') => out.push_str("{}-"),
        '\\' => out.push_str("\\textbackslash{}"),
        '^' => out.push_str("\\textasciicircum{}"),
        '~' => out.push_str("\\textasciitilde{}"),
        '`' => out.push_str("\\textasciigrave{}"),
        '<' => out.push_str("\\textless{}"),
        '>' => out.push_str("\\textgreater{}"),
        '|' => out.push_str("\\textbar{}"),
        '"' => out.push_str("\\texttt{\\char34}"),
        '−' => out.push_str("\\ensuremath{-}"),
        c if c.is_control() => out.push(' '),
        c => out.push(c),
    }
}
