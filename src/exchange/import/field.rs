//! The values in the source's JSON. Its tools changed as it ran, so any may be absent or odd.
//!
//! What these functions return goes into a body, which is permanent. So they let names, counts and
//! times through, and no prose.

use chrono::{DateTime, NaiveDateTime};
use serde::Deserialize;
use serde_json::value::RawValue;

/// The longest name, in bytes and in words.
const NAME_BYTES: usize = 200;
const NAME_WORDS: usize = 3;
/// The largest integer that a body can hold.
const LARGEST: u64 = (1 << 53) - 1;

/// A value that has not been parsed yet, or none.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    /// The value, if it has this type.
    pub fn get<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    /// Whether there is a value, other than `null`, `false` or an empty string.
    pub fn is_set(self) -> bool {
        self.0.is_some_and(|value| !matches!(value.get(), "false" | "\"\""))
    }

    pub fn name(self) -> Option<String> {
        self.get::<String>().map(|text| text.trim().to_owned()).filter(|text| is_name(text))
    }

    /// The names in a list, or in a string that parts them with commas.
    pub fn names(self) -> Vec<String> {
        if let Some(list) = self.get::<Vec<Self>>() {
            return list.into_iter().filter_map(Self::name).collect();
        }
        let text = self.get::<String>().unwrap_or_default();
        text.split(',').map(str::trim).filter(|name| is_name(name)).map(str::to_owned).collect()
    }

    pub fn count(self) -> Option<u64> {
        self.get().filter(|&count| count <= LARGEST)
    }

    pub fn time(self) -> Option<String> {
        time(self.get()?)
    }
}

pub fn is_name(text: &str) -> bool {
    text.len() <= NAME_BYTES
        && (1..=NAME_WORDS).contains(&text.split_whitespace().count())
        && !text.contains(char::is_control)
}

/// A time in any of the aggregator's layouts, as UTC in whole seconds with no zone mark.
pub fn time(text: &str) -> Option<String> {
    const PLAIN: &[u8] = b"0000-00-00T00:00:00";
    let fits = |(byte, shape): (u8, &u8)| byte == *shape || *shape == b'0' && byte.is_ascii_digit();
    // Every line of the logs has this layout, and parsing it would take longer than all the rest.
    if text.len() == PLAIN.len() && text.bytes().zip(PLAIN).all(fits) {
        return Some(text.to_owned());
    }
    let zoned = DateTime::parse_from_rfc3339(text).map(|time| time.naive_utc());
    let time = zoned.or_else(|_| text.replacen(' ', "T", 1).parse());
    let time = time.or_else(|_| NaiveDateTime::parse_from_str(text, "%Y%m%dT%H%M%SZ"));
    Some(time.ok()?.format("%Y-%m-%dT%H:%M:%S").to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_layout_of_a_time_gives_utc() {
        for layout in [
            "2026-03-02T09:12:00",
            "2026-03-02 09:12:00.25",
            "2026-03-02T09:12:00Z",
            "2026-03-02T11:12:00+02:00",
            "20260302T091200Z",
        ] {
            assert_eq!(time(layout).as_deref(), Some("2026-03-02T09:12:00"), "{layout}");
        }
        assert_eq!(time("just after lunch"), None);
    }
}
