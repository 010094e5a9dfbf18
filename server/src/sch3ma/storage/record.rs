//! A stored record. Identities and grants are records too, of built-in collections.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Context, Large, State};
use crate::error::{Error, Result};
use crate::raw_json::RawJson;
use crate::sch3ma::collection::{GRANTS, USERS};
use crate::sch3ma::field::Field;
use crate::sch3ma::ids::{is_id, new_id};
use crate::sch3ma::value::Kind;
use crate::store::{Key, Stored};

/// By the slots of their fields. Null is left out.
pub type Values = BTreeMap<String, RawJson>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// The slot of its collection.
    pub collection: String,
    pub created_ms: u64,
    pub updated_ms: u64,
    pub deleted_ms: Option<u64>,
    pub version: u64,
    /// Ids, by the slots of their fields. They are apart from the values, so that rules and purges read no chunks.
    pub references: BTreeMap<String, String>,
    pub values: Large,
}

/// A record with its values at hand.
#[derive(Clone)]
pub struct Row {
    pub record: Record,
    pub values: Values,
}

impl Record {
    pub fn new(collection: &str, prefix: &str, now_ms: u64) -> Self {
        Self {
            id: new_id(prefix, now_ms),
            collection: collection.into(),
            created_ms: now_ms,
            updated_ms: now_ms,
            deleted_ms: None,
            version: 1,
            references: BTreeMap::new(),
            values: Large::Inline(RawJson::of(&Values::new())),
        }
    }

    pub fn state(&self) -> State {
        if self.deleted_ms.is_some() { State::Deleted } else { State::Live }
    }

    /// `updated_at` moves even within one millisecond.
    pub fn touched(&self, now_ms: u64) -> Self {
        Self { updated_ms: now_ms.max(self.updated_ms + 1), ..self.clone() }
    }

    pub fn next_version(&self, now_ms: u64) -> Self {
        Self { version: self.version + 1, ..self.touched(now_ms) }
    }

    pub fn soft_deleted(&self, now_ms: u64) -> Self {
        let next = self.next_version(now_ms);
        Self { deleted_ms: Some(next.updated_ms), ..next }
    }

    /// What it adds to the meters: records, and bytes.
    pub(super) fn usage(&self) -> (i64, i64) {
        let bytes = self.id.len() + self.values.bytes() + self.references.values().map(String::len).sum::<usize>();
        if [USERS, GRANTS].contains(&self.collection.as_str()) { (0, 0) } else { (1, bytes as i64) }
    }
}

impl Row {
    /// As it is stored, so a reference is a bare id.
    pub fn get(&self, field: &Field) -> RawJson {
        match field.options.kind {
            Kind::Reference => RawJson::of(&self.record.references.get(&field.slot)),
            _ => self.values.get(&field.slot).unwrap_or(RawJson::NULL).clone(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.values.values().map(|value| value.get().len()).sum()
    }

    pub fn set(&mut self, field: &Field, value: RawJson) {
        let slot = field.slot.clone();
        self.record.references.remove(&slot);
        self.values.remove(&slot);
        match field.options.kind {
            Kind::Reference => self.record.references.extend(value.parse().map(|id| (slot, id))),
            _ => self.values.extend((!value.is_null()).then_some((slot, value))),
        }
    }
}

impl Context<'_> {
    pub(super) fn record_key(&self, id: &str) -> Key {
        self.key(format!("record#{id}"))
    }

    /// Of any collection, live or deleted.
    pub async fn record(&self, id: &str) -> Result<Option<Stored<Record>>> {
        if is_id(id) { self.store().get(&self.record_key(id)).await } else { Ok(None) }
    }

    pub async fn live_record(&self, collection: &str, id: &str) -> Result<Option<Stored<Record>>> {
        Ok(self.record(id).await?.filter(|record| record.collection == collection && record.deleted_ms.is_none()))
    }

    /// Those that exist, in the order of the ids.
    pub async fn records(&self, ids: &[String]) -> Result<Vec<Stored<Record>>> {
        let keys: Vec<Key> = ids.iter().filter(|id| is_id(id)).map(|id| self.record_key(id)).collect();
        let batch = self.store().get_many(keys.iter().cloned()).await?;
        keys.iter().filter_map(|key| batch.get(key).transpose()).collect()
    }

    pub async fn values<T: DeserializeOwned>(&self, record: &Record) -> Result<T> {
        let values = self.unpack(&record.id, &record.values).await?.parse();
        values.ok_or_else(|| Error::internal("a record is damaged", &record.id))
    }

    pub async fn row(&self, record: Record) -> Result<Row> {
        Ok(Row { values: self.values(&record).await?, record })
    }
}
