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
    /// The pass that made the source, if there was one.
    earlier: Option<Box<Restored>>,
}

pub fn restore(source: &str) -> Restored {
    if is_collapsed(source) {
        let whole_words = spacing::join_split_words(source);
        let blocks = collapsed::restore(&whole_words.markdown);
        Restored { was_collapsed: true, earlier: Some(Box::new(whole_words)), ..blocks }
    } else {
        spacing::mend_tables(source)
    }
}

/// Weighs the headings and tables inside a line against the headings that start one. Line length
/// would not tell: a collapsed file may have been wrapped since, which starts some lines with a
/// heading by chance, but never puts a blank line before it.
fn is_collapsed(source: &str) -> bool {
    let count = |regex: &regex::Regex| regex.find_iter(source.trim_start()).count();
    let buried = count(regex!(r"[^ \t\n>] +#{2,6} +[^ \n]|\| +\| *:?--+:? *\|"));
    let starting_a_line = count(regex!(r"\n[ \t>]*#{1,6} "));
    let after_a_blank_line = count(regex!(r"\n[ \t>]*\n[ \t>]*(?:#{1,6} |\|)"));
    3 * buried > starting_a_line + 2 * after_a_blank_line
}

impl Restored {
    pub fn source_offset(&self, offset: usize) -> usize {
        let started = &self.anchors[..self.anchors.partition_point(|&(start, _)| start <= offset)];
        let offset = started.last().map_or(0, |&(start, in_source)| in_source + offset - start);
        self.earlier.as_ref().map_or(offset, |earlier| earlier.source_offset(offset))
    }

    /// Appends `piece`, a slice of `source`, and then `ending`.
    fn push(&mut self, source: &str, piece: &str, ending: &str) {
        self.anchors.push((self.markdown.len(), range_in(source, piece).start));
        self.markdown.push_str(piece);
        self.markdown.push_str(ending);
    }
}
