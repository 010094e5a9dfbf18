//! `_filter`: terms that all have to hold.

use std::cmp::Ordering;

use super::Column;
use crate::error::{Result, shown};
use crate::raw_json::{self, RawJson};
use crate::sch3ma::access::{Actor, Reach};
use crate::sch3ma::collection::Collection;
use crate::sch3ma::reply::invalid_query;
use crate::sch3ma::storage::Row;
use crate::sch3ma::value::{Kind, Scalar};
use crate::web::Object;

const MAX_IN_VALUES: usize = 100;

pub struct Filter<'a> {
    terms: Vec<(Column<'a>, Predicate)>,
    collection: &'a Collection,
    actor: &'a Actor,
}

enum Predicate {
    In(Vec<Scalar>),
    Not(Scalar),
    /// Null is neither below nor above anything.
    Compare(fn(Ordering) -> bool, Scalar),
}

impl<'a> Filter<'a> {
    pub fn syntax(text: Option<&str>) -> Result<Object> {
        raw_json::from_str(text.unwrap_or("{}")).map_err(|_| invalid_query("`_filter` must be a JSON object"))
    }

    pub fn new(given: Object, collection: &'a Collection, actor: &'a Actor) -> Result<Self> {
        let mut terms = Vec::new();
        for (name, given) in given.0 {
            let column = Column::named(&name, collection, actor, Reach::Own)?;
            let predicates = given.parse::<Object>().map_or_else(|| [("eq".into(), given)].into(), |object| object.0);
            if predicates.is_empty() {
                return Err(invalid_query(format!("the term on `{name}` has no predicate")));
            }
            for (word, operand) in predicates {
                terms.push((column, Predicate::new(&word, &operand, &name, column.kind())?));
            }
        }
        Ok(Self { terms, collection, actor })
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The slot of a reference and the one id that it has to hold, if a term says so.
    pub fn reference(&self) -> Option<(&str, &str)> {
        self.terms.iter().find_map(|term| match term {
            (Column::Field(field), Predicate::In(ids)) if field.options.kind == Kind::Reference => match &ids[..] {
                [Scalar::Text(id)] => Some((field.slot.as_str(), id.as_str())),
                _ => None,
            },
            _ => None,
        })
    }

    /// No term holds on a value that is hidden from the actor.
    pub fn matches(&self, row: &Row) -> bool {
        self.terms.iter().all(|(column, predicate)| {
            let is_hidden =
                matches!(column, Column::Field(field) if !self.actor.sees(field, self.collection, &row.record));
            !is_hidden && predicate.holds(&column.read(row))
        })
    }
}

impl Predicate {
    fn new(word: &str, operand: &RawJson, name: &str, kind: Kind) -> Result<Self> {
        let scalar = |raw: &RawJson| {
            kind.scalar(raw).ok_or_else(|| invalid_query(format!("`{name}` holds another type of value")))
        };
        Ok(match word {
            "eq" => Self::In(vec![scalar(operand)?]),
            "ne" => Self::Not(scalar(operand)?),
            "lt" => Self::Compare(Ordering::is_lt, scalar(operand)?),
            "lte" => Self::Compare(Ordering::is_le, scalar(operand)?),
            "gt" => Self::Compare(Ordering::is_gt, scalar(operand)?),
            "gte" => Self::Compare(Ordering::is_ge, scalar(operand)?),
            "in" => {
                let values = operand.parse::<Vec<RawJson>>().filter(|values| values.len() <= MAX_IN_VALUES);
                let values = values
                    .ok_or_else(|| invalid_query(format!("`in` takes an array of up to {MAX_IN_VALUES} values")))?;
                Self::In(values.iter().map(scalar).collect::<Result<_>>()?)
            }
            _ => return Err(invalid_query(format!("there is no predicate {}", shown(word)))),
        })
    }

    fn holds(&self, value: &Scalar) -> bool {
        match self {
            Self::In(values) => values.contains(value),
            Self::Not(other) => value != other,
            Self::Compare(is_wanted, bound) => {
                *value != Scalar::Null && *bound != Scalar::Null && value.partial_cmp(bound).is_some_and(is_wanted)
            }
        }
    }
}
