//! The conditions of `where` and `eq`.

mod parse;
mod range;

use std::cmp::Ordering;
use std::collections::HashMap;

use serde_json::Value;

pub use self::parse::Parser;
use super::record::Record;
use super::table::Field;
use super::value::order;

#[derive(Debug)]
pub enum Condition<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    /// Boxed, since the parser's stack frames hold many conditions for each level of nesting.
    Is(Field<'a>, Box<Test>),
}

/// No operand is null, so a null cell fails every test but `Ne` and `Null`.
#[derive(Clone, Debug)]
pub enum Test {
    Eq(Value),
    Ne(Value),
    Lt(Value),
    Lte(Value),
    Gt(Value),
    Gte(Value),
    Between(Value, Value),
    In(Vec<Value>),
    BeginsWith(String),
    Contains(String),
    Null(bool),
}

impl<'a> Condition<'a> {
    /// A lone part stands for itself, so a tree is never deeper than it has operators.
    fn all(parts: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(parts).map_or_else(Self::All, |[only]| only)
    }

    fn any(parts: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(parts).map_or_else(Self::Any, |[only]| only)
    }

    fn holds(&self, values: &mut Values<'a>, record: &Record) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(values, record)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(values, record)),
            Self::Not(part) => !part.holds(values, record),
            Self::Is(field, test) => values.pass(*field, test, record),
        }
    }

    /// A test for one record after another.
    pub fn matcher(&self) -> impl FnMut(&Record) -> bool {
        let mut values = Values::default();
        move |record| {
            values.own.clear();
            self.holds(&mut values, record)
        }
    }
}

/// Parses each value once however many tests name it. A default is parsed and tested once for all records.
#[derive(Default)]
struct Values<'a> {
    own: HashMap<&'a str, Value>,
    defaults: HashMap<&'a str, Value>,
    /// By the address of the test.
    outcomes_on_defaults: HashMap<usize, bool>,
}

impl<'a> Values<'a> {
    fn pass(&mut self, field: Field<'a>, test: &Test, record: &Record) -> bool {
        let passes = |parsed: &mut HashMap<&'a str, Value>| {
            test.passes(parsed.entry(field.name()).or_insert_with(|| record.read(field)))
        };
        match field {
            Field::Column(column) if column.default.is_some() && !record.cells.contains_key(&column.name) => {
                let outcome = self.outcomes_on_defaults.entry(std::ptr::from_ref(test).addr());
                *outcome.or_insert_with(|| passes(&mut self.defaults))
            }
            _ => passes(&mut self.own),
        }
    }
}

impl Test {
    fn passes(&self, value: &Value) -> bool {
        let is = |wanted: fn(Ordering) -> bool, operand| order(value, operand).is_some_and(wanted);
        match self {
            Self::Eq(operand) => value == operand,
            Self::Ne(operand) => value != operand,
            Self::Lt(operand) => is(Ordering::is_lt, operand),
            Self::Lte(operand) => is(Ordering::is_le, operand),
            Self::Gt(operand) => is(Ordering::is_gt, operand),
            Self::Gte(operand) => is(Ordering::is_ge, operand),
            Self::Between(low, high) => is(Ordering::is_ge, low) && is(Ordering::is_le, high),
            Self::In(operands) => operands.contains(value),
            Self::BeginsWith(start) => value.as_str().is_some_and(|text| text.starts_with(start)),
            Self::Contains(part) => value.as_str().is_some_and(|text| text.contains(part)),
            Self::Null(wanted) => value.is_null() == *wanted,
        }
    }
}
