//! Tells the folders that a cloud service copies, by their names.

use std::path::Path;

/// How each service's folder begins, in lower case.
const SERVICES: [(&str, &str); 9] = [
    ("onedrive", "OneDrive"),
    ("dropbox", "Dropbox"),
    ("google drive", "Google Drive"),
    ("googledrive", "Google Drive"),
    ("my drive", "Google Drive"),
    ("icloud", "iCloud"),
    ("mobile documents", "iCloud"),
    ("nextcloud", "Nextcloud"),
    ("cloudstorage", "a cloud service"),
];

/// What it means to keep a project at `path`, if its folder is synced.
pub fn sync_warning(path: &Path) -> Option<String> {
    let folder = std::path::absolute(path).ok()?.parent()?.to_owned();
    let service = |name: &std::ffi::OsStr| {
        let name = name.to_string_lossy().to_lowercase();
        SERVICES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, service)| *service)
    };
    // iCloud takes these two over without renaming them.
    let mut in_place = [dirs::document_dir(), dirs::desktop_dir()].into_iter().flatten();
    let is_in_icloud = cfg!(target_os = "macos") && in_place.any(|own| folder.starts_with(own));
    let service = folder.iter().rev().find_map(service).or(is_in_icloud.then_some("iCloud"))?;
    Some(format!(
        "This folder looks synced by {service}. The project's customer data will be copied to its servers, \
        and its version history will keep users after you forget them here."
    ))
}
