//! The file as it was saved, without what editors add, and its lines and columns.

use bythebook_spec::Position;

/// Bytes between two stored character counts, so that a column on a long line costs no scan of it.
const STRIDE: usize = 256;

/// Characters are replaced one for one, so lines and columns are those of the saved file.
pub struct Source {
    text: String,
    line_starts: Vec<usize>,
    chars_before_stride: Vec<usize>,
}

impl Source {
    pub fn new(saved: &str) -> Self {
        let text = without_front_matter(plain_characters(saved));
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let running_counts = text.as_bytes().chunks(STRIDE).scan(0, |total, chunk| {
            *total += count_chars(chunk);
            Some(*total)
        });
        let chars_before_stride = [0].into_iter().chain(running_counts).collect();
        Self { text, line_starts, chars_before_stride }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let mut position = Position::default();
        position.line = self.line_starts.partition_point(|&start| start <= offset);
        position.column = self.chars_before(offset) - self.chars_before(self.line_starts[position.line - 1]) + 1;
        position
    }

    fn chars_before(&self, offset: usize) -> usize {
        let stride = offset / STRIDE;
        self.chars_before_stride[stride] + count_chars(&self.text.as_bytes()[stride * STRIDE..offset])
    }
}

/// Works on a slice that starts or ends inside a character, by skipping UTF-8 continuation bytes.
fn count_chars(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

fn plain_characters(saved: &str) -> String {
    let mut in_indent = true;
    let plain = |character: char| {
        let plain = match character {
            '\n' | '\r' => '\n',
            '\t' if in_indent => '\t',
            '‘' | '’' => '\'',
            '“' | '”' | '„' => '"',
            space if space.is_whitespace() => ' ',
            other => other,
        };
        in_indent = plain == '\n' || (in_indent && plain.is_whitespace());
        plain
    };
    saved.trim_start_matches('\u{feff}').replace("\r\n", "\n").chars().map(plain).collect()
}

fn without_front_matter(mut text: String) -> String {
    let front_matter = regex!(r"(?s)\A(?:--- *\n[A-Za-z_-]+:.*?\n(?:---|\.\.\.)|\+\+\+ *\n.*?\n\+\+\+) *(?:\n|\z)");
    if let Some(found) = front_matter.find(&text) {
        let (range, blank_lines) = (found.range(), "\n".repeat(found.as_str().matches('\n').count()));
        text.replace_range(range, &blank_lines);
    }
    text
}
