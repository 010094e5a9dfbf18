//! Tells what a table is, and reports rows that would otherwise be lost.

use bythebook_spec::Position;

use super::columns::mentions;
use super::errors::ErrorColumns;
use super::limits::{LIMIT_WORDS, LimitColumns};
use super::recipes::RecipeColumns;
use crate::diagnostic::{Diagnostics, Severity};
use crate::markdown::inline::mask_code;
use crate::markdown::{Block, Table};

pub const RAGGED_TABLE: &str = "ragged-table";

const CONTRACT_WORDS: &[&str] = &["route", "endpoint", "method", "error", "status", "limit", "recipe"];

pub enum Layout {
    Errors(ErrorColumns),
    Limits(LimitColumns),
    Recipes(RecipeColumns),
}

/// A table that is none of these, and lists no routes or fields, is reported where the contract would stand. Elsewhere it is prose.
pub fn recognise(table: &Table, at: &Position, in_route: bool, diagnostics: &mut Diagnostics) -> Option<Layout> {
    if table.rows.is_empty() {
        return None;
    }
    let layout = layout(table, &at.heading);
    let message = "this table is not read: its cells hold no routes, fields, errors, limits or recipes";
    if layout.is_some() {
        report_ragged_rows(table, Severity::Warning, diagnostics);
    } else if mentions(&at.heading, CONTRACT_WORDS) || table.column_headed(&[], CONTRACT_WORDS).is_some() {
        diagnostics.warn("unread-table", at, message);
    } else if in_route {
        diagnostics.note("unread-table", at, message);
    }
    layout
}

/// Cells cannot tell a limit: its label may be a route, and its value may look like a status.
pub fn is_headed_as_limits(table: &Table) -> bool {
    table.header.len() == 2 && table.column_headed(&[], LIMIT_WORDS).is_some()
}

fn layout(table: &Table, heading: &str) -> Option<Layout> {
    let limits = |is_titled: bool| is_titled.then(|| LimitColumns::find(table)).flatten().map(Layout::Limits);
    let has_limit_header = table.column_headed(&[], LIMIT_WORDS).is_some();
    limits(is_headed_as_limits(table))
        .or_else(|| ErrorColumns::find(table).map(Layout::Errors))
        .or_else(|| RecipeColumns::find(table, heading).map(Layout::Recipes))
        .or_else(|| limits(has_limit_header || mentions(heading, LIMIT_WORDS)))
}

pub fn report_ragged_rows(table: &Table, severity: Severity, diagnostics: &mut Diagnostics) {
    let width = table.header.len();
    for row in table.rows.iter().filter(|row| row.written_width != width) {
        let outcome = if row.written_width < width {
            "the missing ones are read as empty"
        } else {
            "the extra ones are not read (write `\\|` for a pipe inside a cell)"
        };
        let message = format!("the header has {width} cells and this row has {}: {outcome}", row.written_width);
        diagnostics.add(severity, RAGGED_TABLE, &row.position, message);
    }
}

pub fn report_stray_rows(block: &Block, diagnostics: &mut Diagnostics) {
    if !block.text.contains(['|', '<']) {
        return;
    }
    let prose = mask_code(&block.text);
    if prose.contains("<table") {
        diagnostics.warn(
            "unread-table",
            &block.position,
            "this HTML table is not read: it must start a line, and be closed",
        );
    } else if block.text.starts_with('|') || block.text.ends_with(" |") || regex!(r"- ?\| ?:?-").is_match(&prose) {
        let message = "this text holds table rows that are not read: they need a header and a `|---|` row of its width";
        diagnostics.warn("stray-rows", &block.position, message);
    }
}
