//! `bythebook spec`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bythebook_spec::{Contract, Overlay, overlay_schema, spec_schema};

use crate::files;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Read a README into a spec
    Extract {
        file: PathBuf,
        #[arg(long, value_enum, default_value_t = Format::Json)]
        format: Format,
        /// Write here [default: standard output]
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
    },
    /// Regenerate the spec.json beside each README.md under a folder
    Sync {
        /// Change nothing, and exit 1 if a file is stale
        #[arg(long)]
        check: bool,
        /// The folder that holds a folder per service
        #[arg(long, value_name = "DIR", default_value = "spec")]
        dir: PathBuf,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Json,
}

pub fn run(command: Command) -> Result<bool> {
    match command {
        Command::Extract { file, format: Format::Json, output } => {
            let text = files::read_spec(&file)?.to_json();
            output.map_or_else(|| files::print(&text), |path| files::write(&path, &text))?;
            Ok(true)
        }
        Command::Sync { check, dir } => sync(&dir, check),
    }
}

fn sync(root: &Path, only_check: bool) -> Result<bool> {
    let mut all_fresh = true;
    for (path, text) in generated_files(root)? {
        // Git may have given the committed file Windows line ends.
        if std::fs::read_to_string(&path).is_ok_and(|committed| committed.lines().eq(text.lines())) {
            continue;
        }
        if only_check {
            files::print(&format!("stale: {}\n", path.display()))?;
            all_fresh = false;
        } else {
            files::write(&path, &text)?;
            files::print(&format!("wrote {}\n", path.display()))?;
        }
    }
    Ok(all_fresh)
}

fn generated_files(root: &Path) -> Result<Vec<(PathBuf, String)>> {
    let entries = std::fs::read_dir(root).with_context(|| format!("cannot read {}", root.display()))?;
    let mut folders: Vec<PathBuf> =
        entries.flatten().map(|entry| entry.path()).filter(|folder| folder.join("README.md").is_file()).collect();
    ensure!(!folders.is_empty(), "no folder in {} has a README.md", root.display());
    folders.sort();
    let mut generated = Vec::new();
    for folder in folders {
        let spec = files::read_spec(&folder.join("README.md"))?;
        generated.push((folder.join("spec.json"), spec.to_json()));
        let path = folder.join("overlay.json");
        if path.exists() {
            let overlay = Overlay::from_json(&files::read_text(&path)?)
                .with_context(|| format!("{} is not an overlay", path.display()))?;
            let contract = Contract::new(spec, &overlay);
            ensure!(contract.problems().is_empty(), "{}:\n  {}", path.display(), contract.problems().join("\n  "));
        }
    }
    for (name, schema) in [("spec.schema.json", spec_schema()), ("overlay.schema.json", overlay_schema())] {
        generated.push((root.join(name), format!("{schema:#}\n")));
    }
    Ok(generated)
}
