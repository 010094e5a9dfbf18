//! Picks a table's columns by what their cells hold.

use std::cmp::Reverse;

use crate::markdown::{Cell, Row, Table};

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

    /// Whether at least half of the filled cells fit. The rest are faulty rows, which must not hide the table.
    pub fn holds(&self, column: usize, fits: impl Fn(&Cell) -> bool) -> bool {
        let count = self.count(column, fits);
        let is_filled = |row: &&Row| !row.cells[column].text.is_empty() && !row.is_title();
        count > 0 && 2 * count >= self.rows.iter().filter(is_filled).count()
    }

    /// Of the columns that hold such cells, the first with the most.
    pub fn column_of(&self, taken: &[usize], fits: impl Fn(&Cell) -> bool) -> Option<usize> {
        let holding = self.columns_except(taken).filter(|&column| self.holds(column, &fits));
        holding.min_by_key(|&column| Reverse(self.count(column, &fits)))
    }

    pub fn column_headed(&self, taken: &[usize], words: &[&str]) -> Option<usize> {
        self.columns_except(taken).find(|&column| mentions(&self.header[column].plain, words))
    }

    pub fn wordiest_column(&self, taken: &[usize]) -> Option<usize> {
        let length = |column| self.cells(column).map(|cell| cell.plain.len()).sum::<usize>();
        self.columns_except(taken).min_by_key(|&column| Reverse(length(column)))
    }
}

impl Row {
    /// One filled cell and no more, as above a group of rows.
    pub fn is_title(&self) -> bool {
        self.cells.len() > 1 && self.cells.iter().filter(|cell| !cell.text.is_empty()).nth(1).is_none()
    }
}

/// Whether one of `words`, or its plural, is a word of `text` in any letter case.
pub fn mentions(text: &str, words: &[&str]) -> bool {
    let lower = text.to_lowercase();
    let mut found = lower.split(|character: char| !character.is_alphanumeric());
    found.any(|word| words.contains(&word) || word.strip_suffix('s').is_some_and(|stem| words.contains(&stem)))
}
