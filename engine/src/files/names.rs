//! Names that a new file should not have.

use std::ffi::OsStr;

use unicode_normalization::UnicodeNormalization;

/// `name` with no spaces of any kind, in one Unicode form. Models add spaces between Latin and
/// Chinese letters, and type a plain one for the narrow space in the name of a screenshot.
pub(crate) fn without_spaces(name: &str) -> String {
    name.nfd().filter(|c| !c.is_whitespace()).collect()
}

/// Whether Windows takes `name` for a device, a stream or another name. hledit's own `\\?\` paths
/// could make such a file, which other programs could then neither open nor delete.
pub(crate) fn is_reserved_on_windows(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ');
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|it| it.chars().count() == 1 && "123456789¹²³".contains(it))
        || name.ends_with(['.', ' '])
        || name.contains(|c| c < ' ' || "<>:\"|?*".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_reserves_devices_streams_and_names_that_it_would_trim() {
        for name in ["nul", "Aux.tar.gz", "con .txt", "COM1", "lpt².c", ".git.", "a ", "a:b", "a?"]
        {
            assert!(is_reserved_on_windows(name.as_ref()), "{name}");
        }
        for name in ["null", "console.c", "com", "com10", "a.nul", ".con", "a b"] {
            assert!(!is_reserved_on_windows(name.as_ref()), "{name}");
        }
    }
}
