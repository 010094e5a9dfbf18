//! Applies the body of a create or an update to a record.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::raw_json::RawJson;
use crate::sch3ma::access::{Action, Actor};
use crate::sch3ma::collection::{Collection, USERS};
use crate::sch3ma::field::Field;
use crate::sch3ma::gate::Call;
use crate::sch3ma::render::show;
use crate::sch3ma::reply::{forbidden, validation_failed};
use crate::sch3ma::storage::{Record, Row, Transaction};
use crate::store::Stored;

/// Keeps a refusal small, whatever the body holds.
const MAX_FAULTS: usize = 200;

/// A record with the body's values, all of them valid.
pub struct Draft {
    pub row: Row,
    /// The records that the commit depends on, by id, and whether it touches each.
    targets: BTreeMap<String, (Stored<Record>, bool)>,
}

impl Call<'_> {
    /// A new record takes every field, from the body or else from its default. An update takes only those sent.
    pub(super) async fn apply_body(&self, collection: &Collection, row: Row, is_new: bool) -> Result<Draft> {
        let mut given = self.body()?.0.clone();
        if let Some((name, field)) = collection.owner_field() {
            let sent = given.get(name).filter(|value| !(is_new && value.is_null()));
            if let Some(sent) = sent {
                self.require_same_owner(collection, field, &row, sent, is_new)?;
            } else if is_new {
                given.insert(name.into(), RawJson::of(&self.actor.identity()));
            }
        }
        let unknown = given.keys().filter(|name| !collection.fields.contains_key(*name)).take(MAX_FAULTS);
        let mut faults: Vec<(&str, &str)> = unknown.map(|name| (name.as_str(), "unknown")).collect();
        let mut draft = Draft { row, targets: BTreeMap::new() };
        for (name, field) in &collection.fields {
            let default = || field.options.default.as_ref().unwrap_or(RawJson::NULL);
            let value = given.get(name).or_else(|| is_new.then(default));
            match value.map(|value| field.options.accept(value, self.service.limits.json_bytes)) {
                Some(Ok(value)) => draft.row.set(field, value),
                Some(Err(constraint)) => faults.push((name, constraint)),
                None => {}
            }
            let is_sent = value.is_some() && faults.last().is_none_or(|(last, _)| last != name);
            if is_sent || field.options.touch == Some(true) {
                let is_found = self.follow(field, &mut draft, is_sent).await?;
                faults.extend((is_sent && !is_found).then_some((name.as_str(), "reference")));
            }
        }
        if !faults.is_empty() {
            return Err(validation_failed(&faults));
        }
        self.require_storable(collection, &draft.row).map(|()| draft)
    }

    /// Only the secret key names another owner. A visitor who cannot see the owner is refused any guess at it.
    fn require_same_owner(
        &self,
        collection: &Collection,
        field: &Field,
        row: &Row,
        sent: &RawJson,
        is_new: bool,
    ) -> Result {
        let Some(sent) = field.options.kind.normalize(sent).filter(|_| !self.actor.is_secret()) else { return Ok(()) };
        let (actor, record) = (&self.actor, &row.record);
        let sees_it = actor.may(Action::Read, collection, record) && actor.sees(field, collection, record);
        let is_same = if is_new {
            sent.get() == RawJson::of(&actor.identity()).get()
        } else {
            sent.get() == row.get(field).get() && (sees_it || actor.owns(collection, record))
        };
        if is_same { Ok(()) } else { Err(forbidden("only the secret key may give a record to someone else")) }
    }

    /// Notes the target of a reference. False where it is missing, or newly named and hidden from the caller.
    async fn follow(&self, field: &Field, draft: &mut Draft, is_sent: bool) -> Result<bool> {
        let (Some(to), Some(id)) = (&field.options.to, draft.row.record.references.get(&field.slot)) else {
            return Ok(true);
        };
        let touches = field.options.touch == Some(true);
        if self.actor.identity() == Some(id) && to == USERS && !touches {
            return Ok(true);
        }
        let collection = self.collection(to).await?;
        let is_allowed =
            |target: &Stored<Record>| !is_sent || to == USERS || self.actor.may(Action::Read, &collection, target);
        let Some(target) = self.live_record(&collection.slot, id).await?.filter(is_allowed) else { return Ok(false) };
        // An identity goes only with a new generation of the project, so it needs no condition of its own.
        if *id != draft.row.record.id && (touches || to != USERS) {
            draft.targets.entry(id.clone()).or_insert((target, false)).1 |= touches;
        }
        Ok(true)
    }

    /// The values of dropped fields count too, since they are still stored.
    fn require_storable(&self, collection: &Collection, row: &Row) -> Result {
        let dropped = row.values.iter().filter(|(slot, _)| collection.field_in(slot).is_none());
        let shown = RawJson::of(&show(&Actor::Secret, collection, row));
        let most = self.service.limits.record_bytes;
        if shown.get().len() + dropped.map(|(_, value)| value.get().len()).sum::<usize>() <= most {
            return Ok(());
        }
        Err(Error::refused(413, "document_too_large", format!("a stored record is at most {most} bytes of JSON")))
    }

    pub(super) fn save_draft(&self, old: Option<&Stored<Record>>, draft: &Draft) -> Result<Transaction> {
        let mut transaction = self.save(old, draft.row.record.clone(), &draft.row.values)?;
        for (target, touches) in draft.targets.values() {
            transaction.writes.push(if *touches {
                target.replace(&target.touched(self.now_ms))?
            } else {
                target.check()
            });
        }
        Ok(transaction)
    }
}
