//! Lists and counts.

use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::error::Result;
use crate::raw_json::RawJson;
use crate::sch3ma::access::{Action, Reach};
use crate::sch3ma::collection::Collection;
use crate::sch3ma::field::Field;
use crate::sch3ma::gate::Call;
use crate::sch3ma::ids::is_id;
use crate::sch3ma::query::{Filter, Position, Sort};
use crate::sch3ma::reply::{self, Answer, needs_secret_key};
use crate::sch3ma::storage::{Record, Row, Scan, State};

const MAX_EXACT_COUNT: usize = 10_000;
/// A page ends early once it holds this much.
const MAX_PAGE_BYTES: usize = 8 << 20;

/// The records that a caller asks for and may read.
struct Selection<'a> {
    call: &'a Call<'a>,
    collection: &'a Collection,
    filter: Filter<'a>,
    state: State,
}

/// The first records in a sort, out of those offered so far.
struct Leaders<'a> {
    sort: &'a Sort<'a>,
    size: usize,
    rows: Vec<(Position, Row)>,
    bytes: usize,
    /// The first record that had to go. Nothing after it can be on the page.
    first_left_out: Option<Position>,
}

pub async fn list(call: &Call<'_>) -> Result<Response> {
    let request = call.request;
    let keys = Sort::syntax(request.query("_sort"), call.service.limits.sort_keys)?;
    let (terms, size, wants_deleted) =
        (Filter::syntax(request.query("_filter"))?, request.page_size()?, request.flag("_deleted")?);
    let collection = call.collection_to_read().await?;
    if wants_deleted && !call.actor.is_secret() {
        return Err(needs_secret_key());
    }
    if call.actor.reach(&collection, Action::Read) == Reach::Nothing {
        return reply::page(Vec::<RawJson>::new(), None);
    }
    let state = if wants_deleted { State::Deleted } else { State::Live };
    let selection =
        Selection { call, collection: &collection, filter: Filter::new(terms, &collection, &call.actor)?, state };
    let (sort, includes) = (Sort::new(&keys, &collection, &call.actor)?, call.includes(&collection).await?);
    let leaders = selection.first(&sort, call.resume(&collection, &sort).await?, size).await?;

    let (mut shown, mut bytes) = (Vec::new(), 0);
    for (_, row) in &leaders.rows {
        let record = call.show_with(&collection, row, &includes).await?;
        bytes += record.get().len();
        shown.push(record);
        if bytes > MAX_PAGE_BYTES {
            break;
        }
    }
    let has_more = leaders.first_left_out.is_some() || shown.len() < leaders.rows.len();
    let last = leaders.rows[..shown.len()].last().filter(|_| has_more);
    let cursor = last.map(|(position, _)| call.cursor(&collection, &sort, position)).transpose()?;
    call.require_unchanged().await?;
    reply::page(shown, cursor)
}

pub async fn count(call: &Call<'_>) -> Result<Response> {
    let terms = Filter::syntax(call.request.query("_filter"))?;
    let collection = call.collection_to_read().await?;
    let mut count = 0;
    if call.actor.reach(&collection, Action::Read) != Reach::Nothing {
        let filter = Filter::new(terms, &collection, &call.actor)?;
        count = Selection { call, collection: &collection, filter, state: State::Live }.count().await?;
        call.require_unchanged().await?;
    }
    Ok(Answer::bare(200, json!({"count": count.min(MAX_EXACT_COUNT), "exact": count <= MAX_EXACT_COUNT}))
        .into_response())
}

impl Selection<'_> {
    /// The narrowest pointers that lead to all of the records.
    fn scan(&self) -> Scan {
        let (call, actor) = (self.call, &self.call.actor);
        let owner = self.collection.owner_field().map(|(_, field)| field.slot.as_str()).zip(actor.identity());
        let owner = owner.filter(|_| actor.reach(self.collection, Action::Read) == Reach::Own);
        match owner.or(self.filter.reference().filter(|(_, target)| is_id(target))) {
            Some((field, target)) => call.scan_referrers(target, Some((field, self.state))),
            None => call.scan(&self.collection.slot, self.state),
        }
    }

    async fn admit(&self, record: Record) -> Result<Option<Row>> {
        if record.state() != self.state || !self.call.actor.may(Action::Read, self.collection, &record) {
            return Ok(None);
        }
        Ok(Some(self.call.row(record).await?).filter(|row| self.filter.matches(row)))
    }

    /// Otherwise their size could end a page early, and so show.
    fn forget_hidden_values(&self, row: &mut Row) {
        let Row { record, values } = row;
        let is_shown = |field: &Field| self.call.actor.sees(field, self.collection, record);
        values.retain(|slot, _| self.collection.field_in(slot).is_some_and(is_shown));
    }

    /// In the order of the ids this reads one page. Any other order takes a pass over all records.
    async fn first<'a>(&self, sort: &'a Sort<'a>, after: Option<Position>, size: usize) -> Result<Leaders<'a>> {
        let mut scan = match sort.by_id() {
            Some(descending) => {
                self.scan().in_order(descending, after.as_ref().map(|after| after.id.as_str()), size + 1)
            }
            None => self.scan(),
        };
        let mut leaders = Leaders { sort, size, rows: Vec::new(), bytes: 0, first_left_out: None };
        while let Some(records) = self.call.next_records(&mut scan).await? {
            for record in records {
                let Some(mut row) = self.admit(record.value).await? else { continue };
                let position = sort.position(&row);
                self.forget_hidden_values(&mut row);
                if after.as_ref().is_none_or(|after| sort.compare(&position, after).is_gt()) {
                    leaders.offer(position, row);
                }
                if sort.by_id().is_some() && leaders.first_left_out.is_some() {
                    return Ok(leaders);
                }
            }
        }
        Ok(leaders)
    }

    /// Stops soon after the most that is counted exactly.
    async fn count(&self) -> Result<usize> {
        let (mut scan, mut count) = (self.scan(), 0);
        while count <= MAX_EXACT_COUNT
            && let Some(ids) = self.call.next_ids(&mut scan).await?
        {
            if self.filter.is_empty() {
                count += ids.len();
                continue;
            }
            for record in self.call.records(&ids).await? {
                count += usize::from(self.admit(record.value).await?.is_some());
            }
        }
        Ok(count)
    }
}

impl Leaders<'_> {
    fn offer(&mut self, position: Position, row: Row) {
        if self.first_left_out.as_ref().is_some_and(|left_out| self.sort.compare(&position, left_out).is_ge()) {
            return;
        }
        let place = self.rows.partition_point(|(other, _)| self.sort.compare(other, &position).is_lt());
        self.bytes += row.bytes();
        self.rows.insert(place, (position, row));
        while (self.rows.len() > self.size || self.bytes > MAX_PAGE_BYTES)
            && let Some((position, row)) = self.rows.pop()
        {
            self.bytes -= row.bytes();
            self.first_left_out = Some(position);
        }
    }
}
