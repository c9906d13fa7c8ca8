//! The recall probe's right answers, by question, stage and leg.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Share;
use crate::audit::trail::{Trail, of_type};
use crate::protocol::probe::{Marks, Question, Status};

#[derive(Serialize)]
pub struct Recall {
    /// The right answers, of those that the log could check.
    #[serde(flatten)]
    pub right: Share,
    pub by_question: BTreeMap<Question, Share>,
    pub by_stage: Vec<Stage>,
    pub by_leg: Vec<Probe>,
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
}

pub fn of(trail: &Trail) -> Recall {
    let mut probes = Vec::new();
    for leg in trail.legs() {
        probes.extend(of_type!(trail.events_of(leg), ProbeScored).map(|(recorded, scored)| {
            Probe {
                leg: leg.id.clone(),
                stage: leg.stage.clone(),
                event: recorded.seq,
                marks: scored.marks.clone(),
            }
        }));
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
    Recall { right, by_question, by_stage, by_leg: probes }
}

fn tally(stage: &str, probes: &[&Probe]) -> Stage {
    let by_question = Question::ALL.map(|question| (question, right(probes, &[question]))).into();
    Stage { stage: stage.to_owned(), right: right(probes, &Question::ALL), by_question }
}

pub fn right(probes: &[&Probe], questions: &[Question]) -> Share {
    let marks = probes.iter().flat_map(|probe| probe.marks.iter().map(|mark| (probe.event, mark)));
    let scored: Vec<_> = marks
        .filter(|(_, (question, mark))| {
            questions.contains(question) && mark.status != Status::NotApplicable
        })
        .collect();
    let right = scored.iter().filter(|(_, (_, mark))| mark.status == Status::Right).count();
    Share::new(right as u64, scored.len() as u64, scored.iter().map(|&(event, _)| event))
}
