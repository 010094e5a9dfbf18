//! The implementer's own list of failures that should not fail the run.

use crate::plan::Planned;

/// One scenario id, leading part of ids, or obligation id per line. `#` starts a comment.
#[derive(Clone, Debug, Default)]
pub struct KnownFailures(Vec<String>);

impl KnownFailures {
    pub fn parse(text: &str) -> Self {
        let entry = |line: &str| line.split('#').next().unwrap_or_default().trim().to_owned();
        Self(
            text.trim_start_matches('\u{feff}')
                .split(['\n', '\r'])
                .map(entry)
                .filter(|entry| !entry.is_empty())
                .collect(),
        )
    }

    pub fn entries(&self) -> &[String] {
        &self.0
    }

    /// `blamed` are the obligations that the scenario's failure fails.
    pub fn excuse(&self, scenario: &Planned, blamed: &[String]) -> bool {
        self.0.iter().any(|entry| scenario.is_under(entry))
            || (!blamed.is_empty() && blamed.iter().all(|id| self.0.contains(id)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_any_way_gives_the_same_entries() {
        assert_eq!(
            KnownFailures::parse("\u{feff}# ours\r\n\r\n\ta/b\u{a0} # later\r\nc/d \r").entries(),
            ["a/b", "c/d"]
        );
    }
}
