//! Predicts the answers of the routes that act on one record.

use bythebook_engine::scenario::OperationSteps;
use bythebook_engine::wire::json::{same, text};
use serde_json::{Value, json};

use super::{CREATED, Databases, Incoming, Record, Requester, Table, entries, fits};
use crate::explore::{Request, id_of, verbatim};
use crate::pilely::db::policy::Kind;
use crate::pilely::explore::{Access, Size};

const KEY_MAX: usize = 200;
/// Below every reading of the manual's 16 KB, however the characters are escaped.
const SAFE_BODY_BYTES: usize = 15_000;

impl Databases {
    pub(super) fn create(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let Incoming { call, request, requester, payer } = incoming;
        let (table, fields, key) =
            (self.tables.get(&call.table)?, &request.body["fields"], request.body["key"].as_str());
        let is_admitted = !table.is_deleted && table.policy().may_create(&requester.actor);
        let is_sound = self.takes_fields(incoming, table)? && key.is_none_or(is_key);
        let blank =
            Record { table: call.table.clone(), submitter: requester.name.clone(), version: 1, ..Record::default() };
        let record = self.with_fields(Record { key: key.map(str::to_owned), ..blank }, fields);
        let size = table.size_of(&record);
        let mut refusals = self.refusals(incoming, is_admitted, Access::Other)?;
        refusals.add_if(!is_sound, "400");
        let has_room = self.platform.account(payer).has_room_for(size).or(refusals.any().then_some(false))?;
        refusals.add_if(is_admitted && !has_room, requester.no_room());
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        let mut shown = table.show(&record, requester);
        if let Some((name, earlier)) = self.records.iter().rfind(|(_, other)| other.shares_id_with(&record)) {
            if !earlier.is_deleted {
                return Some(self.conflict(incoming, "409 key_exists", &json!({"id": id_of(name)})));
            }
            shown["id"] = id_of(name).into();
        }
        let Request { caller, on, makes, .. } = request;
        let under = key.map(|key| format!(" under the key \"{key}\"")).unwrap_or_default();
        let with = if record.cells.is_empty() { String::new() } else { format!(" with {fields}") };
        let steps = (with_record(request.written(&Value::Null), request, table, &shown))
            .and(format!("Given {} is remembered as \"{makes}\"", record_in_answer(request)))
            .briefly(format!("Given {caller} has created \"{makes}\" in {on}{under}{with}"));
        self.store(payer, makes, record, size).map(|usage| steps.and_always(usage))
    }

    pub(super) fn get(&self, incoming: &Incoming) -> Option<OperationSteps> {
        let Incoming { call, request, requester, .. } = incoming;
        let (name, record) = self.records.get_index(self.holder_of_id(&call.record)?)?;
        let table = &self.tables[&record.table];
        let refusals = self.refusals(incoming, table.may_get(record, requester), read_access(&request.body))?;
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        let mut steps =
            with_record(request.answered("200"), request, table, &table.show_again(name, record, requester));
        if request.body["file_urls"] == true && !request.in_markdown {
            let serves =
                |(column, upload)| format!("Then the link ${{answer.record.{column}.url}} serves \"{upload}\"");
            steps.full.extend(record.files.iter().map(serves));
        }
        Some(steps)
    }

    /// Predicts an update or a delete.
    pub(super) fn change(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let Incoming { call, request, requester, payer } = incoming;
        let (body, is_update) = (&request.body, request.route == "records/update");
        let (name, record) = self.records.get_index(self.holder_of_id(&call.record)?)?;
        let (name, table) = (name.clone(), &self.tables[&record.table]);
        // The manual does not say whether these may be empty.
        if body["inc"] == json!({}) || body["if"] == json!({}) {
            return None;
        }
        let is_sound = body["if_version"] != 0
            && (!is_update || (self.takes_fields(incoming, table)? && table.takes_update(body)));
        let sums = if is_sound { table.sums(record, &body["inc"])? } else { None };
        let mut changed = self.with_fields(record.clone(), &body["fields"]);
        changed.cells.extend(sums.iter().flatten().cloned());
        changed.version += 1;
        let growth = if is_update { table.growth(record, &changed) } else { -table.size_of(record) };
        let is_admitted = table.may_change(record, requester);
        let access = if is_update { Access::Other } else { Access::ListOrDelete };
        let mut refusals = self.refusals(incoming, is_admitted, access)?;
        let conflict = table.conflict(record, body).filter(|_| is_sound && !refusals.any());
        refusals.add_if(!is_sound || (sums.is_none() && !refusals.any()), "400");
        let has_room = self.platform.account(payer).has_room_for(growth).or(refusals.any().then_some(false))?;
        refusals.add_if(is_admitted && !has_room, requester.no_room());
        // A sum that is out of range may be found only after the conditions were tested.
        conflict.iter().for_each(|(answer, _)| refusals.add_if(sums.is_none(), answer));
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        if let Some((answer, pattern)) = conflict {
            return Some(self.conflict(incoming, answer, &pattern));
        }
        if is_update {
            let shown = table.show_again(&name, &changed, requester);
            let steps = with_record(request.written(&Value::Null), request, table, &shown);
            return self.store(payer, &name, changed, growth).map(|usage| steps.and_always(usage));
        }
        let keeps_data = self.records_paid_by(payer).count() > 1;
        self.platform.account_mut(payer).store(growth, keeps_data)?;
        self.records[&name].is_deleted = true;
        let steps = request.written(&json!({"deleted": id_of(&call.record)}));
        Some(steps.and_always(self.freed_usage(payer, &[name], -growth)))
    }

    /// The index of the latest record that has had this one's id.
    pub(super) fn holder_of_id(&self, name: &str) -> Option<usize> {
        let (index, _, named) = self.records.get_full(name)?;
        Some(self.records.values().rposition(|other| other.shares_id_with(named)).unwrap_or(index))
    }

    /// Takes in a create or an update. Returns the step that looks at the usage, if that is watched.
    fn store(&mut self, payer: &'static str, name: &str, record: Record, growth: Size) -> Option<Option<String>> {
        self.platform.account_mut(payer).store(growth, true)?;
        record.files.values().for_each(|upload| self.uploads[upload].is_used = true);
        let files = record.files.clone();
        let before = self.records.insert(name.into(), record).unwrap_or_default();
        Some(self.written_usage(payer, name, growth, files != before.files))
    }

    fn conflict(&self, incoming: &Incoming, answer: &str, pattern: &Value) -> OperationSteps {
        let mut steps = incoming.request.answered_with(answer, pattern);
        steps.full.extend(self.unchanged_usage(incoming.payer));
        steps
    }

    /// Whether the request's `fields` follow the table's types, its audience rule and the rules of tickets.
    fn takes_fields(&self, incoming: &Incoming, table: &Table) -> Option<bool> {
        let (body, requester) = (&incoming.request.body, &incoming.requester);
        if ["fields", "if"].iter().any(|part| body[part].to_string().len() > SAFE_BODY_BYTES) {
            return None;
        }
        let addressee = &body["fields"][text(&table.access["audience_column"])];
        let may_address = match requester.actor.kind {
            _ if addressee.is_null() => true,
            Kind::Owner => text(addressee).ends_with(".id}"),
            Kind::Person => *addressee == id_of(&requester.name),
            _ => false,
        };
        let is_typed =
            entries(&body["fields"]).all(|(column, value)| table.kind(column) == "file" || table.holds(column, value));
        Some(self.takes_tickets(incoming, table, &body["fields"])? && may_address && is_typed)
    }
}

impl Record {
    fn shares_id_with(&self, other: &Self) -> bool {
        self.key.is_some() && (&self.table, &self.submitter, &self.key) == (&other.table, &other.submitter, &other.key)
    }
}

impl Table {
    /// Whether a column that is not for files can have this value.
    fn holds(&self, column: &str, value: &Value) -> bool {
        fits(self.kind(column), value) || (value.is_null() && !matches!(self.kind(column), "" | "file"))
    }

    fn takes_update(&self, body: &Value) -> bool {
        let can_add = |(name, amount): (&String, &Value)| {
            matches!(self.kind(name), "integer" | "real")
                && fits(self.kind(name), amount)
                && body["fields"].get(name).is_none()
        };
        entries(&body["fields"]).chain(entries(&body["inc"])).next().is_some()
            && entries(&body["if"]).all(|(column, value)| self.holds(column, value))
            && entries(&body["inc"]).all(can_add)
    }

    /// The columns after `inc`. `Some(None)` if an integer overflows, and `None` if a sum of reals may be rounded.
    fn sums(&self, record: &Record, amounts: &Value) -> Option<Option<Vec<(String, Value)>>> {
        let is_exact =
            |number: &Value| number.as_f64().is_none_or(|real| real.abs() < 1e9 && (real * 4.0).fract() == 0.0);
        let mut sums = Vec::new();
        for (column, amount) in entries(amounts) {
            let (current, is_real) = (self.read(record, column), self.kind(column) == "real");
            if is_real && !(is_exact(&current) && is_exact(amount)) {
                return None;
            }
            let amount = if is_real { amount.as_f64().into() } else { amount.clone() };
            sums.push(sum(&current, &amount).map(|sum| (column.clone(), sum)));
        }
        Some(sums.into_iter().collect())
    }

    fn conflict(&self, record: &Record, body: &Value) -> Option<(&'static str, Value)> {
        if body["if_version"].as_u64().is_some_and(|version| version != record.version) {
            return Some(("409 version_conflict", json!({"current_version": record.version})));
        }
        let fails = entries(&body["if"]).any(|(column, value)| !same(&self.read(record, column), value));
        fails.then(|| ("409 condition_failed", json!({"ok": false})))
    }

    /// The record, with the fields that have to stay as its create answered them.
    fn show_again(&self, name: &str, record: &Record, to: &Requester) -> Value {
        let mut shown = self.show(record, to);
        (shown["id"], shown[CREATED]) = (id_of(name).into(), verbatim(&format!("${{{name}.{CREATED}}}")));
        shown
    }
}

pub fn read_access(body: &Value) -> Access {
    if body["file_urls"] == true { Access::Download } else { Access::ListOrDelete }
}

fn is_key(key: &str) -> bool {
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "_-.:@/+".contains(character);
    (1..=KEY_MAX).contains(&key.len()) && key.chars().all(is_allowed)
}

/// Markdown prints the record without the envelope.
fn record_in_answer(request: &Request) -> &'static str {
    if request.in_markdown { "${answer}" } else { "the answer's record" }
}

/// Adds the steps that check the answer's record. `has` allows further keys, so an object in a column is compared too.
fn with_record(mut steps: OperationSteps, request: &Request, table: &Table, shown: &Value) -> OperationSteps {
    steps.full.push(format!("Then {} has {shown}", record_in_answer(request)));
    let envelope = if request.in_markdown { "" } else { "record." };
    let objects = entries(shown).filter(|(column, value)| table.kind(column) == "json" && value.is_object());
    steps.full.extend(objects.map(|(column, value)| format!("Then the answer's {envelope}{column} is {value}")));
    steps
}

/// Adds an increment to a value, where null counts as 0. Returns `None` if an integer overflows.
pub fn sum(current: &Value, amount: &Value) -> Option<Value> {
    match (if current.is_null() { Some(0) } else { current.as_i64() }, amount.as_i64()) {
        (Some(current), Some(amount)) => current.checked_add(amount).map(Value::from),
        _ => Some((current.as_f64().unwrap_or_default() + amount.as_f64()?).into()),
    }
}
