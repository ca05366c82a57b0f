//! Writing to the terminal, to pipes and to files, any of which may fail.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Writes to standard output. A reader that has had enough, such as `head`, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io(format!("cannot write the result: {}", reason(&error))))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, if anyone is still reading.
pub fn tell(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

/// A file that is written whole or not at all.
pub struct OutputFile {
    name: String,
    /// Where any symbolic links lead.
    path: PathBuf,
    interruptions: Interruptions,
}

impl OutputFile {
    /// Finds out whether the file can be written, and leaves it as it is.
    pub fn new(name: &str) -> Result<Self> {
        let path = fs::canonicalize(name).unwrap_or_else(|_| name.into());
        let interruptions = Interruptions::new().map_err(|error| unwritable(name, &error))?;
        let file = Self { name: name.into(), path, interruptions };
        file.probe().map_err(|error| unwritable(name, &error))?;
        Ok(file)
    }

    pub fn write(&self, text: &str) -> Result<()> {
        let replace = || {
            let mut draft = self.draft()?;
            draft.write_all(text.as_bytes())?;
            if let Ok(old) = fs::metadata(&self.path) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.persist(&self.path).map(drop).map_err(|failure| failure.error)
        };
        let written =
            if self.is_stream() { fs::write(&self.path, text) } else { self.interruptions.defer(replace) };
        written.map_err(|error| unwritable(&self.name, &error))
    }

    fn probe(&self) -> io::Result<()> {
        if self.path.is_dir() || self.name.is_empty() || self.name.ends_with(std::path::is_separator) {
            return Err(io::Error::other("it names a folder"));
        } else if self.is_stream() {
            return Ok(());
        }
        match File::options().append(true).open(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => self.interruptions.defer(|| self.draft().map(drop)),
        }
    }

    /// A pipe or a device must be written to, and not replaced.
    fn is_stream(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), |path| File::create_new(path))
    }
}

fn unwritable(name: &str, error: &io::Error) -> Error {
    Error::io(format!("cannot write {name}: {}", reason(error)))
}

/// Ctrl-C and `kill` end the program at once, except while there is a draft that they would leave behind.
struct Interruptions {
    act_at_once: Arc<AtomicBool>,
    /// The signal that has come, or 0.
    pending: Arc<AtomicUsize>,
}

impl Interruptions {
    fn new() -> io::Result<Self> {
        let act_at_once = Arc::new(AtomicBool::new(true));
        let pending = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, pending.clone(), signal as usize)?;
            flag::register_conditional_default(signal, act_at_once.clone())?;
        }
        Ok(Self { act_at_once, pending })
    }

    fn defer(&self, work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        self.act_at_once.store(false, Ordering::SeqCst);
        let done = work();
        self.act_at_once.store(true, Ordering::SeqCst);
        match self.pending.load(Ordering::SeqCst) {
            0 => done,
            signal => low_level::emulate_default_handler(signal as i32),
        }
    }
}
