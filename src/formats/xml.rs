//! SARSOP's XML files as a tree of elements. Namespaces are ignored, since real files misspell them.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::errors::IllFormedError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::text::line_ends;
use crate::error::{Error, Result, excerpt, excerpt_of};
use crate::model::check_memory;

const MAX_DEPTH: usize = 32;
const MAX_ATTRIBUTES: usize = 64;

/// The most elements and attributes in a file.
const MAX_NODES: usize = 3_000_000;
/// An element, with its name and a short text.
const BYTES_PER_NODE: usize = size_of::<Element>() + 32;

/// An element and all that it holds. Its methods match names in any letter case.
#[derive(Debug)]
pub(crate) struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    /// The text directly inside, without leading white space.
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

/// The root element.
pub(crate) fn parse(bytes: &[u8]) -> Result<Element> {
    let text = declared_encoding(bytes).unwrap_or(UTF_8).decode(bytes).0;
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut tree = Tree::default();
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += line_ends(text.as_bytes(), counted..position).count();
        counted = position;
        match reader.read_event().map_err(explain) {
            Ok(Event::Eof) => return tree.finish(),
            event => event.and_then(|event| tree.take(event, line)).map_err(|error| error.at_line(line))?,
        }
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        // A declaration that reads as ASCII is not in UTF-16, whatever it says.
        Ok(Event::Decl(declaration)) => {
            Encoding::for_label(declaration.encoding()?.ok()?.as_bytes()).map(Encoding::output_encoding)
        }
        _ => None,
    }
}

/// As [`malformed`], but names a bare `&`, which the parser takes for the start of an entity.
fn explain(error: impl Into<quick_xml::Error>) -> Error {
    match error.into() {
        quick_xml::Error::IllFormed(IllFormedError::UnclosedReference) | quick_xml::Error::Escape(_) => {
            malformed("an `&` begins no entity that XML knows").with_help("write `&amp;` for the character itself")
        }
        other => malformed(other),
    }
}

fn malformed(error: impl ToString) -> Error {
    Error::new(format!("malformed XML: {}", excerpt_of(&error.to_string(), 200)))
}

#[derive(Default)]
struct Tree {
    open: Vec<Element>,
    root: Option<Element>,
    nodes: usize,
}

impl Tree {
    fn take(&mut self, event: Event, line: usize) -> Result<()> {
        match event {
            Event::Start(tag) => self.start(&tag, line)?,
            Event::End(_) => self.end(),
            Event::Text(text) => self.text(&text),
            Event::CData(text) => self.text(&text),
            Event::GeneralRef(name) => self.text(&escape::unescape(&format!("&{};", &*name)).map_err(explain)?),
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart, line: usize) -> Result<()> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes().take(MAX_ATTRIBUTES + 1) {
            let attribute = attribute.map_err(malformed)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(explain)?;
            attributes.push((attribute.key.0.to_owned(), value.into_owned()));
        }
        self.nodes += 1 + attributes.len();
        for (count, limit, what) in [
            (attributes.len(), MAX_ATTRIBUTES, "attributes on one element"),
            (self.open.len() + 1, MAX_DEPTH, "levels of nesting"),
            (self.nodes, MAX_NODES, "elements and attributes"),
        ] {
            if count > limit {
                return Err(Error::new(format!("the XML is past the limit of {limit} {what}")));
            }
        }
        check_memory(self.nodes * BYTES_PER_NODE)?;
        if self.root.is_some() {
            return Err(malformed("there is a second root element"));
        }
        let name = tag.name().0.to_owned();
        self.open.push(Element { name, attributes, text: String::new(), children: Vec::new(), line });
        Ok(())
    }

    fn end(&mut self) {
        let Some(mut element) = self.open.pop() else { return };
        element.children.shrink_to_fit();
        match self.open.last_mut() {
            Some(parent) => parent.children.push(element),
            None => self.root = Some(element),
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(element) = self.open.last_mut() {
            element.text.push_str(if element.text.is_empty() { text.trim_ascii_start() } else { text });
        }
    }

    fn finish(self) -> Result<Element> {
        match self.open.last() {
            Some(open) => Err(open.error(format!("the file ends before <{}> is closed", excerpt(&open.name)))),
            None => self.root.ok_or_else(|| malformed("there is no element")),
        }
    }
}
