//! What a category rests on.

use std::collections::{BTreeSet, HashMap};

use crate::error::Result;
use crate::protocol::id::{Id, Slug};
use crate::protocol::state::{Placement, State};

/// The rooms and passages placed in a category, or in any category below it.
pub struct Grounding {
    pub supporting: Vec<Placement>,
    pub contrary: Vec<Placement>,
    /// The rooms and cases of the supporting placements.
    pub rooms: BTreeSet<Slug>,
    pub cases: u64,
}

/// The case that each room is counted under.
pub fn cases(state: &State) -> Result<HashMap<Slug, String>> {
    Ok(state.rooms.all()?.iter().map(|room| (room.name.clone(), room.case_key())).collect())
}

impl Grounding {
    /// A category placed as a contrary case lends none of its passages.
    pub fn of(state: &State, category: &Slug, cases: &HashMap<Slug, String>) -> Result<Self> {
        let (mut supporting, mut contrary) = (Vec::new(), Vec::new());
        let mut seen = BTreeSet::from([category.clone()]);
        let mut to_visit = vec![category.clone()];
        while let Some(category) = to_visit.pop() {
            for member in state.members_of(&category)? {
                match &member.item {
                    _ if member.contrary => contrary.push(member),
                    Id::Category(child) => {
                        to_visit.extend(seen.insert(child.clone()).then(|| child.clone()));
                    }
                    _ => supporting.push(member),
                }
            }
        }
        let rooms: BTreeSet<_> =
            supporting.iter().filter_map(|it| it.item.room()).cloned().collect();
        let cases = rooms.iter().map(|room| cases.get(room)).collect::<BTreeSet<_>>().len() as u64;
        Ok(Self { supporting, contrary, rooms, cases })
    }
}
