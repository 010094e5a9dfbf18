//! `records/list`: one bounded page of a walk, or one part of a count.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::paging;
use crate::error::{Error, Result, require, shown};
use crate::pilely::{Purpose, Reply, Request, markdown};
use crate::simple_db::SimpleDb;
use crate::simple_db::access::Action;
use crate::simple_db::cursor::Cursors;
use crate::simple_db::filter::{Condition, Parser};
use crate::simple_db::gate::{Granted, require_credential};
use crate::simple_db::limits::Limits;
use crate::simple_db::record::Record;
use crate::simple_db::render::{Shown, cursor_line};
use crate::simple_db::storage::records;
use crate::simple_db::table::{CREATED, Sort, Table};
use crate::store::Query;
use crate::web::Object;

/// One call makes at most this many queries, each of at most this many rows and DynamoDB's 1 MB.
const MAX_QUERIES: usize = 4;
const ROWS_PER_QUERY: usize = 250;

struct List {
    /// `None` for a count.
    limit: Option<usize>,
    /// The sort's name, and whether it is descending.
    order: Option<(String, bool)>,
    condition: Object,
    equalities: Object,
    cursor: Option<String>,
    with_links: bool,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Asc,
    Desc,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Order {
    Newest,
    Oldest,
}

#[derive(Serialize)]
struct Page<'a> {
    records: &'a [Shown<'a>],
    next_cursor: Option<&'a String>,
}

pub async fn list(service: &SimpleDb, request: &Request) -> Result<Reply> {
    require_credential(request)?;
    let gate = service.gate(request).await?;
    let list = List::of(&request.json()?, &service.limits)?;
    let granted = gate.grant(Action::Read, if list.with_links { Purpose::Download } else { Purpose::ListOrDelete })?;

    let (table, grant) = (&granted.table, &granted.grant);
    let (sort, descending) = list.sort(table)?;
    let may_name_submitter = grant.actor.is_signed_in() && !granted.account.before_row_level_access;
    let condition = Parser::new(table, &service.limits, may_name_submitter).parse(
        &list.condition,
        &list.equalities,
        grant.comparisons(),
    )?;
    let cursors = Cursors::new(&service.cursors, table, grant, sort, descending);
    let mut query = Query {
        after: list.cursor.as_deref().map(|cursor| cursors.open(cursor)).transpose()?,
        descending,
        ..records::all(table.id)
    };
    if let Some(sort) = sort {
        let bounds = condition.bounds(&sort.by, records::sort_keys(table, sort, &service.limits)?);
        query = Query {
            low: bounds.low,
            high: bounds.high,
            after: query.after,
            descending,
            ..records::sorted(table, sort)
        };
    }
    let (matches, resume) = scan(&granted, query, &condition, list.limit).await?;
    let cursor = resume.map(|position| cursors.seal(&position));
    let (count, cursor) = (matches.len(), cursor.as_ref());
    if list.limit.is_none() {
        return request.reply(json!({"count": count, "next_cursor": cursor}), || {
            format!("# Count\n\nCount: {count}\n{}", cursor_line(cursor))
        });
    }
    let records: Vec<Shown<'_>> =
        matches.iter().map(|record| granted.show(record, list.with_links.then_some(request))).collect();
    request.reply(Page { records: &records, next_cursor: cursor }, || {
        format!(
            "# Records\n\n{count} {}\n\n{}{}",
            if count == 1 { "row" } else { "rows" },
            markdown::pretty_block(&records),
            cursor_line(cursor)
        )
    })
}

/// The matches, and the position to go on from unless the walk has ended.
async fn scan(
    granted: &Granted<'_>,
    mut query: Query,
    condition: &Condition<'_>,
    limit: Option<usize>,
) -> Result<(Vec<Record>, Option<Vec<u8>>)> {
    let (mut matches, mut is_match) = (Vec::new(), condition.matcher());
    for round in 0..MAX_QUERIES {
        // One row more than a page shows whether it is the last, and is all that most pages need.
        let rows = limit.filter(|_| round == 0).map_or(ROWS_PER_QUERY, |limit| limit + 1);
        let page = granted.store.next_page(&mut query, rows).await?;
        for (index, item) in page.items.iter().enumerate() {
            let record = item.parse::<Record>()?.value;
            if granted.grant.covers(&record) && is_match(&record) {
                matches.push(record);
            }
            if Some(matches.len()) == limit {
                let is_end = page.is_last && index + 1 == page.items.len();
                return Ok((matches, (!is_end).then(|| item.position.clone())));
            }
        }
        if page.is_last {
            return Ok((matches, None));
        }
    }
    Ok((matches, query.after))
}

impl List {
    fn of(body: &Object, limits: &Limits) -> Result<Self> {
        let flag = |name| body.optional(name, "true or false").map(|given| given == Some(true));
        let counts = flag("count")?;
        let sort = body.optional::<Object>("sort", "an object with `by` and `dir`")?.map(|sort| {
            require(sort.unknown_key(&["by", "dir"]).is_none(), || "`sort` takes only `by` and `dir`".into())?;
            Ok::<_, Error>((
                sort.required("by", "a sort's name")?,
                sort.required_word::<Direction>("dir", "\"asc\" or \"desc\"")? == Direction::Desc,
            ))
        });
        let order = body
            .word::<Order>("order", "\"newest\" or \"oldest\"")?
            .flatten()
            .map(|order| (CREATED.to_owned(), order == Order::Newest));
        require(sort.is_none() || order.is_none(), || "`sort` and `order` cannot go together".into())?;
        Ok(Self {
            limit: (!counts)
                .then(|| paging::limit(body, limits.page_min, limits.page_max, limits.page_default))
                .transpose()?,
            order: sort.transpose()?.or(order),
            condition: body.optional("where", "an object")?.unwrap_or_default(),
            equalities: body.optional("eq", "an object")?.unwrap_or_default(),
            cursor: body.optional("cursor", "a string")?,
            with_links: flag("file_urls")? && !counts,
        })
    }

    /// No sort on a table that has none.
    fn sort<'t>(&self, table: &'t Table) -> Result<(Option<&'t Sort>, bool)> {
        let (sort, descending) = match &self.order {
            None => (table.sorts.first(), true),
            Some((by, descending)) => {
                let sort = table.sorts.iter().find(|sort| sort.by == *by);
                (
                    Some(sort.ok_or_else(|| Error::bad_request(format!("the table has no sort {}", shown(by))))?),
                    *descending,
                )
            }
        };
        match sort {
            Some(sort) if !sort.is_ready => {
                Err(Error::bad_request(format!("the sort `{}` is still building", sort.by)))
            }
            _ => Ok((sort, descending)),
        }
    }
}
