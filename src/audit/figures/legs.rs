//! Each leg: how it ran, what it did and what it cost.

use serde::Serialize;

use super::{Share, total};
use crate::audit::trail::{LegTrace, Trail, of_type};
use crate::error::Result;
use crate::protocol::event::{Event, Via};

#[derive(Serialize)]
pub struct Leg {
    pub leg: String,
    pub stage: String,
    /// Absent for an imported leg, as are its times.
    pub via: Option<Via>,
    pub sandboxed: bool,
    pub model: Option<String>,
    pub outcome: String,
    /// Its first and last event, and their times.
    pub first: u64,
    pub last: u64,
    pub began: Option<String>,
    pub until: Option<String>,
    pub pages: u64,
    pub refused: u64,
    pub moves: u64,
    pub compactions: u64,
    /// In US dollars, with its probe, as the agent reported it.
    pub cost: Option<f64>,
    pub cost_events: Vec<u64>,
    #[serde(skip)]
    millionths: u64,
}

#[derive(Serialize)]
pub struct Cost {
    /// In US dollars. Absent if no leg reported one.
    pub total: Option<f64>,
    /// The legs that did.
    pub legs: Share,
}

pub fn of(trail: &Trail) -> Result<Vec<Leg>> {
    trail.legs().iter().map(|leg| figures(trail, leg)).collect()
}

fn figures(trail: &Trail, leg: &LegTrace) -> Result<Leg> {
    let (mut model, mut costs) = (None, Vec::new());
    for recorded in trail.events_of(leg) {
        let (named, cost) = match &recorded.event {
            Event::LegOpened(opened) => {
                (opened.agent.as_ref().and_then(|it| it.model.as_ref()), None)
            }
            Event::AgentExited(exited) => (exited.model.as_ref(), exited.cost),
            Event::ProbeScored(probe) => (None, probe.cost),
            _ => continue,
        };
        model = named.or(model);
        costs.extend(cost.map(|cost| (recorded.seq, cost)));
    }
    let time = |seq| leg.via.map(|_| trail.book.event(seq).map(|it| it.time)).transpose();
    let millionths = total(costs.iter().map(|&(_, cost)| cost));
    Ok(Leg {
        leg: leg.id.clone(),
        stage: leg.stage.clone(),
        via: leg.via,
        sandboxed: leg.sandboxed,
        model: model.cloned(),
        outcome: leg.outcome().to_owned(),
        first: leg.first,
        last: leg.last,
        began: time(leg.first)?,
        until: time(leg.last)?,
        pages: leg.pages,
        refused: leg.refusals,
        moves: of_type!(trail.events_of(leg), DiaryLogged).filter(|(_, it)| it.is_move()).count()
            as u64,
        compactions: of_type!(trail.events_of(leg), ContextCompacted).count() as u64,
        cost: (!costs.is_empty()).then(|| dollars(millionths)),
        cost_events: costs.into_iter().map(|(seq, _)| seq).collect(),
        millionths,
    })
}

pub fn cost(legs: &[Leg]) -> Cost {
    let priced = legs.iter().filter(|leg| leg.cost.is_some()).count() as u64;
    Cost {
        total: (priced > 0).then(|| dollars(total(legs.iter().map(|leg| leg.millionths)))),
        legs: Share::new(
            priced,
            legs.len() as u64,
            legs.iter().flat_map(|leg| leg.cost_events.clone()),
        ),
    }
}

fn dollars(millionths: u64) -> f64 {
    millionths as f64 / 1e6
}
