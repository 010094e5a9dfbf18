//! The folder that a server works in: the user's, or a temporary one.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::{NamedTempFile, TempDir};

use crate::Config;
use crate::keys::random_id;

const SHORTEST_KEY: usize = 32;
/// 43 letters and digits carry 256 bits.
const NEW_KEY_LENGTH: usize = 43;

pub enum Home {
    Kept { folder: PathBuf, _lock: File },
    Temporary(TempDir),
}

impl Home {
    pub fn open(data: Option<&Path>) -> Result<Self> {
        let Some(folder) = data else {
            return Ok(Self::Temporary(TempDir::with_prefix("bythebook-").context("cannot make a temporary folder")?));
        };
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.with_context(|| format!("cannot use {} as the data folder", folder.display()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self::Kept { folder: folder.into(), _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!("another server is using {}", folder.display()),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", folder.display())),
        }
    }

    /// The embedded engine's file, or none for a store in memory.
    pub fn database(&self) -> Option<PathBuf> {
        self.kept().map(|folder| folder.join("store.sqlite"))
    }

    pub fn files(&self) -> PathBuf {
        match self {
            Self::Kept { folder, .. } => folder.join("files"),
            Self::Temporary(folder) => folder.path().into(),
        }
    }

    pub fn secret(&self, config: &Config) -> Result<String> {
        let file = config.key_file.clone().or_else(|| self.kept().map(|folder| folder.join("key")));
        let secret = match (&config.key, file) {
            (Some(key), _) => key.clone(),
            (None, Some(file)) if !file.exists() && self.database().is_some_and(|store| store.exists()) => {
                bail!(
                    "the store's key file {} is missing; restore it, or give the key in BYTHEBOOK_KEY",
                    file.display()
                )
            }
            (None, Some(file)) => {
                key_file(&file).with_context(|| format!("cannot use the key file {}", file.display()))?
            }
            (None, None) => random_id(NEW_KEY_LENGTH),
        };
        ensure!(secret.trim().len() >= SHORTEST_KEY, "the key needs at least {SHORTEST_KEY} random characters");
        Ok(secret.trim().into())
    }

    fn kept(&self) -> Option<&Path> {
        if let Self::Kept { folder, .. } = self { Some(folder) } else { None }
    }
}

fn key_file(path: &Path) -> Result<String> {
    if !path.exists() {
        let folder = std::path::absolute(path)?.parent().context("it has no folder")?.to_owned();
        fs::create_dir_all(&folder)?;
        // A temporary file is readable by its owner alone.
        let mut file = NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", random_id(NEW_KEY_LENGTH))?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => return Err(failed.error.into()),
            _ => {}
        }
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        ensure!(fs::metadata(path)?.permissions().mode() & 0o077 == 0, "others can read it; run chmod 600 on it");
    }
    Ok(fs::read_to_string(path)?)
}
