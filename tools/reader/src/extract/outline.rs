//! Which blocks are the section of which route.

use std::ops::Range;

use super::columns::mentions;
use super::path::{self, Form};
use super::signature::{self, Mention, Signature};
use crate::markdown::{Block, Kind, SUMMARY_LEVEL, plain};

pub struct Section {
    pub signatures: Vec<Signature>,
    /// Indexes of blocks, the heading first.
    pub range: Range<usize>,
    /// Whether the heading itself names the routes.
    pub is_named: bool,
}

/// The sections whose headings name routes. Each ends at the next such heading at the latest.
pub fn named_sections(blocks: &[Block]) -> Vec<Section> {
    let mut openers = Vec::new();
    let mut resource: Option<(usize, String)> = None;
    for (index, (level, title)) in
        blocks.iter().enumerate().filter_map(|(index, block)| Some((index, block.heading()?)))
    {
        resource = resource.filter(|(outer, _)| *outer < level);
        let mut signatures = routes_in_title(title);
        if signatures.is_empty() {
            let methods = signature::methods_alone(title).or_else(|| signature::methods_at_edge(title));
            match (path_in_title(title), &resource, methods) {
                (Some(path), ..) => resource = Some((level, path)),
                (None, Some((_, path)), Some(methods)) => signatures = Signature::each(&methods, path),
                _ => {}
            }
        }
        if !signatures.is_empty() {
            openers.push((index, signatures));
        }
    }
    let limits: Vec<usize> = openers.iter().skip(1).map(|(index, _)| *index).chain([blocks.len()]).collect();
    let section = |((start, signatures), limit)| Section {
        signatures,
        range: start..start + length(&blocks[start..limit]),
        is_named: true,
    };
    openers.into_iter().zip(limits).map(section).collect()
}

/// The sections of a README that titles them in words, and gives the route on a line under the
/// title: the outermost headings under which exactly one route stands alone.
pub fn implied_sections(blocks: &[Block]) -> Vec<Section> {
    let stated: Vec<Vec<Signature>> = blocks.iter().map(routes_standing_alone).collect();
    let mut sections = Vec::new();
    let mut start = 0;
    while start < blocks.len() {
        let is_heading = blocks[start].heading().is_some_and(|(level, _)| level < SUMMARY_LEVEL);
        let range = start..start + if is_heading { length(&blocks[start..]) } else { 0 };
        let mut found = stated[range.clone()].iter().flatten();
        start += 1;
        if let Some(only) = found.next().filter(|first| found.all(|other| other == *first)) {
            start = range.end;
            sections.push(Section { signatures: vec![only.clone()], range, is_named: false });
        }
    }
    sections
}

/// `/users`, or API Blueprint's `Users [/users]`.
pub fn path_in_title(title: &str) -> Option<String> {
    let written = title.strip_suffix(']').and_then(|title| title.rsplit_once(" [")).map_or(title, |(_, path)| path);
    signature::paths(written, Form::Rooted).into_iter().next()
}

/// How many blocks belong to the heading that `blocks` opens with, itself included.
fn length(blocks: &[Block]) -> usize {
    let level = blocks[0].heading().map_or(0, |(level, _)| level);
    let mut open_details = 1;
    let mut ends_it = |block: &Block| {
        match block.kind {
            Kind::Heading { level: other, .. } if level < SUMMARY_LEVEL => return other <= level,
            Kind::Heading { level: SUMMARY_LEVEL, .. } => open_details += 1,
            Kind::DetailsEnd if level == SUMMARY_LEVEL => open_details -= 1,
            _ => {}
        }
        open_details == 0
    };
    1 + blocks[1..].iter().take_while(|block| !ends_it(block)).count()
}

/// A route that opens or closes the title, or is set off in it. One inside a sentence is only mentioned.
fn routes_in_title(title: &str) -> Vec<Signature> {
    let first_word = title.find(char::is_alphabetic).unwrap_or(0);
    let declares = |mention: &Mention<'_>| {
        let is_set_off = regex!(r"^(?:$| ?[^A-Za-z0-9 ])").is_match(&title[mention.range.end..]);
        let is_rooted = mention.target.form == Form::Rooted;
        let has_parameter = path::parameters(&mention.target.path).next().is_some();
        match (mention.range.start == first_word, mention.in_capitals) {
            (true, true) => is_rooted || (mention.target.form == Form::Relative && (is_set_off || has_parameter)),
            (true, false) => is_rooted && (is_set_off || has_parameter),
            (false, true) => is_rooted && is_set_off && !title.ends_with('?'),
            (false, false) => false,
        }
    };
    match signature::mentions(title).find(declares) {
        Some(mention) if mentions(&title[..mention.range.start], &["example", "sample"]) => Vec::new(),
        Some(mention) => signature::run(title, &mention),
        None if title.starts_with('/') => signature::opening(title, Form::Rooted),
        None => Vec::new(),
    }
}

fn routes_standing_alone(block: &Block) -> Vec<Signature> {
    let opening = |text: &str| signature::opening(text.trim(), Form::Rooted);
    match &block.kind {
        Kind::Code { content, .. } => content.lines().flat_map(opening).collect(),
        Kind::Paragraph if block.text.contains('/') => opening(&plain::of(&block.text)),
        _ => Vec::new(),
    }
}
