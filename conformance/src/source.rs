//! The feature files of a service: written, generated and the user's own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bythebook_spec::slug;

use crate::gherkin_text::{FeatureText, SERVICE_TAG};
use crate::session::Session;
use crate::subject::Subject;
use crate::{Error, Options, explore};

pub struct Source {
    pub file: String,
    pub topic: String,
    pub text: String,
}

impl Source {
    /// A user's file takes the place of a built-in one of the same name.
    pub fn all(
        subject: &Subject,
        options: &Options,
        services: usize,
        session: Option<&Session>,
    ) -> Result<Vec<Self>, Error> {
        let name = subject.name();
        let mut own = Vec::new();
        for folder in &options.feature_folders {
            own.extend(Self::in_folder(folder, name, services)?);
        }
        let written =
            bythebook_features::files(name).map(|(file, text)| Self::new(format!("features/{name}/{file}"), text));
        let generated =
            subject.service.generated_features(subject).into_iter().chain(explore::check_feature(subject, session));
        let mut all: Vec<Self> = written.chain(generated.map(|feature| Self::generated(subject, &feature))).collect();
        all.retain(|built_in| own.iter().all(|user| user.topic != built_in.topic));
        all.extend(own);
        Ok(all)
    }

    pub fn generated(subject: &Subject, feature: &FeatureText) -> Self {
        Self::new(Self::generated_file(subject, feature.topic), &feature.text)
    }

    pub fn generated_file(subject: &Subject, topic: &str) -> String {
        format!("generated/{}/{topic}.feature", subject.name())
    }

    fn new(file: String, text: &str) -> Self {
        let topic = slug(&Path::new(&file).file_stem().unwrap_or_default().to_string_lossy());
        Self { file, topic, text: text.trim_start_matches('\u{feff}').into() }
    }

    fn in_folder(folder: &Path, service: &str, services: usize) -> Result<Vec<Self>, Error> {
        let mut own = Self::read_all(folder)?;
        if let Some(loose) = own.iter().find(|source| services > 1 && source.service().is_none()) {
            return Err(Error(format!(
                "put {} in a folder per service, tag it @{SERVICE_TAG}NAME, or name one with --service",
                loose.file
            )));
        }
        own.retain(|source| source.service().is_none_or(|tagged| tagged == service));
        if folder.join(service).is_dir() {
            own.extend(Self::read_all(&folder.join(service))?);
        } else if own.is_empty() && services == 1 {
            return Err(Error(format!("{} holds no .feature file for {service}", folder.display())));
        }
        Ok(own)
    }

    fn read_all(folder: &Path) -> Result<Vec<Self>, Error> {
        let unreadable = |path: &Path, error: std::io::Error| Error(format!("cannot read {}: {error}", path.display()));
        let entries = std::fs::read_dir(folder).map_err(|error| unreadable(folder, error))?;
        let paths: BTreeSet<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        let read = |path: &PathBuf| {
            let text = std::fs::read_to_string(path).map_err(|error| unreadable(path, error))?;
            Ok(Self::new(path.display().to_string(), &text))
        };
        paths.iter().filter(|path| path.extension().is_some_and(|end| end == "feature")).map(read).collect()
    }

    /// The service that a tag above `Feature:` names.
    fn service(&self) -> Option<&str> {
        let lines = self.text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut tags = lines.take_while(|line| line.starts_with('@')).flat_map(str::split_whitespace);
        tags.find_map(|tag| tag.strip_prefix('@')?.strip_prefix(SERVICE_TAG))
    }
}
