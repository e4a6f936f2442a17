//! Compiling an ast-grep pattern, which must parse.

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Language as _, Pattern};
use ast_grep_language::SupportLang::{Python, Yaml};
use tree_sitter::Node;

use crate::lang::fragment::readings;
use crate::lang::kinds::{is_bare_list, is_string};
use crate::lang::language::Language;
use crate::lang::limits::MAX_PATTERN_BYTES;
use crate::lang::parse::Source;
use crate::lang::walk::{children, walk};

/// ast-grep recurses over a pattern.
const MAX_PATTERN_DEPTH: usize = 100;

/// The pattern for `written`, if that is one node of `language`.
pub(crate) fn compile(written: &str, language: Language) -> Option<Pattern> {
    let fragment = language.pre_process_pattern(written.trim());
    let mut readings = readings(&fragment, language).into_iter();
    let mut pattern =
        readings.find_map(|(source, start)| read(source, start, &fragment, written))?;
    name_metavariables(&mut pattern.node, &mut 0);
    Some(pattern)
}

/// Whether the template `written` is not empty, and not several statements.
pub(crate) fn is_one_statement(written: &str, language: Language) -> bool {
    let written = written.trim().trim_end_matches(';');
    // A Python body takes all the statements on its line.
    let may_be_several = written.contains('\n') || (written.contains(';') && !language.is(Python));
    let is_one_node = || written.len() <= MAX_PATTERN_BYTES && compile(written, language).is_some();
    !written.is_empty() && (!may_be_several || is_one_node())
}

/// For each line break of the template `written`, whether it is inside a string.
pub(crate) fn breaks_in_strings(written: &str, language: Language) -> Vec<bool> {
    let fragment = language.pre_process_pattern(written);
    let may_have_some = written.contains('\n') && written.len() <= MAX_PATTERN_BYTES;
    let reading = may_have_some.then(|| readings(&fragment, language).into_iter().next());
    let Some((source, start)) = reading.flatten() else { return Vec::new() };
    let mut strings = Vec::new();
    walk(source.tree.root_node(), |node, _| {
        strings.extend(is_string(node).then(|| node.byte_range()));
        !is_string(node)
    });
    let is_inside = |at: usize| {
        let next = strings.partition_point(|string| string.end <= at + 1);
        strings.get(next).is_some_and(|string| string.start <= at)
    };
    fragment.match_indices('\n').map(|(at, _)| is_inside(start + at)).collect()
}

/// Gives `$_` and `$$$` names that no template can spell, so that a match records what they took.
fn name_metavariables(pattern: &mut PatternNode, count: &mut usize) {
    match pattern {
        PatternNode::Internal { children, .. } => {
            children.iter_mut().for_each(|child| name_metavariables(child, count));
        }
        PatternNode::MetaVar { meta_var } => {
            *count += 1;
            match *meta_var {
                MetaVariable::Dropped(named) => {
                    *meta_var = MetaVariable::Capture(count.to_string(), named)
                }
                MetaVariable::Multiple => *meta_var = MetaVariable::MultiCapture(count.to_string()),
                _ => {}
            }
        }
        PatternNode::Terminal { .. } => {}
    }
}

/// Where `$` cannot be in a name, ast-grep spells it as a letter, and then takes a name that really
/// starts with that letter, such as `µA`, for a metavariable.
fn is_written(metavariable: &MetaVariable, written: &str) -> bool {
    match metavariable {
        MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name) => {
            written.contains(&format!("${name}"))
        }
        MetaVariable::Dropped(_) => written.contains("$_"),
        MetaVariable::Multiple => written.contains("$$$"),
    }
}

fn read(source: Source, start: usize, fragment: &str, written: &str) -> Option<Pattern> {
    let (language, root) = (source.language, source.tree.root_node());
    let node = root.descendant_for_byte_range(start, start + fragment.len())?;
    let is_several = node == root || (is_bare_list(language, node) && !language.is(Yaml));
    // C# reads a method that stands alone as a local function, which few patterns mean. Markdown
    // and HTML read any code at all as prose.
    let is_misread = matches!(node.kind(), "local_function_statement" | "inline" | "text");
    if is_several || is_misread || !is_sound(&source) {
        return None;
    }
    let beyond = source.text_of(node).trim().strip_prefix(fragment)?;
    let doc = StrDoc { src: source.text.to_string(), lang: language, tree: source.tree.clone() };
    let document = AstGrep::doc(doc);
    let same = |found: &ast_grep_core::Node<_>| {
        found.range() == node.byte_range() && found.kind_id() == node.kind_id()
    };
    let mut pattern = Pattern::from(document.root().dfs().find(same)?);
    pin_unnamed_text(&mut pattern.node, node, &source, written);
    match (&mut pattern.node, beyond) {
        // Alone, it would match the whole file.
        (PatternNode::MetaVar { .. }, _) => return None,
        (_, "") => {}
        // The frame's semicolon is not the user's, so a match leaves the file's in place.
        (PatternNode::Internal { children, .. }, ";") => drop(children.pop()),
        _ => return None,
    }
    Some(pattern)
}

/// ast-grep compares only a node's children, so `"a"` would match any YAML string, whose only
/// children are its quotes. A string, or a node with text of its own, must match as text, unless it
/// has a metavariable; the result is whether it has.
fn pin_unnamed_text(pattern: &mut PatternNode, node: Node, source: &Source, written: &str) -> bool {
    let as_text = || PatternNode::Terminal {
        text: source.text_of(node).to_owned(),
        is_named: true,
        kind_id: node.kind_id(),
    };
    if matches!(pattern, PatternNode::MetaVar { meta_var } if !is_written(meta_var, written)) {
        *pattern = as_text();
    }
    let PatternNode::Internal { children: parts, .. } = pattern else {
        return matches!(pattern, PatternNode::MetaVar { .. });
    };
    let ink = |node: Node| {
        source.text_of(node).bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
    };
    let (mut has_metavariable, mut in_children) = (false, 0);
    for (part, child) in
        parts.iter_mut().zip(children(node).into_iter().filter(|child| !child.is_missing()))
    {
        has_metavariable |= pin_unnamed_text(part, child, source, written);
        in_children += ink(child);
    }
    if !has_metavariable && (is_string(node) || in_children < ink(node)) {
        *pattern = as_text();
    }
    has_metavariable
}

/// Whether the only errors are metavariables, which stand where the grammar may allow no name.
fn is_sound(source: &Source) -> bool {
    let is_metavariable =
        |node: Node| source.language.extract_meta_var(source.text_of(node)).is_some();
    let mut sound = true;
    walk(source.tree.root_node(), |node, depth| {
        if is_metavariable(node) {
            return false;
        }
        sound &= depth <= MAX_PATTERN_DEPTH && !node.is_error() && !node.is_missing();
        sound
    });
    sound
}

/// Whether `text` has every name and literal that a match of `pattern` has.
pub(crate) fn may_match(pattern: &PatternNode, text: &str) -> bool {
    match pattern {
        PatternNode::Terminal { text: literal, is_named: true, .. } => text.contains(literal),
        PatternNode::Internal { children, .. } => {
            children.iter().all(|child| may_match(child, text))
        }
        PatternNode::Terminal { .. } | PatternNode::MetaVar { .. } => true,
    }
}

/// Whether the template `written` is `pattern` with other names, so that all binds as before.
pub(crate) fn only_renames(pattern: &Pattern, written: &str, language: Language) -> bool {
    fn is_like(old: &PatternNode, new: &PatternNode) -> bool {
        use PatternNode::*;
        match (old, new) {
            (MetaVar { meta_var: old }, MetaVar { meta_var: new }) => old == new,
            (Internal { kind_id, children }, Internal { kind_id: kind, children: new }) => {
                let pairs = || children.iter().zip(new);
                kind_id == kind
                    && children.len() == new.len()
                    && pairs().all(|(a, b)| is_like(a, b))
            }
            (Terminal { kind_id, text, .. }, Terminal { kind_id: kind, text: new, .. }) => {
                let is_name = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_');
                kind_id == kind && (text == new || (is_name(text) && is_name(new)))
            }
            _ => false,
        }
    }
    let template = (written.len() <= MAX_PATTERN_BYTES).then(|| compile(written, language));
    template.flatten().is_some_and(|template| is_like(&pattern.node, &template.node))
}
