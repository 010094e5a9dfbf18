//! Cursors of `records/list`: a position, encrypted and bound to the walk that it belongs to.

use super::access::Grant;
use super::table::{Sort, Table};
use crate::error::{Error, Result};
use crate::keys::Sealer;

const PREFIX: &str = "r2.";

pub struct Cursors<'a> {
    sealer: &'a Sealer,
    walk: String,
}

impl<'a> Cursors<'a> {
    /// Binds the table's read scope and the caller's own, since a change of either changes the walk.
    pub fn new(sealer: &'a Sealer, table: &Table, grant: &Grant, sort: Option<&Sort>, descending: bool) -> Self {
        let (sort, sees_all) = (sort.map(|sort| sort.id), grant.comparisons() == 0);
        let walk =
            (table.id, table.sorts_generation, sort, descending, grant.actor.id, table.access.read_scope, sees_all);
        Self { sealer, walk: serde_json::json!(walk).to_string() }
    }

    pub fn seal(&self, position: &[u8]) -> String {
        format!("{PREFIX}{}", self.sealer.seal_text(&self.walk, position))
    }

    pub fn open(&self, cursor: &str) -> Result<Vec<u8>> {
        let position = cursor.strip_prefix(PREFIX).and_then(|sealed| self.sealer.open_text(&self.walk, sealed));
        position
            .ok_or_else(|| Error::bad_request("this `cursor` was not issued for this walk; start again without one"))
    }
}
