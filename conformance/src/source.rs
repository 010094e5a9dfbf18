//! The feature files of a service: written, generated and the user's own.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bythebook_spec::{Builtin, slug};
use walkdir::WalkDir;

use crate::gherkin_text::{FeatureText, SERVICE_TAG};
use crate::session::Session;
use crate::subject::Subject;
use crate::{Error, explore};

pub struct Source {
    pub file: String,
    pub topic: String,
    pub text: String,
}

impl Source {
    /// A user's file takes the place of a built-in one of the same name.
    pub fn all(subject: &Subject, own: Vec<Self>, session: Option<&Session>) -> Vec<Self> {
        let name = subject.name();
        let written =
            bythebook_features::files(name).map(|(file, text)| Self::new(format!("features/{name}/{file}"), text));
        let generated =
            subject.service.generated_features(subject).into_iter().chain(explore::check_feature(subject, session));
        let mut all: Vec<Self> = written.chain(generated.map(|feature| Self::generated(subject, &feature))).collect();
        all.retain(|built_in| own.iter().all(|user| user.topic != built_in.topic));
        all.extend(own);
        all
    }

    pub fn generated(subject: &Subject, feature: &FeatureText) -> Self {
        Self::new(Self::generated_file(subject, feature.topic), &feature.text)
    }

    pub fn generated_file(subject: &Subject, topic: &str) -> String {
        format!("generated/{}/{topic}.feature", subject.name())
    }

    fn new(file: String, text: &str) -> Self {
        let topic = slug(&Path::new(&file).file_stem().unwrap_or_default().to_string_lossy());
        Self { file, topic, text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n") }
    }

    /// The user's files, by service. One that could never run is an error.
    pub fn own(folders: &[PathBuf], checked: &[&str]) -> Result<HashMap<String, Vec<Self>>, Error> {
        let mut own: HashMap<String, Vec<Self>> = HashMap::new();
        for folder in folders {
            let mut is_used = false;
            for path in feature_files(folder)? {
                let text = std::fs::read_to_string(&path)
                    .map_err(|error| Error(format!("cannot read {}: {error}", path.display())))?;
                let source = Self::new(path.display().to_string(), &text);
                let service = source.service(path.strip_prefix(folder).unwrap_or(&path), checked)?;
                is_used |= checked.contains(&service.as_str());
                own.entry(service).or_default().push(source);
            }
            if !is_used {
                return Err(Error(format!("{} holds no .feature file for {}", folder.display(), checked.join(" or "))));
            }
        }
        Ok(own)
    }

    /// By its tag, or else by the first folder of `path`, or else the only one that is checked.
    fn service(&self, path: &Path, checked: &[&str]) -> Result<String, Error> {
        let folder = path.parent().and_then(|parent| parent.iter().next()).map(OsStr::to_string_lossy);
        let only = checked.first().copied().filter(|_| checked.len() == 1);
        let file = &self.file;
        match self.tagged_service().or(folder.as_deref()).or(only) {
            Some(name) if checked.contains(&name) || Builtin::named(name).is_some() => Ok(name.into()),
            Some(name) => {
                Err(Error(format!("by its tag or folder, {file} is for `{name}`, which is no known service")))
            }
            None => Err(Error(format!(
                "put {file} in a folder per service, tag it @{SERVICE_TAG}NAME, or name one with --service"
            ))),
        }
    }

    /// The service that a tag above `Feature:` names.
    fn tagged_service(&self) -> Option<&str> {
        let lines = self.text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut tags = lines.take_while(|line| line.starts_with('@')).flat_map(str::split_whitespace);
        tags.find_map(|tag| tag.strip_prefix('@')?.strip_prefix(SERVICE_TAG))
    }
}

/// Hidden files are those of editors and of macOS.
fn feature_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let paths: Result<Vec<_>, _> = visible.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect();
    let paths = paths.map_err(|error| Error(format!("cannot read {}: {error}", folder.display())))?;
    Ok(paths
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("feature")))
        .collect())
}
