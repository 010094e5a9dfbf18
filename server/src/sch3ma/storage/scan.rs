//! Pointer items, which list a collection's records and a record's referrers in the order of their ids.
//!
//! They are written with the record. An index would do the same, but its reads are not strongly consistent.

use std::collections::BTreeSet;

use super::{Context, Record, data_partition};
use crate::error::Result;
use crate::store::{Query, Stored};

/// One `BatchGetItem`.
const RECORDS_PER_READ: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Live,
    Deleted,
}

/// The pointers whose names start alike. Each name ends with a record's id.
pub struct Scan {
    prefix: String,
    query: Query,
    /// The size of the next read.
    size: usize,
    is_done: bool,
}

pub struct Pointer {
    pub id: String,
    /// The slot of the record's collection.
    pub collection: String,
    /// For a referrer, the slot of the field that refers.
    pub field: String,
}

impl State {
    fn word(self) -> &'static str {
        if self == Self::Live { "live" } else { "deleted" }
    }
}

fn of_collection(collection: &str, state: Option<State>) -> String {
    format!("list#{collection}#{}#", state.map_or("all", State::word))
}

fn of_target(target: &str, by: Option<(&str, State)>) -> String {
    format!("refs#{target}#{}", by.map(|(field, state)| format!("{field}#{}#", state.word())).unwrap_or_default())
}

impl Record {
    pub(super) fn pointer_names(&self) -> BTreeSet<String> {
        let referrers = self.references.iter().map(|(field, target)| of_target(target, Some((field, self.state()))));
        let prefixes = referrers.chain([Some(self.state()), None].map(|state| of_collection(&self.collection, state)));
        prefixes.map(|prefix| prefix + &self.id).collect()
    }
}

impl Scan {
    /// Starts after this id, with a first read of this size.
    pub fn in_order(mut self, descending: bool, after: Option<&str>, size: usize) -> Self {
        self.query.descending = descending;
        self.query.after = after.map(|id| format!("{}{id}", self.prefix).into());
        Self { size, ..self }
    }
}

impl Context<'_> {
    pub fn scan(&self, collection: &str, state: State) -> Scan {
        self.scan_from(of_collection(collection, Some(state)))
    }

    /// Live and deleted records together, so that one which changes its state meanwhile still comes once.
    pub fn scan_all(&self, collection: &str) -> Scan {
        self.scan_from(of_collection(collection, None))
    }

    /// The records that refer to the target: all of them, or those in one state that do so by one field.
    pub fn scan_referrers(&self, target: &str, by: Option<(&str, State)>) -> Scan {
        self.scan_from(of_target(target, by))
    }

    fn scan_from(&self, prefix: String) -> Scan {
        let (low, high) = (Some(prefix.clone().into()), Some(format!("{prefix}~").into()));
        let query = Query { low, high, ..Query::of(data_partition(&self.project.id)) };
        Scan { prefix, query, size: RECORDS_PER_READ, is_done: false }
    }

    /// `None` at the end.
    pub async fn next_pointers(&self, scan: &mut Scan) -> Result<Option<Vec<Pointer>>> {
        if scan.is_done {
            return Ok(None);
        }
        let page = self.store().next_page(&mut scan.query, scan.size).await?;
        (scan.size, scan.is_done) = (RECORDS_PER_READ, page.is_last);
        let pointers = page.items.iter().map(|item| {
            let parts: Vec<&str> = item.key.name.split('#').collect();
            Ok(Pointer { id: parts[parts.len() - 1].into(), field: parts[2].into(), collection: item.parse()?.value })
        });
        pointers.collect::<Result<_>>().map(Some)
    }

    pub async fn next_ids(&self, scan: &mut Scan) -> Result<Option<Vec<String>>> {
        Ok(self.next_pointers(scan).await?.map(|pointers| pointers.into_iter().map(|pointer| pointer.id).collect()))
    }

    /// A record may have changed since its pointer was read.
    pub async fn next_records(&self, scan: &mut Scan) -> Result<Option<Vec<Stored<Record>>>> {
        let Some(ids) = self.next_ids(scan).await? else { return Ok(None) };
        self.records(&ids).await.map(Some)
    }
}
