//! Items and pages, as each caller may see them.

use crate::error::Result;
use crate::raw_json::RawJson;
use crate::simple_host::gate::SiteContext;
use crate::simple_host::json::{self, Fields, SUBMITTED_AT, SUBMITTED_BY, object};
use crate::simple_host::kinds::Kind;
use crate::simple_host::reply::time;
use crate::simple_host::storage::{Item, Name};

impl SiteContext<'_> {
    /// An item's data with its stamps. The sender's is left out for the public.
    pub fn stamped(&self, name: &Name, item: &Item) -> Result<RawJson> {
        if !item.is_stamped {
            return Ok(item.data.clone());
        }
        let mut data = json::fields(item.data.get().as_bytes())?;
        let may_know = self.who.is_owner() || (name.rules.is_private() && item.sender.as_deref() == self.who.email());
        data.extend(may_know.then(|| (SUBMITTED_BY.into(), RawJson::of(&item.sender))));
        data.insert(SUBMITTED_AT.into(), RawJson::of(&time(item.created_ms)));
        Ok(RawJson::of(&data))
    }

    /// An item as the answer to a write shows it.
    pub fn receipt(&self, name: &Name, item: &Item) -> Result<Fields> {
        let mut shown = object! {"id": item.id, "data": self.stamped(name, item)?, "created_at": time(item.created_ms)};
        if name.rules.kind == Kind::Board {
            shown.extend(object! {"version": item.version});
        }
        Ok(shown)
    }

    /// An item as a list shows it.
    pub fn listed(&self, name: &Name, item: &Item) -> Result<Fields> {
        let mut shown = self.receipt(name, item)?;
        if self.who.is_owner() && item.sender.is_some() {
            shown.extend(object! {"by": item.sender});
        }
        Ok(shown)
    }

    pub fn page(&self, name: &Name, (items, has_more): (Vec<Item>, bool)) -> Result<Fields> {
        let shown = items.iter().map(|item| self.listed(name, item)).collect::<Result<Vec<_>>>()?;
        let mut page = with_next(object! {"items": shown}, items.last().filter(|_| has_more).map(|last| last.id));
        if name.rules.is_private() {
            page.extend(object! {"private": true});
        }
        Ok(page)
    }
}

pub fn with_next(mut page: Fields, next: Option<u64>) -> Fields {
    page.extend(next.map(|next| ("next".into(), RawJson::of(&next))));
    page
}

/// `name` and `kind`, and then the rest.
pub fn about(name: &Name, rest: Fields) -> Fields {
    object! {"name": name.name, "kind": name.rules.kind}.into_iter().chain(rest).collect()
}
