//! Error tables.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bythebook_spec::ErrorRow;

use super::causes;
use crate::diagnostic::{Diagnostics, quoted};
use crate::markdown::inline::is_dash;
use crate::markdown::{Cell, Row, Table};

const FIRST_ERROR_STATUS: u16 = 400;

/// Codes that share a row each get a copy of its causes, so their number is bounded.
const MAX_CODES: usize = 16;

pub struct ErrorColumns {
    status: usize,
    code: Option<usize>,
    cause: Option<usize>,
}

impl ErrorColumns {
    pub fn find(table: &Table) -> Option<Self> {
        let column = table.column_of(&[], |cell| status(cell).is_some())?;
        table.cells(column).filter_map(status).find(|&status| status >= FIRST_ERROR_STATUS)?;
        let code = table.column_of(&[column], looks_like_codes).or_else(|| table.column_headed(&[column], &["code"]));
        Some(Self { status: column, code, cause: table.wordiest_column(&[&[column], code.as_slice()].concat()) })
    }

    pub fn read(&self, table: &Table, diagnostics: &mut Diagnostics) -> Vec<ErrorRow> {
        let mut errors = Vec::new();
        for row in &table.rows {
            match self.read_row(row) {
                Ok(rows) if rows.iter().any(|row| row.status < FIRST_ERROR_STATUS) => {
                    diagnostics.note(&row.position, "this row is not read: its status is no error");
                }
                Ok(rows) => errors.extend(rows),
                Err(reason) => diagnostics.warn(&row.position, format!("this row is not read: {reason}")),
            }
        }
        errors
    }

    fn read_row(&self, row: &Row) -> Result<Vec<ErrorRow>, String> {
        let cell = &row.cells[self.status];
        let mut error = ErrorRow::default();
        error.status = status(cell).ok_or_else(|| format!("{} is not an HTTP status", quoted(&cell.plain)))?;
        error.causes = self.cause.map(|column| causes::split(&row.cells[column].text)).unwrap_or_default();
        error.source = row.position.clone();

        let Some(cell) = self.code.map(|column| &row.cells[column]).filter(|cell| !is_dash(&cell.plain)) else {
            return Ok(vec![error]);
        };
        let codes = codes(cell).ok_or_else(|| format!("{} is not an error code or a dash", quoted(&cell.plain)))?;
        let with_code = |code: &str| {
            let mut error = error.clone();
            error.code = Some(code.to_owned());
            error
        };
        Ok(codes.into_iter().map(with_code).collect())
    }
}

/// Rows with the same status and code become one, with the causes of all.
pub fn merge_repeats(rows: &mut Vec<ErrorRow>) {
    let mut index_of: HashMap<_, usize> = HashMap::new();
    for row in std::mem::take(rows) {
        match index_of.entry((row.status, row.code.clone())) {
            Entry::Occupied(first) => rows[*first.get()].causes.extend(row.causes),
            Entry::Vacant(slot) => {
                slot.insert(rows.len());
                rows.push(row);
            }
        }
    }
}

/// `404`, or `404 Not Found`.
fn status(cell: &Cell) -> Option<u16> {
    regex!("^(?:HTTP )?([1-5][0-9]{2})(?: [A-Z][a-z][A-Za-z -]*| OK)?$").captures(&cell.plain)?[1].parse().ok()
}

fn codes(cell: &Cell) -> Option<Vec<&str>> {
    let codes: Vec<&str> = regex!(" ?/ ?|,? or |, ?").split(&cell.plain).collect();
    let is_code = |code: &&str| regex!("^[A-Za-z0-9_][A-Za-z0-9_.:-]*$").is_match(code);
    (codes.len() <= MAX_CODES && codes.iter().all(is_code)).then_some(codes)
}

/// A cause of one word would pass for a code, were the backticks or the underscore not asked for.
fn looks_like_codes(cell: &Cell) -> bool {
    let is_marked = cell.text.contains(['`', '_']);
    (is_marked && codes(cell).is_some()) || (!cell.plain.is_empty() && is_dash(&cell.plain))
}
