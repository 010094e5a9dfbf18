//! Evaluates `where` conditions against a record's values.

use std::cmp::Ordering;

use bythebook_engine::wire::json::{compare_numbers, items, same, text};
use serde_json::Value;

use super::{Record, SUBMITTER, Table, entries, fits};

/// Why a condition has no truth value.
#[derive(Clone, Copy, PartialEq)]
pub enum ConditionError {
    Refused,
    /// The manual does not define the condition's meaning.
    Open,
}

type Evaluation = Result<bool, ConditionError>;

/// Evaluates every part of a condition with no short circuit, so an invalid part is found on any record.
pub struct Filter<'a> {
    pub table: &'a Table,
    pub record: &'a Record,
    pub is_signed_in: bool,
    /// Whether `ne` matches a null value, which the manual leaves open.
    pub ne_matches_null: bool,
}

pub fn operators(kind: &str) -> &'static [&'static str] {
    match kind {
        "text" => &["eq", "ne", "lt", "lte", "gt", "gte", "between", "in", "begins_with", "contains", "is_null"],
        "integer" | "real" => &["eq", "ne", "lt", "lte", "gt", "gte", "between", "in", "is_null"],
        "boolean" => &["eq", "ne", "in", "is_null"],
        "json" => &["eq", "is_null"],
        _ => &["is_null"],
    }
}

impl Filter<'_> {
    /// Whether the record satisfies both the request's `where` and its `eq`.
    pub fn passes(&self, request: &Value) -> Evaluation {
        let equalities = all(entries(&request["eq"]).map(|(field, value)| self.compare(field, "eq", value)));
        all([self.parts(&request["where"]), equalities].into_iter())
    }

    fn parts(&self, condition: &Value) -> Evaluation {
        all(entries(condition).map(|(key, value)| match (key.as_str(), value) {
            ("and" | "or", _) if items(value).is_empty() => Err(ConditionError::Refused),
            ("and", _) => all(items(value).iter().map(|part| self.nested(part))),
            ("or", _) => all(items(value).iter().map(|part| self.nested(part).map(|holds| !holds))).map(|none| !none),
            ("not", _) => self.nested(value).map(|holds| !holds),
            (_, Value::Object(operations)) if operations.is_empty() => Err(ConditionError::Open),
            (_, Value::Object(operations)) => {
                all(operations.iter().map(|(operator, operand)| self.compare(key, operator, operand)))
            }
            _ => self.compare(key, "eq", value),
        }))
    }

    fn nested(&self, condition: &Value) -> Evaluation {
        if entries(condition).next().is_none() { Err(ConditionError::Refused) } else { self.parts(condition) }
    }

    fn compare(&self, field: &str, operator: &str, operand: &Value) -> Evaluation {
        let kind = match self.table.columns.get(field) {
            Some(column) => column.kind.as_str(),
            None if field == SUBMITTER && self.is_signed_in => "text",
            None => return Err(ConditionError::Refused),
        };
        let is_fit = match (operator, items(operand)) {
            ("is_null", _) => operand.is_boolean(),
            ("between", [low, high]) => fits(kind, low) && fits(kind, high) && order(low, high).is_le(),
            ("between", _) => return Err(ConditionError::Open),
            ("in", options) => !options.is_empty() && options.iter().all(|option| fits(kind, option)),
            _ => fits(kind, operand),
        };
        if !is_fit || !operators(kind).contains(&operator) {
            return Err(ConditionError::Refused);
        }
        let value = &self.table.read(self.record, field);
        Ok(match operator {
            "is_null" => *operand == value.is_null(),
            _ if value.is_null() => operator == "ne" && self.ne_matches_null,
            "eq" => same(value, operand),
            "ne" => !same(value, operand),
            "lt" => order(value, operand).is_lt(),
            "lte" => order(value, operand).is_le(),
            "gt" => order(value, operand).is_gt(),
            "gte" => order(value, operand).is_ge(),
            "between" => order(value, &operand[0]).is_ge() && order(value, &operand[1]).is_le(),
            "in" => items(operand).iter().any(|option| same(value, option)),
            "begins_with" => text(value).starts_with(text(operand)),
            _ => text(value).contains(text(operand)),
        })
    }
}

pub fn order(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => compare_numbers(left, right),
        _ => text(left).cmp(text(right)),
    }
}

fn all(mut parts: impl Iterator<Item = Evaluation>) -> Evaluation {
    parts.try_fold(true, |so_far, part| Ok(part? && so_far))
}
