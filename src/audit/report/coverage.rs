//! The map of the rooms: which lines were served, and which were placed.

use super::chart::{self, rect};
use super::html::{Html, all, fold, html, nothing, table, text};
use crate::audit::figures::Share;
use crate::audit::figures::coverage::{Coverage, RoomServed};
use crate::audit::trail::Trail;
use crate::error::Result;
use crate::protocol::coverage::LineSet;
use crate::protocol::id::{Id, Lines};
use crate::protocol::state::{Room, State};
use crate::text::counted;

/// With more rooms than this, the map has a tile for each, and the strips are folded.
const STRIPS: usize = 40;
const TILE: f64 = 16.0;

pub fn section(trail: &Trail, coverage: &Coverage) -> Result<Html> {
    let (state, rooms) = (&trail.book.state, &coverage.by_room);
    if rooms.is_empty() {
        return Ok(nothing("the run has no rooms"));
    }
    let strips = state
        .rooms_in_order()?
        .iter()
        .zip(rooms)
        .map(|(room, served)| strip(state, room, served))
        .collect::<Result<Html>>()?;
    let key = [("blank", "not served"), ("soft", "served"), ("full", "placed in a category")];
    let strips = chart::figure(
        &html!(r#"<div class="strips">{}</div>"#, strips),
        &key,
        "Each strip is a room, from its first line to its last.",
    );
    let map = match rooms.len() {
        0..=STRIPS => strips,
        _ => {
            let key = [
                ("blank", "not served"),
                ("soft", "served, nothing placed"),
                ("full", "served, with placements"),
            ];
            let tiles = html!(r#"<div class="tiles">{}</div>"#, all(rooms.iter().map(tile)));
            let caption =
                "Each tile is a room, in order of name, filled as far as its lines were served.";
            html!(
                "{}{}",
                chart::figure(&tiles, &key, caption),
                fold("Room by room", &strips, false)
            )
        }
    };
    let with_percent = |share: &Share| text(share.with_percent());
    let stages = coverage
        .by_stage
        .iter()
        .map(|it| (it.stage.as_str(), &it.served))
        .filter(|_| coverage.by_stage.len() > 1);
    let rows = stages.chain([("The whole run", &coverage.whole_run)]);
    Ok(html!(
        "<p>The ledger holds every page that the analyst was served: {} in all. That shows what was \
         put before it, not what it took in.</p>{}{}",
        counted(coverage.reads.pages, "page"),
        map,
        table(
            ["Stage", "Rooms served whole", "Lines served"],
            rows.map(|(stage, it)| [text(stage), with_percent(&it.rooms), with_percent(&it.lines)])
        ),
    ))
}

fn strip(state: &State, room: &Room, served: &RoomServed) -> Result<Html> {
    let mut placed = LineSet::default();
    for placement in state.placements_in(&room.name)? {
        placed.insert(match placement.item {
            Id::Passage(_, lines) => lines,
            _ => Lines { first: 1, last: room.lines },
        });
    }
    let percent = |lines: u64| lines as f64 * 100.0 / room.lines.max(1) as f64;
    let runs = |set: &LineSet, class| {
        all(set.runs().map(|run| {
            rect(
                percent(run.first.saturating_sub(1)),
                percent(run.count()).max(0.2),
                0.0,
                12.0,
                class,
            )
        }))
    };
    let drawing = html!(
        "{}{}{}",
        rect(0.0, 100.0, 0.0, 12.0, "blank"),
        runs(&room.served.lines, "soft"),
        runs(&placed, "full")
    );
    let about = room
        .case
        .iter()
        .map(|case| format!(" case {case}"))
        .chain(served.erased.then(|| " erased".into()));
    Ok(html!(
        "<span>{}<small>{}</small></span>{}<small>{}</small>",
        text(&served.room),
        String::from_iter(about),
        chart::svg(12.0, &counted(served.placements, "placement"), &drawing),
        text(&served.lines),
    ))
}

fn tile(room: &RoomServed) -> Html {
    let filled = chart::scaled(room.lines.numerator, room.lines.denominator, TILE);
    html!(
        r#"<svg width="{0}" height="{0}"><title>{1}: {2} lines served, {3}</title>{4}{5}</svg>"#,
        TILE,
        text(&room.room),
        text(&room.lines),
        counted(room.placements, "placement"),
        rect(0.0, 100.0, 0.0, TILE, "blank"),
        rect(0.0, 100.0, TILE - filled, filled, if room.placements > 0 { "full" } else { "soft" }),
    )
}
