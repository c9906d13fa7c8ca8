//! What was said, apart from a transcriber's speaker labels and `{tags}`.
//!
//! Whatever is set aside here may be missing from a quote, so in doubt a word stays a word.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::words::{Key, Word, pair, words};

/// The most words in a speaker's name.
pub const NAME_WORDS: usize = 5;
const LABEL_BYTES: usize = 64;
const TAG_BYTES: usize = 32;

/// Words that turn a sentence around, and so never pass for a name or a tag.
const DECISIVE: &[&str] = &[
    "no", "not", "never", "none", "nobody", "nothing", "neither", "nor", "hardly", "yes", "but",
    "except", "unless", "only", "maybe", "always", "false", "wrong",
];

fn is_decisive(word: &str) -> bool {
    DECISIVE.iter().any(|decisive| word.eq_ignore_ascii_case(decisive))
}

/// One key for the words of a name.
pub fn name_key(name: impl IntoIterator<Item = Key>) -> Key {
    name.into_iter().fold(0, pair)
}

/// The speakers of one text.
///
/// A name before a colon is a speaker's if it heads two lines, or if three lines in four are
/// headed so. A lone `Warning:` in prose is therefore a word like any other.
#[derive(Default)]
pub struct Speakers<'a> {
    labels: HashSet<&'a str>,
    names: HashSet<Key>,
}

impl<'a> Speakers<'a> {
    /// Finds the speakers in one pass over the starts of the lines.
    pub fn of(text: &'a str) -> Self {
        let mut uses = HashMap::<&str, usize>::new();
        let mut filled = 0;
        for line in text.lines().filter(|line| !line.trim_start().is_empty()) {
            filled += 1;
            if let Some(label) = label(line) {
                *uses.entry(label).or_default() += 1;
            }
        }
        let named: Vec<_> = uses
            .into_iter()
            .filter_map(|(label, uses)| Some((label, name(label)?, uses)))
            .collect();
        let transcript = named.iter().map(|(.., uses)| uses).sum::<usize>() * 4 >= filled * 3;
        let mut speakers = Self::default();
        for (label, name, _) in named.into_iter().filter(|&(.., uses)| transcript || uses > 1) {
            speakers.labels.insert(label);
            // A quote may copy the label whole, with its time.
            let whole = name_key(words(label, 0..label.len()).map(|word| word.key));
            speakers.names.extend([name, whole]);
        }
        speakers
    }

    /// Whether someone speaks under the name with this [`name_key`].
    pub fn include(&self, name: Key) -> bool {
        self.names.contains(&name)
    }

    /// Hands `hear` each word said in the whole lines `part` of `text`.
    pub fn listen(&self, text: &str, part: Range<usize>, mut hear: impl FnMut(Word)) {
        let mut at = part.start;
        for line in text[part].split_inclusive('\n') {
            let end = at + line.len();
            at += label(line).filter(|label| self.labels.contains(label)).map_or(0, str::len);
            for tag in tags(text, at..end) {
                words(text, at..tag.start).for_each(&mut hear);
                at = tag.end;
            }
            words(text, at..end).for_each(&mut hear);
            at = end;
        }
    }

    /// The words said in the whole lines `part` of `text`.
    pub fn said(&self, text: &str, part: Range<usize>) -> Vec<Word> {
        let mut said = Vec::new();
        self.listen(text, part, |word| said.push(word));
        said
    }
}

/// What stands before a colon near the start of a line. The colon of `10:30` or a URL is none.
pub fn label(line: &str) -> Option<&str> {
    let start = &line[..line.floor_char_boundary(LABEL_BYTES)];
    let ends_label = |&(at, c): &(usize, char)| {
        c == '：' || (c == ':' && !line[at + 1..].starts_with(|c| matches!(c, '/' | '0'..='9')))
    };
    start.char_indices().find(ends_label).map(|(at, _)| &line[..at])
}

/// The key of the name in a label that looks like one: `Ana de Vries`, `[00:12] P3`, `user_7`.
fn name(label: &str) -> Option<Key> {
    let is_time = |word: &Word| label[word.bytes.clone()].contains(':');
    let name: Vec<_> = words(label, 0..label.len()).filter(|word| !is_time(word)).collect();
    let spelt: Vec<_> = name.iter().map(|word| &label[word.bytes.clone()]).collect();
    let capital = |word: &&str| !word.starts_with(char::is_lowercase);
    let particle = |word: &&str| ["de", "da", "del", "van", "von", "der", "al"].contains(word);
    let shaped =
        !label.trim().contains(' ') || spelt.iter().all(|word| capital(word) || particle(word));
    let plausible = shaped
        && (1..=NAME_WORDS).contains(&name.len())
        && !label.contains(['!', '?', ';', '"', '“', '，', '。'])
        && !spelt.iter().any(|word| is_decisive(word));
    plausible.then(|| name_key(name.iter().map(|word| word.key)))
}

/// The tags in `part`: one or two plain words in braces, such as `{laughs}` or `{long pause}`.
fn tags(text: &str, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[part.clone()].match_indices('{').filter_map(move |(at, _)| {
        let start = part.start + at;
        let rest = &text[start + 1..part.end];
        let (tag, _) = rest[..rest.floor_char_boundary(TAG_BYTES)].split_once('}')?;
        let plain = tag.chars().all(|c| c.is_alphabetic() || " -_".contains(c))
            && tag.split(' ').count() <= 2
            && !tag.split(' ').any(is_decisive);
        plain.then_some(start..start + tag.len() + 2)
    })
}
