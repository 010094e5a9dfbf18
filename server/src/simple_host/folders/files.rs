//! Which file of a site's folder a request's path names, if it may be served.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

/// What is never served, even from within a site's folder.
pub struct Private {
    pub paths: Vec<PathBuf>,
    /// Unless the site itself lies in it. The server's own files there are among the `paths`.
    pub data_folder: Option<PathBuf>,
}

pub enum Found {
    File(PathBuf),
    /// A folder, named without the final slash that its relative links need.
    Folder,
}

/// Links are followed anew for each request, since a build may replace any of these paths.
pub fn find(folder: &Path, private: &Private, url_path: &str) -> Option<Found> {
    let decoded = percent_decode_str(url_path.strip_prefix('/')?).decode_utf8().ok()?;
    let relative = if url_path.ends_with('/') { format!("{decoded}index.html") } else { decoded.into() };
    if relative.split('/').any(|name| name.is_empty() || name.starts_with('.') || name.contains('\\')) {
        return None;
    }
    let root = folder.canonicalize().ok()?;
    let path = root.join(relative).canonicalize().ok()?;
    let is_hidden = path.strip_prefix(&root).ok()?.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
    let holds = |private: &PathBuf, path: &Path| private.canonicalize().is_ok_and(|private| path.starts_with(private));
    let data_folder = private.data_folder.as_ref().filter(|data| !holds(data, &root));
    if is_hidden || private.paths.iter().chain(data_folder).any(|private| holds(private, &path)) {
        return None;
    }
    if path.is_dir() {
        (!url_path.ends_with('/')).then_some(Found::Folder)
    } else {
        path.is_file().then_some(Found::File(path))
    }
}
