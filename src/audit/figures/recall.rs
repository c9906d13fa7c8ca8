//! The recall probe's right answers, by question, stage and leg.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Share;
use crate::audit::trail::Trail;
use crate::protocol::event::Event;
use crate::protocol::probe::{Marks, Question, Status};

#[derive(Serialize)]
pub struct Recall {
    /// The right answers, of those that the log could check.
    #[serde(flatten)]
    pub right: Share,
    pub by_question: BTreeMap<Question, Share>,
    pub by_stage: Vec<Stage>,
    pub by_leg: Vec<Probe>,
    pub as_filed: Option<AsFiled>,
}

/// The imported probes that came with a score.
#[derive(Serialize)]
pub struct AsFiled {
    pub filed: Share,
    pub scored_again: Share,
}

#[derive(Serialize)]
pub struct Stage {
    pub stage: String,
    #[serde(flatten)]
    pub right: Share,
    pub by_question: BTreeMap<Question, Share>,
}

#[derive(Serialize)]
pub struct Probe {
    pub leg: String,
    pub stage: String,
    pub event: u64,
    pub marks: Marks,
    /// For an imported probe, the marks that it was filed with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filed: Option<BTreeMap<Question, Status>>,
}

pub fn of(trail: &Trail) -> Recall {
    let mut probes = Vec::new();
    for leg in trail.legs() {
        for recorded in trail.events_of(leg) {
            let (marks, filed) = match &recorded.event {
                Event::ProbeScored(scored) => (scored.marks.clone(), None),
                Event::ProbeImported(probe) => (probe.marks.clone(), Some(probe.filed.clone())),
                _ => continue,
            };
            let (leg, stage) = (leg.id.clone(), leg.stage.clone());
            probes.push(Probe { leg, stage, event: recorded.seq, marks, filed });
        }
    }
    let mut stages = Vec::<(&str, Vec<&Probe>)>::new();
    for probe in &probes {
        match stages.iter_mut().find(|(stage, _)| *stage == probe.stage) {
            Some((_, earlier)) => earlier.push(probe),
            None => stages.push((&probe.stage, vec![probe])),
        }
    }
    let by_stage = stages.iter().map(|(stage, probes)| tally(stage, probes)).collect();
    let Stage { right, by_question, .. } = tally("", &Vec::from_iter(&probes));
    Recall { right, by_question, by_stage, as_filed: as_filed(&probes), by_leg: probes }
}

fn tally(stage: &str, probes: &[&Probe]) -> Stage {
    let by_question = Question::ALL.map(|question| (question, right(probes, &[question]))).into();
    Stage { stage: stage.to_owned(), right: right(probes, &Question::ALL), by_question }
}

fn right(probes: &[&Probe], questions: &[Question]) -> Share {
    let asked = |probe: &&Probe| {
        let marks = questions.iter().filter_map(|question| probe.marks.get(question));
        Vec::from_iter(marks.map(|mark| (probe.event, mark.status)))
    };
    share_right(probes.iter().flat_map(asked))
}

fn as_filed(probes: &[Probe]) -> Option<AsFiled> {
    let imported: Vec<_> =
        probes.iter().filter(|it| it.filed.as_ref().is_some_and(|it| !it.is_empty())).collect();
    let filed = imported
        .iter()
        .flat_map(|probe| probe.filed.iter().flatten().map(|(_, &status)| (probe.event, status)));
    (!imported.is_empty()).then(|| AsFiled {
        filed: share_right(filed),
        scored_again: right(&imported, &Question::ALL),
    })
}

fn share_right(answers: impl Iterator<Item = (u64, Status)>) -> Share {
    let scored: Vec<_> = answers.filter(|&(_, status)| status != Status::NotApplicable).collect();
    let right = scored.iter().filter(|&&(_, status)| status == Status::Right).count();
    Share::new(right as u64, scored.len() as u64, scored.iter().map(|&(event, _)| event))
}
