//! Records as one caller may see them.

use std::sync::Arc;

use indexmap::IndexMap;

use super::access::{Action, Actor, Reach};
use super::collection::Collection;
use super::gate::Call;
use super::reply::{invalid_query, time};
use super::storage::{Record, Row};
use super::value::Kind;
use crate::error::{Error, Result, shown};
use crate::raw_json::RawJson;

pub type Shown = IndexMap<String, RawJson>;

/// A reference to expand.
pub struct Include {
    name: String,
    slot: String,
    /// `None` where the collection has been deleted.
    target: Option<Arc<Collection>>,
}

pub fn system_columns(record: &Record) -> Shown {
    let columns = [
        ("id", RawJson::of(&record.id)),
        ("created_at", RawJson::of(&time(record.created_ms))),
        ("updated_at", RawJson::of(&time(record.updated_ms))),
        ("version", RawJson::of(&record.version)),
        ("deleted_at", RawJson::of(&record.deleted_ms.map(time))),
    ];
    columns.map(|(name, value)| (name.to_owned(), value)).into()
}

/// An actor who may not read the record gets only its system columns.
pub fn show(actor: &Actor, collection: &Collection, row: &Row) -> Shown {
    let mut shown = system_columns(&row.record);
    if actor.may(Action::Read, collection, &row.record) {
        for (name, field) in collection.fields.iter().filter(|(_, field)| actor.sees(field, collection, &row.record)) {
            let value = row.get(field);
            let is_reference = field.options.kind == Kind::Reference && !value.is_null();
            shown
                .insert(name.clone(), if is_reference { RawJson::of(&IndexMap::from([("id", value)])) } else { value });
        }
    }
    shown
}

impl Call<'_> {
    /// A reference that the caller can never see is refused like one that does not exist.
    pub async fn includes(&self, collection: &Collection) -> Result<Vec<Include>> {
        let mut includes: Vec<Include> = Vec::new();
        for name in self.request.query("_include").into_iter().flat_map(|names| names.split(',')) {
            let field = collection.fields.get(name).filter(|field| self.actor.sight(field) != Reach::Nothing);
            let (slot, to) = (field.and_then(|field| Some((field.slot.clone(), field.options.to.as_ref()?))))
                .ok_or_else(|| invalid_query(format!("there is no reference {} to include", shown(name))))?;
            if includes.iter().all(|include| include.name != name) {
                let target = match self.collection(to).await {
                    Err(Error::NotFound) => None,
                    found => Some(found?),
                };
                target.iter().try_for_each(|target| self.require_whole(target))?;
                includes.push(Include { name: name.into(), slot, target });
            }
        }
        Ok(includes)
    }

    /// A target that is deleted, or that the caller may not read, stays a bare `id`.
    pub async fn show_with(&self, collection: &Collection, row: &Row, includes: &[Include]) -> Result<RawJson> {
        let mut shown = show(&self.actor, collection, row);
        for Include { name, slot, target } in includes {
            let (Some(place), Some(id), Some(target)) = (shown.get_mut(name), row.record.references.get(slot), target)
            else {
                continue;
            };
            let record = self.live_record(&target.slot, id).await?;
            if let Some(record) = record.filter(|record| self.actor.may(Action::Read, target, record)) {
                *place = RawJson::of(&show(&self.actor, target, &self.row(record.value).await?));
            }
        }
        Ok(RawJson::of(&shown))
    }
}
