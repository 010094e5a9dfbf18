//! Small slips in a file that has its line breaks, and words that wrapping cut in two.

use super::Restored;

/// `fold -s` ends each line with a space, except where it cuts a word that is longer than the line.
pub fn join_split_words(source: &str) -> Restored {
    let is_folded = 2 * source.matches(" \n").count() > source.matches('\n').count();
    let width = source.lines().map(str::len).max().unwrap_or(0);
    let mut restored = Restored::default();
    for line in source.lines() {
        let is_cut = is_folded && line.len() == width && !line.contains(' ');
        restored.push(source, line, if is_cut { "" } else { "\n" });
    }
    restored
}

/// A blank line or an empty row between two rows would end their table early, and text straight
/// above a table could swallow it.
pub fn mend_tables(source: &str) -> Restored {
    let lines: Vec<&str> = source.split_inclusive('\n').collect();
    let filled: Vec<usize> = (0..lines.len()).filter(|&index| !is_empty_row(lines[index])).collect();
    let mut kept = vec![true; lines.len()];
    for (nth, pair) in filled.windows(2).enumerate() {
        let (above, below) = (lines[pair[0]], lines[pair[1]]);
        let gap = pair[0] + 1..pair[1];
        let below_is_header = filled.get(nth + 2).is_some_and(|&next| is_delimiter(lines[next]));
        let gap_is_header = is_delimiter(below) && lines[gap.clone()].iter().any(|line| is_row(line));
        let is_one_table = (is_row(above) && is_row(below)) || (is_delimiter(above) && below.contains('|'));
        if is_one_table && !below_is_header && !gap_is_header {
            kept[gap].fill(false);
        }
    }

    let mut restored = Restored::default();
    let mut table_pipes = usize::MAX;
    for (index, line) in lines.iter().enumerate().filter(|(index, _)| kept[*index]) {
        if is_delimiter(line) || !line.contains('|') {
            table_pipes = if is_delimiter(line) { line.matches('|').count() } else { usize::MAX };
        }
        let mut written = 0;
        let is_too_wide = line.matches('|').count() > table_pipes;
        for pipe in is_too_wide.then(|| pipes_between_methods(line)).into_iter().flatten() {
            restored.push(source, &line[written..pipe], "\\");
            written = pipe;
        }
        let is_above_table = matches!(lines[index + 1..], [header, delimiter, ..]
            if header.contains('|') && is_delimiter(delimiter) && !line.contains('|') && !line.trim().is_empty());
        restored.push(source, &line[written..], if is_above_table { "\n" } else { "" });
    }
    restored
}

/// Frameworks print `GET|HEAD`, and people paste it into a cell without escaping the pipe.
fn pipes_between_methods(row: &str) -> impl Iterator<Item = usize> {
    let list = regex!(r"(?:GET|POST|PUT|PATCH)(?:\|(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS))+").find(row);
    list.into_iter().flat_map(|list| list.as_str().match_indices('|').map(move |(at, _)| list.start() + at))
}

fn is_row(line: &str) -> bool {
    line.trim_start().starts_with('|')
}

fn is_empty_row(line: &str) -> bool {
    line.chars().all(|character| character == '|' || character.is_whitespace())
}

fn is_delimiter(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|character| "|:- \t\n".contains(character))
}
