//! `records/update`: set, add and compare in one step.

use serde_json::{Number, Value, json};

use super::draft::{Draft, sized_object, unfit};
use crate::error::{Error, Result, require, shown};
use crate::pilely::{Purpose, Reply, Request};
use crate::raw_json::RawJson;
use crate::simple_db::SimpleDb;
use crate::simple_db::access::Action;
use crate::simple_db::limits::Limits;
use crate::simple_db::record::Record;
use crate::simple_db::table::{Column, Field, Table};
use crate::simple_db::value::{Cell, Kind};
use crate::web::Object;

struct Update {
    fields: Object,
    increments: Object,
    conditions: Object,
    version: Option<u64>,
}

pub async fn update(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let update = Update::of(&request.json()?, &service.limits)?;
    let granted = gate.grant(Action::Change, Purpose::Other)?;

    let id = request.parameter("record_id");
    let _lock = granted.lock_record(id).await;
    let old = granted.record(id).await?;
    let updated_ms = granted.account.now_ms().max(old.updated_ms);
    let mut draft = Draft::new(&granted, Record { version: old.version + 1, updated_ms, ..old.value.clone() });
    draft.set(&update.fields)?;
    for (name, amount) in &update.increments.0 {
        let column = granted.table.column(name)?;
        draft.record.write(column, sum(column, &old.read(Field::Column(column)), amount)?);
    }
    let conditions_hold = update.conditions_hold(&granted.table, &old)?;
    let checked = draft.check(old.unchanged()).await?;
    require_version(&old, update.version)?;
    if !conditions_hold {
        return Err(Error::refused(409, "condition_failed", "A condition does not hold, so nothing was changed."));
    }
    let record = checked.commit(Vec::new()).await?;
    granted.show(&record, None).reply(request, "Record updated")
}

pub fn if_version(body: &Object) -> Result<Option<u64>> {
    const EXPECTED: &str = "a whole number of at least 1";
    let version: Option<i64> = body.optional("if_version", EXPECTED)?;
    require(version.is_none_or(i64::is_positive), || format!("`if_version` must be {EXPECTED}"))?;
    Ok(version.map(i64::unsigned_abs))
}

pub fn require_version(record: &Record, expected: Option<u64>) -> Result {
    let current = record.version;
    if expected.is_none_or(|expected| expected == current) {
        return Ok(());
    }
    let reason = format!("The record is at version {current}, so nothing was changed.");
    Err(Error::refused(409, "version_conflict", reason)
        .with(|refusal| refusal.extra = Some(("current_version", json!(current)))))
}

impl Update {
    fn of(body: &Object, limits: &Limits) -> Result<Self> {
        body.allow_only(&["fields", "inc", "if_version", "if"])?;
        let update = Self {
            fields: sized_object(body, "fields", limits.fields_bytes)?,
            increments: body.optional("inc", "an object")?.unwrap_or_default(),
            conditions: sized_object(body, "if", limits.if_bytes)?,
            version: if_version(body)?,
        };
        let (fields, increments) = (&update.fields.0, &update.increments.0);
        require(increments.len() <= limits.inc_keys, || format!("`inc` takes at most {} keys", limits.inc_keys))?;
        require(update.conditions.0.len() <= limits.if_keys, || format!("`if` takes at most {} keys", limits.if_keys))?;
        require(!fields.is_empty() || !increments.is_empty(), || "`fields` and `inc` name no column".into())?;
        match increments.keys().find(|name| fields.contains_key(*name)) {
            Some(name) => Err(Error::bad_request(format!("the column {} is in both `fields` and `inc`", shown(name)))),
            None => Ok(update),
        }
    }

    /// Every condition is validated, also after one that does not hold.
    fn conditions_hold(&self, table: &Table, record: &Record) -> Result<bool> {
        let mut all_hold = true;
        for (name, raw) in &self.conditions.0 {
            let column = table.column(name)?;
            require(column.kind != Kind::File, || format!("the file column `{name}` cannot be in `if`"))?;
            all_hold &= record.read(Field::Column(column)) == column.kind.value(raw).ok_or_else(|| unfit(column))?;
        }
        Ok(all_hold)
    }
}

/// A column that reads null counts from 0.
fn sum(column: &Column, current: &Value, amount: &RawJson) -> Result<Cell> {
    let (name, kind) = (&column.name, column.kind);
    require(matches!(kind, Kind::Integer | Kind::Real), || {
        format!("`inc` cannot add to the {} column `{name}`", kind.name())
    })?;
    let amount = kind
        .value(amount)
        .filter(Value::is_number)
        .ok_or_else(|| Error::bad_request(format!("`inc` on `{name}` takes {} values", kind.name())))?;
    let sum = match kind {
        Kind::Integer => amount
            .as_i64()
            .and_then(|amount| amount.checked_add(current.as_i64().unwrap_or_default()))
            .map(Number::from),
        _ => amount.as_f64().and_then(|amount| Number::from_f64(amount + current.as_f64().unwrap_or_default())),
    };
    sum.map(|sum| RawJson::of(&sum))
        .ok_or_else(|| Error::bad_request(format!("`inc` would take `{name}` out of its range")))
}
