//! A project's customer data stays with its owner.

use crate::program::{PROJECT, Shop};

#[cfg(unix)]
#[test]
fn projects_and_their_copies_are_for_their_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let shop = Shop::imported();
    shop.json("copy backup.crowdlens");
    for name in [PROJECT, "backup.crowdlens"] {
        assert_eq!(shop.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}

#[test]
fn saving_into_a_synced_folder_says_what_that_means() {
    let shop = Shop::imported();
    for (folder, warns) in [("OneDrive - Shop", true), ("Backups", false)] {
        std::fs::create_dir(shop.path(folder)).unwrap();
        let output = shop.command(&format!("copy '{folder}/{PROJECT}'")).output().unwrap();
        assert!(output.status.success());
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("synced by OneDrive"), warns);
    }
}
