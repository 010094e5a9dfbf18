//! Tells what a table is, and reports rows that would otherwise be lost.

use bythebook_spec::Position;

use super::columns::mentions;
use super::errors::ErrorColumns;
use super::limits::{LIMIT_WORDS, LimitColumns};
use super::recipes::RecipeColumns;
use super::routes::RouteColumns;
use crate::diagnostic::Diagnostics;
use crate::markdown::inline::mask_code;
use crate::markdown::{Block, Table};

const CONTRACT_WORDS: &[&str] = &["route", "endpoint", "method", "error", "status", "limit", "recipe"];

pub enum Layout {
    Routes(RouteColumns),
    Errors(ErrorColumns),
    Limits(LimitColumns),
    Recipes(RecipeColumns),
}

/// A table that is none of the four is reported where the contract would stand. Elsewhere it is prose.
pub fn recognise(table: &Table, at: &Position, in_route: bool, diagnostics: &mut Diagnostics) -> Option<Layout> {
    if table.rows.is_empty() {
        return None;
    }
    let layout = layout(table, &at.heading);
    let message = "this table is not read: its cells hold no routes, errors, limits or recipes";
    if layout.is_some() {
        report_ragged_rows(table, diagnostics);
    } else if mentions(&at.heading, CONTRACT_WORDS) || table.column_headed(&[], CONTRACT_WORDS).is_some() {
        diagnostics.warn(at, message);
    } else if in_route {
        diagnostics.note(at, message);
    }
    layout
}

fn layout(table: &Table, heading: &str) -> Option<Layout> {
    // Cells cannot tell a limit: its label may be a route, and its value may look like a status.
    let limits = |is_titled: bool| is_titled.then(|| LimitColumns::find(table)).flatten().map(Layout::Limits);
    let has_limit_header = table.column_headed(&[], LIMIT_WORDS).is_some();
    limits(has_limit_header && table.header.len() == 2)
        .or_else(|| RouteColumns::find(table).map(Layout::Routes))
        .or_else(|| ErrorColumns::find(table).map(Layout::Errors))
        .or_else(|| RecipeColumns::find(table, heading).map(Layout::Recipes))
        .or_else(|| limits(has_limit_header || mentions(heading, LIMIT_WORDS)))
}

fn report_ragged_rows(table: &Table, diagnostics: &mut Diagnostics) {
    let width = table.header.len();
    for row in table.rows.iter().filter(|row| row.written_width != width) {
        let outcome = if row.written_width < width {
            "the missing ones are read as empty"
        } else {
            "the extra ones are not read (write `\\|` for a pipe inside a cell)"
        };
        let message = format!("the header has {width} cells and this row has {}: {outcome}", row.written_width);
        diagnostics.warn(&row.position, message);
    }
}

pub fn report_stray_rows(block: &Block, diagnostics: &mut Diagnostics) {
    if !block.text.contains(['|', '<']) {
        return;
    }
    let prose = mask_code(&block.text);
    if prose.contains("<table") {
        diagnostics.warn(&block.position, "this HTML table is not read: write it as a Markdown table");
    } else if block.text.starts_with('|') || block.text.ends_with(" |") || regex!(r"- ?\| ?:?-").is_match(&prose) {
        let message = "this text holds table rows that are not read: they need a header and a `|---|` row of its width";
        diagnostics.warn(&block.position, message);
    }
}
