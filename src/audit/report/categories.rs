//! The scheme: each category with its definitions and evidence, and what lies outside it.

use super::evidence::{Links, shortened};
use super::html::{Html, all, fold, html, listed, nothing, text};
use super::lineage;
use crate::audit::figures::Figures;
use crate::audit::figures::categories::Category;
use crate::audit::trail::Trail;
use crate::error::Result;
use crate::protocol::id::Id;
use crate::protocol::state::Placement;
use crate::text::counted;

pub fn section(trail: &Trail, figures: &Figures, links: &Links) -> Result<Html> {
    if figures.categories.is_empty() {
        return Ok(nothing("no category was minted"));
    }
    let mut categories: Vec<_> = figures.categories.iter().collect();
    categories.sort_by_key(|it| std::cmp::Reverse((it.cases.numerator, it.passages)));
    let entries = |is_live: bool| {
        let chosen = categories.iter().filter(|it| it.retired.is_none() == is_live);
        chosen.map(|category| entry(trail, category, links)).collect::<Result<Vec<_>>>()
    };
    let retired = Some(entries(false)?).filter(|retired| !retired.is_empty());
    Ok(html!(
        "<p>A category’s counts include those of the categories within it. Rooms that share a case \
         count as one.</p>{}<h3>Live, by the cases that they rest on</h3>{}{}<h3>What was left over, and what came late</h3>{}",
        lineage::figure(&figures.categories),
        shortened(entries(true)?, "live category"),
        retired.map(|retired| html!("<h3>Retired</h3>{}", shortened(retired, "retired category"))),
        outside(figures, links),
    ))
}

fn entry(trail: &Trail, category: &Category, links: &Links) -> Result<Html> {
    let state = &trail.book.state;
    let members = category
        .category
        .slug()
        .map(|name| state.members_of(name))
        .transpose()?
        .unwrap_or_default();
    let placed = |wanted: fn(&Placement) -> bool| {
        listed(members.iter().filter(|it| wanted(it)).map(|it| placement(it, links)))
    };
    let ids = |ids: &[Id]| listed(ids.iter().map(|id| links.id(id)));
    let said = |seq: u64| {
        let words = trail.event(seq).map(|line| links.prose(line.prose()));
        html!(r#"<p dir="auto">{} <small>{}</small></p>"#, words, links.event(seq))
    };
    let (newest, earlier) = category.definitions.split_last().expect("minting defines");
    let facts = [
        ("Definition", said(*newest)),
        ("Earlier", all(earlier.iter().rev().map(|&seq| said(seq)))),
        ("Came from", ids(&category.from)),
        ("Retired", html!("{}", category.retired.as_ref().map(|it| said(it.line)))),
        ("Succeeded by", ids(category.retired.as_ref().map_or(&[], |it| &it.into))),
        ("Lies in", ids(&category.within)),
        ("Holds", placed(|it| !it.contrary && it.item.room().is_none())),
        ("Passages", placed(|it| !it.contrary && it.item.room().is_some())),
        ("Contrary cases", placed(|it| it.contrary)),
        ("Comparisons", links.some_events(&category.comparisons.events)),
        (
            "Not revisited",
            html!(
                "{}",
                category.not_revisited.value.map(|_| {
                    format!(
                        "{} rooms that were read before this definition",
                        category.not_revisited
                    )
                })
            ),
        ),
    ];
    let facts = facts.iter().filter(|(_, fact)| !fact.0.is_empty());
    let standing = category.retired.as_ref().map_or_else(
        || {
            let (passages, comparisons) = (
                counted(category.passages, "passage"),
                counted(category.comparisons.numerator, "comparison"),
            );
            format!(
                "{} cases · {passages} · {} contrary · {comparisons}",
                category.cases, category.contrary.numerator
            )
        },
        ToString::to_string,
    );
    Ok(html!(
        r#"<details id="c{}"><summary>{}<small> {}</small></summary><dl>{}</dl></details>"#,
        category.definitions[0],
        text(&category.category),
        standing,
        all(facts.map(|(name, fact)| html!("<dt>{}</dt><dd>{}</dd>", name, fact))),
    ))
}

fn placement(placement: &Placement, links: &Links) -> Html {
    html!("{} ({})", links.id(&placement.item), links.event(placement.line))
}

fn outside(figures: &Figures, links: &Links) -> Html {
    let (unplaced, beyond) = (&figures.unplaced, &figures.beyond_notes);
    let left = unplaced.items.iter().map(|it| {
        html!(
            "<li>{}, from {}</li>",
            placement(it, links),
            links.id(&Id::Category(it.category.clone()))
        )
    });
    let unnamed = beyond.by_room.iter().map(|it| {
        html!(
            "<li>{} <small>note {}</small>{}</li>",
            text(&it.room),
            links.event(it.note),
            listed(it.categories.iter().map(|id| links.id(id)))
        )
    });
    let list = |summary, lines: Html| {
        (!lines.0.is_empty())
            .then(|| fold(summary, &html!(r#"<ul class="lines">{}</ul>"#, lines), false))
    };
    html!(
        "<dl><dt>Unplaced</dt><dd>Items that left a category and were not placed again: {}.</dd>
<dt>Unused</dt><dd>Rooms served whole with nothing placed from them: {}.</dd>
<dt>Found later</dt><dd>Room-category pairs that the room’s note, written at first reading, had not \
         named: {}. <span class=\"quiet\">{}</span></dd></dl>{}{}",
        text(&unplaced.share),
        text(&unplaced.rooms),
        text(&beyond.share),
        beyond.assumes,
        list("The unplaced", all(left)),
        list("What the notes had not named, by room", all(unnamed)),
    )
}
