//! The audit as one page that needs no network. Everything on it is drawn here; its script only
//! searches the diary and unfolds what a link leads to.

mod categories;
mod chart;
mod coverage;
mod diary;
mod evidence;
mod findings;
mod heads;
mod html;
mod lineage;
mod methods;
mod recall;
mod saturation;
mod timeline;
mod verdict;

use base64::Engine;
use sha2::{Digest, Sha256};

use self::evidence::Links;
use self::html::{Html, all, html};
use super::Audit;
use crate::error::Result;
use crate::text::excerpt;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

impl Audit<'_> {
    /// The whole report.
    pub fn html(&self) -> Result<String> {
        let links = &Links::new(&self.trail)?;
        let (trail, figures) = (&self.trail, &self.figures);
        // The order matters: a section can link only to what it or an earlier one asked for.
        let sections = [
            ("verdict", "Verdict", verdict::section(self)),
            ("findings", "Findings", findings::section(&self.findings, links)?),
            ("methods", "Methods paragraph", methods::section(self)),
            ("legs", "Legs", timeline::section(self)),
            ("coverage", "Coverage", coverage::section(trail, &figures.coverage)?),
            ("categories", "Categories", categories::section(trail, figures, links)?),
            ("saturation", "Saturation", saturation::section(&figures.saturation)),
            ("recall", "Recall", recall::section(&figures.recall)),
            ("heads", "Heads", heads::section(trail, links)),
            ("diary", "Diary", diary::section(trail, &figures.diary, links)),
            ("events", "Events", links.events()?),
            ("sources", "Source lines", links.sources()?),
        ];
        let contents = sections
            .iter()
            .map(|(id, title, _)| html!(r##"<li><a href="#{}">{}</a></li>"##, id, title));
        let body = sections.iter().map(|(id, title, body)| {
            html!("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body)
        });
        let title = figures.run.question.as_deref().unwrap_or("A signed diary");
        Ok(filled(&[
            ("title", html!("{}", excerpt(title, 300))),
            ("dateline", verdict::dateline(figures)),
            ("contents", all(contents)),
            ("sections", all(body)),
            ("style", Html(STYLE.to_owned())),
            ("script", Html(SCRIPT.to_owned())),
            ("style-hash", hash(STYLE)),
            ("script-hash", hash(SCRIPT)),
        ]))
    }
}

/// Fills the template in one pass, so that no user's text is ever taken for a slot.
fn filled(slots: &[(&str, Html)]) -> String {
    let mut parts = PAGE.split("{{");
    let mut page = parts.next().unwrap_or_default().to_owned();
    for (name, after) in parts.filter_map(|part| part.split_once("}}")) {
        let (_, content) =
            slots.iter().find(|(slot, _)| *slot == name).expect("each slot is given");
        page.extend([&content.0, after]);
    }
    page
}

/// What lets the page's content security policy admit this style or script, and no other.
fn hash(source: &str) -> Html {
    html!("sha256-{}", base64::prelude::BASE64_STANDARD.encode(Sha256::digest(source)))
}

/// `2026-03-14 09:30`, from an event's time or an imported one.
fn minute(time: &str) -> String {
    time.get(..16).unwrap_or(time).replace('T', " ")
}
