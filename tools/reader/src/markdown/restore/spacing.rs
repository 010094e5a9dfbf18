//! Line breaks where none belongs, and none where one does.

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
pub fn close_gaps_in_tables(source: &str) -> Restored {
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
    for (index, line) in lines.iter().enumerate().filter(|(index, _)| kept[*index]) {
        let is_above_table = matches!(lines[index + 1..], [header, delimiter, ..]
            if header.contains('|') && is_delimiter(delimiter) && !line.contains('|') && !line.trim().is_empty());
        restored.push(source, line, if is_above_table { "\n" } else { "" });
    }
    restored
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
