//! The one step that gives a damaged file its block structure back, before it is parsed.

mod collapsed;
mod heading;
mod spacing;
mod table;

use super::inline::range_in;

/// Markdown made of pieces of a source text and of line breaks, with the way back to the source.
#[derive(Default)]
pub struct Restored {
    pub markdown: String,
    pub was_collapsed: bool,
    /// Where each piece starts: in `markdown`, and in the source.
    anchors: Vec<(usize, usize)>,
}

pub fn restore(source: &str) -> Restored {
    if is_collapsed(source) {
        Restored { was_collapsed: true, ..collapsed::restore(source) }
    } else {
        spacing::close_gaps_in_tables(source)
    }
}

/// More headings and tables start inside a line than at the start of one. Line length would not
/// tell: a collapsed file may have been wrapped since.
fn is_collapsed(source: &str) -> bool {
    let buried = regex!(r"[^ \t\n>] +#{2,6} +[^ \n]|\| +\| *:?--+:? *\|");
    let standing = regex!(r"(?m)\n[ \t>]*#{1,6} |^[ \t|:-]*(?:-\||\|-|- \|)[ \t|:-]*$");
    buried.find_iter(source).count() > standing.find_iter(source.trim_start()).count()
}

impl Restored {
    pub fn source_offset(&self, offset: usize) -> usize {
        let started = &self.anchors[..self.anchors.partition_point(|&(start, _)| start <= offset)];
        started.last().map_or(0, |&(start, in_source)| in_source + offset - start)
    }

    /// Appends `piece`, a slice of `source`, and then `ending`.
    fn push(&mut self, source: &str, piece: &str, ending: &str) {
        self.anchors.push((self.markdown.len(), range_in(source, piece).start));
        self.markdown.push_str(piece);
        self.markdown.push_str(ending);
    }
}
