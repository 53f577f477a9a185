//! The names that files can have. Windows allows the fewest.

use std::io;
use std::path::Path;

const LONGEST: usize = 60;

fn is_forbidden(character: char) -> bool {
    character.is_control() || r#"/\:*?"<>|"#.contains(character)
}

/// Windows takes these for devices, whatever ending follows.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    )
}

/// As much of `title` as every system takes in a file's name.
pub fn file_name(title: &str) -> String {
    let words = title.split(|character| character == ' ' || is_forbidden(character));
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    let name = String::from_iter(name.chars().take(LONGEST)).trim_matches([' ', '.']).to_owned();
    if is_device(&name) { format!("({name})") } else { name }
}

/// Windows would write such a file to a device, or hide it inside another.
pub fn check_file_name(path: &Path) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match name.chars().find(|character| is_forbidden(*character)) {
        _ if !cfg!(windows) => Ok(()),
        Some(character) => Err(format!("Windows allows no {character:?} in a file's name")),
        None if is_device(&name) => Err("Windows keeps this name for a device".to_owned()),
        None => Ok(()),
    }
    .map_err(|why| io::Error::new(io::ErrorKind::InvalidFilename, format!("{why}; choose another name")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_becomes_a_name_that_windows_allows() {
        let names = ["Spend > 5: \"VIP\"?", "老客户/回购.", "con", "Aux.old", "COM1", "Comma"].map(file_name);
        assert_eq!(names, ["Spend 5 VIP", "老客户 回购", "(con)", "(Aux.old)", "(COM1)", "Comma"]);
    }
}
