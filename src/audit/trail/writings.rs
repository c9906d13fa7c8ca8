//! The analyst's prose, wherever it stands: in diary lines, room notes and heads.

use serde::Serialize;

use super::{LegTrace, Trail, of_type};
use crate::error::Result;
use crate::protocol::event::{DiaryLogged, Event, NoteWritten, SchemeChange};

/// The head that a leg ended on. A draft that was checked and then mended is not one.
pub struct Head {
    pub leg: String,
    /// The leg's checks of this version.
    pub checks: Vec<u64>,
    pub words: u64,
    pub text: Option<String>,
}

pub fn heads(trail: &Trail) -> Result<Vec<Head>> {
    let has_ended = |leg: &&LegTrace| !leg.abandoned && (leg.cut.is_some() || leg.closed.is_some());
    let mut heads = Vec::new();
    for leg in trail.legs().iter().filter(has_ended) {
        let checks: Vec<_> = of_type!(trail.events_of(leg), HeadChecked).collect();
        let Some((_, last)) = checks.last() else { continue };
        let same = checks.iter().filter(|(_, check)| check.file == last.file);
        heads.push(Head {
            leg: leg.id.clone(),
            checks: same.map(|(recorded, _)| recorded.seq).collect(),
            words: last.words,
            text: trail.book.text(&last.file)?,
        });
    }
    Ok(heads)
}

/// One piece of prose.
pub struct Writing<'t> {
    /// Its event, or the last check of a head.
    pub seq: u64,
    pub sort: Sort<'t>,
    /// Absent if it was erased or withheld.
    pub text: Option<&'t str>,
}

#[derive(Clone, Copy)]
pub enum Sort<'t> {
    Line(&'t DiaryLogged),
    Note(&'t NoteWritten),
    Head(&'t Head),
}

impl Writing<'_> {
    /// The events that a finding about it names.
    pub fn events(&self) -> Vec<u64> {
        match self.sort {
            Sort::Head(head) => head.checks.clone(),
            _ => vec![self.seq],
        }
    }

    /// What a sentence calls it.
    pub fn noun(&self) -> String {
        match self.sort {
            Sort::Line(_) => "a diary line".to_owned(),
            Sort::Note(note) => format!("the note of r/{}", note.room),
            Sort::Head(_) => "the head".to_owned(),
        }
    }

    /// Whether it puts an earlier event right, and so may have to repeat what was wrong.
    pub fn corrects(&self) -> bool {
        matches!(self.sort, Sort::Line(line) if line.corrects.is_some())
    }

    /// What tells one fault from the same in another writing. Heads are one text, carried on.
    pub fn identity(&self) -> Option<u64> {
        (!matches!(self.sort, Sort::Head(_))).then_some(self.seq)
    }
}

impl Trail<'_> {
    /// All the prose, oldest first.
    pub fn writings(&self) -> Vec<Writing<'_>> {
        let written = self.events.iter().filter_map(|recorded| {
            let sort = match &recorded.event {
                Event::DiaryLogged(line) => Sort::Line(line),
                Event::NoteWritten(note) => Sort::Note(note),
                _ => return None,
            };
            let text = (!recorded.text_is_gone).then(|| recorded.prose());
            Some(Writing { seq: recorded.seq, sort, text })
        });
        let heads = self.heads.iter().filter_map(|head| {
            let (seq, text) = (*head.checks.last()?, head.text.as_deref());
            Some(Writing { seq, sort: Sort::Head(head), text })
        });
        let mut writings: Vec<_> = written.chain(heads).collect();
        writings.sort_by_key(|writing| writing.seq);
        writings
    }
}

/// How a diary line came to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hand {
    /// By `log`, `mint` or `define`, in the analyst's words.
    Typed,
    /// By `place` or `unplace`.
    Generated,
    Batched,
    Imported,
}

impl Hand {
    pub fn of(line: &DiaryLogged) -> Self {
        match line.change {
            _ if line.batch.is_some() => Self::Batched,
            Some(SchemeChange::Place { .. } | SchemeChange::Unplace { .. }) => Self::Generated,
            _ => Self::Typed,
        }
    }
}
