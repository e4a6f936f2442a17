//! Rust, as rust-analyzer's parser reads it. No tree is built.

use ra_ap_parser::{Edition, LexedStr, Step, StrStep, TopEntryPoint};

use super::fault::{Fault, in_every_mode};

/// The first error of `text`, unless it is valid in some edition.
pub(crate) fn fault(text: &str, look: impl Fn(&LexedStr)) -> Option<Fault> {
    // To the language's grammar the inside of `#[cfg(…)]` is any tokens, as in other attributes.
    // This parser has rules of its own for it, which know it by name.
    let text = &text.replace("cfg", "any");
    // 2018 reads less than 2021, and 2024 has only one more keyword.
    let editions = [Edition::Edition2021, Edition::Edition2024, Edition::Edition2015];
    let as_items = editions.map(|edition| (edition, TopEntryPoint::SourceFile));
    // `include!` takes a file that is one expression.
    let as_expression = (Edition::Edition2021, TopEntryPoint::Expr);
    let is_bracketed = || text.trim_end().ends_with([']', '}', ')']) && starts_with_bracket(text);
    let modes = as_items.into_iter().chain(is_bracketed().then_some(as_expression));
    in_every_mode(modes, |(edition, entry)| {
        let lexed = LexedStr::new(edition, text);
        let fault = first_error(&lexed, edition, &entry);
        if fault.is_none() {
            look(&lexed);
        }
        fault
    })
}

fn starts_with_bracket(text: &str) -> bool {
    let mut code = text.lines().map(str::trim_start).filter(|line| !line.starts_with("//"));
    code.find(|line| !line.is_empty()).is_some_and(|line| line.starts_with(['[', '&', '{', '(']))
}

fn first_error(lexed: &LexedStr, edition: Edition, entry: &TopEntryPoint) -> Option<Fault> {
    let mut first =
        lexed.errors().next().map(|(token, message)| Fault::new(lexed.text_start(token), message));
    let output = entry.parse(&lexed.to_input(edition));
    if output.iter().any(|step| matches!(step, Step::Error { .. })) {
        lexed.intersperse_trivia(&output, &mut |step| {
            if let StrStep::Error { msg, pos } = step
                && first.as_ref().is_none_or(|first| pos < first.at)
            {
                first = Some(Fault::new(pos, msg));
            }
        });
    }
    first
}
