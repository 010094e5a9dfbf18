//! Cursors: a sealed position, which opens only for the list that it came from.

use serde::{Deserialize, Serialize};

use super::{Position, Sort};
use crate::error::Result;
use crate::raw_json::{self, RawJson};
use crate::sch3ma::collection::Collection;
use crate::sch3ma::gate::Call;
use crate::sch3ma::ids::{digest, json_digest};
use crate::sch3ma::reply::invalid_cursor;
use crate::sch3ma::value::Scalar;

/// A cursor has to fit in a URL.
const MAX_TEXT_BYTES: usize = 200;

#[derive(Serialize, Deserialize)]
struct Cursor {
    id: String,
    values: Vec<Scalar>,
    /// Of the whole values, where a text had to be cut.
    digest: Option<String>,
}

impl Call<'_> {
    fn cursor_context(&self, collection: &Collection) -> Result<String> {
        let filter = json_digest(self.request.query("_filter").unwrap_or("{}").as_bytes());
        let sort = Sort::syntax(self.request.query("_sort"), usize::MAX)?;
        // A sort key that is dropped and added again may be of another type.
        let slots: Vec<_> =
            sort.iter().map(|(name, _)| collection.fields.get(*name).map(|field| &field.slot)).collect();
        Ok(format!("sch3ma cursor {} {filter} {sort:?} {slots:?} {}", collection.slot, self.request.flag("_deleted")?))
    }

    pub fn cursor(&self, collection: &Collection, sort: &Sort, last: &Position) -> Result<String> {
        // A cut text stands just before all texts that start with it, so that none of them is skipped.
        let cut = |(value, descends): (&Scalar, bool)| match value {
            Scalar::Text(text) if text.len() > MAX_TEXT_BYTES => {
                let start = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
                Scalar::Text(start.chars().chain(descends.then_some(char::MAX)).collect())
            }
            value => value.clone(),
        };
        let values: Vec<Scalar> = last.values.iter().zip(sort.directions()).map(cut).collect();
        let cursor = Cursor { id: last.id.clone(), digest: (values != last.values).then(|| digest_of(last)), values };
        let sealer = &self.service.platform.keys.tokens;
        Ok(sealer.seal_text(&self.cursor_context(collection)?, RawJson::of(&cursor).get().as_bytes()))
    }

    /// The position after which the request's page starts.
    pub async fn resume(&self, collection: &Collection, sort: &Sort<'_>) -> Result<Option<Position>> {
        let Some(text) = self.request.query("_cursor") else { return Ok(None) };
        let opened = self.service.platform.keys.tokens.open_text(&self.cursor_context(collection)?, text);
        let cursor: Cursor = opened.and_then(|json| raw_json::from_slice(&json).ok()).ok_or_else(invalid_cursor)?;
        if cursor.digest.is_some()
            && let Some(record) = self.record(&cursor.id).await?
        {
            let whole = sort.position(&self.row(record.value).await?);
            if Some(digest_of(&whole)) == cursor.digest {
                return Ok(Some(whole));
            }
        }
        Ok(Some(Position { values: cursor.values, id: cursor.id }))
    }
}

fn digest_of(position: &Position) -> String {
    digest(RawJson::of(&position.values).get())
}
