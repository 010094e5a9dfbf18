//! What the reader says about a README that it could read.

use std::fmt;

use bythebook_spec::Position;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The reader made a choice that is worth knowing.
    Note,
    /// The spec may lack something that the README states.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
        })
    }
}

#[derive(Default)]
pub(crate) struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn note(&mut self, position: &Position, message: impl Into<String>) {
        self.0.push(Diagnostic { severity: Severity::Note, message: message.into(), position: position.clone() });
    }

    pub fn warn(&mut self, position: &Position, message: impl Into<String>) {
        self.0.push(Diagnostic { severity: Severity::Warning, message: message.into(), position: position.clone() });
    }

    pub fn in_file_order(mut self) -> Vec<Diagnostic> {
        self.0.sort_by_key(|diagnostic| (diagnostic.position.line, diagnostic.position.column));
        self.0
    }
}

/// The start of a text, in quotes, for a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
