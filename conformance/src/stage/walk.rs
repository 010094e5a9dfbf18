//! Follows a list's cursors to its end.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::{Value, json};

use super::Stage;
use crate::call::{Call, Exchange};
use crate::expect::Expected;
use crate::json::items;
use crate::outcome::{Result, Stop};

/// Pages may be short or empty, but no scenario stores enough to need this many.
const MAX_PAGES: usize = 10_000;

pub struct Walk {
    pub pages: Vec<Rc<Exchange>>,
    pub items: Vec<Value>,
}

impl Walk {
    pub fn first_page(&self) -> &Rc<Exchange> {
        &self.pages[0]
    }
}

impl Stage {
    /// Fails on a page that is no success, on an item that comes twice, and on a walk with no end.
    pub async fn walk(&mut self, first: Call) -> Result<Walk> {
        let paging = self
            .subject
            .service
            .paging(&first.route)
            .ok_or_else(|| Stop::trouble(format!("{} has no pages", first.route)))?;
        let mut walk = Walk { pages: Vec::new(), items: Vec::new() };
        let mut seen = HashSet::new();
        let mut call = first.clone();
        loop {
            let page = self.send(call).await?;
            Expected::success().judge(&self.subject, &page)?;
            for item in items(&page.answer.value()[paging.items]) {
                if !seen.insert(item[paging.id].to_string()) {
                    return Err(self.fail_on(
                        Some(&page),
                        "each item once in a walk".into(),
                        &format!("a second {item}"),
                    ));
                }
                walk.items.push(item.clone());
            }
            walk.pages.push(Rc::clone(&page));
            let Some(resume) = (paging.resume)(page.answer.value()) else { return Ok(walk) };
            if walk.pages.len() == MAX_PAGES {
                return Err(self.fail(&page, format!("a last page within {MAX_PAGES}")));
            }
            call = page.call.clone();
            if page.method == "GET" {
                let fields = resume.as_object().into_iter().flatten();
                call.query.extend(fields.map(|(name, value)| (name.clone(), crate::json::plain(value))));
                continue;
            }
            let mut body = Some(first.sent()).filter(Value::is_object).unwrap_or_else(|| json!({}));
            crate::json::merge(&mut body, &resume);
            call = call.with(&body);
        }
    }

    /// A walk that also has to be in the order that the manual gives it.
    pub async fn ordered_walk(&mut self, first: Call) -> Result<Walk> {
        let walk = self.walk(first).await?;
        let page = walk.first_page();
        match self.data.disorder(&self.subject, &page.call, &walk.items) {
            Some(disorder) => Err(self.fail_on(Some(page), disorder.rule, &disorder.found)),
            None => Ok(walk),
        }
    }
}
