//! `_sort`: the order of a list.

use std::cmp::Ordering;

use super::Column;
use crate::error::Result;
use crate::sch3ma::access::{Action, Actor};
use crate::sch3ma::collection::Collection;
use crate::sch3ma::reply::invalid_query;
use crate::sch3ma::storage::Row;
use crate::sch3ma::value::Scalar;

pub struct Sort<'a> {
    /// Each with whether it descends.
    keys: Vec<(Column<'a>, bool)>,
}

/// Where a record stands in a sort.
#[derive(Clone)]
pub struct Position {
    pub(super) values: Vec<Scalar>,
    pub id: String,
}

impl<'a> Sort<'a> {
    pub fn syntax(text: Option<&str>, max_keys: usize) -> Result<Vec<(&str, bool)>> {
        let keys = text.unwrap_or("-created_at").split(',');
        let keys: Vec<_> = keys.map(|key| key.strip_prefix('-').map_or((key, false), |name| (name, true))).collect();
        if keys.len() <= max_keys {
            Ok(keys)
        } else {
            Err(invalid_query(format!("`_sort` takes at most {max_keys} keys")))
        }
    }

    /// The actor has to see each key on every record that they can read, or the order would give hidden values away.
    pub fn new(keys: &[(&str, bool)], collection: &'a Collection, actor: &Actor) -> Result<Self> {
        let reach = actor.reach(collection, Action::Read);
        let keys = keys.iter().map(|&(name, descends)| Ok((Column::named(name, collection, actor, reach)?, descends)));
        Ok(Self { keys: keys.collect::<Result<_>>()? })
    }

    /// Whether it descends, if it is the order of the ids, which start with the time of creation.
    pub fn by_id(&self) -> Option<bool> {
        match self.keys[..] {
            [(Column::Id, descends), ..] | [(Column::CreatedAt, descends)] => Some(descends),
            [(Column::CreatedAt, descends), (Column::Id, then), ..] if then == descends => Some(descends),
            _ => None,
        }
    }

    pub fn position(&self, row: &Row) -> Position {
        Position { values: self.keys.iter().map(|(column, _)| column.read(row)).collect(), id: row.record.id.clone() }
    }

    pub(super) fn directions(&self) -> impl Iterator<Item = bool> {
        self.keys.iter().map(|&(_, descends)| descends)
    }

    pub fn compare(&self, left: &Position, right: &Position) -> Ordering {
        let directed = |order: Ordering, descends| if descends { order.reverse() } else { order };
        let by_keys = (left.values.iter().zip(&right.values).zip(self.directions()))
            .map(|((left, right), descends)| directed(left.partial_cmp(right).unwrap_or(Ordering::Equal), descends));
        let by_id = directed(left.id.cmp(&right.id), self.directions().last() == Some(true));
        by_keys.chain([by_id]).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}
