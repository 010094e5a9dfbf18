//! Bounds on what a record takes of the allowance: `(1 + sorts) × (S + 100)`, for any sensible stored size `S`.

use serde_json::Value;

use super::{Record, Table};
use crate::pilely::explore::Size;

/// The manual's 100 bytes, and room for the reserved fields and a store's own keys.
const RECORD: Size = Size::between(100, 900);
/// A sort's key, apart from the value in it.
const SORT_KEY: usize = 300;
/// Any update may change the length of the version and of the time.
const STAMPS: Size = Size::between(-30, 60);
/// What a record says of a file.
const FILE_FIELD: Size = Size::between(40, 600);
/// A file's bytes need not weigh the same as a record's.
const FILE: Size = Size::at_least(100);

impl Table {
    pub(super) fn size_of(&self, record: &Record) -> Size {
        let key = Size::up_to(2 * record.key.as_ref().map_or(0, String::len) + SORT_KEY * self.sorts.len());
        let cells = self.columns.keys().map(|column| self.cell_size(record, column)).sum();
        (RECORD + key + cells) * (1 + self.sorts.len()) + FILE * record.files.len()
    }

    /// How much an update enlarges a record. A service may also write out the defaults that the record lacked.
    pub(super) fn growth(&self, old: &Record, new: &Record) -> Size {
        let is_changed =
            |column: &&String| old.cells.get(*column) != new.cells.get(*column) || !old.cells.contains_key(*column);
        let change = |column: &String| match new.cells.contains_key(column) {
            true => self.cell_size(new, column) - self.cell_size(old, column),
            false => self.cell_size(new, column),
        };
        let only_in = |one: &Record, other: &Record| {
            one.files.values().filter(|upload| !other.files.values().any(|kept| kept == *upload)).count()
        };
        let cells = self.columns.keys().filter(is_changed).map(change).sum();
        (STAMPS + cells) * (1 + self.sorts.len()) + FILE * only_in(new, old) - FILE * only_in(old, new)
    }

    fn cell_size(&self, record: &Record, column: &str) -> Size {
        if record.files.contains_key(column) {
            return FILE_FIELD;
        }
        let value = self.read(record, column);
        // JSON may escape any character beyond ASCII, and a sort key may be written in hexadecimal.
        let escaped: usize = value.to_string().chars().map(|c| if c.is_ascii() { 1 } else { 6 * c.len_utf16() }).sum();
        let length = escaped + if value.to_string().contains("${") { 36 } else { 0 };
        let in_a_sort = if self.sorts.contains_key(column) { 2 * length.min(900) + 40 } else { 0 };
        let written = record.cells.get(column).map_or(0, text_bytes);
        Size::between(written as i64, (column.len() + 24 + length + in_a_sort) as i64)
    }
}

fn text_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(object) => object.values().map(text_bytes).sum(),
        _ => 0,
    }
}
