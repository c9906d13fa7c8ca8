//! The findings: each defect in full, and the notes by rule.

use super::evidence::Links;
use super::html::{Html, all, fold, html, text};
use crate::audit::Finding;
use crate::text::counted;

/// More notes than this start folded.
const OPEN_NOTES: usize = 12;

pub fn section(findings: &[Finding], links: &Links) -> Html {
    let numbered: Vec<_> = (1_u64..).zip(findings).collect();
    let (defects, notes) = numbered.split_at(numbered.partition_point(|(_, it)| it.is_defect()));
    let list = |findings: &[(u64, &Finding)]| {
        html!(
            r#"<ol class="findings">{}</ol>"#,
            all(findings.iter().map(|&(number, it)| entry(number, it, links)))
        )
    };
    let by_rule = |findings: &[(u64, &Finding)], noun| {
        all(findings.chunk_by(|a, b| a.1.rule == b.1.rule).map(|same| {
            let summary = html!(
                "{}<small>{}</small>",
                text(same[0].1.rule),
                counted(same.len() as u64, noun)
            );
            fold(summary, &list(same), findings.len() <= OPEN_NOTES)
        }))
    };
    let none = || html!(r#"<p class="quiet">None.</p>"#);
    html!(
        "<p>A defect is a place where the record falls short. A note is worth knowing, but leaves the \
         record sound. A defect that a later diary line corrects stays listed, as a note.</p>
<h3>Defects</h3>{}<h3>Notes</h3>{}",
        match defects.len() {
            0 => none(),
            1..=OPEN_NOTES => list(defects),
            _ => by_rule(defects, "defect"),
        },
        if notes.is_empty() { none() } else { by_rule(notes, "note") },
    )
}

fn entry(number: u64, finding: &Finding, links: &Links) -> Html {
    let trail = [
        ("Source", links.some(&finding.passages, Links::id)),
        ("Events", links.some_events(&finding.events)),
        ("Corrected by", links.some_events(finding.corrected_by.as_slice())),
    ];
    let trail = trail.iter().filter(|(_, links)| !links.0.is_empty());
    html!(
        r#"<li id="f{}" class="is-{1}"><small><b class="{1}">{2}</b>{3}</small><p>{4}.</p><small>{5}</small></li>"#,
        number,
        text(finding.severity),
        text(finding.rule),
        finding.leg.as_ref().map(|leg| format!(" · leg {leg}")),
        links.prose(&as_sentence(&finding.message)),
        all(trail.map(|(what, links)| html!("<span>{} {}</span> ", what, links))),
    )
}

/// Starts a message with a capital, unless it starts with an id.
fn as_sentence(message: &str) -> String {
    match message.split_at_checked(1) {
        Some((first, rest)) if !rest.starts_with('/') => first.to_uppercase() + rest,
        _ => message.to_owned(),
    }
}
