//! A file that appears whole or not at all.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use crate::model::{Error, Result, check_file_name};

/// Written beside its destination. Dropping it leaves nothing behind.
pub struct Staged {
    folder: PathBuf,
    /// `None` once it is closed.
    file: Option<File>,
    /// `None` while the file has no name, so that even a killed program leaves no copy.
    name: Option<TempPath>,
}

impl Staged {
    pub fn beside(destination: &Path) -> io::Result<Self> {
        check_file_name(destination)?;
        check_unused(destination)?;
        let folder = std::path::absolute(destination)?.parent().map(Path::to_owned).unwrap_or_default();
        if let Some(file) = system::create_nameless(&folder) {
            return Ok(Self { folder, file: Some(file), name: None });
        }
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let (file, name) = hidden().make_in(&folder, create)?.into_parts();
        Ok(Self { folder, file: Some(file), name: Some(name) })
    }

    /// An empty file in the same folder.
    pub(super) fn sibling(&self) -> io::Result<Self> {
        Self::beside(&self.folder.join("sibling"))
    }

    /// The disk starts on the bytes at once, so that closing has little left to wait for.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let file = self.file()?;
        let start = file.stream_position()?;
        file.write_all(bytes).map(|()| system::start_writing(file, start))
    }

    pub fn file(&mut self) -> io::Result<&mut File> {
        self.file.as_mut().ok_or_else(|| io::Error::other("the file is already closed"))
    }

    /// Goes on waiting under a hidden name, with its bytes on the disk.
    pub fn close(&mut self) -> io::Result<()> {
        let Some(file) = self.file.take() else { return Ok(()) };
        file.sync_data()?;
        if self.name.is_none() {
            self.name =
                Some(hidden().make_in(&self.folder, |path| system::link(&file, path))?.into_temp_path());
        }
        Ok(())
    }

    /// Takes the place of any other file, whose permissions it keeps.
    pub fn place(mut self, destination: &Path) -> io::Result<()> {
        self.close()?;
        let name = self.name.ok_or(io::ErrorKind::NotFound)?;
        if let Ok(replaced) = destination.metadata() {
            std::fs::set_permissions(&name, replaced.permissions())?;
        }
        Ok(name.persist(destination)?)
    }

    /// Places all the files and removes the `outdated`, or does nothing. A failure names its file.
    pub fn place_all(files: Vec<(Self, PathBuf)>, outdated: &[PathBuf]) -> Result<()> {
        let removals = outdated.iter().map(|file| (None, file.clone()));
        let changes =
            Vec::from_iter(removals.chain(files.into_iter().map(|(staged, to)| (Some(staged), to))));
        let (mut made, last) = (Vec::<(PathBuf, Option<TempPath>)>::new(), changes.len().saturating_sub(1));
        for (index, (staged, destination)) in changes.into_iter().enumerate() {
            // Once the last is in place, nothing has to be taken back.
            let kept = (index < last && destination.exists()).then(|| keep_aside(&destination));
            let change = || match staged {
                Some(staged) => staged.place(&destination),
                None => std::fs::remove_file(&destination),
            };
            match kept.transpose().and_then(|kept| change().map(|()| kept)) {
                Ok(kept) => made.push((destination, kept)),
                Err(error) => {
                    for (destination, kept) in made {
                        // The error that matters is the first one.
                        let _ = kept.map_or_else(
                            || std::fs::remove_file(&destination),
                            |kept| Ok(kept.persist(&destination)?),
                        );
                    }
                    return Err(Error::file(&destination, error));
                }
            }
        }
        Ok(())
    }
}

/// A second name for a file, or a copy where the file system gives each only one.
fn keep_aside(file: &Path) -> io::Result<TempPath> {
    check_unused(file)?;
    let link = |aside: &Path| match std::fs::hard_link(file, aside) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => std::fs::copy(file, aside).map(drop),
        linked => linked,
    };
    Ok(hidden().make_in(std::path::absolute(file)?.with_file_name(""), link)?.into_temp_path())
}

/// Windows replaces no file that another program has open.
#[cfg(windows)]
fn check_unused(file: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const RIGHT_TO_DELETE: u32 = 0x1_0000;
    const SHARING_VIOLATION: i32 = 32;
    match File::options().access_mode(RIGHT_TO_DELETE).open(file) {
        Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {
            Err(io::Error::other("another program, such as Excel, has this file open; close it there first"))
        }
        _ => Ok(()),
    }
}

#[cfg(not(windows))]
fn check_unused(_: &Path) -> io::Result<()> {
    Ok(())
}

fn hidden() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".crowdlens-").suffix(".partial");
    builder
}

#[cfg(target_os = "linux")]
mod system {
    use std::os::fd::AsRawFd;

    use rustix::fs::{Advice, AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    const OPEN_FILES: &str = "/proc/self/fd";

    /// `None` where the file system cannot do it.
    pub fn create_nameless(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
        Path::new(OPEN_FILES).exists().then(|| file.into())
    }

    pub fn start_writing(file: &File, from: u64) {
        // Only advice: a failure to write shows on closing.
        let _ = rustix::fs::fadvise(file, from, None, Advice::DontNeed);
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let open_file = format!("{OPEN_FILES}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, open_file, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{File, Path, io};

    pub fn create_nameless(_: &Path) -> Option<File> {
        None
    }

    pub fn start_writing(_: &File, _: u64) {}

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_among_several_files_leaves_the_folder_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["old.csv", "new.csv", "taken"].map(|name| folder.path().join(name));
        std::fs::write(&paths[0], "before").unwrap();
        std::fs::create_dir_all(paths[2].join("inside")).unwrap();
        let outdated = [folder.path().join("outdated.csv")];
        std::fs::write(&outdated[0], "before").unwrap();
        let staged = paths.clone().map(|path| (Staged::beside(&path).unwrap(), path));
        assert!(
            matches!(Staged::place_all(staged.into(), &outdated), Err(Error::File { path, .. }) if path == paths[2])
        );
        assert_eq!(std::fs::read_to_string(&paths[0]).unwrap(), "before");
        assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    }
}
