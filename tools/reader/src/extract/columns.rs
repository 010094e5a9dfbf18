//! Picks a table's columns by what their cells hold.

use std::cmp::Reverse;

use crate::markdown::{Cell, Table};

impl Table {
    pub fn columns_except(&self, taken: &[usize]) -> impl Iterator<Item = usize> {
        (0..self.header.len()).filter(|column| !taken.contains(column))
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row.cells[column])
    }

    pub fn count(&self, column: usize, fits: impl Fn(&Cell) -> bool) -> usize {
        self.cells(column).filter(|cell| fits(cell)).count()
    }

    /// The first of the columns in which most cells fit, if at least half of its filled cells do.
    /// The rest are faulty rows, which must not hide the table.
    pub fn column_of(&self, taken: &[usize], fits: impl Fn(&Cell) -> bool) -> Option<usize> {
        self.columns_except(taken)
            .map(|column| (column, self.count(column, &fits)))
            .filter(|&(column, count)| count > 0 && 2 * count >= self.count(column, |cell| !cell.text.is_empty()))
            .min_by_key(|&(_, count)| Reverse(count))
            .map(|(column, _)| column)
    }

    pub fn column_headed(&self, taken: &[usize], words: &[&str]) -> Option<usize> {
        self.columns_except(taken).find(|&column| mentions(&self.header[column].plain, words))
    }

    pub fn wordiest_column(&self, taken: &[usize]) -> Option<usize> {
        let length = |column| self.cells(column).map(|cell| cell.plain.len()).sum::<usize>();
        self.columns_except(taken).min_by_key(|&column| Reverse(length(column)))
    }
}

/// Whether one of `words`, or its plural, is a word of `text` in any letter case.
pub fn mentions(text: &str, words: &[&str]) -> bool {
    let lower = text.to_lowercase();
    let mut found = lower.split(|character: char| !character.is_alphanumeric());
    found.any(|word| words.contains(&word) || word.strip_suffix('s').is_some_and(|stem| words.contains(&stem)))
}
