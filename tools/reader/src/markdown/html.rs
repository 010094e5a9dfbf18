//! The HTML that stands in for Markdown's blocks: tables, headings and collapsible parts.

use std::ops::Range;

use bythebook_spec::Position;

use super::inline::fold;
use super::{Cell, Row, SUMMARY_LEVEL, Table, plain};

/// Every row is padded to the widest, and a spanning cell is copied, so both are bounded.
const MAX_COLUMNS: usize = 32;
const MAX_SPANNED_BYTES: usize = 512;

pub struct Element {
    pub kind: ElementKind,
    pub range: Range<usize>,
    pub content: Range<usize>,
}

pub enum ElementKind {
    Table,
    Heading(usize),
    DetailsEnd,
}

/// In the order of their starts. Those in code are included, and the caller passes them by.
pub fn elements(markdown: &str) -> Vec<Element> {
    let mut elements = Vec::new();
    let (mut tables, mut heading, mut summary) = (Vec::new(), None, None);
    for found in regex!(r"(?i-u)<(/?)(table|h[1-6]|dt|summary|details)(?u: [^<>]*|\n[^<>]*)?>").captures_iter(markdown)
    {
        let tag = found.get_match().range();
        let (opener, kind) = match (found[2].to_lowercase().as_str(), found[1].is_empty()) {
            ("details", true) => continue,
            ("details", false) => (Some(tag.start..tag.start), ElementKind::DetailsEnd),
            ("table", true) => {
                tables.push(tag);
                continue;
            }
            (name, true) => {
                *(if name == "summary" { &mut summary } else { &mut heading }) = Some(tag);
                continue;
            }
            ("table", false) => (tables.pop(), ElementKind::Table),
            ("summary", false) => (summary.take(), ElementKind::Heading(SUMMARY_LEVEL)),
            (name, false) => (heading.take(), ElementKind::Heading(name[1..].parse().unwrap_or(6))),
        };
        // After a blank line, what a title holds is Markdown, and is read as that.
        let is_whole = |opener: &Range<usize>| {
            matches!(kind, ElementKind::Table) || !markdown[opener.end..tag.start].contains("\n\n")
        };
        if let Some(opener) = opener.filter(is_whole) {
            elements.push(Element { kind, range: opener.start..tag.end, content: opener.end..tag.start });
        }
    }
    elements.sort_by_key(|element| element.range.start);
    elements
}

struct WrittenCell<'a> {
    tag: &'a str,
    content: &'a str,
}

/// Reads the content of a `<table>`. `locate` takes an offset into it.
pub fn table(html: &str, locate: impl Fn(usize) -> Position) -> Table {
    let written = written_rows(html);
    let has_header = written.first().is_some_and(|(_, cells)| is_header(cells));
    let mut spanning = vec![(0, Cell::default()); MAX_COLUMNS];
    let mut rows: Vec<Row> = (written.iter())
        .map(|(start, cells)| Row { cells: lay_out(cells, &mut spanning), written_width: 0, position: locate(*start) })
        .collect();
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    for row in &mut rows {
        row.cells.resize(width, Cell::default());
        row.written_width = width;
    }
    let header = if has_header { rows.remove(0).cells } else { vec![Cell::default(); width] };
    rows.retain(|row| row.cells.iter().any(|cell| !cell.text.is_empty()));
    Table { header, rows }
}

/// Each row's offset and cells. End tags are optional, and an inner table is text of its cell.
fn written_rows(html: &str) -> Vec<(usize, Vec<WrittenCell<'_>>)> {
    let mut rows: Vec<(usize, Vec<WrittenCell<'_>>)> = Vec::new();
    let mut open: Option<regex::Match<'_>> = None;
    let mut inner_tables = 0_usize;
    for found in regex!(r"(?s)<!--.*?(?:-->|\z)|<(/?(?i-u:table|tr|td|th))(?:[ \n][^<>]*)?>|\z").captures_iter(html) {
        let tag = found.get_match();
        match found.get(1).map(|name| name.as_str().to_lowercase()).as_deref() {
            None if !tag.is_empty() => {}
            Some("table") => inner_tables += 1,
            Some("/table") => inner_tables = inner_tables.saturating_sub(1),
            Some(_) if inner_tables > 0 => {}
            name => {
                if let (Some(opener), Some((_, cells))) = (open.take(), rows.last_mut()) {
                    cells.push(WrittenCell { tag: opener.as_str(), content: &html[opener.end()..tag.start()] });
                }
                if name == Some("tr") || rows.is_empty() {
                    rows.push((tag.start(), Vec::new()));
                }
                open = matches!(name, Some("td" | "th")).then_some(tag);
            }
        }
    }
    rows.retain(|(_, cells)| !cells.is_empty());
    rows
}

/// A first row of `<td>` is a header unless it has a path or a number in it.
fn is_header(cells: &[WrittenCell<'_>]) -> bool {
    cells.iter().all(|cell| cell.tag[..3].eq_ignore_ascii_case("<th"))
        || !cells.iter().any(|cell| regex!("(?:^| )/|[0-9]").is_match(&plain::of(cell.content)))
}

/// `spanning` holds, for each column, a cell from above and how many more rows it covers.
fn lay_out(written: &[WrittenCell<'_>], spanning: &mut [(usize, Cell)]) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut written = written.iter();
    while let Some((rows_left, above)) = spanning.get_mut(cells.len()) {
        if *rows_left > 0 {
            *rows_left -= 1;
            cells.push(above.clone());
            continue;
        }
        let Some(next) = written.next() else { break };
        let text = fold(&regex!("</?code>").replace_all(next.content, "`"));
        let cell = Cell { text, plain: plain::of(next.content) };
        *rows_left = span(next.tag, "rowspan") - 1;
        *above = if cell.text.len() <= MAX_SPANNED_BYTES { cell.clone() } else { Cell::default() };
        cells.push(cell);
        cells.resize(MAX_COLUMNS.min(cells.len() + span(next.tag, "colspan") - 1), Cell::default());
    }
    cells
}

fn span(tag: &str, attribute: &str) -> usize {
    let mut spans = regex!(r#"(?i-u)(rowspan|colspan) *= *["']?([1-9][0-9]{0,2})"#).captures_iter(tag);
    spans.find(|found| found[1].eq_ignore_ascii_case(attribute)).and_then(|found| found[2].parse().ok()).unwrap_or(1)
}
