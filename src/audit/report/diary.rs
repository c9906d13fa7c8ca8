//! The whole diary, by leg, and its counts by kind.

use super::evidence::{Links, shortened};
use super::html::{Html, all, fold, html, nothing, number, table, text};
use super::minute;
use crate::audit::figures::diary::Diary;
use crate::audit::trail::{Hand, Trail};
use crate::projection::diary::DiaryLine;
use crate::protocol::event::{Event, Recorded};
use crate::text::{counted, joined};

/// A leg with more lines than this is shown in parts, so that unfolding one stays quick.
const PART: usize = 500;

pub fn section(trail: &Trail, diary: &Diary, links: &Links) -> Html {
    if diary.lines == 0 {
        return nothing("the diary is empty");
    }
    let lines: Vec<_> =
        trail.events.iter().filter_map(|it| Some((it, DiaryLine::of(it)?))).collect();
    let parts: Vec<_> =
        lines.chunk_by(|a, b| a.0.leg == b.0.leg).flat_map(|leg| leg.chunks(PART)).collect();
    let part = |lines: &&[(&Recorded, DiaryLine)]| {
        let (first, count) = (&lines[0].1, counted(lines.len() as u64, "line"));
        let summary = html!(
            "{}<small> {} · from e/{}</small>",
            first.leg.as_deref().unwrap_or("In no leg"),
            count,
            first.seq
        );
        let entries = lines.iter().map(|(recorded, line)| entry(recorded, line, links));
        fold(summary, &html!(r#"<ol class="lines">{}</ol>"#, all(entries)), parts.len() == 1)
    };
    let mut kinds: Vec<_> = diary.by_kind.iter().collect();
    kinds.sort_by_key(|(_, it)| std::cmp::Reverse(it.lines.numerator));
    let kinds = kinds.iter().map(|(kind, it)| {
        let counts = [
            it.lines.numerator,
            it.hands.typed,
            it.hands.generated,
            it.hands.batched,
            it.hands.imported,
        ];
        let [lines, typed, generated, batched, imported] = counts.map(number);
        [text(kind), lines, typed, generated, batched, imported]
    });
    html!(
        r#"<p>The diary has {}, of which {} typed one by one. A placement generates its own line, and a batch writes many at once.</p>{}
<label hidden>Search the diary <input type="search" placeholder="words, a kind or an id"> <output></output></label>{}"#,
        counted(diary.lines, "line"),
        format!(
            "{} {}",
            number(diary.typed.numerator).0,
            if diary.typed.numerator == 1 { "was" } else { "were" }
        ),
        fold(
            "Lines by kind",
            &table(["Kind", "Lines", "Typed", "Generated", "Batched", "Imported"], kinds),
            false
        ),
        shortened(parts.iter().map(part).collect(), "part"),
    )
}

fn entry(recorded: &Recorded, line: &DiaryLine, links: &Links) -> Html {
    let is_batched =
        matches!(&recorded.event, Event::DiaryLogged(it) if Hand::of(it) == Hand::Batched);
    let unsaid = line.ids.iter().filter(|&id| !line.into.is_empty() || !line.text.contains(id));
    let facts = [
        minute(&line.t),
        line.movement
            .as_ref()
            .map_or(line.kind.clone(), |movement| format!("{} ({movement})", line.kind)),
        joined(unsaid, ", "),
        joined(line.into.iter().map(|id| format!("into {id}")), ", "),
        joined(line.corrects.map(|seq| format!("corrects e/{seq}")), ""),
        joined(is_batched.then_some("in a batch"), ""),
    ];
    let facts = joined(facts.iter().filter(|fact| !fact.is_empty()), " · ");
    html!(
        r#"<li id="e{0}"><small>e/{0} · {1}</small>{2}</li>"#,
        line.seq,
        links.prose(&facts),
        links.prose(&line.text)
    )
}
