//! Finds the rows of tables in a text without line breaks.
//!
//! `| |` is both the end of a row and an empty cell. The delimiter row gives the table's width,
//! which tells the two apart.

use std::ops::Range;

use crate::markdown::inline::mask_code;

/// The rows of each table, header and delimiter first.
pub fn find(text: &str) -> Vec<Vec<Range<usize>>> {
    let pipes = Pipes::of(text);
    let heads = pipes.heads();
    let ends = heads.iter().skip(1).map(|head| head.first).chain([pipes.offsets.len()]);
    heads.iter().zip(ends).map(|(head, end)| pipes.rows(head, end)).collect()
}

/// The unescaped pipes of a text. Methods name a pipe by its index.
struct Pipes<'a> {
    text: &'a str,
    offsets: Vec<usize>,
}

/// A header row with its delimiter row.
struct Head {
    first: usize,
    width: usize,
}

impl Head {
    fn last(&self) -> usize {
        self.first + 2 * self.width + 1
    }
}

impl<'a> Pipes<'a> {
    fn of(text: &'a str) -> Self {
        let offsets = text.match_indices('|').map(|(at, _)| at).filter(|&at| !text[..at].ends_with('\\')).collect();
        Self { text, offsets }
    }

    fn text_after(&self, pipe: usize) -> Option<&str> {
        Some(&self.text[self.offsets.get(pipe)? + 1..*self.offsets.get(pipe + 1)?])
    }

    fn touches_next(&self, pipe: usize) -> bool {
        self.text_after(pipe).is_some_and(|text| text.trim().is_empty())
    }

    /// A lone dash between spaces is a cell that says "nothing".
    fn opens_delimiter_cell(&self, pipe: usize) -> bool {
        self.text_after(pipe).is_some_and(|cell| regex!("^(?:-| *(?::-+:?|-+:|--+) *)$").is_match(cell))
    }

    fn heads(&self) -> Vec<Head> {
        let mut heads: Vec<Head> = Vec::new();
        let mut pipe = 0;
        while pipe < self.offsets.len() {
            let width = (pipe..).take_while(|&cell| self.opens_delimiter_cell(cell)).count();
            let first_free = heads.last().map_or(0, |head| head.last() + 1);
            if width > 1 && pipe > first_free + width && self.touches_next(pipe - 1) {
                heads.push(Head { first: pipe - width - 1, width });
            }
            pipe += width + 1;
        }
        heads
    }

    /// The rows of one table, which lie before pipe `end`.
    fn rows(&self, head: &Head, end: usize) -> Vec<Range<usize>> {
        let span = |first: usize, last: usize| self.offsets[first]..self.offsets[last] + 1;
        let mut last = head.last();
        let mut rows = vec![span(head.first, head.first + head.width), span(last - head.width, last)];

        let body = span(last, end - 1);
        let masked = mask_code(&self.text[body.start..self.offsets.get(end).copied().unwrap_or(self.text.len())]);
        let outside_code = |pipe: &usize| masked.as_bytes()[self.offsets[*pipe] - body.start] == b'|';
        // The prose after the table may have pipes in its code.
        let final_pipe = (last..end).rfind(outside_code).unwrap_or(end - 1);
        let ends_row = |pipe: &usize| *pipe == final_pipe || pipe + 1 == end || self.touches_next(*pipe);
        while last + 2 < end && self.touches_next(last) {
            let first = last + 1;
            let full_width = (first + head.width).min(end - 1);
            let ragged = || (first + 1..end).filter(outside_code).find(ends_row);
            last = Some(full_width).filter(ends_row).or_else(ragged).unwrap_or(end - 1);
            rows.push(span(first, last));
        }
        rows
    }
}
