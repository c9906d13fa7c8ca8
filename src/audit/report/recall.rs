//! Recall over time: each probe's five answers, and the totals by stage.

use super::chart::{self, Columns, label};
use super::html::{Html, html, nothing, table, text};
use crate::audit::figures::Share;
use crate::audit::figures::recall::{Probe, Recall};
use crate::protocol::probe::{Mark, Question, Severity, Status};
use crate::text::joined;

const ROW: f64 = 32.0;
const TOP: f64 = 22.0;

pub fn section(recall: &Recall) -> Html {
    if recall.by_leg.is_empty() {
        return nothing("no probe was scored");
    }
    let key = [
        ("soft", "right"),
        ("warm", "missed, but written down"),
        ("alarm", "missed, and not written down"),
        ("blank", "nothing to check"),
    ];
    let stages = recall.by_stage.iter().map(|it| (it.stage.as_str(), &it.by_question, &it.right));
    let rows = stages.chain([("The whole run", &recall.by_question, &recall.right)]).map(
        |(stage, by_question, right)| {
            let [goal, open, rooms, changed, next] =
                Question::ALL.map(|question| text(&by_question[&question]));
            [text(stage), goal, open, rooms, changed, next, with_percent(right)]
        },
    );
    let filed = recall.as_filed.as_ref().map(|filed| {
        html!("<p>The imported probes were filed with {} right. Scored again from the same answers, they have {}.</p>", with_percent(&filed.filed), with_percent(&filed.scored_again))
    });
    html!(
        "<p>At each close the analyst is asked five questions, with no tools, and its answers are \
         held against the log. The scoring matches names and key words, so it is a coarse measure.</p>{}{}{}",
        filed,
        chart::figure(&drawing(&recall.by_leg), &key, "One column a probe, in order, by stage."),
        table(["Stage", "goal", "open", "rooms", "changed", "next", "Right"], rows),
    )
}

fn with_percent(share: &Share) -> Html {
    text(share.with_percent())
}

fn drawing(probes: &[Probe]) -> Html {
    let (columns, height) = (Columns(probes.len()), TOP + 5.0 * ROW + 6.0);
    let mut drawn =
        columns.stages(&Vec::from_iter(probes.iter().map(|it| it.stage.as_str())), height);
    let asked = [
        "the question",
        "the open distinctions",
        "the last rooms",
        "what changed",
        "what comes next",
    ];
    for (row, (question, asked)) in (0_u8..).zip(Question::ALL.into_iter().zip(asked)) {
        let top = TOP + f64::from(row) * ROW;
        drawn += label(top + 13.0, &format!("{question}: {asked}"));
        for (column, probe) in probes.iter().enumerate() {
            drawn += columns.bar(column, top + 18.0, 11.0, colour(probe.marks.get(&question)));
        }
    }
    for (column, probe) in probes.iter().enumerate() {
        let marks =
            probe.marks.iter().map(|(question, mark)| format!("{question} {}", mark.status));
        drawn +=
            columns.tooltip(column, height, &format!("{}: {}", probe.leg, joined(marks, ", ")));
    }
    chart::svg(height, "Right and missed answers in each probe", &drawn)
}

fn colour(mark: Option<&Mark>) -> &'static str {
    match mark.map(|mark| (mark.status, mark.severity)) {
        Some((Status::Right, _)) => "soft",
        None | Some((Status::NotApplicable, _)) => "blank",
        Some((_, Some(Severity::Defect))) => "alarm",
        Some(_) => "warm",
    }
}
