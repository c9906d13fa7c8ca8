//! How much of the rooms was served. The log shows what was served, not what was read.

use std::collections::HashMap;

use serde::Serialize;

use super::{Share, total};
use crate::audit::trail::{Serving, Trail};
use crate::error::Result;
use crate::protocol::id::{Id, Slug};
use crate::protocol::state::Room;

#[derive(Serialize)]
pub struct Coverage {
    #[serde(flatten)]
    pub whole_run: Extent,
    pub by_stage: Vec<Stage>,
    pub by_room: Vec<RoomServed>,
    pub reads: Reads,
}

#[derive(Serialize)]
pub struct Extent {
    /// The rooms served whole, with the page that made each so.
    pub rooms: Share,
    /// The lines served, with the pages that first showed them.
    pub lines: Share,
}

#[derive(Serialize)]
pub struct Stage {
    pub stage: String,
    #[serde(flatten)]
    pub served: Extent,
}

#[derive(Serialize)]
pub struct RoomServed {
    pub room: Id,
    pub case: Option<String>,
    pub erased: bool,
    pub lines: Share,
    pub placements: u64,
}

/// How many reads the ledger holds, by their type.
#[derive(Serialize)]
pub struct Reads {
    pub pages: u64,
    pub refused: u64,
    pub files: u64,
}

pub fn of(trail: &Trail) -> Result<Coverage> {
    let (state, served) = (&trail.book.state, &trail.served);
    let rooms = state.rooms_in_order()?;
    let rooms: Vec<&Room> = rooms.iter().map(|room| &**room).collect();
    let by_room = rooms.iter().map(|room| {
        Ok(RoomServed {
            room: Id::Room(room.name.clone()),
            case: room.case.clone(),
            erased: room.erased.is_some(),
            lines: extent(&[room], &served.rooms).lines,
            placements: state.placements_in(&room.name)?.len() as u64,
        })
    });
    let stages = served.stages.iter();
    Ok(Coverage {
        whole_run: extent(&rooms, &served.rooms),
        by_stage: stages
            .map(|(stage, it)| Stage { stage: stage.clone(), served: extent(&rooms, it) })
            .collect(),
        by_room: by_room.collect::<Result<_>>()?,
        reads: Reads { pages: served.pages, refused: served.refusals, files: served.files },
    })
}

fn extent(rooms: &[&Room], served: &HashMap<Slug, Serving>) -> Extent {
    let servings = || rooms.iter().filter_map(|room| Some((room, served.get(&room.name)?)));
    let whole = servings().filter(|(room, serving)| serving.coverage.is_whole(room.lines));
    Extent {
        rooms: Share::of(
            whole.filter_map(|(_, it)| it.events().next_back()).collect(),
            rooms.len() as u64,
        ),
        lines: Share::new(
            total(servings().map(|(_, serving)| serving.coverage.lines.count())),
            total(rooms.iter().map(|room| room.lines)),
            servings().flat_map(|(_, serving)| serving.events()),
        ),
    }
}
