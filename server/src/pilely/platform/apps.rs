//! The registry of apps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{PilelyPlatform, Policy};
use crate::error::{Error, Result};
use crate::platform::{Account, Caller, Fault, Settings};
use crate::store::{Expect, Key, Write};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct App {
    pub id: Uuid,
    pub owner: Uuid,
    pub access_mode: AccessMode,
    pub is_registered: bool,
    pub email: EmailState,
    /// By service.
    pub limits: BTreeMap<String, Policy>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccessMode {
    #[default]
    Public,
    Protected,
    Private,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EmailState {
    #[default]
    NoAccount,
    NoAddress,
    Ready,
}

impl App {
    pub fn key(id: Uuid) -> Key {
        Key::new(format!("app#{id}"), "app")
    }

    /// `None` while the owner has the `email` fault, which stands for an email service that does not answer.
    pub fn email_state(&self, owner: &Account) -> Option<EmailState> {
        (!owner.fails(Fault::Email)).then_some(self.email)
    }
}

impl Caller {
    /// The app that the call comes through.
    pub fn app(&self) -> Option<Uuid> {
        match *self {
            Self::Person { through, .. } => through,
            Self::Backend { app } | Self::Visitor { app } => Some(app),
            _ => None,
        }
    }
}

impl PilelyPlatform {
    pub async fn create_app(&self, id: Uuid, owner: Uuid, access_mode: AccessMode) -> Result<App> {
        self.account(owner).await?;
        let app =
            App { id, owner, access_mode, is_registered: true, email: EmailState::default(), limits: BTreeMap::new() };
        match self.store.commit(vec![Write::put(App::key(id), &app)?.only_if(Expect::Absent)]).await {
            Err(Error::Conflict) => Err(Error::bad_request("an app with this `app_id` exists")),
            made => made.map(|()| app),
        }
    }

    pub async fn app(&self, id: Uuid) -> Result<App> {
        Ok(self.store.get(&App::key(id)).await?.ok_or(Error::NotFound)?.value)
    }

    pub async fn change_app(&self, id: Uuid, change: impl Fn(&mut App)) -> Result {
        let change = |app: &mut App| {
            change(app);
            Ok(())
        };
        let version = Settings::new_version(self.owner_of(id).await?)?;
        self.store.update(&App::key(id), || Err(Error::NotFound), change, &[version]).await
    }

    /// Knowing the owner lets a request read the app and the account in one batch.
    pub async fn owner_of(&self, app: Uuid) -> Result<Uuid> {
        if let Some(owner) = self.owners.get(&app) {
            return Ok(owner);
        }
        let owner = self.app(app).await?.owner;
        self.owners.insert(app, owner);
        Ok(owner)
    }
}
