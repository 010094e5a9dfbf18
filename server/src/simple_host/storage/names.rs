//! The item that each name of a site has.

use serde::{Deserialize, Serialize};

use super::{Document, KeyPrefix, SiteTransaction};
use crate::error::{Result, require};
use crate::simple_host::kinds::{Kind, Rules};
use crate::store::Write;

const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Name {
    pub name: String,
    pub rules: Rules,
    /// The number of its live items or Personal records.
    pub count: u64,
    pub bytes: u64,
    /// Rises with every change.
    pub revision: u64,
    /// The site's `last_id` at that change. Readers skip later items, which may have been added under other rules.
    pub last_id: u64,
    pub last_added_ms: Option<u64>,
    /// Only a Page info name has one.
    pub document: Document,
    /// How many items the latest clear, bulk restore or delete for good moved.
    #[serde(rename = "restored")]
    pub moved: u64,
    /// Entries that no email has counted yet.
    pub unreported: u64,
    pub report_due_ms: u64,
    pub reported_ms: Option<u64>,
}

impl Name {
    /// The part of the key that its items and its history share. It differs by kind, so a change of kind hides them.
    pub fn scope(&self) -> String {
        let sort = match self.rules.kind {
            Kind::Content => "page",
            Kind::Mine => "mine",
            Kind::Shared | Kind::Entries | Kind::Board => "list",
        };
        format!("{sort}:{}", self.name)
    }

    /// How many items, records or documents it holds.
    pub fn held(&self) -> u64 {
        self.count + u64::from(self.document.text.is_some())
    }
}

impl SiteTransaction<'_> {
    /// A name that was never used is an empty Shared list.
    pub async fn name(&self, name: &str) -> Result<Name> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        let rule = || format!("a name is 1 to {MAX_NAME_BYTES} ASCII letters, digits, hyphens and underscores");
        require(is_plain && (1..=MAX_NAME_BYTES).contains(&name.len()), rule)?;
        let found = self.get(self.key(KeyPrefix::Names, "", name)).await?;
        // A store may hold names with dots, and their data has to stay within reach.
        require(found.is_some() || !name.contains('.'), rule)?;
        Ok(self.as_shown(found.unwrap_or_else(|| Name { name: name.into(), ..Name::default() })))
    }

    pub async fn names(&self) -> Result<Vec<Name>> {
        Ok(self.all(self.all_scopes(KeyPrefix::Names)).await?.into_iter().map(|name| self.as_shown(name)).collect())
    }

    fn as_shown(&self, name: Name) -> Name {
        if self.is_being_cleared(&name.name) { Name { count: 0, bytes: 0, last_id: 0, ..name } } else { name }
    }

    /// Commits, with the name as it now is.
    pub async fn save(&mut self, name: &mut Name) -> Result {
        (name.revision, name.last_id) = (name.revision + 1, self.site.last_id);
        self.write(Write::put(self.key(KeyPrefix::Names, "", &name.name), name)?);
        self.commit().await
    }
}
