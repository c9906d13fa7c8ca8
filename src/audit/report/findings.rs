//! The findings: each defect in full, and the notes by rule.

use super::evidence::Links;
use super::html::{Html, all, fold, html, text};
use crate::audit::finding::{Finding, Rule};
use crate::error::Result;
use crate::text::counted;

/// More defects or notes than this are folded, by rule.
const UNFOLDED: usize = 12;

pub fn section(findings: &[Finding], links: &Links) -> Result<Html> {
    let numbered: Vec<_> = (1_u64..).zip(findings).collect();
    let (defects, notes) = numbered.split_at(numbered.partition_point(|(_, it)| it.is_defect()));
    Ok(html!(
        "<p>A defect is a place where the record falls short. A note is worth knowing, but leaves the \
         record sound. A defect that a later diary line corrects stays listed, as a note.</p>
<h3>Defects</h3>{}<h3>Notes</h3>{}",
        group(defects, links)?,
        group(notes, links)?,
    ))
}

fn group(findings: &[(u64, &Finding)], links: &Links) -> Result<Html> {
    let list = |findings: &[(u64, &Finding)]| {
        let entries = findings.iter().map(|&(number, finding)| entry(number, finding, links));
        Ok(html!(r#"<ol class="findings">{}</ol>"#, entries.collect::<Result<Html>>()?))
    };
    let folded = |same: &[(u64, &Finding)]| {
        let Finding { rule, severity, .. } = same[0].1;
        let count = counted(same.len() as u64, &severity.to_string());
        Ok(fold(html!("{}<small> {}</small>", text(rule), count), &list(same)?, false))
    };
    match findings.len() {
        0 => Ok(html!(r#"<p class="quiet">None.</p>"#)),
        1..=UNFOLDED => list(findings),
        _ => findings.chunk_by(|a, b| a.1.rule == b.1.rule).map(folded).collect(),
    }
}

fn entry(number: u64, finding: &Finding, links: &Links) -> Result<Html> {
    let trail = [
        ("Source", links.some(&finding.passages, Links::id)),
        ("Events", links.some_events(&finding.events)),
        ("Corrected by", links.some_events(finding.corrected_by.as_slice())),
    ];
    let trail = trail.iter().filter(|(_, links)| !links.0.is_empty());
    // A misquotation is judged at a glance beside what the source does say.
    let compared = finding.passages.first().filter(|_| finding.rule == Rule::QuoteNotFound);
    let compared = compared.map(|passage| links.glimpse(passage)).transpose()?.flatten();
    Ok(html!(
        r#"<li id="f{}" class="is-{1}"><small><b class="{1}">{2}</b>{3}</small><p>{4}.</p>{5}<small>{6}</small></li>"#,
        number,
        text(finding.severity),
        text(finding.rule),
        finding.leg.as_ref().map(|leg| format!(" · leg {leg}")),
        links.prose(&as_sentence(&finding.message)),
        compared,
        all(trail.map(|(what, links)| html!("<span>{} {}</span> ", what, links))),
    ))
}

/// Starts a message with a capital, unless it starts with an id.
fn as_sentence(message: &str) -> String {
    match message.split_at_checked(1) {
        Some((first, rest)) if !rest.starts_with('/') => first.to_uppercase() + rest,
        _ => message.to_owned(),
    }
}
