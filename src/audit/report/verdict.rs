//! The report's opening: what was found, what was verified, and what none of that proves.

use super::html::{Content, Html, all, fold, html, listed, number, table, text};
use crate::audit::Audit;
use crate::audit::figures::Figures;
use crate::audit::finding::Rule;
use crate::protocol::event::Mode;
use crate::text::{counted, joined};

const WORDS: [(&str, &str); 11] = [
    ("Event", "One signed entry in the ledger, such as e/12. Everything read or written is one."),
    ("Room", "One source, such as an interview. r/name:3-5 is its lines 3 to 5, a passage."),
    ("Case", "Rooms that are not independent, such as two talks with one person, counted as one."),
    ("Leg", "One sitting. The analyst starts each with no memory of the last."),
    ("Head", "The analyst’s account of the argument so far, rewritten in every leg."),
    ("Category", "An idea in which passages are placed, such as c/name."),
    ("Distinction", "An open question or contrast, such as q/name, until it is settled."),
    ("Move", "A step that reshapes the categories, such as a merge or a split."),
    ("Snap", "A record of the analyst’s files at one moment."),
    ("Compaction", "A model’s context was replaced by a summary of it, in the middle of a leg."),
    ("Seal", "A signed fingerprint of the ledger so far. Kept elsewhere, it exposes a rewrite."),
];

pub fn dateline(figures: &Figures) -> Html {
    let run = &figures.run;
    let counts =
        [(run.rooms, "room"), (figures.legs.len() as u64, "leg"), (run.events, "signed event")];
    let counts = counts
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| counted(count, noun));
    let mut days = Vec::from([&run.began, &run.until].map(|time| time.get(..10).unwrap_or(time)));
    days.dedup();
    html!("{} · {}", joined(counts, " · "), days.join(" to "))
}

pub fn section(audit: &Audit) -> Html {
    let figures = &audit.figures;
    html!(
        r#"<p class="outcome">The record is intact. The audit found <strong class="{}">{}</strong>.{}</p>
<ul class="figures">{}</ul>
{}
<div class="limits"><h3>What this does not prove</h3><ul>{}</ul></div>
{}{}"#,
        match (audit.defects(), &figures.imported) {
            (0, None) => "sound",
            (0, Some(_)) => "",
            _ => "defect",
        },
        audit.outcome(),
        figures.imported.as_ref().map(|_| " Imported history is counted, not checked."),
        headline_figures(figures),
        rules(audit),
        all(limits(figures).map(|limit| html!("<li>{}</li>", limit))),
        fold("What was verified", &terms(figures.verification.answers_on_ledger()), false),
        fold("The words of this report", &terms(WORDS), false),
    )
}

fn terms(terms: impl IntoIterator<Item = (&'static str, impl Content)>) -> Html {
    let term = |(term, meaning): (&str, _)| html!("<dt>{}</dt><dd>{}</dd>", term, meaning);
    html!("<dl>{}</dl>", all(terms.into_iter().map(term)))
}

fn headline_figures(figures: &Figures) -> Html {
    let chao2 = figures.saturation.chao2.as_ref();
    let shown = [
        (text(&figures.coverage.whole_run.rooms), "rooms served whole"),
        (number(figures.diary.lines), "diary lines"),
        (number(figures.live_categories().count() as u64), "live categories"),
        (text(chao2.map_or("n/a".into(), |it| format!("{:.4}", it.coverage))), "sample coverage"),
        (text(figures.recall.right.percent()), "recalled at the closes"),
    ];
    all(shown.map(|(figure, what)| html!("<li><b>{}</b><small>{}</small></li>", figure, what)))
}

/// Each rule with how much it examined, so that silence cannot pass for a clean result.
fn rules(audit: &Audit) -> Html {
    let rows = Rule::ALL.map(|(rule, name, question)| {
        let tally = audit.figures.checks[&rule];
        let count = |is_defect, noun| {
            let mut found = (1_u64..)
                .zip(&audit.findings)
                .filter(|(_, it)| it.rule == rule && it.is_defect() == is_defect);
            let (first, _) = found.next()?;
            Some(html!(
                r##"<a class="{}" href="#f{}">{}</a>"##,
                noun,
                first,
                counted(1 + found.count() as u64, noun)
            ))
        };
        let found = match (count(true, "defect"), count(false, "note")) {
            (None, None) if tally.examined == 0 => html!(r#"<span class="quiet">n/a</span>"#),
            (None, None) => html!(r#"<span class="sound">nothing</span>"#),
            (defects, notes) => listed(defects.into_iter().chain(notes)),
        };
        let examined = if tally.examined == 0 {
            "none".to_owned()
        } else {
            counted(tally.examined, tally.unit)
        };
        [text(question), html!("<code>{}</code>", name), text(examined), found]
    });
    table(["Question", "Rule", "Examined", "Found"], rows)
}

fn limits(figures: &Figures) -> impl Iterator<Item = String> {
    let verdict = &figures.verification;
    let ours = || figures.legs.iter().filter(|leg| leg.via.is_some());
    let unsandboxed = ours().filter(|leg| !leg.sandboxed).count();
    let unverifiable: u64 = figures.checks.values().map(|tally| tally.unverifiable).sum();
    let always = [
        "That the analysis is right. No rule judges whether a passage bears out the claim made of it.",
        "That what was served was read or understood, or that nothing was read outside the record.",
        "That the times and actors are true. They are the word of whoever held the signing key.",
    ];
    let here = [
        (!verdict.signer_pinned).then(|| "Who signed. No key was given to hold the signatures against.".into()),
        verdict.sealed_through.is_none().then(|| {
            "That the record is whole. Without a seal kept elsewhere, the key’s holder could have cut its end or written it anew.".into()
        }),
        (figures.run.mode == Mode::Bare).then(|| "That the analyst was kept from the key. In a bare run it signs for itself.".into()),
        (unsandboxed > 0).then(|| {
            format!("That the analyst was kept from the key: {unsandboxed} of {} ran without a sandbox.", counted(ours().count() as u64, "leg"))
        }),
        (figures.imported.is_some()).then(|| "Anything about imported history, but that it is unchanged since the import.".into()),
        (unverifiable > 0).then(|| "Anything that needs an erased or withheld text. The notes mark each such case unverifiable.".into()),
    ];
    always.into_iter().map(String::from).chain(here.into_iter().flatten())
}
