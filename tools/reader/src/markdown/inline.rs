//! Code spans and parentheses in a run of Markdown. Masks keep every byte offset.

use std::collections::HashMap;
use std::ops::Range;

/// Stands for each hidden byte. It is no letter, digit, space or punctuation.
const HIDDEN: &str = "\u{1}";

pub fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A cell that says "nothing".
pub fn is_dash(text: &str) -> bool {
    text.chars().all(|character| matches!(character, '-' | '–' | '—'))
}

/// The contents of the code spans.
pub fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    span_ranges(text).into_iter().map(|range| text[range].trim_matches('`').trim())
}

/// The text with its code spans hidden.
pub fn mask_code(text: &str) -> String {
    hide(text, span_ranges(text))
}

/// The text with its code spans and what stands in parentheses hidden.
pub fn mask_asides(text: &str) -> String {
    let masked = mask_code(text);
    let mut open = Vec::new();
    let mut asides: Vec<Range<usize>> = Vec::new();
    for (at, bracket) in masked.match_indices(['(', ')']) {
        if bracket == "(" {
            open.push(at + 1);
        } else if let Some(start) = open.pop() {
            asides.truncate(asides.partition_point(|inner| inner.start < start));
            asides.push(start..at);
        }
    }
    hide(&masked, asides)
}

/// The trimmed parts between separators that stand outside code spans and parentheses.
pub fn split_outside<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let masked = mask_asides(text);
    masked.split(separators).map(|part| text[range_in(&masked, part)].trim()).collect()
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

fn hide(text: &str, ranges: Vec<Range<usize>>) -> String {
    let mut masked = String::with_capacity(text.len());
    for range in ranges {
        masked.push_str(&text[masked.len()..range.start]);
        masked.push_str(&HIDDEN.repeat(range.len()));
    }
    masked.push_str(&text[masked.len()..]);
    masked
}

/// As in CommonMark, a run of backticks is closed by the next run of its length.
fn span_ranges(text: &str) -> Vec<Range<usize>> {
    let runs: Vec<Range<usize>> = regex!("`+").find_iter(text).map(|run| run.range()).collect();
    let mut next_of_length = HashMap::new();
    let mut closers: Vec<_> = runs.iter().rev().map(|run| next_of_length.insert(run.len(), run.end)).collect();
    closers.reverse();

    let mut spans: Vec<Range<usize>> = Vec::new();
    for (run, closer) in runs.iter().zip(closers) {
        let is_free = spans.last().is_none_or(|span| span.end <= run.start);
        // Two backticks before punctuation are a span whose `<placeholder>` was stripped as HTML.
        let is_emptied = run.len() == 2 && text[run.end..].starts_with([',', '.', ';', ':', ')']);
        if let Some(end) = closer.filter(|_| is_free && !is_emptied) {
            spans.push(run.start..end);
        }
    }
    spans
}
