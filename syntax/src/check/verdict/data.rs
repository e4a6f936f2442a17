//! JSON and its dialects, TOML and YAML.

use std::path::Path;

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::de::IgnoredAny;

use super::fault::Fault;
use crate::lang::limits::Unparsed;

/// What a JSON file may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Json {
    Strict,
    /// Also comments and trailing commas.
    Commented,
    Five,
    /// A strict value on each line.
    Lines,
}

/// How the names start of the `.json` files whose tools take comments.
const COMMENTED_NAMES: &[&str] = &[
    ".babelrc",
    ".devcontainer",
    ".eslintrc",
    ".jscsrc",
    ".jshintrc",
    ".markdownlint",
    ".mocharc",
    ".oxlintrc",
    ".swcrc",
    "api-extractor",
    "appsettings",
    "babel.config",
    "cspell",
    "deno.",
    "devcontainer",
    "jsconfig",
    "keybindings",
    "language-configuration",
    "launchSettings",
    "nx.",
    "pyrightconfig",
    "rush.",
    "tsconfig",
    "tsdoc",
    "tslint",
    "turbo.",
    "typedoc",
    "wrangler",
];

/// The folders of editors whose settings take comments.
const COMMENTED_FOLDERS: &[&str] = &[".devcontainer", ".vscode", ".zed"];

impl Json {
    /// The dialect that a file's name allows.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        let takes_comments = || {
            COMMENTED_NAMES.iter().any(|start| name.starts_with(start))
                || name.ends_with("tsconfig.json")
                || COMMENTED_FOLDERS.iter().any(|&known| folder == known)
        };
        match name.rsplit_once('.')?.1 {
            "json" if takes_comments() => Some(Self::Commented),
            "json" | "ipynb" | "geojson" | "webmanifest" => Some(Self::Strict),
            "jsonc" | "code-workspace" | "code-snippets" => Some(Self::Commented),
            "json5" => Some(Self::Five),
            "jsonl" | "ndjson" => Some(Self::Lines),
            _ => None,
        }
    }
}

pub(crate) fn json(text: &str, dialect: Json) -> Result<Option<Fault>, Unparsed> {
    match dialect {
        // A new file often starts out empty.
        _ if text.trim().is_empty() => Ok(None),
        Json::Strict => Ok(strict_json(text, 0)),
        Json::Lines => {
            let lines = line_starts(text).zip(text.lines());
            Ok(lines
                .filter(|(_, line)| !line.trim().is_empty())
                .find_map(|(start, line)| strict_json(line, start)))
        }
        Json::Commented | Json::Five => loose_json(text, dialect == Json::Five),
    }
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1))
}

/// `text` starts at byte `offset` of its file.
fn strict_json(text: &str, offset: usize) -> Option<Fault> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let line = line_starts(text).nth(error.line().saturating_sub(1)).unwrap_or(text.len());
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(words, _)| words);
    Some(Fault::new(offset + (line + error.column()).saturating_sub(1), message))
}

fn loose_json(text: &str, is_json5: bool) -> Result<Option<Fault>, Unparsed> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_missing_commas: false,
        allow_loose_object_property_names: is_json5,
        allow_single_quoted_strings: is_json5,
        allow_hexadecimal_numbers: is_json5,
        allow_unary_plus_numbers: is_json5,
        allow_bare_decimal_point_numbers: is_json5,
        allow_non_finite_numbers: is_json5,
        allow_extended_string_escapes: is_json5,
    };
    match parse_to_ast(text, &CollectOptions::default(), &options) {
        Ok(_) => Ok(None),
        Err(error) if matches!(error.kind(), ParseErrorKind::NestingDepthExceeded) => {
            Err(Unparsed::Deep)
        }
        Err(error) => Ok(Some(Fault::new(error.range().start, error.kind()))),
    }
}

pub(crate) fn toml(text: &str) -> Result<Option<Fault>, Unparsed> {
    let Err(error) = toml::de::DeTable::parse(text) else { return Ok(None) };
    unless_too_deep(Fault::new(error.span().map_or(0, |span| span.start), error.message()))
}

pub(crate) fn yaml(text: &str) -> Result<Option<Fault>, Unparsed> {
    let Some(error) = saphyr_parser::Parser::new_from_str(text).find_map(Result::err) else {
        return Ok(None);
    };
    // Most tools read YAML as libyaml does, which minds indentation less inside brackets and quotes.
    // Its parser does not look up aliases.
    if !error.info().contains("anchor") && !error.info().contains("recurs") && libyaml_accepts(text)
    {
        return Ok(None);
    }
    let line = line_starts(text).nth(error.marker().line().saturating_sub(1));
    unless_too_deep(Fault::new(line.unwrap_or(text.len()), error.info()))
}

fn libyaml_accepts(text: &str) -> bool {
    let text = safe_for_libyaml(text);
    let (mut parser, mut bytes) = (libyaml_safer::Parser::new(), text.as_bytes());
    parser.set_input_string(&mut bytes);
    parser.all(|event| event.is_ok())
}

/// libyaml-safer panics at a comma directly after a tag, and at the end of a text inside a block
/// scalar's line or an escape. So this puts a space after whatever may be a tag, and ends the line.
fn safe_for_libyaml(text: &str) -> String {
    let may_end_in_tag = |part: &str| {
        part.ends_with('>') || part.trim_end_matches(|c| !"!< \n".contains(c)).ends_with('!')
    };
    let parts =
        text.split(',').flat_map(|part| [part, if may_end_in_tag(part) { " ," } else { "," }]);
    let mut safe: String = parts.collect();
    safe.pop();
    safe + "\n"
}

/// The TOML and YAML parsers report their own limit on nesting as they do an error in the text.
fn unless_too_deep(fault: Fault) -> Result<Option<Fault>, Unparsed> {
    if fault.message.contains("recurs") { Err(Unparsed::Deep) } else { Ok(Some(fault)) }
}
