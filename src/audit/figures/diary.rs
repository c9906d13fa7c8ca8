//! The diary's lines by kind and leg, with the typed ones apart from the rest.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Share;
use crate::audit::trail::{Hand, Trail};
use crate::protocol::event::{Event, Recorded};

#[derive(Serialize)]
pub struct Diary {
    pub lines: u64,
    pub typed: Share,
    pub generated: Share,
    pub batched: Share,
    pub imported: Share,
    pub by_kind: BTreeMap<String, Kind>,
    /// Lines that belong to no leg, as in a bare run, are only in the counts above.
    pub by_leg: Vec<Leg>,
}

#[derive(Serialize)]
pub struct Kind {
    #[serde(flatten)]
    pub lines: Share,
    #[serde(flatten)]
    pub hands: Hands,
}

#[derive(Serialize)]
pub struct Leg {
    pub leg: String,
    #[serde(flatten)]
    pub lines: Share,
    #[serde(flatten)]
    pub hands: Hands,
    pub kinds: BTreeMap<String, u64>,
}

#[derive(Serialize)]
pub struct Hands {
    pub typed: u64,
    pub generated: u64,
    pub batched: u64,
    pub imported: u64,
}

struct Line<'t> {
    seq: u64,
    kind: &'t str,
    hand: Hand,
}

fn line(recorded: &Recorded) -> Option<Line<'_>> {
    let (kind, hand) = match &recorded.event {
        Event::DiaryLogged(line) => (&line.kind, Hand::of(line)),
        Event::DiaryImported(line) => (&line.kind, Hand::Imported),
        _ => return None,
    };
    Some(Line { seq: recorded.seq, kind, hand })
}

pub fn of(trail: &Trail) -> Diary {
    let all = || trail.events.iter().filter_map(line);
    let lines = all().count() as u64;
    let by = |hand| Share::of(all().filter(|it| it.hand == hand).map(|it| it.seq).collect(), lines);
    let count = |group: &[Line]| {
        let by = |hand| group.iter().filter(|line| line.hand == hand).count() as u64;
        let hands = Hands {
            typed: by(Hand::Typed),
            generated: by(Hand::Generated),
            batched: by(Hand::Batched),
            imported: by(Hand::Imported),
        };
        Kind { lines: Share::of(group.iter().map(|line| line.seq).collect(), lines), hands }
    };
    let by_leg = trail.legs().iter().map(|leg| {
        let own = || trail.events_of(leg).filter_map(line);
        let Kind { lines, hands } = count(&Vec::from_iter(own()));
        let kinds = by_kind(own()).map(|(kind, group)| (kind, group.len() as u64)).collect();
        Leg { leg: leg.id.clone(), lines, hands, kinds }
    });
    Diary {
        lines,
        typed: by(Hand::Typed),
        generated: by(Hand::Generated),
        batched: by(Hand::Batched),
        imported: by(Hand::Imported),
        by_kind: by_kind(all()).map(|(kind, group)| (kind, count(&group))).collect(),
        by_leg: by_leg.collect(),
    }
}

fn by_kind<'t>(
    lines: impl Iterator<Item = Line<'t>>,
) -> impl Iterator<Item = (String, Vec<Line<'t>>)> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    lines.for_each(|line| groups.entry(line.kind).or_default().push(line));
    groups.into_iter().map(|(kind, group)| (kind.to_owned(), group))
}
