//! The blocks under a route's heading.

use bythebook_spec::Route;

use super::columns::mentions;
use super::signature::Signature;
use super::{examples, fields};
use crate::markdown::{Block, Document, Kind};

pub struct Section<'a> {
    pub signature: Signature,
    /// The route's heading first.
    pub blocks: &'a [Block],
}

/// What the blocks under one subheading are about.
#[derive(PartialEq)]
enum Topic {
    Auth,
    Request,
    Response,
    Other,
}

impl Topic {
    fn of(title: &str) -> Self {
        if mentions(title, &["response", "answer", "return"]) {
            Self::Response
        } else if mentions(title, &["request", "body", "parameter"]) {
            Self::Request
        } else if mentions(title, &["auth", "authentication", "authorization", "who", "caller", "permission"]) {
            Self::Auth
        } else {
            Self::Other
        }
    }
}

impl<'a> Section<'a> {
    /// The section that the first block opens. It ends at the next route, or heading of its rank.
    pub fn at_start_of(blocks: &'a [Block]) -> Option<Self> {
        let (level, title) = blocks.first()?.heading()?;
        let signature = Signature::opening(title)?;
        let ends_it = |(other, title): (usize, &str)| other <= level || Signature::opening(title).is_some();
        let body = blocks[1..].iter().take_while(|block| !block.heading().is_some_and(ends_it)).count();
        Some(Self { signature, blocks: &blocks[..=body] })
    }

    /// Fills in all that the section says outside its tables.
    pub fn describe(&self, route: &mut Route, document: &Document) {
        if let Some(opening) = self.blocks.get(1).filter(|block| matches!(block.kind, Kind::Paragraph))
            && route.purpose.is_empty()
        {
            route.purpose.clone_from(&opening.text);
        }
        let mut outer = (usize::MAX, Topic::Other);
        for part in self.blocks[1..].chunk_by(|_, next| next.heading().is_none()) {
            // A deeper subheading, such as "Example" under "Response", keeps the topic.
            match part[0].heading() {
                Some((level, title)) if level <= outer.0 || outer.1 == Topic::Other => {
                    outer = (level, Topic::of(title))
                }
                _ => {}
            }
            let body = &part[usize::from(part[0].heading().is_some())..];
            match outer.1 {
                Topic::Response => {
                    describe_response(route, &part[0], body);
                    continue;
                }
                Topic::Auth if route.auth.is_empty() => route.auth = document.text_of(body),
                Topic::Request => route.request_fields.extend(fields::read(body)),
                Topic::Auth | Topic::Other => {}
            }
            route.examples.extend(body.iter().filter_map(examples::read));
        }
    }
}

fn describe_response(route: &mut Route, heading: &Block, body: &[Block]) {
    let response = &mut route.response;
    if response.source.line == 0 {
        response.source = heading.position.clone();
    }
    let opening = body.first().map_or("", |block| &block.text);
    response.status = response.status.or_else(|| success_status(&heading.text)).or_else(|| success_status(opening));

    let examples: Vec<_> = body.iter().filter_map(examples::read).collect();
    let inner_keys = examples::inner_keys(&examples);
    response.fields.extend(fields::read(body).into_iter().filter(|field| !inner_keys.contains(field.name.as_str())));
    response.examples.extend(examples);
}

/// A status within the first few words: "`201`.", "Response 201" or "Answers with `201 Created`".
fn success_status(text: &str) -> Option<u16> {
    let status =
        regex!(r"^(?:[A-Za-z:]+ ){0,3}[`*(]+([23][0-9]{2})(?-u:\b)|^(?:[A-Za-z:]+ )?([23][0-9]{2})(?:$|[.,:]| [A-Z])");
    status.captures(text)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}
