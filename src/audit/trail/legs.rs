//! Each leg as the pass saw it.

use std::collections::HashMap;

use crate::protocol::event::{Event, Recorded, Via};

pub struct LegTrace {
    pub id: String,
    pub stage: String,
    /// Absent for an imported leg.
    pub via: Option<Via>,
    pub sandboxed: bool,
    /// Its first and last event.
    pub first: u64,
    pub last: u64,
    /// The cut that the analyst asked for with `done`, unless the leg was opened again.
    pub cut: Option<String>,
    pub closed: Option<u64>,
    pub abandoned: bool,
    pub pages: u64,
    pub refusals: u64,
    /// Its places in the trail's events.
    pub(super) kept: Vec<usize>,
}

impl LegTrace {
    /// Its cut, or `abandoned` or `open`. An imported leg with no close is `n/a`.
    pub fn outcome(&self) -> &str {
        match &self.cut {
            _ if self.abandoned => "abandoned",
            Some(cut) => cut,
            None if self.via.is_none() => "n/a",
            None if self.closed.is_some() => "close",
            None => "open",
        }
    }
}

#[derive(Default)]
pub struct Legs {
    pub all: Vec<LegTrace>,
    places: HashMap<String, usize>,
}

impl Legs {
    /// Files an event under its leg. `kept` is its place among the trail's events, if it has one.
    pub fn see(&mut self, recorded: &Recorded, kept: Option<usize>) {
        let Some(id) = &recorded.leg else { return };
        let place = self.places.get(id).copied().unwrap_or_else(|| self.begin(id, recorded.seq));
        let leg = &mut self.all[place];
        leg.last = recorded.seq;
        leg.kept.extend(kept);
        match &recorded.event {
            Event::PageServed(_) => leg.pages += 1,
            Event::CallRefused(_) => leg.refusals += 1,
            Event::LegOpened(opened) => {
                leg.stage = opened.place.stage.clone();
                (leg.via, leg.sandboxed) = (Some(opened.via), opened.sandboxed);
            }
            Event::LegEnded(ended) => leg.cut = Some(ended.cut.clone()),
            Event::LegReopened(_) => leg.cut = None,
            Event::LegClosed(closed) => {
                (leg.closed, leg.abandoned) = (Some(recorded.seq), closed.abandoned);
            }
            Event::DiaryImported(line) => leg.stage.clone_from(&line.stage),
            Event::ProbeImported(probe) => leg.stage.clone_from(&probe.stage),
            Event::CloseImported(close) => {
                (leg.stage, leg.cut) = (close.stage.clone(), Some(close.cut.clone()));
            }
            _ => {}
        }
    }

    fn begin(&mut self, id: &str, seq: u64) -> usize {
        self.places.insert(id.to_owned(), self.all.len());
        self.all.push(LegTrace {
            id: id.to_owned(),
            stage: String::new(),
            via: None,
            sandboxed: false,
            first: seq,
            last: seq,
            cut: None,
            closed: None,
            abandoned: false,
            pages: 0,
            refusals: 0,
            kept: Vec::new(),
        });
        self.all.len() - 1
    }
}
