//! Routes from prose and code, for a README that has no route table and no route heading.

mod labels;
mod samples;

use std::collections::HashMap;

use bythebook_spec::Position;

use super::path::{self, Form, Target};
use super::requests;
use super::routes::Routes;
use super::signature::{self, Signature};
use crate::diagnostic::{Diagnostics, quoted};
use crate::markdown::{Block, Document, Kind, plain};

/// A purpose is what follows a route on its line, if that is no longer than this.
const MAX_PURPOSE_BYTES: usize = 300;

struct Found<'a> {
    signature: Signature,
    purpose: String,
    at: &'a Position,
}

/// A run of prose, a table row or a line of code, without markup.
struct Passage<'a> {
    text: String,
    block: &'a Block,
    at: &'a Position,
}

pub fn routes(document: &Document, base_url: Option<&str>, routes: &mut Routes, diagnostics: &mut Diagnostics) {
    let passages: Vec<Passage<'_>> = document.blocks.iter().flat_map(passages).collect();
    let own_host = base_url.and_then(path::opening).map(|base| base.host);
    let mut found = spelled_out(&passages, own_host, diagnostics);
    found.extend(labels::pairs(&passages));
    if found.is_empty() {
        found = called(&document.blocks, own_host);
    }
    found.sort_by_key(|found| (found.at.line, found.at.column));
    samples::generalise(found.iter_mut().map(|found| &mut found.signature.path).collect(), document.markdown());
    for Found { signature, purpose, at } in &found {
        routes.add_inferred(signature, purpose, at);
    }
    if let Some(first) = found.first() {
        let message = "there is no route table and no route heading: the routes are inferred from prose and code";
        diagnostics.note("inferred-routes", first.at, message);
    }
}

fn passages(block: &Block) -> Vec<Passage<'_>> {
    let whole = |text: String| Passage { text, block, at: &block.position };
    match &block.kind {
        Kind::Code { content, .. } => content.lines().map(|line| whole(line.trim().to_owned())).collect(),
        Kind::Table(table) => {
            let rows = table.rows.iter().map(|row| (&row.cells, &row.position));
            ([(&table.header, &block.position)].into_iter().chain(rows))
                .map(|(cells, at)| (cells.iter().map(|cell| &*cell.plain).collect::<Vec<_>>().join(" "), at))
                .map(|(text, at)| Passage { text, block, at })
                .collect()
        }
        Kind::Heading { plain, .. } => vec![whole(plain.clone())],
        _ => vec![whole(plain::of(&block.text))],
    }
}

fn spelled_out<'a>(passages: &[Passage<'a>], own_host: Option<&str>, diagnostics: &mut Diagnostics) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    let mut earlier = EarlierPaths::default();
    for Passage { text, at, .. } in passages {
        let first_word = text.find(char::is_alphabetic).unwrap_or(0);
        for mention in signature::mentions(text) {
            let (target, rest) = (&mention.target, &text[mention.range.end..]);
            let opens = mention.range.start == first_word;
            let is_sure = match target.form {
                Form::Rooted => mention.in_capitals || (opens && rest.is_empty()),
                Form::Relative => mention.in_capitals && opens && (rest.is_empty() || target.path.contains('{')),
                Form::Word => false,
            };
            if !is_sure || is_elsewhere(target, own_host) {
                continue;
            }
            let Some(path) = earlier.complete(target) else {
                let message = format!("{} is not read: no earlier path shows how it starts", quoted(target.written));
                diagnostics.warn("unread-route", at, message);
                continue;
            };
            let purpose = if opens { purpose(rest) } else { "" };
            let signatures = Signature::each(&mention.methods, &path).into_iter();
            found.extend(signatures.map(|signature| Found { signature, purpose: purpose.to_owned(), at }));
        }
        // A browser that is sent to a path gets it.
        for visit in regex!("(?:[Nn]avigate|[Bb]rowse)s? to /").find_iter(text) {
            let signature = path::opening(&text[visit.end() - 1..]).map(|target| Signature::new("GET", &target.path));
            found.extend(signature.map(|signature| Found { signature, purpose: String::new(), at }));
        }
    }
    found
}

fn purpose(rest: &str) -> &str {
    let dash = regex!("^ *(?:[-–—:：#]|//) *").find(rest).filter(|_| rest.len() <= MAX_PURPOSE_BYTES);
    dash.map_or("", |dash| &rest[dash.end()..])
}

/// The last resort: what curl commands call. A plain download from another host is no route.
fn called<'a>(blocks: &'a [Block], own_host: Option<&str>) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for block in blocks {
        let Kind::Code { content, .. } = &block.kind else { continue };
        for request in requests::in_example(content) {
            let is_own = is_local(&request.host) || own_host.map_or(request.method != "GET", |own| own == request.host);
            if is_own {
                let signature = Signature::new(&request.method, &request.path);
                found.push(Found { signature, purpose: String::new(), at: &block.position });
            }
        }
    }
    found
}

fn is_elsewhere(target: &Target<'_>, own_host: Option<&str>) -> bool {
    !is_local(target.host) && own_host.is_some_and(|own| own != target.host)
}

fn is_local(host: &str) -> bool {
    host.is_empty() || ["localhost", "127.0.0.1", "0.0.0.0"].iter().any(|local| host.starts_with(local))
}

/// For each segment, what stood before it in the latest path that had it.
#[derive(Default)]
struct EarlierPaths(HashMap<String, String>);

impl EarlierPaths {
    /// After `/shelves/{id}/books`, `.../books/count` is `/shelves/{id}/books/count`.
    fn complete(&mut self, target: &Target<'_>) -> Option<String> {
        let start = if target.is_shortened { self.0.get(target.path.split('/').nth(1)?)? } else { "" };
        let path = format!("{start}{}", target.path);
        for (slash, _) in path.match_indices('/') {
            let segment = path[slash + 1..].split('/').next().unwrap_or_default();
            // Bounded, or a chain of shortened paths could grow without end.
            if slash <= path::MAX_BYTES {
                self.0.insert(segment.to_owned(), path[..slash].to_owned());
            }
        }
        Some(path)
    }
}
