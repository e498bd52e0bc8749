//! SARSOP's XML files as elements that know their lines.

use encoding_rs::{Encoding, UTF_8};
use itertools::Itertools;
use roxmltree::{Document, Error as Fault, Node, ParsingOptions};

use super::text::{line_at, line_ends};
use crate::error::{Error, Result, excerpt, excerpt_of};
use crate::model::check_memory;

const MAX_DEPTH: usize = 32;
const MAX_ATTRIBUTES: u32 = 64;
const MAX_NAMESPACES: u32 = 10_000;
/// The most elements, texts and comments in a file.
const MAX_NODES: u32 = 9_000_000;
/// What each `<` or `=` may cost, in the parser's tree and in ours.
const BYTES_PER_MARK: usize = size_of::<Element>() + 64;

/// An element and all that it holds. Its methods match names in any letter case.
#[derive(Debug)]
pub(crate) struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    /// The text directly inside, trimmed.
    pub text: String,
    pub children: Vec<Element>,
    pub line: usize,
}

impl Element {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// An error at this element's line.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at_line(self.line)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn required_attribute(&self, name: &str) -> Result<&str> {
        self.attribute(name).ok_or_else(|| self.error(format!("<{}> has no `{name}`", excerpt(&self.name))))
    }

    /// The child of this name, if there is one. A second is an error.
    pub fn child(&self, name: &str) -> Result<Option<&Self>> {
        let mut found = self.children.iter().filter(|child| child.is(name));
        match (found.next(), found.next()) {
            (_, Some(second)) => Err(second.error(format!("<{}> has a second <{name}>", excerpt(&self.name)))),
            (first, None) => Ok(first),
        }
    }

    pub fn required_child(&self, name: &str) -> Result<&Self> {
        self.child(name)?.ok_or_else(|| self.error(format!("<{}> has no <{name}>", excerpt(&self.name))))
    }

    /// The children, once each is seen to have a `known` name. Skipping a misspelt one would change the model.
    pub fn children_among(&self, known: &[&str]) -> Result<&[Self]> {
        match self.children.iter().find(|child| !known.iter().any(|name| child.is(name))) {
            Some(stray) => Err(Error::unknown_name("element", &stray.name, known.iter().copied()).at_line(stray.line)),
            None => Ok(&self.children),
        }
    }
}

/// The root element. A DTD is refused, so no entity can expand.
pub(crate) fn parse(bytes: &[u8]) -> Result<Element> {
    check_memory(memchr::memchr2_iter(b'<', b'=', bytes).count() * BYTES_PER_MARK)?;
    // Public models misspell this declaration, and SARSOP reads them.
    let file = declared_encoding(bytes).unwrap_or(UTF_8).decode(bytes).0.replacen("xmlns:=", "xmlns:xsi=", 1);
    let options = ParsingOptions {
        nodes_limit: MAX_NODES,
        attributes_limit: MAX_ATTRIBUTES,
        namespaces_limit: MAX_NAMESPACES,
        ..Default::default()
    };
    let text = file.trim_start();
    let first_line = line_at(&file, file.len() - text.len());
    let document = Document::parse_with_options(text, options).map_err(|fault| explain(&fault, text, first_line))?;
    let (mut ends, mut line) = (line_ends(text.as_bytes(), 0..text.len()).peekable(), first_line);
    element(document.root_element(), 1, &mut |offset| {
        line += ends.peeking_take_while(|end| *end < offset).count();
        line
    })
}

/// Asks `line_at` about rising offsets only.
fn element(node: Node, depth: usize, line_at: &mut impl FnMut(usize) -> usize) -> Result<Element> {
    let line = line_at(node.range().start);
    if depth > MAX_DEPTH {
        return Err(Error::new(format!("the XML is past the limit of {MAX_DEPTH} levels of nesting")).at_line(line));
    }
    let text: String = node.children().filter(Node::is_text).filter_map(|part| part.text()).collect();
    let children = node.children().filter(Node::is_element).map(|child| element(child, depth + 1, line_at));
    Ok(Element {
        name: node.tag_name().name().to_owned(),
        attributes: node.attributes().map(|pair| (pair.name().to_owned(), pair.value().to_owned())).collect(),
        text: text.trim().to_owned(),
        children: children.collect::<Result<_>>()?,
        line,
    })
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?.split(|byte| *byte == b'>').next()?;
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    declaration.split(|byte| b"'\"".contains(byte)).find_map(Encoding::for_label).map(Encoding::output_encoding)
}

fn explain(fault: &Fault, text: &str, first_line: usize) -> Error {
    let past = |limit| Error::new(format!("the XML is past the limit of {limit}"));
    let malformed = |fault: &str| Error::new(format!("malformed XML: {}", excerpt_of(fault, 200)));
    // The parser's rows end only in line feeds.
    let rows_before: usize = text.split_inclusive('\n').take(fault.pos().row as usize - 1).map(str::len).sum();
    let line = first_line - 1 + line_at(text, rows_before + fault.pos().col as usize - 1);
    match fault {
        Fault::NodesLimitReached => past(format!("{MAX_NODES} nodes, or of {MAX_DEPTH} levels of nesting")),
        Fault::AttributesLimitReached => past(format!("{MAX_ATTRIBUTES} attributes on one element")),
        Fault::NamespacesLimitReached => past(format!("{MAX_NAMESPACES} namespaces")),
        Fault::DtdDetected => Error::new("a <!DOCTYPE> is not read").with_help("remove it"),
        Fault::UnclosedRootNode | Fault::UnexpectedEndOfStream => {
            malformed("the file ends inside an element").at_line(first_line - 1 + line_at(text, text.trim_end().len()))
        }
        Fault::MalformedEntityReference(_) | Fault::UnknownEntityReference(..) => {
            let help = "write `&amp;` for the character itself";
            malformed("an `&` begins no entity that XML knows").with_help(help).at_line(line)
        }
        _ => malformed(&fault.to_string()).at_line(line),
    }
}
