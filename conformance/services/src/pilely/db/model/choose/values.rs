//! Random cells and conditions. Each type has few values, so that filters match and sorts tie.

use bythebook_engine::wire::json::items;
use serde_json::{Value, json};

use super::Chooser;
use crate::explore::{Awkward, id_of};
use crate::pilely::db::model::filter::{operators, order};
use crate::pilely::db::model::{SUBMITTER, Table};
use crate::pilely::explore::members;
use crate::platform::identity::{OWNER, THE_APP};

/// The column that may become the audience column. It holds ids, so the model cannot predict their order.
pub const ADDRESSEE: &str = "to_user";

/// Past the 900 bytes by which text is sorted.
const LONGEST_TEXT: usize = 1_101;
/// The ends of 32 and 64 bits, and of the integers that a double holds.
const AWKWARD_INTEGERS: [i64; 9] =
    [i64::MAX, i64::MAX - 1, i64::MIN, i64::MIN + 1, 1 << 53, (1 << 53) + 1, -(1 << 53) - 1, 1 << 31, 1 << 32];
/// All within the range of DynamoDB's numbers, which a service may have taken for its own.
const AWKWARD_REALS: [f64; 9] = [0.1, 0.300_000_000_000_000_04, 0.3, 1e-7, -1e-7, 1e21, -1e100, 1e-100, 16_777_217.0];

impl Chooser<'_> {
    /// A value of this type, never null, and now and then one of another type.
    pub fn value(&mut self, kind: &str) -> Value {
        let is_awkward = self.scope.has("awkward values") && self.random.chance(if kind == "text" { 75 } else { 40 });
        match kind {
            "text" if self.random.chance(1) => json!(1),
            _ if self.random.chance(1) => json!("1"),
            "text" if is_awkward => self.awkward_text().into(),
            "text" => self.random.pick(&["a", "a", "ab", "b", "B", "é", "10", "9", "a b", ""]).into(),
            "integer" if is_awkward => self.random.pick(&AWKWARD_INTEGERS).into(),
            "integer" => self.random.pick(&[-10, -2, -1, 0, 0, 1, 2, 9, 10]).into(),
            "real" if is_awkward => self.random.pick(&AWKWARD_REALS).into(),
            "real" => self.random.pick(&[json!(-10.5), json!(-1.5), json!(0), json!(0.25), json!(2), json!(10.75)]),
            "boolean" => self.random.chance(50).into(),
            // The manual does not say whether the order of keys counts in a comparison, so an object has only one.
            _ if is_awkward => json!({self.awkward_text(): self.random.pick(&[json!(1), json!(true), Value::Null])}),
            _ => {
                let values = json!([1, "1", 10, 0.1, true, 0, false, [1], [true], [], {"k": 1}, {"j": 1}, {}]);
                self.random.pick(items(&values))
            }
        }
    }

    /// Some of the table's columns, and now and then one that it lacks. A file can only be cleared here.
    pub fn cells(&mut self, table: &Table, percent: u32) -> Value {
        let mut cells = json!({});
        for column in self.random.some(table.columns.keys(), percent) {
            cells[column] = match table.kind(column) {
                "file" if self.random.chance(70) => continue,
                kind if kind == "file" || self.random.chance(12) => Value::Null,
                _ => self.operand(table, column),
            };
        }
        // Only a large value changes the usage by more than the doubt about a record's size.
        let texts =
            table.columns.keys().filter(|column| matches!(table.kind(column), "text" | "json") && *column != ADDRESSEE);
        if let Some(column) = self.random.any(texts).filter(|_| self.scope.has("usage") && self.random.chance(30)) {
            cells[column] = Awkward::filler(self.random.pick(&[3_000, 9_000])).into();
        }
        if self.random.chance(2) {
            cells["ghost"] = 1.into();
        }
        cells
    }

    pub fn operand(&mut self, table: &Table, field: &str) -> Value {
        if field != ADDRESSEE && field != SUBMITTER {
            return self.value(table.kind(field));
        }
        let member = self.random.pick(&members(self.scope)).trim_start_matches("the ");
        let backend = if field == SUBMITTER { THE_APP } else { OWNER };
        id_of(if member.starts_with("backend") { backend } else { member }).into()
    }

    fn awkward_text(&mut self) -> String {
        self.scope.awkward.text(self.random, LONGEST_TEXT)
    }

    /// A start of a value, or some later part of one.
    fn fragment(&mut self, is_prefix: bool) -> Value {
        if !self.scope.has("awkward values") || self.random.chance(25) {
            return self.random.pick(&["a", "b", "1", "é"]).into();
        }
        let characters = Vec::from_iter(self.awkward_text().chars());
        let length = characters.len() - self.random.between(0, 2).min(characters.len() - 1);
        String::from_iter(if is_prefix { &characters[..length] } else { &characters[characters.len() - length..] })
            .into()
    }

    /// A random condition. It prefers `favourite`, the sorted column, because a service may serve its ranges
    /// differently.
    pub fn condition(&mut self, table: &Table, favourite: &str, depth: usize) -> Value {
        let count = 1 + usize::from(depth == 2 && self.random.chance(25));
        let part = |_| match self.random.weighted(&[(8, ""), (depth, "and"), (depth, "or"), (depth, "not")]) {
            "" => {
                let field = self.field(table, favourite);
                (field.clone(), self.comparisons(table, &field))
            }
            "not" => ("not".into(), self.condition(table, favourite, depth - 1)),
            joiner => (joiner.into(), (0..2).map(|_| self.condition(table, favourite, depth - 1)).collect()),
        };
        (0..count).map(part).collect()
    }

    pub fn field(&mut self, table: &Table, favourite: &str) -> String {
        match self.random.any(table.columns.keys()) {
            _ if table.columns.contains_key(favourite) && self.random.chance(50) => favourite.into(),
            Some(column) if self.random.chance(90) => column.clone(),
            _ => SUBMITTER.into(),
        }
    }

    fn comparisons(&mut self, table: &Table, field: &str) -> Value {
        let allowed = match table.columns.get(field) {
            None => &["eq", "ne", "in"],
            Some(_) if field == ADDRESSEE => &["eq", "in", "is_null"][..],
            // Now and then an operator that the type does not take.
            Some(column) => operators(if self.random.chance(3) { "text" } else { &column.kind }),
        };
        let bare = Some(self.operand(table, field)).filter(|value| !value.is_object() && self.random.chance(12));
        let count = 1 + usize::from(self.random.chance(25));
        let comparison = |_| {
            let operator = self.random.pick(allowed);
            let mut operands = [self.operand(table, field), self.operand(table, field)];
            if self.random.chance(95) {
                operands.sort_by(order);
            }
            let operand = match operator {
                "is_null" => self.random.chance(50).into(),
                "in" | "between" => operands.to_vec().into(),
                "begins_with" | "contains" => self.fragment(operator == "begins_with"),
                _ => self.random.pick(&operands),
            };
            (operator, operand)
        };
        bare.unwrap_or_else(|| (0..count).map(comparison).collect())
    }
}
