//! Blank lines and empty rows between the rows of a table, either of which would end it early.

use super::Restored;

pub fn close_gaps_in_tables(source: &str) -> Restored {
    let lines: Vec<&str> = source.split_inclusive('\n').collect();
    let filled: Vec<usize> = (0..lines.len()).filter(|&index| !is_empty_row(lines[index])).collect();
    let mut kept = vec![true; lines.len()];
    for (nth, pair) in filled.windows(2).enumerate() {
        let (above, below) = (lines[pair[0]], lines[pair[1]]);
        let gap = pair[0] + 1..pair[1];
        let below_is_header = filled.get(nth + 2).is_some_and(|&next| is_delimiter(lines[next]));
        let gap_is_header = is_delimiter(below) && lines[gap.clone()].iter().any(|line| is_row(line));
        if is_row(above) && is_row(below) && !below_is_header && !gap_is_header {
            kept[gap].fill(false);
        }
    }

    let mut restored = Restored::default();
    for (line, _) in lines.iter().zip(kept).filter(|(_, kept)| *kept) {
        restored.push(source, line, "");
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
    is_row(line) && line.contains('-') && line.chars().all(|character| "|:- \t\n".contains(character))
}
