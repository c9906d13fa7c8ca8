//! Erasing an event's text or a room, and finding or erasing the copies of it.
//!
//! Once a text is gone, nothing can search for it. So an erasure records which copies it left, and
//! a later one of the same thing takes up that list.

mod disk;
mod search;
mod target;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::search::Catalogue;
use self::target::Target;
use super::publish::{History, Outbox};
use super::replay;
use crate::content::FileId;
use crate::desk::Desk;
use crate::error::{Error, Result};
use crate::exchange::withhold::Withholding;
use crate::ledger::Actor;
use crate::projection::{Book, Receipt, Writer};
use crate::protocol::event::{ContentErased, Event, Recorded};
use crate::protocol::id::Id;
use crate::protocol::quote::Likeness;
use crate::protocol::rules::diary::require_words;
use crate::text::joined;

pub struct Erasing {
    pub id: String,
    pub why: String,
    /// More words to know copies by.
    pub words: Option<String>,
    pub copies: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Erasure {
    pub of: Id,
    /// This erasure's, or that of the earlier one which left it nothing to do.
    #[serde(skip)]
    pub receipt: Option<Receipt>,
    pub erased: Vec<Item>,
    /// The copies that are still there.
    pub copies: Vec<Item>,
    pub published: Vec<Publication>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// An event's text, a stored file, or a file on disk.
#[derive(Default, Serialize)]
pub struct Item {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<FileId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// A repository that holds the text, and its checkpoints that do.
#[derive(Serialize)]
pub struct Publication {
    pub to: String,
    pub legs: Vec<String>,
}

/// Texts, by their events, and files.
#[derive(Clone, Default)]
struct Items {
    texts: BTreeSet<u64>,
    files: BTreeSet<FileId>,
}

impl Items {
    fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.files.is_empty()
    }

    fn add(
        &mut self,
        texts: impl IntoIterator<Item = u64>,
        files: impl IntoIterator<Item = FileId>,
    ) {
        self.texts.extend(texts);
        self.files.extend(files);
    }

    fn without(&self, other: &Self) -> Self {
        Self { texts: &self.texts - &other.texts, files: &self.files - &other.files }
    }

    /// Those that the ledger still holds.
    fn stored(&self, book: &Book) -> Result<Self> {
        let mut stored = Self::default();
        for &seq in &self.texts {
            stored.texts.extend(book.event(seq)?.text.map(|_| seq));
        }
        for &id in &self.files {
            stored.files.extend(book.ledger.files().size(&id)?.map(|_| id));
        }
        Ok(stored)
    }

    fn named(&self, book: &Book, catalogue: &Catalogue) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for &id in &self.files {
            items.push(Item { name: catalogue.name(&id), file: Some(id), ..Item::default() });
        }
        items.sort_by(|a, b| natord::compare(&a.name, &b.name));
        for &seq in &self.texts {
            let name = format!("the text of e/{seq} ({})", book.event(seq)?.event.tag());
            items.push(Item { name, event: Some(seq), ..Item::default() });
        }
        Ok(items)
    }
}

/// It can be run again: that appends nothing, and finishes whatever was cut short.
pub fn erase(desk: &Desk, erasing: &Erasing) -> Result<Erasure> {
    require_words(&erasing.why, "the reason")?;
    let outbox = Outbox::open(&desk.site)?;
    let mut writer = desk.begin()?;
    let mut erasure = decide(desk, &mut writer, erasing, &outbox.histories()?)?;
    if erasing.dry_run {
        return Ok(erasure);
    }
    writer.commit()?;
    // Each is tried, whatever came of the one before: every one of them takes bytes away.
    let (cleared, rendered) = (outbox.clear_staging(), replay::regenerate(&desk.site));
    let finished = desk.ledger.scrub().and(cleared).and(rendered);
    let rendered = finished.map_err(|error| {
        let message =
            format!("the erasure is recorded, but some of the bytes may be left: {error}");
        Error::environment(
            error.code(),
            message,
            "mend that, then run the same `legger erase` again",
        )
    })?;
    erasure
        .warnings
        .extend(rendered.strays.iter().map(|path| crate::projection::render::moved(path)));
    Ok(erasure)
}

fn decide(
    desk: &Desk,
    writer: &mut Writer,
    erasing: &Erasing,
    histories: &[History],
) -> Result<Erasure> {
    let book = &writer.book;
    let (mut target, catalogue) = (Target::named(book, &erasing.id)?, Catalogue::of(book)?);
    let earlier = earlier_erasures(book, &target.id)?;
    erasing
        .words
        .iter()
        .flat_map(|words| words.lines())
        .for_each(|line| target.likeness.add_exactly(line));
    refuse_a_repetition(&erasing.why, &target.likeness)?;
    if target.likeness.len() == 0 && earlier.is_empty() {
        target.warnings.push("no words were looked for, since this is a file or a very short text; --words names some".into());
    }
    search::set_sources_aside(book, &catalogue, &mut target)?;

    let mut all = search::copies(book, &catalogue, &target.likeness)?;
    all.add(target.own.texts.clone(), target.own.files.clone());
    for (_, before) in &earlier {
        all.add(
            [&before.events[..], &before.left_events].concat(),
            [&before.files[..], &before.left_files].concat(),
        );
    }
    let on_disk =
        disk::copies(&desk.site, book.state.run.audit_is_open, &target.likeness, &all.files)?;
    let stored = all.stored(book)?;
    let taken = if erasing.copies { stored.clone() } else { target.own.stored(book)? };
    let mut left = stored.without(&taken);
    let mut erasure = Erasure {
        of: target.id.clone(),
        receipt: earlier.last().map(|(seq, _)| Receipt::of(book.ledger, *seq)).transpose()?,
        erased: taken.named(book, &catalogue)?,
        copies: left.named(book, &catalogue)?,
        published: publications(book, histories, &catalogue, &all, &earlier)?,
        warnings: std::mem::take(&mut target.warnings),
    };
    erasure.warnings.extend(transcript_to_come(book, &target.id));

    // Before the commit: were this cut short after it, the words to look for would be gone.
    for copy in on_disk {
        let fate = match (erasing.copies, erasing.dry_run) {
            (true, false) if copy.purge(&desk.site, &target.likeness)? => {
                "the lines that held it in"
            }
            (true, true) => "the copy in",
            _ => "the file",
        };
        let item = Item {
            name: format!("{fate} {} on disk", copy.path),
            path: Some(copy.path),
            ..Item::default()
        };
        if erasing.copies { &mut erasure.erased } else { &mut erasure.copies }.push(item);
        left.files.extend((!erasing.copies).then_some(copy.id));
    }
    if !erasure.erased.is_empty() || earlier.is_empty() {
        let sharers = record(writer, target, &taken, left, &erasing.why, &mut erasure)?;
        let sharers: Vec<_> = sharers
            .iter()
            .filter(|id| !stored.files.contains(id))
            .map(|id| catalogue.name(id))
            .collect();
        erasure.warnings.extend(
            (!sharers.is_empty()).then(|| {
                format!("a long stretch of the same bytes stays in {}", some_of(&sharers))
            }),
        );
    }
    Ok(erasure)
}

/// Removes what is taken and signs the event that says so. Returns the files that share bytes with
/// the target's own.
fn record(
    writer: &mut Writer,
    target: Target,
    taken: &Items,
    left: Items,
    why: &str,
    erasure: &mut Erasure,
) -> Result<Vec<FileId>> {
    let erased = ContentErased {
        events: taken.texts.iter().copied().collect(),
        files: taken.files.iter().copied().collect(),
        rooms: target.rooms,
        of: Some(target.id),
        left_events: left.texts.into_iter().collect(),
        left_files: left.files.into_iter().collect(),
    };
    let (own, copies): (Vec<_>, Vec<_>) =
        erased.files.iter().partition(|id| target.own.files.contains(id));
    let sharers = writer.erase(&erased.events, &own)?;
    writer.erase(&[], &copies)?;
    erasure.receipt = Some(writer.record(Actor::Operator, erased, Some(why))?);
    Ok(sharers)
}

fn earlier_erasures(book: &Book, of: &Id) -> Result<Vec<(u64, ContentErased)>> {
    let mut earlier = Vec::new();
    book.ledger.scan(0..book.state.run.last_erasure + 1, |row| {
        if row.body.contains("content.erased")
            && let Event::ContentErased(erased) = Recorded::read(&row)?.event
            && erased.of.as_ref() == Some(of)
        {
            earlier.push((row.seq, erased));
        }
        Ok(())
    })?;
    Ok(earlier)
}

fn refuse_a_repetition(why: &str, likeness: &Likeness) -> Result<()> {
    if !likeness.is_in(why) {
        return Ok(());
    }
    Err(Error::refused(
        "reason-repeats",
        "the reason repeats words that are to be erased, and the reason is kept",
        "say why in other words, such as --why \"a password logged by mistake\"",
    ))
}

fn transcript_to_come(book: &Book, of: &Id) -> Option<String> {
    book.state.run.open_leg().map(|leg| {
        format!(
            "leg {} is open, and its transcript and files may yet bring the words back; \
             after its close, run `legger erase {of} --copies --words -` with them",
            leg.id
        )
    })
}

/// Where any of `items` went, and was neither withheld nor already erased.
fn publications(
    book: &Book,
    histories: &[History],
    catalogue: &Catalogue,
    items: &Items,
    earlier: &[(u64, ContentErased)],
) -> Result<Vec<Publication>> {
    let (mut found, mut withholdings) = (Vec::new(), BTreeMap::new());
    for History { to, pushes } in histories {
        let (mut start, mut first) = (0, None);
        for push in pushes {
            if !withholdings.contains_key(&push.withheld) {
                withholdings
                    .insert(&push.withheld, Withholding::of(book.ledger, &push.withheld)?.withheld);
            }
            let (withheld, mut gone) = (&withholdings[&push.withheld], Items::default());
            for (_, erased) in earlier.iter().filter(|(seq, _)| *seq < push.of) {
                gone.add(erased.events.clone(), erased.files.clone());
            }
            let Items { texts, files } = items.without(&gone);
            let files = files.iter().filter(|id| !withheld.files.contains(id));
            let carried = (texts.into_iter().filter(|seq| !withheld.texts.contains(seq)))
                .chain(files.filter_map(|id| catalogue.0.get(id)?.published_with));
            first = first.or(carried.filter(|seq| (start..push.size).contains(seq)).min());
            start = push.size;
        }
        // Every later commit has that one in its history.
        let Some(first) = first else { continue };
        let legs = book.state.legs_in_order()?;
        let legs = legs
            .iter()
            .filter(|leg| leg.closed.as_ref().is_some_and(|at| (first..start).contains(&at.seq)));
        found.push(Publication { to: to.clone(), legs: legs.map(|leg| leg.id.clone()).collect() });
    }
    Ok(found)
}

/// The first few of some names, for a sentence.
fn some_of(names: &[String]) -> String {
    match names.split_at_checked(5) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", joined(first, ", "), rest.len()),
        _ => joined(names, ", "),
    }
}
