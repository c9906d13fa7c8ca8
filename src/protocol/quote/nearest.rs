//! The passage that a misquotation most likely meant.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::words::{Key, Word, pair};

/// The bytes of the passage most like `wanted`, and the share of both's words that agree.
pub fn passage(said: &[Word], wanted: &[Key]) -> Option<(Range<usize>, f64)> {
    let keys: Vec<_> = said.iter().map(|word| word.key).collect();
    let window = densest(&keys, wanted)?;
    let changes = capture_diff_slices(Algorithm::Myers, wanted, &keys[window.clone()]);
    let agreed: Vec<_> = changes.iter().filter(|op| matches!(op, DiffOp::Equal { .. })).collect();
    let (first, last) = (agreed.first()?, agreed.last()?);
    // A wrong word at either end has its counterpart in the source, which the reader wants to see.
    let start = (window.start + first.new_range().start).saturating_sub(first.old_range().start);
    let end = window.start + last.new_range().end + wanted.len() - last.old_range().end;
    let passage = &said[start..end.min(said.len())];
    let shared: usize = agreed.iter().map(|op| op.old_range().len()).sum();
    let score = 2.0 * shared as f64 / (wanted.len() + passage.len()) as f64;
    Some((passage.first()?.bytes.start..passage.last()?.bytes.end, score))
}

/// The window, a little longer than `wanted`, with the most of its words and pairs of words.
fn densest(keys: &[Key], wanted: &[Key]) -> Option<Range<usize>> {
    let features = |keys: &[Key], at: usize| {
        [Some(keys[at]), at.checked_sub(1).map(|before| pair(keys[before], keys[at]))]
    };
    let mut sought: Vec<_> =
        (0..wanted.len()).flat_map(|at| features(wanted, at)).flatten().collect();
    sought.sort_unstable();
    let slot = |feature: Key| {
        let slot = sought.partition_point(|&sought| sought < feature);
        (sought.get(slot) == Some(&feature)).then_some(slot)
    };
    let slots = |at| features(keys, at).into_iter().flatten().map_while(slot);
    let mut lacking = vec![0_i32; sought.len()];
    sought.iter().filter_map(|&feature| slot(feature)).for_each(|slot| lacking[slot] += 1);

    let width = wanted.len() + wanted.len() / 4 + 2;
    let (mut held, mut most, mut best) = (0, 0, None);
    for at in 0..keys.len() {
        for slot in slots(at) {
            held += i32::from(lacking[slot] > 0);
            lacking[slot] -= 1;
        }
        for slot in at.checked_sub(width).into_iter().flat_map(slots) {
            lacking[slot] += 1;
            held -= i32::from(lacking[slot] > 0);
        }
        if held > most {
            (most, best) = (held, Some((at + 1).saturating_sub(width)..at + 1));
        }
    }
    best
}
