//! The mails that carry sign-in links. They go to a mailbox that the control API reads.

use serde::{Deserialize, Serialize};

use super::HOUR_MS;
use super::ids::{digest, new_slot};
use super::reply::rate_limited;
use super::storage::{Context, Expiring, data_partition};
use crate::error::{Result, require};
use crate::platform::time_key;
use crate::store::{Expect, Query, Write};

const MAX_ADDRESS_BYTES: usize = 254;
const MAILS_PER_HOUR: usize = 5;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    SignIn,
    Activation,
}

#[derive(Serialize, Deserialize)]
pub struct Mail {
    sent_at_ms: u64,
    kind: LinkKind,
    subject: String,
    text: String,
    link: String,
}

/// In lower case.
pub fn address(text: &str) -> Result<String> {
    let is_plain = |part: &str| {
        !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || c.is_control() || "@<>,;".contains(c))
    };
    let is_address = text.split_once('@').is_some_and(|(name, domain)| is_plain(name) && is_plain(domain));
    require(is_address && text.len() <= MAX_ADDRESS_BYTES, || "that is not an email address".into())?;
    Ok(text.to_lowercase())
}

impl Context<'_> {
    /// The writes that send the mail, and count it toward the address's limit.
    pub async fn mail_link(&self, email: &str, kind: LinkKind, link: String) -> Result<Vec<Write>> {
        let window = format!("mailed#{}", digest(email));
        let found = self.store().get::<Expiring<Vec<u64>>>(&self.key(&window)).await?;
        let earlier = found.iter().flat_map(|found| &found.content).filter(|&ms| ms + HOUR_MS > self.now_ms);
        let times: Vec<u64> = earlier.copied().chain([self.now_ms]).collect();
        if times.len() > MAILS_PER_HOUR {
            return Err(rate_limited("this address has had enough mail for now", times[0] + HOUR_MS - self.now_ms));
        }
        let mut writes = self.put_expiring(&window, &self.expiring(times, HOUR_MS), Expect::as_read(found.as_ref()))?;
        let name = format!("mail#{}#{}", digest(email), time_key(self.now_ms, new_slot()));
        writes.push(Write::put(self.key(name), &self.compose(kind, link))?);
        Ok(writes)
    }

    /// Plain text, so nothing in a template can become markup.
    fn compose(&self, kind: LinkKind, link: String) -> Mail {
        let template = &self.project.identity.template;
        let (subject, body, action) = match kind {
            LinkKind::SignIn => (&template.subject, &template.body, "Sign in"),
            LinkKind::Activation => (&template.activation_subject, &template.activation_body, "Confirm your email"),
        };
        let titled = template.product.as_ref().map_or(action.into(), |product| format!("{product}: {action}"));
        let subject = subject.as_ref().unwrap_or(&titled).replace(char::is_control, " ");
        let (body, button) =
            (body.as_deref().unwrap_or("This link works once."), template.button.as_deref().unwrap_or(action));
        Mail { sent_at_ms: self.now_ms, kind, subject, text: format!("{body}\n\n{button}: {link}\n"), link }
    }

    /// Oldest first.
    pub async fn mailbox(&self, email: &str) -> Result<Vec<Mail>> {
        let [low, high] = ["", "~"].map(|end| Some(format!("mail#{}#{end}", digest(email)).into()));
        let query = Query { low, high, ..Query::of(data_partition(&self.project.id)) };
        Ok(self.service.platform.store.list(query, usize::MAX).await?.0.into_iter().map(|mail| mail.value).collect())
    }
}
