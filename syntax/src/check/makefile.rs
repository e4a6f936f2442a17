//! Lines of a Makefile's recipe that start with spaces.

use std::path::Path;

use hledit_core::Rewrite;

const CONDITIONS: [&str; 4] = ["ifdef", "ifeq", "ifndef", "ifneq"];
const DIRECTIVES: [&str; 11] = [
    "-include", "export", "include", "load", "override", "private", "sinclude", "undefine",
    "unexport", "vpath", "define",
];

pub(crate) fn is_makefile(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    matches!(name, "Makefile" | "makefile" | "GNUmakefile" | "Makefile.am" | "Makefile.in")
        || extension == "mk"
}

/// The index of the first line that `rewrite` wrote in a recipe with spaces in place of the tab.
pub(crate) fn spaced_recipe(rewrite: &Rewrite) -> Option<usize> {
    let hunks = rewrite.hunks();
    let is_written = |index| {
        let next = hunks.partition_point(|hunk| hunk.new_lines.end <= index);
        hunks.get(next).is_some_and(|hunk| hunk.new_lines.contains(&index))
    };
    let (mut in_rule, mut goes_on) = (false, false);
    let (mut defines, mut conditions) = (0_usize, 0_usize);
    // A written line with spaces that make can read, and that so ended a rule.
    let mut cut_short = None;
    for (index, line) in rewrite.lines_from(0).enumerate() {
        let is_continuation = std::mem::replace(&mut goes_on, line.ends_with('\\'));
        let code = line.split('#').next().unwrap_or_default().trim();
        let first = code.split([' ', '\t', '(']).next().unwrap_or_default();
        if is_continuation || code.is_empty() || (in_rule && line.starts_with('\t')) {
            continue;
        }
        let above = cut_short.take();
        match first {
            _ if first.starts_with(".RECIPEPREFIX") => return None,
            "endef" => defines = defines.saturating_sub(1),
            _ if code.split_whitespace().take(2).any(|word| word == "define") => {
                (defines, in_rule) = (defines + 1, false);
            }
            _ if defines > 0 => {}
            _ if CONDITIONS.contains(&first) => conditions += 1,
            "else" => {}
            "endif" => conditions = conditions.saturating_sub(1),
            _ if in_rule && line.starts_with(' ') && is_command(code, conditions > 0) => {
                if is_written(index) {
                    return Some(index);
                }
            }
            _ if above.is_some() && line.starts_with('\t') && is_command(code, true) => {
                return above;
            }
            _ => {
                let ends_rule = in_rule && is_written(index);
                in_rule = !DIRECTIVES.contains(&first) && is_rule(code);
                if line.starts_with(' ') && !in_rule {
                    cut_short = above.or(ends_rule.then_some(index));
                }
            }
        }
    }
    None
}

fn is_rule(code: &str) -> bool {
    let (targets, rest) = code.split_once(':').unwrap_or(("=", ""));
    !targets.contains('=') && !rest.trim_start_matches(':').starts_with('=')
}

/// Whether an indented line is meant for the shell. Inside a conditional, make's own lines are
/// often indented too, so whatever make could read is taken for one of those.
fn is_command(code: &str, in_conditional: bool) -> bool {
    let mut words = code.split_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_function = ["$(call", "$(error", "$(eval", "$(foreach", "$(if", "$(info", "$(warning"]
        .contains(&first);
    let assigns = |word: &str| word.trim_start_matches([':', '+', '?', '!']).starts_with('=');
    let is_for_make = DIRECTIVES.contains(&first)
        || is_function
        || first.ends_with([':', '='])
        || assigns(second)
        || second == ":"
        || (first.contains('=') && second.is_empty())
        || (in_conditional && code.contains([':', '=']) && !code.starts_with('@'));
    !is_for_make
}
