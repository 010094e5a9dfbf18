//! Fields, from a table with a row for each.

use bythebook_spec::{Field, Location};

use super::columns::mentions;
use super::fields::{json_type, says_required};
use crate::diagnostic::{Diagnostics, quoted};
use crate::markdown::inline::is_dash;
use crate::markdown::{Cell, Row, Table};

const NAME_WORDS: &[&str] =
    &["name", "field", "parameter", "param", "key", "attribute", "property", "argument", "header"];

pub struct FieldColumns {
    name: usize,
    json_type: Option<usize>,
    required: Option<usize>,
    /// Whether a "yes" in that column means optional.
    asks_if_optional: bool,
    location: Option<usize>,
    description: Option<usize>,
}

impl FieldColumns {
    /// Names alone make a table of fields only if `is_expected`, as it is under "Request".
    pub fn find(table: &Table, is_expected: bool) -> Option<Self> {
        let mut taken = Vec::new();
        let mut take = |fits: &dyn Fn(&Cell) -> bool| {
            let is_free = |&column: &usize| !is_name_header(&table.header[column]) && table.holds(column, fits);
            let column = table.columns_except(&taken).find(is_free);
            taken.extend(column);
            column
        };
        let json_type = take(&|cell| cell.plain.split(' ').count() <= 4 && json_type(&cell.plain).is_some());
        let location = take(&|cell| location(&cell.plain).is_some() && !cell.plain.contains(' '));
        let is_default = |column: &usize| mentions(&table.header[*column].plain, &["default", "example", "nullable"]);
        let required = (table.columns_except(&taken).filter(|column| !is_default(column)))
            .find(|&column| table.holds(column, |cell| cell.plain.len() <= 64 && yes_or_no(&cell.plain).is_some()));
        taken.extend(required);
        let names = || table.columns_except(&taken).filter(|&column| table.holds(column, |cell| name(cell).is_some()));
        let titled = names().find(|&column| is_name_header(&table.header[column]));
        let is_described = json_type.or(required).is_some();
        let name = titled.filter(|_| is_expected).or_else(|| titled.or(names().next()).filter(|_| is_described))?;
        taken.push(name);
        let description = table.column_headed(&taken, &["description"]).or_else(|| table.wordiest_column(&taken));
        let asks_if_optional = required.is_some_and(|column| {
            mentions(&table.header[column].plain, &["optional"])
                && !mentions(&table.header[column].plain, &["required"])
        });
        Some(Self { name, json_type, required, asks_if_optional, location, description })
    }

    pub fn read(&self, table: &Table, diagnostics: &mut Diagnostics) -> Vec<Field> {
        let mut fields = Vec::new();
        for row in &table.rows {
            let cell = &row.cells[self.name];
            match name(cell) {
                Some(name) => fields.push(self.field(name, row)),
                None if is_dash(&cell.plain) || cell.plain == "None" => {}
                None => {
                    let message = format!("this row is not read: {} is not a field's name", quoted(&cell.plain));
                    diagnostics.warn("unread-row", &row.position, message);
                }
            }
        }
        fields
    }

    fn field(&self, name: &str, row: &Row) -> Field {
        let plain = |column: Option<usize>| column.map_or("", |column| &row.cells[column].plain);
        let mut field = Field::default();
        field.name = name.to_owned();
        field.description = self.description.map(|column| row.cells[column].text.clone()).unwrap_or_default();
        field.json_type = json_type(plain(self.json_type)).map(str::to_owned);
        field.location = location(plain(self.location));
        let after_name = row.cells[self.name].plain[name.len()..].trim();
        field.required = (says_required(plain(self.required)))
            .or_else(|| yes_or_no(plain(self.required)).map(|yes| yes != self.asks_if_optional))
            .or_else(|| says_required(after_name))
            .or_else(|| says_required(&field.description))
            .or(after_name.starts_with('?').then_some(false));
        field.source = row.position.clone();
        field
    }
}

/// The part of a request that a title or a cell names.
pub fn location(text: &str) -> Option<Location> {
    let named: Vec<Location> = [
        (&["path"][..], Location::Path),
        (&["query", "querystring"], Location::Query),
        (&["header"], Location::Header),
        (&["body", "payload", "formdata"], Location::Body),
    ]
    .into_iter()
    .filter_map(|(words, location)| mentions(text, words).then_some(location))
    .collect();
    (named.len() == 1).then(|| named[0])
}

fn is_name_header(header: &Cell) -> bool {
    mentions(&header.plain, NAME_WORDS) && !mentions(&header.plain, &["type", "location"])
}

fn name(cell: &Cell) -> Option<&str> {
    let name =
        regex!(r"^([A-Za-z_$][A-Za-z0-9_.\[\]-]*) ?(?:$|[*?(]|(?i-u:required|optional))").captures(&cell.plain)?;
    name.get(1).map(|name| name.as_str()).filter(|&name| name != "None")
}

fn yes_or_no(text: &str) -> Option<bool> {
    let answer = regex!(concat!(
        r"^\[?(?:((?i-u:yes|true|required|mandatory|y)(?-u:\b)|[✓✔✅是]|必)",
        r"|(?i-u:no|false|optional|n)(?:$|[ ,.\]])|[✗✘❌否]|[可非][选必])"
    ));
    Some(answer.captures(text)?.get(1).is_some())
}
