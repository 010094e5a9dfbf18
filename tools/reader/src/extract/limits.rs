//! The limits table.

use std::collections::BTreeSet;

use bythebook_spec::{Limit, slug};

use super::quantities;
use crate::diagnostic::{Diagnostics, quoted};
use crate::markdown::inline::code_spans;
use crate::markdown::{Cell, Table};

pub const LIMIT_WORDS: &[&str] = &["limit", "quota"];

pub struct LimitColumns {
    label: usize,
    value: usize,
}

impl LimitColumns {
    pub fn find(table: &Table) -> Option<Self> {
        let holds_value =
            |cell: &Cell| !quantities::read(&cell.text).found.is_empty() || !patterns(&cell.text).is_empty();
        let by_cells = || table.columns_except(&[]).max_by_key(|&column| table.count(column, holds_value));
        let value = table.column_headed(&[], &["value"]).or_else(by_cells)?;
        let label = table.column_headed(&[value], LIMIT_WORDS).or_else(|| table.columns_except(&[value]).next())?;
        Some(Self { label, value })
    }

    pub fn read(&self, table: &Table, diagnostics: &mut Diagnostics) -> Vec<Limit> {
        let mut limits = Vec::new();
        for row in &table.rows {
            let (label, value) = (&row.cells[self.label], &row.cells[self.value].text);
            let mut limit = Limit::default();
            limit.id = slug(&label.plain);
            if limit.id.is_empty() || value.is_empty() {
                diagnostics.warn(
                    "unread-row",
                    &row.position,
                    "this row is not read: a limit needs a label and a value",
                );
                continue;
            }
            let quantities = quantities::read(value);
            for number in &quantities.unread {
                let message =
                    format!("{} is not read: write a whole number, with a known unit or none", quoted(number));
                diagnostics.warn("unread-number", &row.position, message);
            }
            limit.label.clone_from(&label.text);
            limit.value.clone_from(value);
            limit.quantities = quantities.found;
            limit.patterns = patterns(value);
            limit.statuses = statuses(value);
            limit.source = row.position.clone();
            limits.push(limit);
        }
        limits
    }
}

fn patterns(value: &str) -> Vec<String> {
    let is_regex = |span: &str| regex!(r"^\^.|\[[^\]]+\][*+{]").is_match(span);
    let is_range = |item: &str| regex!("^.[–-].$").is_match(item);
    let is_character_list = |span: &str| {
        span.split(' ').any(is_range) && span.split(' ').all(|item| item.chars().count() == 1 || is_range(item))
    };
    code_spans(value).filter(|span| is_regex(span) || is_character_list(span)).map(str::to_owned).collect()
}

fn statuses(value: &str) -> Vec<u16> {
    let in_code = code_spans(value).filter_map(|span| regex!("^([2-5][0-9]{2})(?: [A-Za-z_ ]+)?$").captures(span));
    let in_prose = regex!(r"(?:HTTP|status) ([2-5][0-9]{2})(?-u:\b)").captures_iter(value);
    let statuses: BTreeSet<u16> = in_code.chain(in_prose).filter_map(|found| found[1].parse().ok()).collect();
    statuses.into_iter().collect()
}
