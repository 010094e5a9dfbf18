//! A stored record, its values as a read returns them, and its billed size.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::limits::Limits;
use super::table::{Column, Field, Table};
use super::value::{Cell, Kind};
use crate::raw_json::{RawJson, comparable};

/// The names and values of the reserved fields, but for the handle and the key.
const RESERVED_BYTES: usize = 170;
const NUMBER_BYTES: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub id: Uuid,
    pub submitter: Uuid,
    pub handle: String,
    pub created_ms: u64,
    pub updated_ms: u64,
    pub version: u64,
    pub key: Option<String>,
    /// A column that is missing reads its default. One that holds `null` reads null.
    pub cells: BTreeMap<String, Cell>,
    pub files: BTreeMap<String, File>,
    /// What the owner's usage holds for this record.
    #[serde(rename = "booked_bytes")]
    pub usage_bytes: i64,
    /// The sorts that it has index keys for.
    pub sort_ids: Vec<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    pub file_id: Uuid,
    pub content_type: String,
    /// As received at the attach.
    pub size_bytes: u64,
    /// As the storage host last held it.
    pub held_bytes: u64,
    /// The object's key, which links show. It is not the `file_id`.
    pub blob: String,
}

impl Record {
    /// The JSON that a read returns for a column that is no file.
    pub fn cell<'a>(&'a self, column: &'a Column) -> &'a RawJson {
        self.cells.get(&column.name).or(column.default.as_ref()).unwrap_or(RawJson::NULL)
    }

    /// In the form in which it is compared. A file reads as `true`, since it can only be tested for null.
    pub fn read(&self, field: Field<'_>) -> Value {
        match field {
            Field::Column(column) if column.kind == Kind::File => {
                self.files.contains_key(&column.name).then_some(true).into()
            }
            Field::Column(column) if column.kind == Kind::Json => comparable(self.cell(column)).unwrap_or_default(),
            Field::Column(column) => self.cell(column).parse().unwrap_or_default(),
            Field::Created => self.created_ms.into(),
            Field::Updated => self.updated_ms.into(),
            Field::Submitter => self.submitter.to_string().into(),
        }
    }

    pub fn write(&mut self, column: &Column, cell: Cell) {
        if cell.get() == "null" && column.default.is_none() {
            self.cells.remove(&column.name);
        } else {
            self.cells.insert(column.name.clone(), cell);
        }
    }

    /// The record and a copy for each sort, each with its overhead, and the files once.
    pub fn billed_bytes(&self, table: &Table, limits: &Limits) -> i64 {
        let copies = 1 + table.sorts.len() as u64;
        let files: u64 = self.files.values().map(|file| file.held_bytes).sum();
        (copies * (self.stored_bytes(table) as u64 + limits.record_overhead_bytes) + files).cast_signed()
    }

    /// Names and values, as DynamoDB sizes an item. Numbers have one size, so that `inc` and a new
    /// `_version` never grow a record.
    fn stored_bytes(&self, table: &Table) -> usize {
        let column_bytes = |column: &Column| {
            let value_bytes = match (self.cells.get(&column.name), self.files.get(&column.name)) {
                (Some(cell), _) if cell.get() == "null" => 0,
                (Some(cell), _) => match column.kind {
                    Kind::Text => cell.parse::<String>().map_or(0, |text| text.len()),
                    Kind::Integer | Kind::Real => NUMBER_BYTES,
                    Kind::Boolean => 1,
                    Kind::Json | Kind::File => cell.get().len(),
                },
                (None, Some(file)) => size_of::<Uuid>() + file.content_type.len() + NUMBER_BYTES,
                (None, None) => return 0,
            };
            column.name.len() + value_bytes
        };
        RESERVED_BYTES
            + self.handle.len()
            + self.key.as_ref().map_or(0, String::len)
            + table.columns.iter().map(column_bytes).sum::<usize>()
    }
}
