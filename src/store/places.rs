//! Finds the files and folders that a project remembers, once it has been moved or copied.
//!
//! They are looked for in the same place relative to the project. Where the project has moved alone, they stay.

use std::path::{Component, Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{Library, Manifest};

/// A record that holds paths.
pub trait Placed: Clone + Serialize + DeserializeOwned {
    fn home(&mut self) -> &mut Option<PathBuf>;

    /// In groups that move together.
    fn paths(&mut self) -> Vec<Vec<&mut PathBuf>>;

    fn move_to(&mut self, home: &Path) {
        if !cfg!(windows) {
            self.home().iter_mut().for_each(turn_backslashes);
            self.paths().into_iter().flatten().for_each(turn_backslashes);
        }
        match self.home().replace(home.to_owned()) {
            Some(old) if old == home => {}
            Some(old) => self.paths().into_iter().for_each(|group| follow(group, &old, home)),
            None => self.paths().into_iter().flatten().for_each(|path| *path = home.join(&*path)),
        }
    }
}

impl Placed for Manifest {
    fn home(&mut self) -> &mut Option<PathBuf> {
        &mut self.home
    }

    fn paths(&mut self) -> Vec<Vec<&mut PathBuf>> {
        let recipes = self.tables.iter_mut().map(|table| &mut table.recipe);
        let groups = recipes.map(|recipe| {
            let files =
                recipe.imports.iter_mut().flat_map(|import| &mut import.files).chain(&mut recipe.copies);
            files.filter_map(|file| file.path.as_mut()).chain(&mut recipe.folder).collect()
        });
        groups.collect()
    }
}

impl Placed for Library {
    fn home(&mut self) -> &mut Option<PathBuf> {
        &mut self.home
    }

    fn paths(&mut self) -> Vec<Vec<&mut PathBuf>> {
        let lists = self.crowds.iter_mut().filter_map(|crowd| match &mut crowd.definition {
            crate::model::Definition::List(list) => list.file.as_mut(),
            crate::model::Definition::Rule(_) => None,
        });
        let lists = lists.chain(self.campaigns.saved.iter_mut().map(|saved| &mut saved.folder));
        lists
            .chain(self.campaigns.written.iter_mut().map(|file| &mut file.path))
            .chain(self.boards.iter_mut().filter_map(|board| Some(&mut board.output.as_mut()?.folder)))
            .map(|path| vec![path])
            .collect()
    }
}

/// Other systems would take a path from Windows for one long name. Windows reads forward slashes too.
fn turn_backslashes(path: &mut PathBuf) {
    let text = path.to_string_lossy();
    if matches!(text.as_bytes(), [_, b':', b'\\' | b'/', ..] | [b'\\', b'\\', ..]) {
        *path = text.replace('\\', "/").into();
    }
}

/// The folder of a project's file, spelled the same however the file was named.
pub fn home_of(absolute: &Path) -> PathBuf {
    let mut home = PathBuf::new();
    for part in absolute.parent().unwrap_or(absolute).components() {
        if part == Component::ParentDir { _ = home.pop() } else { home.push(part) }
    }
    home
}

fn follow(group: Vec<&mut PathBuf>, old: &Path, new: &Path) {
    let moved = |path: &Path| {
        old.ancestors()
            .zip(new.ancestors())
            .find_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?)))
    };
    // The project's own folder is there wherever the project goes, and proves nothing.
    let telling = || group.iter().filter(|path| !old.starts_with(path));
    let is_there = telling().any(|path| moved(path).is_some_and(|moved| moved.exists()));
    let was_inside = group.iter().all(|path| path.starts_with(old));
    if is_there || (was_inside && !telling().any(|path| path.exists())) {
        for path in group {
            *path = moved(path).unwrap_or_else(|| path.clone());
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::model::export::SavedExport;

    #[test]
    fn folders_follow_a_project_from_windows() {
        for old in [r"C:\Users\王 芳\shop", r"\\server\team\shop"] {
            let mut library = Library { home: Some(old.into()), ..Library::default() };
            let saved = |folder: String| SavedExport { folder: folder.into(), ..SavedExport::default() };
            library.campaigns.saved = vec![saved(format!(r"{old}\lists\")), saved(r"D:\far".to_owned())];
            library.move_to(Path::new("/srv/shop"));
            let folders = Vec::from_iter(library.campaigns.saved.iter().map(|saved| &saved.folder));
            assert_eq!(folders, [Path::new("/srv/shop/lists"), Path::new("D:/far")]);
        }
    }
}
