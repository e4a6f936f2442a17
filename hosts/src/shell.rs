//! Finding the patches that a shell command gives to `apply_patch`.

use std::path::PathBuf;

/// The here-documents that `command` feeds to `apply_patch`, joined, and the folder that it has
/// changed to by then. `None` if there are none, or if only running the command would tell.
pub(crate) fn patches(command: &str) -> Option<(String, PathBuf)> {
    if !command.contains("*** Begin Patch") {
        return None;
    }
    let (mut found, mut folder) = (None::<(String, PathBuf)>, Some(PathBuf::new()));
    let mut lines = command.lines();
    while let Some(line) = lines.next() {
        let (head, redirection) = line.split_once("<<").map_or((line, None), |(a, b)| (a, Some(b)));
        let mut words = Vec::new();
        for simple in head.split([';', '&', '|']) {
            // A quote that is left open may hide anything that follows.
            words = shlex::split(simple)?;
            let moves = |word: &String| {
                ["cd", "pushd", "popd"].contains(&word.trim_start_matches(['(', '{']))
            };
            match &words[..] {
                [cd, to] if cd == "cd" && !to.contains(['$', '`', '~', '*', ')']) && to != "-" => {
                    folder = folder.map(|folder| folder.join(to));
                }
                _ if words.iter().any(moves) => folder = None,
                _ => {}
            }
        }
        let Some(redirection) = redirection.filter(|it| !it.starts_with('<')) else { continue };
        let rest = redirection.trim_start_matches(['-', ' ']);
        let (marker, rest) =
            rest.split_at(rest.find([' ', ';', '&', '|', '>']).unwrap_or(rest.len()));
        let end = marker.replace(['\'', '"', '\\'], "");
        let strip = |line| {
            if redirection.starts_with('-') { str::trim_start_matches(line, '\t') } else { line }
        };
        let body = lines.by_ref().map(strip).take_while(|line| *line != end);
        let body = String::from_iter(body.flat_map(|line| [line, "\n"]));
        let is_piped = words == ["cat"] && rest.split_whitespace().take(2).eq(["|", "apply_patch"]);
        if words == ["apply_patch"] || is_piped {
            let is_literal = marker != end || !body.contains(['$', '`', '\\']);
            let here = folder.clone().filter(|_| is_literal)?;
            let (text, first) = found.get_or_insert((String::new(), here.clone()));
            (*first == here).then(|| text.push_str(&body))?;
        }
        if rest.split([' ', ';', '&']).any(|word| word == "cd") {
            folder = None;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    const PATCH: &str = "*** Begin Patch\n*** Add File: a\n+$1\n*** End Patch\n";

    fn found(command: &str) -> Option<(usize, String)> {
        let (text, folder) = super::patches(&command.replace("PATCH\n", PATCH))?;
        assert_eq!(text.replace(PATCH, ""), "");
        Some((text.len() / PATCH.len(), folder.to_str()?.replace('\\', "/")))
    }

    #[test]
    fn finds_patches_and_their_folder() {
        for (command, count, folder) in [
            ("ls; apply_patch <<'E'\nPATCH\nE\nmake", 1, ""),
            ("cd a && cd 'b c' && apply_patch << \"E\" && make\nPATCH\nE", 1, "a/b c"),
            ("cat <<'E' | apply_patch\nPATCH\nE\napply_patch <<-\\F\nPATCH\n\tF\ncd $X", 2, ""),
        ] {
            assert_eq!(found(command), Some((count, folder.into())), "{command}");
        }
    }

    #[test]
    fn gives_up_on_what_only_the_shell_knows() {
        for command in [
            "apply_patch <<E\nPATCH\nE",
            "cd $X && apply_patch <<'E'\nPATCH\nE",
            "(cd a; apply_patch <<'E'\nPATCH\nE\n)",
            "apply_patch <<'E'\nPATCH\nE\ncd a\napply_patch <<'E'\nPATCH\nE",
            "cat >run.sh <<'O'\napply_patch <<'E'\nPATCH\nE\nO",
            "ssh far \"\napply_patch <<'E'\nPATCH\nE\n\"",
            "hledit apply-patch <<'E'\nPATCH\nE",
        ] {
            assert_eq!(found(command), None, "{command}");
        }
    }
}
