//! Where a README contradicts itself, or is damaged.

mod ending;
mod examples;
mod references;

use std::collections::HashMap;

use bythebook_spec::{ErrorRow, Spec};

use crate::Parsed;
use crate::diagnostic::{Diagnostics, Severity};
use crate::extract::{Listing, tables};
use crate::markdown::{Document, Kind};

pub fn check(text: &str, parsed: &Parsed, diagnostics: &mut Diagnostics) {
    let Parsed { document, spec, listings } = parsed;
    rows_and_sections(spec, listings, diagnostics);
    codes_and_statuses(spec, diagnostics);
    examples::check(spec, diagnostics);
    references::check(document, diagnostics);
    ragged_tables(document, diagnostics);
    ending::check(text, document, diagnostics);
}

/// A README may do with a table alone, or with sections alone. One that has both must keep them in step.
fn rows_and_sections(spec: &Spec, listings: &[Listing], diagnostics: &mut Diagnostics) {
    let has_table = listings.iter().any(|listing| listing.row.is_some());
    let has_sections = listings.iter().any(|listing| listing.heading.is_some());
    for (route, listing) in spec.routes.iter().zip(listings).filter(|_| has_table && has_sections) {
        let route = route.signature();
        match (&listing.row, &listing.heading) {
            (Some(row), None) => {
                diagnostics.error(
                    "route-without-section",
                    row,
                    format!("`{route}` is in the table but has no section"),
                );
            }
            (None, Some(heading)) => {
                diagnostics.error(
                    "section-without-row",
                    heading,
                    format!("`{route}` has a section but is in no table"),
                );
            }
            _ => {}
        }
    }
}

/// The status that most rows give a code is taken for the right one; of equals, the first.
fn codes_and_statuses(spec: &Spec, diagnostics: &mut Diagnostics) {
    let mut rows: Vec<&ErrorRow> =
        spec.errors.iter().chain(spec.routes.iter().flat_map(|route| &route.errors)).collect();
    rows.retain(|row| row.code.is_some());
    rows.sort_by_key(|row| (row.source.line, row.source.column));
    let mut uses: HashMap<_, usize> = HashMap::new();
    for row in &rows {
        *uses.entry((&row.code, row.status)).or_default() += 1;
    }
    let mut usual: HashMap<_, &ErrorRow> = HashMap::new();
    for &row in &rows {
        let best = usual.entry(&row.code).or_insert(row);
        if uses[&(&row.code, row.status)] > uses[&(&row.code, best.status)] {
            *best = row;
        }
    }
    for row in rows {
        let (code, other) = (row.code.as_deref().unwrap_or_default(), usual[&row.code]);
        if row.status != other.status {
            let message =
                format!("`{code}` is {} here, but {} at line {}", row.status, other.status, other.source.line);
            diagnostics.error("code-with-two-statuses", &row.source, message);
        }
    }
}

/// The reader warns only of the tables that it reads.
fn ragged_tables(document: &Document, diagnostics: &mut Diagnostics) {
    diagnostics.withdraw(tables::RAGGED_TABLE);
    for block in &document.blocks {
        if let Kind::Table(table) = &block.kind {
            tables::report_ragged_rows(table, Severity::Error, diagnostics);
        }
    }
}
