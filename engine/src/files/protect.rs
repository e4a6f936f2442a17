//! Protected paths: version stores, agent hosts' settings, secrets, and what the user adds.
//!
//! Names are compared in any letter case, since many file systems take `.GIT` for `.git`.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::diagnostic::Protection;
use crate::files::small_file;

const VERSION_STORES: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

/// What git looks for to tell that a folder is a repository.
pub(crate) const REPOSITORY_PARTS: [&str; 3] = ["HEAD", "objects", "refs"];

/// The files and folders in which a project sets a host's permissions, hooks and servers.
const HOST_SETTINGS: [&str; 8] = [
    ".claude",
    ".codex",
    ".gemini",
    ".mcp.json",
    ".opencode",
    ".pi",
    "opencode.json",
    "opencode.jsonc",
];

const EXAMPLE_WORDS: [&str; 6] = ["example", "examples", "sample", "template", "tmpl", "dist"];
const KEY_EXTENSIONS: [&str; 8] = ["pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore"];
const SSH_KEYS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const KEY_HEAD_BYTES: usize = 512;

/// Which of the defaults hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Defaults {
    /// For a file that a shell user names.
    None,
    /// For a confined call that reads.
    Secrets,
    /// For an unconfined patch.
    VersionStores,
    /// For a confined call that writes.
    All,
}

/// The user's additions to the protected paths, and exceptions from them.
pub(crate) struct DenyList(Gitignore);

impl DenyList {
    pub fn new(root: &Path, patterns: &[String]) -> Result<Self, ignore::Error> {
        if patterns.is_empty() {
            return Ok(Self(Gitignore::empty()));
        }
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for written in patterns {
            let (bang, glob) = written.split_at(usize::from(written.starts_with('!')));
            let line = format!("{bang}{}", folded(anchored(glob, root).as_ref()));
            // A rule's source is the pattern as written, for the refusal to quote.
            builder.add_line(Some(written.into()), &line)?;
        }
        builder.build().map(Self)
    }

    pub fn has_exceptions(&self) -> bool {
        self.0.num_whitelists() > 0
    }

    /// Whether `bytes`, which `path` once held, are a secret that no exception lifts.
    pub fn was_secret(&self, (root, path): (&Path, &Path), bytes: &[u8]) -> bool {
        holds_secrets(path, || is_private_key(bytes))
            && !self.0.matched(&*folded(relative(root, path).as_ref()), false).is_whitelist()
    }

    /// What protects `path`. `exists` tells whether a path is there, or is about to be.
    ///
    /// An exception lifts a rule for what it matches, and for a folder above that only if it spells
    /// out the folder's name: `!.git/config` lifts `.git`, and `!config` does not.
    pub fn protection(
        &self,
        (root, path): (&Path, &Path),
        is_folder: bool,
        defaults: Defaults,
        exists: &dyn Fn(&Path) -> bool,
    ) -> Option<Protection> {
        if self.0.is_empty() && defaults == Defaults::None {
            return None;
        }
        let mut exceptions = Vec::new();
        for entry in up_to(root, path) {
            let is_folder = is_folder || entry != path;
            let name = entry.file_name().unwrap_or_default();
            let rule = match self.0.is_empty() || entry == root {
                true => Match::None,
                false => self.0.matched(&*folded(relative(root, entry).as_ref()), is_folder),
            };
            let pattern = || globset::escape(&name.to_string_lossy());
            let protection = match rule {
                Match::Whitelist(rule) => {
                    exceptions.push(rule.original());
                    continue;
                }
                Match::Ignore(rule) => Protection::Listed(rule.from()?.to_string_lossy().into()),
                _ if defaults.has(Defaults::VersionStores)
                    && holds_history(entry, path, exists) =>
                {
                    Protection::VersionStore(if entry == root { "**".into() } else { pattern() })
                }
                _ if defaults == Defaults::All && entry != root && is_host_entry(entry, path) => {
                    Protection::HostSettings(pattern())
                }
                _ if defaults.has(Defaults::Secrets) && !is_folder && is_secret(entry) => {
                    Protection::Secret(pattern())
                }
                _ => continue,
            };
            let spells_out = |rule: &&str| {
                rule[1..]
                    .split('/')
                    .any(|part| part == folded(name) || part == "**" && entry == root)
            };
            if !exceptions.iter().any(spells_out) {
                return Some(protection);
            }
        }
        None
    }
}

impl Defaults {
    fn has(self, some: Self) -> bool {
        self == some || self == Self::All
    }
}

/// Whether the file at a resolved `path` holds secrets.
pub(crate) fn is_secret(path: &Path) -> bool {
    holds_secrets(path, || {
        is_private_key(&small_file::head(path, KEY_HEAD_BYTES as u64).unwrap_or_default())
    })
}

/// Whether a file is `.env`, `.env.*` but for examples, or a private key. Keys go by any name, so
/// `is_key` is asked of a file whose name suits one.
fn holds_secrets(path: &Path, is_key: impl FnOnce() -> bool) -> bool {
    let name = folded(path.file_name().unwrap_or_default());
    if let Some(rest) = name.strip_prefix(".env").filter(|it| it.is_empty() || it.starts_with('.'))
    {
        return !rest.split(['.', '-', '_']).any(|word| EXAMPLE_WORDS.contains(&word));
    }
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    let is_known = match extension {
        Some(extension) => KEY_EXTENSIONS.contains(&extension),
        None => SSH_KEYS.iter().any(|key| name.starts_with(key)),
    };
    let suits_a_key = extension.is_none_or(|it| matches!(it, "asc" | "bak" | "old" | "txt"))
        || ["key", "id_", "priv", "secret"].iter().any(|word| name.contains(word));
    is_known || suits_a_key && is_key()
}

/// Whether `bytes` start with a private key, or with another PEM block and then one, as OpenSSL
/// writes a curve's parameters before its key.
fn is_private_key(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(KEY_HEAD_BYTES)]);
    let head = head.trim_start_matches('\u{feff}').trim_start();
    let begins = |line: &str| line.starts_with("-----BEGIN ") || line.starts_with("---- BEGIN ");
    head.starts_with("PuTTY-User-Key-File-")
        || begins(head) && head.lines().any(|line| begins(line) && line.contains("PRIVATE KEY"))
}

/// Whether `name` is `.git` or the like.
pub(crate) fn names_version_store(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") && VERSION_STORES.contains(&&*folded(name))
}

/// Whether a resolved `path` is a version store, or lies in one that is not above `root`.
pub(crate) fn is_in_version_store(root: &Path, path: &Path) -> bool {
    up_to(root, path).any(|entry| holds_history(entry, path, &Path::exists))
}

/// Whether `entry` is a version store, with `path` as part of it. Working trees are often kept inside
/// a bare repository, and are no part of it.
fn holds_history(entry: &Path, path: &Path, exists: &dyn Fn(&Path) -> bool) -> bool {
    let is_bare = || REPOSITORY_PARTS.iter().all(|part| exists(&entry.join(part)));
    let mut between = path.ancestors().take_while(|below| *below != entry);
    entry.file_name().is_some_and(names_version_store)
        || is_bare() && !between.any(|folder| folder.join(".git").exists())
}

/// Whether `entry` holds a host's settings, with `path` as part of them.
fn is_host_entry(entry: &Path, path: &Path) -> bool {
    let name = folded(entry.file_name().unwrap_or_default());
    let below = path.strip_prefix(entry).ok().and_then(|rest| rest.iter().next());
    let is_working_tree = name == ".claude" && below.is_some_and(|it| folded(it) == "worktrees");
    HOST_SETTINGS.contains(&&*name) && !is_working_tree
}

/// `path` and the folders above it, as far as `root` if that is one of them.
fn up_to<'p>(root: &Path, path: &'p Path) -> impl Iterator<Item = &'p Path> {
    let count = path.strip_prefix(root).map_or(usize::MAX, |inside| inside.iter().count() + 1);
    path.ancestors().take(count)
}

/// `path` from `root` if it is inside, else from the top.
pub(crate) fn relative(root: &Path, path: &Path) -> PathBuf {
    let parts = path.strip_prefix(root).unwrap_or(path).components();
    parts.filter(|part| matches!(part, Component::Normal(_))).collect()
}

/// `glob` with `/a` for `./a` and for the absolute path of `a`. In `.gitignore` syntax, those two
/// would match nothing.
pub(super) fn anchored<'g>(glob: &'g str, root: &Path) -> &'g str {
    let rest = root.to_str().and_then(|it| glob.strip_prefix(it)).or(glob.strip_prefix('.'));
    rest.filter(|rest| rest.starts_with('/')).unwrap_or(glob)
}

/// Going through capitals also turns the long s into `s`, as case-blind file systems do.
fn folded(name: &OsStr) -> Cow<'_, str> {
    match name.to_string_lossy() {
        name if name.bytes().all(|it| it.is_ascii() && !it.is_ascii_uppercase()) => name,
        name => name.to_uppercase().chars().flat_map(char::to_lowercase).collect(),
    }
}
