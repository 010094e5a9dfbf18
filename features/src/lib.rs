//! The written scenarios: a folder per service, a file per topic.

use include_dir::{Dir, include_dir};

static FOLDERS: [(&str, Dir<'_>); 4] = [
    ("simple-db", include_dir!("$CARGO_MANIFEST_DIR/simple-db")),
    ("simple-env", include_dir!("$CARGO_MANIFEST_DIR/simple-env")),
    ("simple-host", include_dir!("$CARGO_MANIFEST_DIR/simple-host")),
    ("sch3ma", include_dir!("$CARGO_MANIFEST_DIR/sch3ma")),
];

/// The name and text of each feature file of a service.
pub fn files(service: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    (FOLDERS.iter().filter(move |(name, _)| *name == service))
        .flat_map(|(_, folder)| folder.files())
        .filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)))
        .filter(|(name, _)| name.ends_with(".feature"))
}
