//! The `#evpo {…}` comment, which holds what the `.pomdp` format has no syntax for.

use crate::error::Result;
use crate::formats::extras::Extras;
use crate::formats::json::Node;
use crate::formats::text::line_at;
use crate::model::{Index, Names, Tables};

pub(super) const MARK: &str = "#evpo ";

/// The fields that give the true names of the states, actions and observations that were written under others.
pub(super) const RENAMED: [&str; 3] = ["states", "actions", "observations"];

#[derive(Default)]
pub(super) struct Header<'a> {
    pub extras: Extras,
    pub line: usize,
    renamed: [Option<Node<'a>>; 3],
}

impl<'a> Header<'a> {
    pub fn find(text: &'a str) -> Result<Self> {
        let opens_object = |at: &usize| text[at + MARK.len()..].starts_with('{');
        let opens_line = |at: &usize| {
            text[..*at].trim_end_matches([' ', '\t']).bytes().last().is_none_or(|byte| b"\r\n".contains(&byte))
        };
        let Some(at) = memchr::memmem::find_iter(text.as_bytes(), MARK).filter(opens_object).find(opens_line) else {
            return Ok(Self::default());
        };
        let rest = &text[at + MARK.len()..];
        let object = Node::parse(text, &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())])?;
        Extras::check_version(object)?;
        let (extras, renamed) = object.fields(Extras::FIELDS, RENAMED)?;
        Ok(Self { extras: Extras::read(extras)?, line: line_at(text, at), renamed })
    }

    pub fn rename(&self, tables: &mut Tables) -> Result<()> {
        rename(&mut tables.states, self.renamed[0])?;
        rename(&mut tables.actions, self.renamed[1])?;
        rename(&mut tables.observations, self.renamed[2])
    }
}

fn rename<I: Index>(written: &mut Names<I>, true_names: Option<Node>) -> Result<()> {
    let Some(true_names) = true_names else { return Ok(()) };
    let mut names: Vec<String> = written.names().map(String::from).collect();
    true_names.each_of(written, |item, name| name.string().map(|name| names[item.position()] = name))?;
    *written = Names::new(names).map_err(|error| true_names.locate(error))?;
    Ok(())
}
