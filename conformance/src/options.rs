//! What a check is asked to do, and why it can fail to run.

use std::path::PathBuf;

use bythebook_spec::{Overlay, Spec};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The services to check. Empty means those of `manuals`, else all that the target names.
    pub services: Vec<String>,
    /// Specs that replace the built-in ones.
    pub manuals: Vec<Manual>,
    /// Replaces the built-in overlay of the one service that is checked.
    pub overlay: Option<Overlay>,
    /// Folders of further feature files.
    pub feature_folders: Vec<PathBuf>,
    /// Scenario ids, their leading parts, or obligation ids. Empty means everything.
    pub only: Vec<String>,
    /// A tag expression, such as `@mine and not @slow`.
    pub tags: Option<String>,
    /// The text of a known-failures file.
    pub known_failures: Option<String>,
    /// Leave each scenario's data in place.
    pub keep: bool,
    /// Capabilities without which the check fails.
    pub required: Vec<String>,
    pub strict: bool,
    pub fail_fast: bool,
    pub slow: bool,
    /// How many scenarios run at once.
    pub jobs: Option<usize>,
    /// The command that repeats this check, without `--only`.
    pub command: String,
}

impl Options {
    /// Whether only some of a service's scenarios are selected.
    pub(crate) fn is_narrowed(&self) -> bool {
        !self.only.is_empty() || self.tags.is_some()
    }
}

/// A spec, and the file that its positions point into.
#[derive(Clone, Debug)]
pub struct Manual {
    pub(crate) spec: Spec,
    pub(crate) path: String,
}

impl Manual {
    pub fn new(spec: Spec, path: impl Into<String>) -> Self {
        Self { spec, path: path.into() }
    }
}

/// The check could not run, so there is no verdict.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);
