//! `access/set`, `notify/set` and `sorts/set`.

use serde_json::json;

use super::access_fields::AccessFields;
use crate::error::{Error, Result, require};
use crate::pilely::{EmailState, Purpose, Reply, Request};
use crate::simple_db::background::Task;
use crate::simple_db::storage::records;
use crate::simple_db::table::{self, EmailMode, Table};
use crate::simple_db::{SimpleDb, render};

/// The manual's "about half a minute" before a new sort is filled in.
const FILL_DELAY_MS: u64 = 30_000;

pub async fn set_access(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let fields = AccessFields::of(&request.json()?, &service.limits)?;
    let owned = gate.owner(Purpose::Other)?;
    let stored = owned.table()?;
    fields.require_usable(service, &owned.account).await?;
    let table = Table { access: fields.over(&stored.access), ..stored.value.clone() };
    require(table.access.audience_column == stored.access.audience_column, || {
        "`audience_column` cannot change; make a new table".into()
    })?;
    table.access.require_coherent()?;
    owned.store.commit(stored.change(&table, &owned.account)?).await?;
    request.reply(render::with_access(json!({"table": table.name}), &table.access, json!({"sorts": render::sorts_json(&table)})), || {
        format!(
            "# Access of `{}` set\n\n{}\n\nA null `read_group` or `write_group` admits every signed-in user through this app, and a group only its \
             members. A null `mutate_group` or `deny_group` is no group. The owner always has access.\n",
            table.name,
            render::access_line(&table.access)
        )
    })
}

pub async fn set_notifications(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let email: EmailMode = request.json()?.required_word("new_row_email", "\"off\", \"each\" or \"daily\"")?;
    let owned = gate.owner(Purpose::Other)?;
    let stored = owned.table()?;
    if email != EmailMode::Off {
        require_sender(owned.app.email_state(&owned.account))?;
    }
    let email_since_ms = owned.account.now_ms().max(stored.email_since_ms + 1);
    let table = Table { email, email_since_ms, ..stored.value.clone() };
    owned.store.commit(stored.change(&table, &owned.account)?).await?;
    request.reply(json!({"table": table.name, "new_row_email": email, "sorts": render::sorts_json(&table)}), || {
        format!(
            "# Email of `{}` set\n\n{}\n\n- `off`: no email.\n- `each`: an email soon after others add rows, with 10 minutes between two.\n\
             - `daily`: one digest for each UTC day on which others added rows.\n",
            table.name,
            render::email_line(email)
        )
    })
}

pub async fn set_sorts(service: &SimpleDb, request: &Request) -> Result<Reply> {
    let gate = service.gate(request).await?;
    let names: Vec<String> = request.json()?.required("sorts", "an array of names")?;
    table::require_sort_list(&names, &service.limits)?;
    let owned = gate.owner(Purpose::Other)?;
    let (stored, account) = (owned.table()?, &owned.account);
    let mut table = stored.value.clone();
    table.set_sorts(&names)?;
    let mut writes = stored.change(&table, &owned.account)?;
    if table.sort_ids() != stored.sort_ids() {
        let due_ms = account.now_ms() + if table.is_building() { FILL_DELAY_MS } else { 0 };
        writes.push(
            Task::Reindex { table: table.address(), generation: table.sorts_generation }
                .job(account, due_ms)?
                .schedule(account)?,
        );
    }
    owned.store.commit(writes).await?;
    // From that commit on every write keeps the new sorts, so only now does an empty table prove anything.
    // The job still runs, for a record whose write was being applied just then.
    if table.is_building() && owned.store.next_page(&mut records::all(table.id), 1).await?.items.is_empty() {
        service.mark_ready(account, &table.address(), table.sorts_generation).await?;
        table.mark_sorts_ready(table.sorts_generation);
    }
    render::table_reply(request, &table)
}

fn require_sender(state: Option<EmailState>) -> Result {
    let problem = match state {
        Some(EmailState::Ready) => return Ok(()),
        Some(EmailState::NoAccount) => "The app has no email account (`no_account`)",
        Some(EmailState::NoAddress) => "The app's email account has no sending address (`no_address`)",
        None => {
            return Err(Error::refused(
                503,
                "email_check_unavailable",
                "The app's email account could not be checked. Try again shortly.",
            ));
        }
    };
    Err(Error::refused(400, "email_not_ready", format!("{problem}. See https://simple-email.pilely.app/README.md")))
}
