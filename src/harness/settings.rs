//! `control/legger.toml`.

use serde::Deserialize;

use crate::desk::Site;
use crate::error::{Error, Result};
use crate::exchange::withhold::Withhold;
use crate::ledger::Witness;
use crate::text::{self, TYPED_LIMIT};

/// The file as `init` writes it.
pub const TEMPLATE: &str = include_str!("legger.toml");

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub agent: Agent,
    pub run: RunCaps,
    pub publish: Publish,
    pub witness: Vec<Witness>,
}

/// What is launched for each leg.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub max_turns: Option<u64>,
    pub max_cost_usd: Option<f64>,
    pub time_limit_minutes: Option<f64>,
}

/// When `run` gives up.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunCaps {
    pub max_failures: Option<u64>,
    pub max_cost_usd: Option<f64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Publish {
    pub to: Option<String>,
    pub withhold: Vec<Withhold>,
}

impl Settings {
    /// Reads the run's settings. An error names the line.
    pub fn load(site: &Site) -> Result<Self> {
        let path = site.settings();
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = text::read_file(&path, TYPED_LIMIT)?;
        toml::from_str(&text).map_err(|error| {
            let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
            Error::refused(
                "bad-settings",
                format!("control/legger.toml:{line}: {}", error.message()),
                format!("correct line {line}; text goes in straight quotes, and a path with \\ in single ones"),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_that_the_template_offers_is_one_that_is_read() {
        let is_key = |line: &str| line.contains(" = ") || line.starts_with("[[");
        let lines = TEMPLATE
            .lines()
            .map(|line| line.strip_prefix("# ").filter(|it| is_key(it)).unwrap_or(line));
        let settings: Settings = toml::from_str(&text::joined(lines, "\n")).unwrap();
        assert_eq!(settings.agent.max_turns, Some(400));
        assert_eq!(settings.witness.len(), 1);
    }
}
