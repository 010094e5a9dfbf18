//! Reads an HTTP service's README into a [`Spec`].
//!
//! The `markdown` module turns text, however it was saved, into blocks with positions. The
//! `extract` module finds the contract in those blocks. Neither knows any particular service.

/// A regular expression that is compiled once.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is a valid constant"));
        &*REGEX
    }};
}

mod diagnostic;
mod extract;
mod markdown;

use bythebook_spec::Spec;

use diagnostic::Diagnostics;
pub use diagnostic::{Diagnostic, Severity};

/// The size of the largest README that [`read`] accepts.
pub const MAX_BYTES: usize = 4 << 20;

/// How deep lists and block quotes may nest.
const MAX_NESTING: usize = 64;

/// What a README states, and what the reader has to say about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    pub spec: Spec,
    /// In the order of the file.
    pub diagnostics: Vec<Diagnostic>,
}

/// Why a text gives no spec.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    #[error("it is empty")]
    Empty,
    #[error("it has {bytes} bytes, over the size limit of {MAX_BYTES}")]
    TooLarge { bytes: usize },
    #[error("its lists and quotes at line {line} are over the nesting limit of {MAX_NESTING} levels")]
    TooDeep { line: usize },
    #[error("it has no routes: expected a table row or a heading with a method and a path, such as `GET /things`")]
    NoRoutes,
}

/// Reads the text of a README.
pub fn read(text: &str) -> Result<Reading, ReadError> {
    if text.len() > MAX_BYTES {
        return Err(ReadError::TooLarge { bytes: text.len() });
    }
    let mut diagnostics = Diagnostics::default();
    let document = markdown::parse(text, &mut diagnostics)?;
    let spec = extract::spec(&document, &mut diagnostics);
    if spec.routes.is_empty() {
        return Err(ReadError::NoRoutes);
    }
    Ok(Reading { spec, diagnostics: diagnostics.in_file_order() })
}
