//! Text as it was saved, turned into a flat list of blocks that know their place in it.

mod blocks;
pub mod inline;
mod restore;
mod source;

use std::ops::Range;

use bythebook_spec::Position;

use crate::ReadError;
use crate::diagnostic::Diagnostics;
use source::Source;

pub struct Document {
    /// The text with its structure restored, which block ranges point into.
    markdown: String,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub kind: Kind,
    /// As written, with white space folded and without a list marker. Empty for code and tables.
    pub text: String,
    pub position: Position,
    range: Range<usize>,
}

pub enum Kind {
    Heading { level: usize, plain: String },
    Paragraph,
    Item { nested: bool },
    Code { language: String, content: String },
    Table(Table),
}

#[derive(Default)]
pub struct Table {
    pub header: Vec<Cell>,
    /// Those that hold something. Each has as many cells as the header.
    pub rows: Vec<Row>,
}

pub struct Row {
    pub cells: Vec<Cell>,
    /// How many cells the row had before it was cut or padded to fit the header.
    pub written_width: usize,
    pub position: Position,
}

pub struct Cell {
    /// As written, with white space folded and pipes unescaped.
    pub text: String,
    /// Without markup.
    pub plain: String,
}

pub fn parse(text: &str, diagnostics: &mut Diagnostics) -> Result<Document, ReadError> {
    let source = Source::new(text);
    if source.text().trim().is_empty() {
        return Err(ReadError::Empty);
    }
    let restored = restore::restore(source.text());
    if restored.was_collapsed {
        let message = "the file has lost its line breaks: its headings, lists, tables and code blocks were restored";
        diagnostics.note(&source.position(0), message);
    }
    let blocks = blocks::parse(&restored.markdown, &|offset| source.position(restored.source_offset(offset)))?;
    Ok(Document { markdown: restored.markdown, blocks })
}

impl Document {
    /// The Markdown of consecutive blocks, with white space folded.
    pub fn text_of(&self, blocks: &[Block]) -> String {
        let start = blocks.first().map_or(0, |block| block.range.start);
        let end = blocks.iter().map(|block| block.range.end).max().unwrap_or(0);
        inline::fold(&self.markdown[start..end])
    }
}

impl Block {
    /// The level of a heading, and its text without markup.
    pub fn heading(&self) -> Option<(usize, &str)> {
        match &self.kind {
            Kind::Heading { level, plain } => Some((*level, plain)),
            _ => None,
        }
    }
}
