//! The parts that charts share. Across, a chart is measured in percent, so that it fits any page
//! while its labels keep their size.

use super::html::{Html, all, html};

/// Equal columns across a chart.
#[derive(Clone, Copy)]
pub struct Columns(pub usize);

impl Columns {
    fn width(self) -> f64 {
        // A few columns stay columns, and do not swell into blocks.
        100.0 / self.0.max(12) as f64
    }

    pub fn left(self, column: usize) -> f64 {
        column as f64 * self.width()
    }

    pub fn middle(self, column: usize) -> f64 {
        self.left(column) + self.width() / 2.0
    }

    /// A box in a column, with a gap beside it where there is room for one.
    pub fn bar(self, column: usize, top: f64, height: f64, class: &str) -> Html {
        if height <= 0.0 {
            return Html::default();
        }
        let gap = if self.0 > 120 { 0.0 } else { self.width() * 0.1 };
        rect(self.left(column) + gap, self.width() - 2.0 * gap, top, height, class)
    }

    /// A whole column that says what it shows when it is pointed at.
    pub fn tooltip(self, column: usize, height: f64, says: &str) -> Html {
        html!(
            "<g><title>{}</title>{}</g>",
            says,
            rect(self.left(column), self.width(), 0.0, height, "hover")
        )
    }

    /// A band behind every other stage, and each stage's name where it fits.
    pub fn stages(self, stages: &[&str], height: f64) -> Html {
        let (mut drawn, mut column, mut free) = (Html::default(), 0, 0.0);
        for (index, same) in stages.chunk_by(|a, b| a == b).enumerate() {
            let (left, width) = (self.left(column), self.left(same.len()));
            if index % 2 == 0 {
                drawn += rect(left, width, 0.0, height, "band");
            }
            if left >= free {
                drawn +=
                    html!(r#"<text class="strong" x="{}%" dx="4" y="14">{}</text>"#, left, same[0]);
                free = left + 7.0;
            }
            column += same.len();
        }
        drawn
    }
}

pub fn rect(left: f64, width: f64, top: f64, height: f64, class: &str) -> Html {
    html!(
        r#"<rect class="{}" x="{}%" width="{}%" y="{}" height="{}"/>"#,
        class,
        left,
        width,
        top,
        height
    )
}

pub fn line((x1, y1): (f64, f64), (x2, y2): (f64, f64), class: &str) -> Html {
    html!(r#"<line class="{}" x1="{}%" y1="{}" x2="{}%" y2="{}"/>"#, class, x1, y1, x2, y2)
}

pub fn level(y: f64, class: &str) -> Html {
    line((0.0, y), (100.0, y), class)
}

pub fn label(y: f64, words: &str) -> Html {
    html!(r#"<text x="4" y="{}">{}</text>"#, y, words)
}

/// How high a count stands where `most` stands `height` high. Anything but none stays visible.
pub fn scaled(count: u64, most: u64, height: f64) -> f64 {
    if count == 0 { 0.0 } else { (count as f64 / most.max(1) as f64 * height).max(1.0) }
}

pub fn svg(height: f64, describes: &str, drawing: &Html) -> Html {
    html!(
        r#"<svg width="100%" height="{}" role="img" aria-label="{}">{}</svg>"#,
        height,
        describes,
        drawing
    )
}

/// A drawing with its key: each colour's class, and what it stands for.
pub fn figure(drawing: &Html, key: &[(&str, &str)], caption: &str) -> Html {
    let swatch = |(class, means): &(&str, &str)| {
        html!(
            r#"<span><svg width="9" height="9"><rect class="{}" width="9" height="9"/></svg>{}</span> "#,
            class,
            means
        )
    };
    html!(
        "<figure>{}<figcaption>{}<br>{}</figcaption></figure>",
        drawing,
        all(key.iter().map(swatch)),
        caption
    )
}
