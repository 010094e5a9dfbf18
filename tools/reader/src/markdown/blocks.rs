//! pulldown-cmark's events, gathered into blocks.

use std::ops::Range;

use bythebook_spec::Position;
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};

use super::inline::fold;
use super::{Block, Cell, Kind, Row, Table};
use crate::{MAX_NESTING, ReadError};

/// Every position holds a copy of its heading, so the copy is bounded.
const MAX_HEADING_CHARS: usize = 200;

pub fn parse(markdown: &str, locate: &dyn Fn(usize) -> Position) -> Result<Vec<Block>, ReadError> {
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    let mut builder =
        Builder { markdown, events, locate, heading: String::new(), blocks: Vec::new(), open_item: None, depth: 0 };
    while let Some((event, range)) = builder.events.next() {
        match event {
            Event::Start(tag) => builder.start(tag, range)?,
            Event::End(TagEnd::Item) => builder.close_item(range.end),
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => builder.depth -= 1,
            _ => {}
        }
    }
    Ok(builder.blocks)
}

struct Builder<'a> {
    markdown: &'a str,
    events: OffsetIter<'a>,
    locate: &'a dyn Fn(usize) -> Position,
    heading: String,
    blocks: Vec<Block>,
    /// The list item whose own text has not ended yet.
    open_item: Option<usize>,
    depth: usize,
}

impl Builder<'_> {
    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) -> Result<(), ReadError> {
        let written = &self.markdown[range.clone()];
        match tag {
            Tag::List(_) | Tag::BlockQuote(_) => {
                self.close_item(range.start);
                self.depth += 1;
                if self.depth > MAX_NESTING {
                    return Err(ReadError::TooDeep { line: self.position(range.start).line });
                }
            }
            Tag::Item => {
                self.push(Kind::Item { nested: self.depth > 1 }, String::new(), range);
                self.open_item = Some(self.blocks.len() - 1);
            }
            Tag::Paragraph | Tag::HtmlBlock if self.open_item.is_none() && !written.starts_with("<!--") => {
                self.push(Kind::Paragraph, fold(written), range);
            }
            Tag::Heading { level, .. } => {
                let plain = fold(&self.plain_until(TagEnd::Heading(level)));
                let text = fold(written.lines().next().unwrap_or_default().trim().trim_matches('#'));
                let marks = "#".repeat(level as usize);
                self.heading = format!("{marks} {text}").chars().take(MAX_HEADING_CHARS).collect();
                self.push(Kind::Heading { level: level as usize, plain }, text, range);
            }
            Tag::CodeBlock(kind) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split_whitespace().next().unwrap_or_default().to_lowercase(),
                    CodeBlockKind::Indented => String::new(),
                };
                let content = self.plain_until(TagEnd::CodeBlock);
                self.push(Kind::Code { language, content }, String::new(), range);
            }
            Tag::Table(_) => {
                let table = self.table();
                self.push(Kind::Table(table), String::new(), range);
            }
            _ => {}
        }
        Ok(())
    }

    fn push(&mut self, kind: Kind, text: String, range: Range<usize>) {
        self.close_item(range.start);
        self.blocks.push(Block { kind, text, position: self.position(range.start), range });
    }

    fn close_item(&mut self, end: usize) {
        if let Some(index) = self.open_item.take() {
            let item = &mut self.blocks[index];
            let written = self.markdown.get(item.range.start..end).unwrap_or_default().trim_start();
            item.text = fold(written.split_once(char::is_whitespace).map_or("", |(_marker, text)| text));
        }
    }

    fn position(&self, offset: usize) -> Position {
        let mut position = (self.locate)(offset);
        position.heading.clone_from(&self.heading);
        position
    }

    fn table(&mut self) -> Table {
        let mut table = Table::default();
        let mut cells = Vec::new();
        while let Some((event, range)) = self.events.next() {
            let written = &self.markdown[range.clone()];
            match event {
                Event::Start(Tag::TableCell) => {
                    let plain = fold(&self.plain_until(TagEnd::TableCell));
                    cells.push(Cell { text: fold(written).replace("\\|", "|"), plain });
                }
                Event::End(TagEnd::TableHead) => table.header = std::mem::take(&mut cells),
                Event::End(TagEnd::TableRow) => {
                    let cells = std::mem::take(&mut cells);
                    if cells.iter().any(|cell| !cell.text.is_empty()) {
                        table.rows.push(Row {
                            cells,
                            written_width: width(written),
                            position: self.position(range.start),
                        });
                    }
                }
                Event::End(TagEnd::Table) => break,
                _ => {}
            }
        }
        table
    }

    fn plain_until(&mut self, end: TagEnd) -> String {
        let mut plain = String::new();
        for (event, _) in self.events.by_ref() {
            match event {
                Event::End(tag) if tag == end => break,
                Event::Text(text) | Event::Code(text) => plain.push_str(&text),
                // After a slash, `<name>` is a path parameter.
                Event::InlineHtml(tag) if plain.ends_with('/') && !tag.starts_with("</") => plain.push_str(&tag),
                Event::InlineHtml(tag) if tag.starts_with("<br") => plain.push(' '),
                Event::SoftBreak | Event::HardBreak => plain.push(' '),
                _ => {}
            }
        }
        plain
    }
}

fn width(row: &str) -> usize {
    let row = row.trim().replace("\\|", "");
    let row = row.strip_prefix('|').unwrap_or(&row);
    row.strip_suffix('|').unwrap_or(row).split('|').count()
}
