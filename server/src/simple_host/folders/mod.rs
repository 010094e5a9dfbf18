//! Sites whose pages are a folder on this computer.

mod files;
mod pages;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use uuid::Uuid;

use self::files::Private;
use super::SimpleHost;
use super::address::APEX;
use super::site::{Site, account_key, is_label};
use crate::Config;
use crate::error::{MAX_ATTEMPTS, Result, retry};
use crate::platform::{Caller, Platform, Settings};
use crate::store::{Expect, Write};
use crate::web::{Mounted, Service};

/// The same in every run, so that a site's address is.
const OWNER_HANDLE: &str = "local";

pub struct Folders {
    platform: Arc<Platform>,
    pub sites: Vec<ServedSite>,
    private: Private,
}

/// A site that the server was started with.
#[non_exhaustive]
pub struct ServedSite {
    pub name: String,
    pub folder: PathBuf,
    /// Its host name, which needs the service's port.
    pub host: String,
    pub owner_email: String,
    pub owner_key: String,
}

impl Folders {
    /// Makes each site that the store does not have yet. `files` is the folder of the uploaded files.
    pub async fn open(platform: &Arc<Platform>, config: &Config, files: PathBuf) -> anyhow::Result<Arc<Self>> {
        for (index, (name, folder)) in config.sites.iter().enumerate() {
            ensure!(is_label(name), "a site's name is up to 63 lower-case letters, digits and inner hyphens: `{name}`");
            ensure!(config.sites[..index].iter().all(|(other, _)| other != name), "the site {name} is given twice");
            ensure!(folder.is_dir(), "the site {name} needs a folder, and {} is none", folder.display());
        }
        let mut sites = Vec::new();
        for (name, folder) in config.sites.clone() {
            let site = retry(MAX_ATTEMPTS, || find_or_make(platform, &name)).await;
            let site = site.with_context(|| format!("cannot make the site {name}"))?;
            let owner = Caller::Person { id: site.owner, handle: site.handle.clone(), through: None };
            sites.push(ServedSite {
                name,
                folder,
                host: site.domain.clone().unwrap_or_else(|| site.first_host()),
                owner_email: site.owner_email,
                owner_key: platform.keys.token(SimpleHost::NAME, Some(&owner)),
            });
        }
        let paths = [config.data_paths(), config.key_paths(), config.private_paths.clone(), vec![files]].concat();
        let private = Private { paths, data_folder: config.data.clone() };
        Ok(Arc::new(Self { platform: Arc::clone(platform), sites, private }))
    }

    /// Puts the sites' pages in front of the service's routes.
    pub fn add_pages(self: &Arc<Self>, mut service: Mounted) -> Mounted {
        if !self.sites.is_empty() {
            service.router = service.router.layer(axum::middleware::from_fn_with_state(Arc::clone(self), pages::serve));
        }
        service
    }
}

async fn find_or_make(platform: &Platform, name: &str) -> Result<Site> {
    let (site, write) = match platform.store.get::<Site>(&Site::key(name)).await? {
        Some(found) if !found.is_of_new_account => return Ok(found.value),
        // Pages need a host of their own.
        Some(found) => {
            let site = Site { is_of_new_account: false, ..found.value.clone() };
            let write = found.replace(&site)?;
            (site, write)
        }
        None => {
            let site = Site::new(name.into(), &owner(platform).await?);
            let write = Write::put(Site::key(name), &site)?.only_if(Expect::Absent);
            (site, write)
        }
    };
    platform.store.commit(vec![write]).await.map(|()| site)
}

/// The one account that owns all sites made here.
async fn owner(platform: &Platform) -> Result<Settings> {
    let email = format!("owner@{APEX}");
    if let Some(id) = platform.store.get::<Uuid>(&account_key(&email)).await? {
        return Ok(platform.account(id.value).await?.settings.value);
    }
    let handle = (!platform.is_handle_taken(OWNER_HANDLE).await?).then(|| OWNER_HANDLE.into());
    let account = Settings { email: Some(email.clone()), ..Settings::new(handle) };
    let mut writes = account.create()?;
    writes.push(Write::put(account_key(&email), &account.id)?.only_if(Expect::Absent));
    platform.store.commit(writes).await.map(|()| account)
}
