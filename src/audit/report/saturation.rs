//! The curve of categories against cases, and the two measures with their assumptions.

use super::chart::{self, Columns, label, level, scaled};
use super::html::{Html, fold, html, nothing, table, text};
use crate::audit::figures::saturation::{Chao2, Guest, Saturation};
use crate::audit::finding::a_few;
use crate::text::counted;

const BASE: f64 = 170.0;
const PLOT: f64 = 148.0;

pub fn section(saturation: &Saturation) -> Html {
    let Saturation { guest, chao2: Some(chao2), uncoded } = saturation else {
        return nothing("it takes two cases and a placed passage");
    };
    let threshold = match &guest.met_at {
        Some(at) if guest.breaches.is_empty() => {
            format!("The threshold is met at {at} cases, and no later run exceeds it.")
        }
        Some(at) => format!(
            "The threshold is met at {at} cases, but is exceeded again at {}.",
            a_few(&guest.breaches)
        ),
        None if guest.is_computable() => "No run meets the threshold.".to_owned(),
        None => "n/a: it takes six cases, and a category in the first four.".to_owned(),
    };
    let runs =
        guest.runs.iter().map(|run| [text(&run.at), text(&run.new), text(run.new.percent())]);
    let counts = chao2.counts;
    html!(
        "<p>Both measures count the live categories with passages of their own, in {} ({} with nothing placed). They say \
         how fast new categories stopped coming, not that the question is answered.</p>{}
<h3>New information (Guest, Namey and Chen, 2020)</h3>
<p>The new categories in each run of {} cases, over those in the first {}, against a threshold of 5%. {}</p>
<p><small>{}</small></p>{}
<h3>Unseen categories (Chao2)</h3>
<p>With {} seen, {} in one case only and {} in two, Chao2 estimates {} in all. Over {}, the \
         sample coverage is {}.</p><p><small>{}</small></p>",
        counted(counts.t, "case"),
        uncoded.numerator,
        chart::figure(&curve(guest, chao2), &[("full", "categories so far"), ("soft", "new in this case")], "One column a case, in the order of reading."),
        guest.run as u64,
        guest.base as u64,
        threshold,
        guest.assumes,
        guest.is_computable().then(|| fold("Run by run", &table(["Cases", "New, of the base", "Share"], runs), false)),
        counted(counts.s, "category"),
        counts.q1,
        counts.q2,
        format!("{:.1}", chao2.estimate),
        counted(counts.u, "case-category pair"),
        format!("{:.4}", chao2.coverage),
        chao2.assumes,
    )
}

fn curve(guest: &Guest, chao2: &Chao2) -> Html {
    let (columns, most) = (Columns(guest.new.len()), chao2.estimate.ceil() as u64);
    let (mut bars, mut trace) = (Html::default(), Html::default());
    let (mut so_far, mut before) = (0, None);
    for (column, &new) in guest.new.iter().enumerate() {
        so_far += new;
        let (height, point) =
            (scaled(new, most, PLOT), (columns.middle(column), BASE - scaled(so_far, most, PLOT)));
        bars += columns.bar(column, BASE - height, height, "soft");
        trace += chart::line(before.replace(point).unwrap_or(point), point, "trace");
    }
    let estimate = BASE - chao2.estimate / most as f64 * PLOT;
    let drawing = html!(
        r#"{}{}{}{}{}{}<text x="{}%" y="{}" text-anchor="end">case {}: {} seen</text>"#,
        bars,
        level(BASE, "axis"),
        level(estimate, "guide"),
        trace,
        label(estimate - 7.0, &format!("Chao2 estimate, {:.1}", chao2.estimate)),
        label(BASE + 16.0, "case 1"),
        columns.left(guest.new.len()).max(50.0),
        BASE + 16.0,
        chao2.counts.t,
        so_far,
    );
    chart::svg(BASE + 20.0, "The number of categories against the number of cases", &drawing)
}
