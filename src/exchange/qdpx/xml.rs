//! An XML element that is built in memory and then written.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

pub struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: String,
    children: Vec<Element>,
}

impl Element {
    pub fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), text: String::new(), children: Vec::new() }
    }

    /// An element that holds text, unless there is none.
    pub fn of_text(name: &'static str, text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self { text: allowed(text), ..Self::new(name) })
    }

    /// An element that holds a list, unless it is empty, which the schema forbids.
    pub fn of_list(name: &'static str, children: Vec<Self>) -> Option<Self> {
        (!children.is_empty()).then(|| Self::new(name).holding(children))
    }

    pub fn with(mut self, attribute: &'static str, value: impl ToString) -> Self {
        self.attributes.push((attribute, allowed(&value.to_string())));
        self
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    /// The document whose root this is.
    pub fn document(&self) -> Vec<u8> {
        let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
        let declared = writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("utf-8"), None)));
        declared.and_then(|()| self.write(&mut writer)).expect("memory takes any XML");
        writer.into_inner()
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self.attributes.iter().map(|(name, value)| (*name, value.as_str()));
        let element = writer.create_element(self.name).with_attributes(attributes);
        match &self.children[..] {
            [] if self.text.is_empty() => element.write_empty(),
            [] => element.write_text_content(BytesText::new(&self.text)),
            all => {
                element.write_inner_content(|inner| all.iter().try_for_each(|it| it.write(inner)))
            }
        }
        .map(drop)
    }
}

/// XML cannot hold most control characters, not even escaped.
fn allowed(text: &str) -> String {
    let is_forbidden =
        |c| matches!(c, '\0'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}') && !"\t\n\r".contains(c);
    text.replace(is_forbidden, "\u{FFFD}")
}
