//! What the blocks under a route's heading say of it.

use bythebook_spec::{Field, Location, Route};

use super::columns::mentions;
use super::errors::ErrorColumns;
use super::field_table::{self, FieldColumns};
use super::{examples, fields};
use crate::diagnostic::Diagnostics;
use crate::markdown::{Block, Document, Kind, plain};

/// What the blocks under one subheading are about.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Auth,
    Request(Option<Location>),
    Response,
    Other,
}

impl Topic {
    pub fn of(title: &str) -> Self {
        let has = |words: &[&str]| words.iter().any(|word| title.contains(word));
        let request = ["request", "body", "parameter", "param", "payload", "query", "header", "argument"];
        if mentions(title, &["response", "answer", "return"]) || has(&["响应", "返回"]) {
            Self::Response
        } else if mentions(title, &request) || has(&["请求", "参数"]) {
            Self::Request(field_table::location(title))
        } else if mentions(title, &["auth", "authentication", "authorization", "who", "caller", "permission"]) {
            Self::Auth
        } else {
            Self::Other
        }
    }
}

/// Reads all but the tables of errors and limits. `blocks` opens with the route's heading.
/// Tables that it reads as fields are added to `read_tables`, by their index in `blocks`.
pub fn describe(
    blocks: &[Block],
    document: &Document,
    read_tables: &mut Vec<usize>,
    diagnostics: &mut Diagnostics,
) -> Route {
    let mut route = Route::default();
    route.source = blocks[0].position.clone();
    if let Some(opening) = blocks.get(1).filter(|block| matches!(block.kind, Kind::Paragraph)) {
        route.purpose.clone_from(&opening.text);
    }
    let has_subheadings =
        blocks[1..].iter().filter_map(Block::heading).any(|(_, title)| Topic::of(title) != Topic::Other);
    let title = |block: &Block| {
        let subheading = block.heading().map(|(level, title)| (level, Topic::of(title)));
        subheading.or_else(|| Some((usize::MAX, label(block).filter(|_| !has_subheadings)?)))
    };
    let mut outer = (usize::MAX, Topic::Other);
    let mut end = 1;
    for part in blocks[1..].chunk_by(|_, next| title(next).is_none()) {
        end += part.len();
        let own = title(&part[0]);
        // A deeper subheading, such as "Example" under "Response", keeps the topic.
        match (own, outer) {
            (Some(own), _) if own.0 <= outer.0 || outer.1 == Topic::Other => outer = own,
            (Some((_, Topic::Request(place))), (_, Topic::Request(_))) => outer.1 = Topic::Request(place),
            _ => {}
        }
        let body = &part[usize::from(own.is_some())..];
        let mut tabled = Vec::new();
        for (index, block) in (end - body.len()..).zip(body) {
            if let Some(fields) = tabled_fields(block, outer.1, diagnostics) {
                tabled.extend(fields);
                read_tables.push(index);
            }
        }
        match outer.1 {
            Topic::Response => {
                describe_response(&mut route, &part[0], body, tabled);
                continue;
            }
            Topic::Auth if route.auth.is_empty() => route.auth = document.text_of(body),
            Topic::Request(place) => {
                route.request_fields.extend(fields::read(body).into_iter().chain(tabled).map(|mut field| {
                    field.location = field.location.or(place);
                    field
                }));
            }
            Topic::Auth | Topic::Other => route.request_fields.extend(tabled),
        }
        route.examples.extend(body.iter().filter_map(examples::read));
    }
    route
}

/// A few words in bold, or before a colon, that stand in for a subheading.
fn label(block: &Block) -> Option<Topic> {
    let is_marked = block.text.starts_with("**") || block.text.ends_with([':', '：']);
    let is_label = is_marked && matches!(block.kind, Kind::Paragraph) && block.text.split(' ').count() <= 4;
    Some(Topic::of(&is_label.then(|| plain::of(&block.text))?))
}

fn tabled_fields(block: &Block, topic: Topic, diagnostics: &mut Diagnostics) -> Option<Vec<Field>> {
    let Kind::Table(table) = &block.kind else { return None };
    let columns = FieldColumns::find(table, matches!(topic, Topic::Request(_) | Topic::Response))?;
    (topic != Topic::Auth && ErrorColumns::find(table).is_none()).then(|| columns.read(table, diagnostics))
}

fn describe_response(route: &mut Route, heading: &Block, body: &[Block], tabled: Vec<Field>) {
    let response = &mut route.response;
    if response.source.line == 0 {
        response.source = heading.position.clone();
    }
    let opening = body.first().map_or("", |block| &block.text);
    response.status = response.status.or_else(|| success_status(&heading.text)).or_else(|| success_status(opening));

    let examples: Vec<_> = body.iter().filter_map(examples::read).collect();
    let inner_keys = examples::inner_keys(&examples);
    let fields = fields::read(body).into_iter().chain(tabled);
    response.fields.extend(fields.filter(|field| !inner_keys.contains(field.name.as_str())));
    response.examples.extend(examples);
}

/// A status within the first few words: "`201`.", "Response 201" or "Answers with `201 Created`".
fn success_status(text: &str) -> Option<u16> {
    let status = regex!(
        r"^(?:[A-Za-z:*]+ ){0,3}[`*(]+([23][0-9]{2})(?-u:\b)|^(?:[A-Za-z:*]+ )?([23][0-9]{2})(?:$|[.,:*]| [A-Z])"
    );
    status.captures(text)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}
