//! A list as CSV, in which a visitor's text stays text.

use indexmap::IndexSet;

use super::json::Fields;
use crate::error::{Error, Result};
use crate::raw_json::RawJson;

const OWN_COLUMNS: [&str; 3] = ["id", "created_at", "sent_by"];
/// Visitors choose the keys, and each new one would widen every row.
const MAX_KEY_COLUMNS: usize = 200;
const OVERFLOW_COLUMN: &str = "_other_fields";

pub struct Row {
    pub id: u64,
    pub created_at: String,
    pub fields: Fields,
    pub sent_by: String,
}

pub fn csv(rows: &[Row]) -> Result<Vec<u8>> {
    let mut keys: IndexSet<&str> = rows.iter().flat_map(|row| row.fields.keys().map(String::as_str)).collect();
    let overflows = keys.len() > MAX_KEY_COLUMNS;
    keys.truncate(MAX_KEY_COLUMNS);
    let [id, created_at, sent_by] = OWN_COLUMNS.map(String::from);
    let headings = [id, created_at].into_iter().chain(keys.iter().map(|key| heading(key)));
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write =
        |cells: Vec<String>| writer.write_record(cells).map_err(|error| Error::internal("writing CSV", error));
    write(headings.chain(overflows.then(|| OVERFLOW_COLUMN.into())).chain([sent_by]).collect())?;
    for Row { id, created_at, fields, sent_by } in rows {
        let mut cells = vec![id.to_string(), created_at.clone()];
        cells.extend(keys.iter().map(|key| fields.get(*key).map(cell).unwrap_or_default()));
        if overflows {
            let rest: Fields = fields.clone().into_iter().filter(|(key, _)| !keys.contains(key.as_str())).collect();
            cells.push(if rest.is_empty() { String::new() } else { RawJson::of(&rest).into_string() });
        }
        cells.push(inert(sent_by));
        write(cells)?;
    }
    writer.into_inner().map_err(|error| Error::internal("writing CSV", error))
}

/// No key may pass for one of the server's columns.
fn heading(key: &str) -> String {
    let stem = key.trim_start_matches("data.");
    if OWN_COLUMNS.contains(&stem) || stem == OVERFLOW_COLUMN { format!("data.{key}") } else { inert(key) }
}

fn cell(value: &RawJson) -> String {
    match value.parse::<Option<String>>() {
        Some(text) => inert(&text.unwrap_or_default()),
        None => value.get().into(),
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn inert(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn export(items: &[&str]) -> String {
        let row = |item: &&str| Row {
            id: 1,
            created_at: "t".into(),
            sent_by: "=a@b".into(),
            fields: crate::raw_json::from_str(item).unwrap(),
        };
        String::from_utf8(csv(&items.iter().map(row).collect::<Vec<_>>()).unwrap()).unwrap()
    }

    #[test]
    fn formulas_become_text_in_cells_and_headings_and_numbers_stay_numbers() {
        assert_eq!(
            export(&[r#"{"=k": " =1+1", "n": -1.50, "t": "-1", "q": "a,\"b\"\n", "z": null}"#]),
            "id,created_at,'=k,n,t,q,z,sent_by\n1,t,' =1+1,-1.50,'-1,\"a,\"\"b\"\"\n\",,'=a@b\n"
        );
    }

    #[test]
    fn a_key_cannot_pose_as_the_sender() {
        assert!(
            export(&[r#"{"sent_by": 1, "data.sent_by": 2}"#])
                .starts_with("id,created_at,data.sent_by,data.data.sent_by,sent_by\n")
        );
    }

    #[test]
    fn keys_past_the_last_column_share_one() {
        let wide: Fields = (0..=MAX_KEY_COLUMNS).map(|n| (format!("k{n}"), RawJson::of(&n))).collect();
        let text = export(&[RawJson::of(&wide).get()]);
        assert!(
            text.contains(",k199,_other_fields,sent_by\n") && text.ends_with(",199,\"{\"\"k200\"\":200}\",'=a@b\n"),
            "{text}"
        );
    }
}
