//! Where an item is among the rows that replace it, which may put other code first.

use ast_grep_language::SupportLang::{C, Cpp};
use hledit_core::Rows;

use crate::lang::fragment::readings;
use crate::lang::language::Language;
use crate::lang::lines::fills_lines;
use crate::lang::lines::indent_of;
use crate::structure::attached::{Attachments, pieces};
use crate::structure::strings::string_lines;

/// The index of the row at which the item whose first line was `line` starts, with what the rows
/// attach to it. It is 0 unless the item is there by name, below other code.
pub(crate) fn resent_at(line: &str, rows: &Rows, language: Language) -> usize {
    below_other_code(line, &rows.iter().collect::<Vec<_>>(), language).unwrap_or(0)
}

fn below_other_code(line: &str, rows: &[&str], language: Language) -> Option<usize> {
    let name = name_in(line, language)?;
    let is_written = |&index: &usize| !rows[index].trim().is_empty();
    let margin = indent_of(rows[(0..rows.len()).find(is_written)?]);
    let is_alike = |&index: &usize| {
        indent_of(rows[index]) == margin && name_in(rows[index], language) == Some(name)
    };
    (1..rows.len()).find(is_alike)?;

    let (source, start) = readings(&rows.join("\n"), language).into_iter().next()?;
    let offset = source.text[..start].matches('\n').count();
    let mut is_code = vec![true; rows.len()];
    let strings = string_lines(source.tree.root_node(), language, &source.text);
    let pieces = pieces(&source).0.into_iter().filter(|it| fills_lines(&source.text, &it.bytes));
    for line in pieces.map(|piece| piece.lines).chain(strings).flatten() {
        if let Some(row) = line.checked_sub(offset).and_then(|index| is_code.get_mut(index)) {
            *row = false;
        }
    }
    let mut code = (0..rows.len()).filter(|&index| is_code[index]).filter(is_written);
    code.next().filter(|first| !is_alike(first))?;
    Attachments::new(&source).first_line(offset + code.find(is_alike)?).checked_sub(offset)
}

/// What tells the item that starts on `line` from others: the word before its parameters, or else
/// all that is before its body or value.
fn name_in(line: &str, language: Language) -> Option<&str> {
    let line = line.trim();
    // These brackets come before the name.
    let inside = ["func (", "pub("].iter().find_map(|start| line.strip_prefix(start));
    let line = inside.and_then(|rest| rest.split_once(')')).map_or(line, |(_, rest)| rest);
    let Some(end) = line.find(['(', '{', '=', ':']) else {
        // In C that may be a return type alone.
        return (!language.is(C) && !language.is(Cpp)).then_some(line);
    };
    let head = line[..end].trim();
    let is_name = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || c == '_');
    let called = head.rsplit(' ').next().filter(is_name).filter(|_| line[end..].starts_with('('));
    Some(called.unwrap_or(head)).filter(|name| !name.is_empty())
}
