//! Chooses gets, lists and counts.

use bythebook_engine::wire::json::text;
use serde_json::{Value, json};

use super::Chooser;
use crate::sch3ma::callers::SECRET_KEY;
use crate::sch3ma::definition::TITLE;
use crate::sch3ma::model::entries;
use crate::sch3ma::model::operation::{Action, Operation, Query};
use crate::sch3ma::model::project::Status;
use crate::sch3ma::model::reads::{CREATED_AT, UPDATED_AT};

impl Chooser<'_> {
    pub fn get(&mut self) -> Option<Operation> {
        let (project, is_any) = (self.project, self.random.chance(20));
        let (name, record) = self.record(|_, record| is_any || record.status == Status::Live)?;
        let caller = self.caller(|caller| project.may(caller, "read", record));
        let action =
            Action::Get { record: name.clone(), include: self.include(caller), compares: self.random.chance(50) };
        self.by(caller, action)
    }

    pub fn list(&mut self) -> Option<Operation> {
        let (project, collection) = (self.project, self.collection);
        let caller = self.caller(|caller| project.can_list(caller, collection));
        let fields = entries(&project.collections[collection].fields).map(|(name, _)| name.as_str());
        let mut keys = Vec::from_iter(
            fields.chain([CREATED_AT, UPDATED_AT]).filter(|name| project.can_sort(caller, collection, name)),
        );
        let mut sort = Vec::new();
        for _ in 0..self.random.weighted(&[(3, 0), (4, 1), (2, 2), (1, 3)]).min(keys.len()) {
            let key = keys.swap_remove(self.random.between(0, keys.len() - 1));
            sort.push(format!("{}{key}", self.random.pick(&["", "-"])));
        }
        let query = Query {
            of_deleted: caller == SECRET_KEY && self.random.chance(30),
            filter: if self.random.chance(45) { self.filter(caller) } else { json!({}) },
            sort,
            include: self.include(caller),
            page_size: self.random.weighted(&[(5, None), (1, Some(1)), (2, Some(2)), (2, Some(3))]),
        };
        self.by(caller, Action::List(query))
    }

    pub fn count(&mut self) -> Option<Operation> {
        let (project, collection) = (self.project, self.collection);
        let caller = self.caller(|caller| project.can_list(caller, collection));
        let filter = if self.random.chance(60) { self.filter(caller) } else { json!({}) };
        self.by(caller, Action::Count { filter })
    }

    pub fn guess(&mut self) -> Option<Operation> {
        let (project, caller) = (self.project, self.caller(|caller| caller != SECRET_KEY));
        let is_hidden = |field: &Value| field["type"] != "json" && !project.admits(&field["visible"], caller, None);
        let (name, field) = self
            .random
            .any(entries(&project.collections[self.collection].fields).filter(|(_, field)| is_hidden(field)))?;
        let values = [self.stored_value(name, field)?, self.operand(name, field)?];
        (values[0] != values[1]).then(|| self.by(caller, Action::Guess { field: name.clone(), values }))?
    }

    fn include(&mut self, caller: &str) -> Vec<String> {
        let (project, collection) = (self.project, self.collection);
        let names = project.collections[collection].references().map(|(name, _)| name.clone());
        self.random.some(names.filter(|name| project.can_include(caller, collection, name)), 65)
    }

    fn filter(&mut self, caller: &str) -> Value {
        let (project, collection) = (self.project, self.collection);
        let mut filter = json!({});
        for _ in 0..self.random.weighted(&[(3, 1), (1, 2)]) {
            let fields = entries(&project.collections[collection].fields);
            let usable = fields.filter(|(name, field)| *name != TITLE && project.can_filter(caller, collection, field));
            let term = match self.random.any(usable).filter(|_| self.random.chance(88)) {
                Some((name, field)) => self.term(name, field).map(|term| (name.as_str(), term)),
                None => self
                    .record(|_, _| true)
                    .map(|(name, _)| (CREATED_AT, json!({"lt": format!("${{{name}.created_at}}")}))),
            };
            if let Some((name, term)) = term {
                filter[name] = term;
            }
        }
        filter
    }

    fn term(&mut self, name: &str, field: &Value) -> Option<Value> {
        let operand = self.operand(name, field)?;
        let has_an_order = !["boolean", "reference"].contains(&text(&field["type"]));
        Some(match self.random.weighted(&[(5, "eq"), (2, "lt"), (2, "gt"), (1, "between")]) {
            "between" if has_an_order => json!({"gt": operand, "lt": self.operand(name, field)?}),
            predicate @ ("lt" | "gt") if has_an_order => json!({predicate: operand}),
            _ => operand,
        })
    }

    fn operand(&mut self, name: &str, field: &Value) -> Option<Value> {
        if field["type"] == "reference" {
            return self.stored_value(name, field);
        }
        self.stored_value(name, field).filter(|_| self.random.chance(70)).or_else(|| Some(self.fitting_value(field)))
    }

    /// What some record holds in the field, with a reference as its bare id.
    fn stored_value(&mut self, name: &str, field: &Value) -> Option<Value> {
        let cells = self.project.records_in(self.collection).map(|(_, record)| &record.cells[name]);
        let cell = self.random.any(cells.filter(|cell| !cell.is_null()))?;
        Some(if field["type"] == "reference" { &cell["id"] } else { cell }.clone())
    }
}
