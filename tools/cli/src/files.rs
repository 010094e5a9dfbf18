//! Reading the user's files, and writing ours.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bythebook_reader::MAX_BYTES;
use bythebook_spec::{Overlay, Spec};

pub fn read_text(path: &Path) -> Result<String> {
    let read = || -> Result<String> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        String::from_utf8(bytes).context("it is not UTF-8 text")
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a README or a `spec.json`. The reader's diagnostics go to standard error.
pub fn read_spec(path: &Path) -> Result<Spec> {
    let text = read_text(path)?;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Spec::from_json(&text).with_context(|| format!("{} is not a spec", path.display()));
    }
    let reading =
        bythebook_reader::read(&text).with_context(|| format!("cannot read a spec from {}", path.display()))?;
    for diagnostic in &reading.diagnostics {
        let position = &diagnostic.position;
        eprintln!(
            "{}:{}:{}: {}: {}",
            path.display(),
            position.line,
            position.column,
            diagnostic.severity,
            diagnostic.message
        );
    }
    Ok(reading.spec)
}

pub fn read_overlay(path: &Path) -> Result<Overlay> {
    Overlay::from_json(&read_text(path)?).with_context(|| format!("{} is not an overlay", path.display()))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

pub fn require_apart(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let Ok(file) = output.canonicalize() else { return Ok(()) };
    let is_input = inputs.into_iter().any(|input| input.as_ref().canonicalize().is_ok_and(|input| input == file));
    ensure!(!is_input, "{} is an input, and would be overwritten", output.display());
    Ok(())
}

pub fn make_folder_for(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path)).with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file that only its owner can read, and that nobody ever sees half written.
#[cfg(feature = "server")]
pub fn write_secret(path: &Path, text: &str) -> Result<()> {
    let write = || -> Result<()> {
        let mut file =
            tempfile::NamedTempFile::new_in(std::path::absolute(path)?.parent().context("it has no folder")?)?;
        file.write_all(text.as_bytes())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A reader that has gone, such as `head`, changes no exit status.
pub fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}
