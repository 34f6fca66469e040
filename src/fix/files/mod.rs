//! Changes to files: planned in memory, then shown as a patch or written together.

mod commit;
mod lock;
mod patch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use super::Error;
use crate::paths;
use crate::source::{self, Place, Source};

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

/// A file's text, with what is needed to save it again in the bytes that it came in.
#[derive(Debug)]
pub struct Draft {
    /// As reached from the arguments.
    pub path: PathBuf,
    /// None where there is no file.
    pub text: Option<String>,
    /// If the file is deleted, its folder stays even though it is then empty.
    pub keep_folder: bool,
    original: Option<Vec<u8>>,
}

impl Draft {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let original = match source::read_bytes(path) {
            Ok(bytes) => Some(bytes),
            Err(error) if error.is_missing() => None,
            Err(error) => return Err(Error::file(path, format!("cannot be read: {error}"), "Mend that")),
        };
        let text = original.as_ref().map(|bytes| Source::decode(path, bytes).text);
        Ok(Self { path: path.into(), text, keep_folder: false, original })
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn source(&self) -> Source {
        Source::new(&self.path, self.text())
    }

    pub fn is_utf16(&self) -> bool {
        matches!(self.original.as_deref(), Some([0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]))
    }

    /// Whether the file still reads at a place as it did for the audit.
    pub fn still_has(&self, place: &Place) -> bool {
        self.text().get(place.span.clone()).is_some_and(|text| text.starts_with(&*place.excerpt))
    }

    /// For text that is to be copied into other files, where stray bytes could not follow it.
    pub fn require_utf8(&self) -> Result<(), Error> {
        str::from_utf8(self.original.as_deref().unwrap_or_default()).map(drop).map_err(|_| self.not_utf8())
    }

    fn not_utf8(&self) -> Error {
        Error::file(&self.path, "is not saved as UTF-8", "Convert it")
    }

    pub fn changed(&self) -> Error {
        changed_error(&self.path)
    }

    /// The text as bytes: the byte-order mark is put back, and so is each stray byte that decoding replaced.
    fn encode(&self, text: &str) -> Result<Vec<u8>, Error> {
        let not_utf8 = || self.not_utf8();
        let original = self.original.as_deref().unwrap_or_default();
        if self.is_utf16() {
            return Err(not_utf8());
        }
        let mut bytes = if original.starts_with(UTF8_BOM) { UTF8_BOM.to_vec() } else { Vec::new() };
        if str::from_utf8(original).is_ok() {
            bytes.extend(text.as_bytes());
            return Ok(bytes);
        }
        let mut replaced = original.utf8_chunks().flat_map(|chunk| {
            let genuine = chunk.valid().matches(char::REPLACEMENT_CHARACTER).map(str::as_bytes);
            genuine.chain(Some(chunk.invalid()).filter(|stray| !stray.is_empty()))
        });
        for (index, part) in text.split(char::REPLACEMENT_CHARACTER).enumerate() {
            if index > 0 {
                bytes.extend(replaced.next().ok_or_else(not_utf8)?);
            }
            bytes.extend(part.as_bytes());
        }
        if replaced.next().is_some() { Err(not_utf8()) } else { Ok(bytes) }
    }

    /// None if the file stays as it is.
    pub fn finish(self, bounds: &Bounds) -> Result<Option<Change>, Error> {
        if self.text.as_deref() == self.original.as_ref().map(|bytes| UTF_8.decode(bytes).0).as_deref() {
            return Ok(None);
        }
        let target = paths::real(&self.path);
        if target.ancestors().any(Path::is_symlink) {
            return Err(Error::file(&self.path, "is behind a broken link", "Mend or remove the link"));
        }
        bounds.admit(&self.path, &target)?;
        let after = self.text.as_deref().map(|text| self.encode(text)).transpose()?;
        Ok(Some(Change { path: self.path, target, before: self.original, after, keep_folder: self.keep_folder }))
    }
}

fn changed_error(path: &Path) -> Error {
    Error::file(path, "changed after it was read", "Let that edit finish")
}

/// Where a write may land once links are followed. A project's links come with it, so they are not trusted.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bounds {
    Anywhere,
    Within(Vec<PathBuf>),
}

impl Bounds {
    fn admit(&self, path: &Path, target: &Path) -> Result<(), Error> {
        let refuse = |place: &str, next: &str| {
            Err(Error::file(path, format!("leads {place}, to {}", source::display_path(target)), next))
        };
        if target.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return refuse("into .git", "Replace the link with a file");
        }
        match self {
            Self::Within(folders) if !folders.iter().any(|folder| target.starts_with(folder)) => {
                refuse("out of the project", "If you trust that link, add --follow-links")
            }
            _ => Ok(()),
        }
    }
}

/// One file's bytes before and after. None stands for no file.
#[derive(Debug)]
pub struct Change {
    /// As reached from the arguments.
    pub path: PathBuf,
    target: PathBuf,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    keep_folder: bool,
}

impl Change {
    pub fn creates(&self) -> bool {
        self.before.is_none()
    }

    pub fn deletes(&self) -> bool {
        self.after.is_none()
    }
}

/// At most one change to each real file.
#[derive(Debug, Default)]
pub struct Changes(BTreeMap<PathBuf, Change>);

impl Changes {
    /// Of two links to one file, the first has its way.
    pub fn extend(&mut self, changes: impl IntoIterator<Item = Change>) {
        for change in changes {
            self.0.entry(change.target.clone()).or_insert(change);
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Change> {
        self.0.values()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The deepest folder that holds every changed file.
    fn common_folder(&self) -> Option<&Path> {
        let (first, last) = (self.0.keys().next()?, self.0.keys().next_back()?);
        first.ancestors().skip(1).find(|folder| last.starts_with(folder))
    }
}

impl IntoIterator for Changes {
    type Item = Change;
    type IntoIter = std::collections::btree_map::IntoValues<PathBuf, Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_values()
    }
}

/// The line end that a text uses.
pub fn line_end(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}
