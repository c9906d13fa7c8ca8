//! What can be counted of imported history. All of it is self-reported.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Share;
use crate::audit::trail::{Trail, of_type};

#[derive(Serialize)]
pub struct Imported {
    /// How many events came by import, and the first and last of them.
    pub events: u64,
    pub first: u64,
    pub last: u64,
    pub reads: u64,
    pub reads_by_stage: BTreeMap<String, Reads>,
    /// Of the snaps, those that a move took.
    pub move_snaps: Share,
    /// Of the questions, those still open.
    pub open_questions: Share,
    pub broken_lines: Vec<u64>,
}

#[derive(Serialize)]
pub struct Reads {
    pub calls: u64,
    pub refused: u64,
    /// The distinct rooms that `room` served. How much of each is n/a: its lines are not ours.
    pub rooms: u64,
}

pub fn of(trail: &Trail) -> Option<Imported> {
    let (first, last, events) = trail.imported?;
    let share = |counted: Vec<(u64, bool)>| {
        Share::of(counted.iter().filter(|it| it.1).map(|it| it.0).collect(), counted.len() as u64)
    };
    let by_stage = trail.served.imported.iter().map(|(stage, it)| {
        (
            stage.clone(),
            Reads { calls: it.calls, refused: it.refused, rooms: it.rooms.len() as u64 },
        )
    });
    let snaps =
        of_type!(&trail.events, SnapImported).map(|(at, it)| (at.seq, it.movement.is_some()));
    let questions = of_type!(&trail.events, QuestionImported).map(|(at, it)| (at.seq, it.open));
    Some(Imported {
        events,
        first,
        last,
        reads: trail.served.imported.values().map(|it| it.calls).sum(),
        reads_by_stage: by_stage.collect(),
        move_snaps: share(snaps.collect()),
        open_questions: share(questions.collect()),
        broken_lines: of_type!(&trail.events, BrokenLineImported).map(|(at, _)| at.seq).collect(),
    })
}
