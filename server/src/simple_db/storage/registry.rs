//! Databases and tables, and the lists that give their order.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::platform::{Account, Settings, time_key};
use crate::simple_db::table::Table;
use crate::store::{Expect, Guard, Key, Query, Store, Stored, Write};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Database {
    pub id: Uuid,
    pub app: Uuid,
    pub owner: Uuid,
    pub created_ms: u64,
    /// Nobody can use it any more, but its contents are still being removed.
    pub is_deleted: bool,
}

/// A table's place in its database's order. It outlives the table while a delete is under way.
#[derive(Serialize, Deserialize)]
pub struct TableEntry {
    pub id: Uuid,
    pub name: String,
    pub created_ms: u64,
}

impl Database {
    pub fn key(app: Uuid) -> Key {
        Key::new(format!("db#{app}"), "db")
    }

    /// Newest first.
    pub fn of_owner(owner: Uuid) -> Query {
        Query { descending: true, ..Query::of(format!("dbs#{owner}")) }
    }

    /// Oldest first.
    pub fn tables(id: Uuid) -> Query {
        Query::of(format!("tables#{id}"))
    }

    pub fn create(&self) -> Result<Vec<Write>> {
        Ok(vec![Write::put(Self::key(self.app), self)?.only_if(Expect::Absent), Write::put(self.listing(), self)?])
    }

    /// Its key in [`Self::of_owner`].
    pub fn listing(&self) -> Key {
        Key::new(Self::of_owner(self.owner).partition, time_key(self.created_ms, self.app))
    }
}

impl Table {
    pub fn key(app: Uuid, name: &str) -> Key {
        Key::new(format!("db#{app}"), format!("table#{name}"))
    }

    pub fn guard(&self) -> Guard {
        Guard(Key::new(format!("guard#{}", self.id), "generation"))
    }

    pub fn create(&self, database: &Database) -> Result<Vec<Write>> {
        let entry = TableEntry { id: self.id, name: self.name.clone(), created_ms: self.created_ms };
        let table = Write::put(Self::key(self.app, &self.name), &Self { generation: 1, ..self.clone() })?;
        let listing = Key::new(Database::tables(database.id).partition, time_key(self.created_ms, &self.name));
        let writes = [table.grown()?.only_if(Expect::Absent), Write::put(listing, &entry)?];
        Ok(writes.into_iter().chain(self.guard().advance()).collect())
    }
}

impl Stored<Table> {
    /// The writes that store a changed table. They stop every write of a record that
    /// was decided under the old one.
    pub fn change(&self, changed: &Table, owner: &Account) -> Result<Vec<Write>> {
        let table = self.replace(&Table { generation: self.generation + 1, ..changed.clone() })?;
        let table = if changed.columns.len() > self.columns.len() { table.grown()? } else { table };
        Ok([table, Settings::new_version(owner.id)?].into_iter().chain(self.guard().advance()).collect())
    }

    /// The condition of a write of records. A table without a guard gets one first, and the write starts again.
    pub async fn condition(&self, store: &Store, owner: &Account) -> Result<Write> {
        if self.generation > 0 {
            return Ok(self.guard().check(self.generation));
        }
        store.commit(self.change(self, owner)?).await.and(Err(Error::Conflict))
    }
}
