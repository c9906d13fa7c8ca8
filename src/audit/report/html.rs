//! Markup in which users' text cannot be anything but text.

use std::fmt::{self, Display};

use crate::text::inert;

/// Markup of our own making. Only [`html!`] makes it from anything but a literal.
#[derive(Clone, Debug, Default)]
pub struct Html(pub String);

/// Like `format!`, but each argument goes in as a [`Content`]. Going through `concat!` turns off
/// captures such as `{name}`, which would pass unescaped.
macro_rules! html {
    ($markup:literal $(, $content:expr)* $(,)?) => {
        $crate::audit::report::html::Html(format!(
            concat!($markup) $(, $crate::audit::report::html::Content::markup(&$content))*
        ))
    };
}
pub(super) use html;

/// What may stand in an element or in a quoted attribute.
pub trait Content {
    fn markup(&self) -> impl Display;
}

impl Content for Html {
    fn markup(&self) -> impl Display {
        &self.0
    }
}

impl Content for str {
    fn markup(&self) -> impl Display {
        quick_xml::escape::escape(inert(self))
    }
}

impl Content for String {
    fn markup(&self) -> impl Display {
        self.as_str().markup()
    }
}

impl<T: Content + ?Sized> Content for &T {
    fn markup(&self) -> impl Display {
        T::markup(self)
    }
}

impl<T: Content> Content for Option<T> {
    fn markup(&self) -> impl Display {
        fmt::from_fn(move |f| self.iter().try_for_each(|content| content.markup().fmt(f)))
    }
}

impl Content for u64 {
    fn markup(&self) -> impl Display {
        self
    }
}

/// A coordinate.
impl Content for f64 {
    fn markup(&self) -> impl Display {
        (self * 100.0).round() / 100.0
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<T: IntoIterator<Item = Html>>(parts: T) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl std::ops::AddAssign for Html {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

pub fn all(parts: impl IntoIterator<Item = Html>) -> Html {
    parts.into_iter().collect()
}

/// Parts with commas between them.
pub fn listed(parts: impl IntoIterator<Item = Html>) -> Html {
    Html(crate::text::joined(parts.into_iter().map(|part| part.0), ", "))
}

pub fn text(shown: impl Display) -> Html {
    html!("{}", shown.to_string())
}

/// A count for a reader: 25,000.
pub fn number(count: u64) -> Html {
    text(indicatif::HumanCount(count))
}

/// A table that scrolls sideways where the page is narrow.
pub fn table<const N: usize>(
    columns: [&str; N],
    rows: impl IntoIterator<Item = [Html; N]>,
) -> Html {
    let row =
        |cells: [Html; N]| html!("<tr>{}</tr>", all(cells.map(|it| html!("<td>{}</td>", it))));
    html!(
        r#"<div class="scroll"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>"#,
        all(columns.map(|column| html!("<th>{}</th>", column))),
        all(rows.into_iter().map(row)),
    )
}

/// Content that is laid out only when it is asked for, or from the start if it is short.
pub fn fold(summary: impl Content, content: &Html, is_open: bool) -> Html {
    let open = is_open.then_some(" open");
    html!("<details{}><summary>{}</summary>{}</details>", open, summary, content)
}

/// What a section says where the run has nothing for it.
pub fn nothing(why: &str) -> Html {
    html!(r#"<p class="quiet">n/a: {}.</p>"#, why)
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_escaped_and_markup_is_not() {
        let inner = html!("<b>{}</b>", "</b>\u{202E}&");
        assert_eq!(
            html!(r#"<a title="{}">{}</a>"#, "\" onclick='x'", inner).0,
            r#"<a title="&quot; onclick=&apos;x&apos;"><b>&lt;/b&gt;\u{202e}&amp;</b></a>"#
        );
    }
}
