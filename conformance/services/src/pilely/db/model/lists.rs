//! `records/list`: whole walks, counts, and cursors that are kept for later.

use bythebook_engine::scenario::OperationSteps;
use serde_json::{Value, json};

use super::filter::{ConditionError, Filter};
use super::records::read_access;
use super::{CREATED, Databases, Incoming, Record, Requester, Table, TableId};
use crate::explore::{Request, enumeration};
use crate::pilely::db::policy::{Kind, Policy, Relation};

/// Below the manual's 4 KB, even if a service counts the operands of a condition.
const SAFE_CONDITION_BYTES: usize = 3_000;

/// The properties of a request that a service may bind its cursor to.
#[derive(Clone, PartialEq)]
pub struct Cursor {
    pub table: TableId,
    pub caller: &'static str,
    /// The `sort` or `order` as it was sent.
    pub order: Value,
    /// The properties that the manual binds a cursor to, apart from the read scope.
    walk: (TableId, String, Option<(String, bool)>, usize),
    sees_all: bool,
    reads_own: bool,
    is_exempt_from_scope: bool,
    scope_changes: usize,
}

impl Databases {
    pub(super) fn list(&mut self, incoming: &Incoming) -> Option<OperationSteps> {
        let Incoming { call, request, requester, .. } = incoming;
        let (table, body) = (self.tables.get(&call.table)?, &request.body);
        let kept = match body["cursor"].as_str() {
            Some(name) => Some(self.cursors.get(name.trim_matches(['$', '{', '}']))?),
            None => None,
        };
        let error = table.filter(&Record::default(), requester, true).passes(body).err();
        if error == Some(ConditionError::Open)
            || body["eq"] == json!({})
            || body.to_string().len() > SAFE_CONDITION_BYTES
        {
            return None;
        }
        let sort = table.sort_of(body);
        let is_sure_of_sort = sort.iter().flatten().all(|(by, _)| table.sorts[by]);
        let is_admitted = !table.is_deleted && table.policy().may_list(&requester.actor);
        let mut refusals = self.refusals(incoming, is_admitted, read_access(body))?;
        let may_be_bad = refusals.any() && (kept.is_some() || !is_sure_of_sort);
        refusals.add_if(error.is_some() || sort.is_none() || may_be_bad, "400");
        if refusals.any() {
            return Some(self.refused(incoming, &refusals));
        }
        let cursor = table.cursor(incoming, sort?);
        let [matches, other_reading] = [true, false].map(|reading| self.matches(incoming, reading));
        Some(match kept {
            _ if !is_sure_of_sort => request.answered("200 or 400"),
            Some(kept) => request.answered(kept.answers_as(&cursor)),
            None if matches != other_reading => request.answered("200"),
            None if request.makes.is_empty() => self.walk(table, request, &matches),
            // A page is only sure to have a cursor when more records match than it holds.
            None if body["limit"] == 1 && matches.len() > 1 => {
                self.cursors.insert(request.makes.clone(), cursor);
                let mut steps =
                    request.in_json().answered("200").and("Then the answer's next_cursor is not null".into());
                steps = steps.and(format!("Given the answer's next_cursor is remembered as \"{}\"", request.makes));
                steps.brief.extend_from_slice(&steps.full[3..]);
                OperationSteps { has_effect: true, ..steps }
            }
            None => return None,
        })
    }

    fn matches(&self, incoming: &Incoming, ne_matches_null: bool) -> Vec<String> {
        let Incoming { call, request, requester, .. } = incoming;
        let table = &self.tables[&call.table];
        let is_match = |record: &Record| {
            table.may_get(record, requester)
                && table.filter(record, requester, ne_matches_null).passes(&request.body) == Ok(true)
        };
        self.live_records(&call.table).filter(|(_, record)| is_match(record)).map(|(name, _)| name.clone()).collect()
    }

    /// The step itself checks the order, and each record against its last write.
    fn walk(&self, table: &Table, request: &Request, matches: &[String]) -> OperationSteps {
        let Request { caller, on, body, .. } = request;
        let with = if *body == json!({}) { String::new() } else { format!(" with {body}") };
        if body["count"] == true {
            return OperationSteps::looking(format!("Then {caller} counts {} from {on}{with}", matches.len()));
        }
        let names: Vec<&str> = matches.iter().map(String::as_str).collect();
        let listed = if names.is_empty() { "nothing".into() } else { enumeration(&names) };
        let mut steps = OperationSteps::looking(format!("Then {caller} lists {listed} from {on}{with}"));
        if matches.is_empty() {
            return steps;
        }
        // No write's answer has shown a record's value in a column that was added later, so the list is checked for it.
        for (column, _) in table.columns.iter().filter(|(_, column)| column.is_late && column.kind != "file") {
            let values: Value = matches.iter().map(|name| table.read(&self.records[name], column)).collect();
            steps = steps.and(format!("Then the walk's records[].{column} is {values} in any order"));
        }
        // A page may be short, so the two forms are compared only when it is the whole list. Links may differ.
        if request.in_markdown && body["file_urls"] != true {
            steps = steps.and("Given ${answer} is remembered as \"page\"".into());
            steps.full.extend(request.answered("200").full);
            steps =
                steps.and("Then if the page's next_cursor is null, then the answer equals the page's records".into());
        }
        steps
    }
}

impl Table {
    fn filter<'a>(&'a self, record: &'a Record, requester: &Requester, ne_matches_null: bool) -> Filter<'a> {
        Filter { table: self, record, is_signed_in: requester.actor.kind != Kind::Visitor, ne_matches_null }
    }

    /// The sort's field and whether it ascends. `Some(None)` is the table's stored order, and `None` a refused sort.
    fn sort_of(&self, body: &Value) -> Option<Option<(String, bool)>> {
        let (by, ascends) = match (body.get("sort"), body.get("order")) {
            (Some(_), Some(_)) => return None,
            (Some(sort), None) => (sort["by"].as_str()?, sort["dir"].as_str()? == "asc"),
            (None, Some(order)) => (CREATED, order == "oldest"),
            (None, None) => return Some(self.sorts.keys().next().map(|by| (by.clone(), false))),
        };
        self.sorts.contains_key(by).then(|| Some((by.into(), ascends)))
    }

    fn cursor(&self, incoming: &Incoming, sort: Option<(String, bool)>) -> Cursor {
        let Incoming { call, request, requester, .. } = incoming;
        let policy = self.policy();
        let sent = ["sort", "order"].into_iter().filter_map(|key| Some((key, request.body.get(key)?.clone())));
        let scoped = Policy { reads_own: true, ..policy.clone() };
        Cursor {
            table: call.table.clone(),
            caller: request.caller,
            order: sent.collect(),
            walk: (call.table.clone(), requester.name.clone(), sort, self.sort_changes),
            sees_all: policy.may_get(&requester.actor, Relation::None),
            reads_own: policy.reads_own,
            is_exempt_from_scope: scoped.may_get(&requester.actor, Relation::None),
            scope_changes: self.scope_changes,
        }
    }
}

impl Cursor {
    /// The answers that this cursor may get now. The manual's "same read scope" may mean the table's setting or what
    /// the caller sees, so the answer is only certain where both readings agree.
    fn answers_as(&self, now: &Self) -> &'static str {
        if self.walk != now.walk || (self.sees_all != now.sees_all && self.reads_own != now.reads_own) {
            "400"
        } else if *self == (Self { caller: self.caller, ..now.clone() }) {
            "200"
        } else {
            "200 or 400"
        }
    }
}
