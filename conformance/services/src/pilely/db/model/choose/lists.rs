//! Chooses the order, the filter and the paging of a list.

use bythebook_engine::wire::json::text;
use serde_json::{Value, json};

use super::Chooser;
use crate::pilely::db::model::{CREATED, Call, Table, TableId};

impl Chooser<'_> {
    pub(super) fn list(&mut self, id: &TableId, table: &Table) -> Call {
        let caller = self.caller(id.app, |requester| table.policy().may_list(&requester.actor));
        let mut call = Call::new(caller, "records/list", id, self.order(table));
        if let Some((name, cursor)) = self.random.any(&self.model.cursors).filter(|_| self.random.chance(25)) {
            let same_walk = Call::new(cursor.caller, "records/list", &cursor.table, cursor.order.clone());
            match self.random.between(0, 7) {
                0 => call = Call::new(caller, "records/list", &cursor.table, cursor.order.clone()),
                1 => call.request.caller = cursor.caller,
                2 => call.request.body = cursor.order.clone(),
                _ => call = same_walk,
            }
            call.request.body["cursor"] = format!("${{{name}}}").into();
        } else if self.random.chance(12) {
            call = call.making(format!("c{}", self.turn));
            call.request.body["limit"] = 1.into();
        } else {
            self.narrow(table, &mut call.request.body);
        }
        call
    }

    fn order(&mut self, table: &Table) -> Value {
        let declared = self.random.any(table.sorts.keys().map(String::as_str));
        let by = if self.random.chance(95) { declared } else { self.random.any(table.sortable()) };
        match by {
            Some(CREATED) if self.random.chance(40) => json!({"order": self.random.pick(&["newest", "oldest"])}),
            Some(by) if self.random.chance(75) => {
                json!({"sort": {"by": by, "dir": self.random.pick(&["asc", "desc"])}})
            }
            _ => json!({}),
        }
    }

    fn narrow(&mut self, table: &Table, body: &mut Value) {
        let first_sort = table.sorts.keys().next().map_or("", String::as_str);
        let sorted = if body["sort"].is_null() { first_sort } else { text(&body["sort"]["by"]) }.to_owned();
        if self.random.chance(65) {
            body["where"] = self.condition(table, &sorted, 2);
        }
        if self.random.chance(15) {
            let field = self.field(table, &sorted);
            body["eq"] = json!({&field: self.operand(table, &field)});
        }
        if self.random.chance(20) {
            body["count"] = true.into();
            return;
        }
        if self.random.chance(55) {
            body["limit"] = self.random.between(1, 3).into();
        }
        if self.random.chance(if table.file_columns().next().is_some() { 35 } else { 5 }) {
            body["file_urls"] = true.into();
        }
    }
}
