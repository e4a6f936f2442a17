//! From the Markdown of `SPEC.md` to the suite. That document's first section gives the notation.

mod flaw;
mod form;
mod markdown;
mod needs;
mod notation;
mod script;

use std::collections::BTreeMap;

use clap::ValueEnum;

use crate::suite::{Case, Level, Rule, Suite};
use flaw::Flaw;
use markdown::Item;
use script::Script;

/// A fault in `SPEC.md`, with its line.
#[derive(Debug, thiserror::Error)]
#[error("SPEC.md:{line}: {flaw}")]
pub struct SpecError {
    line: usize,
    flaw: Flaw,
}

/// Turns the text of `SPEC.md` into the text of `suite.json`.
///
/// # Errors
///
/// When an example cannot be read or checks nothing, a name is used twice, or a rule has neither
/// an example nor a test.
pub fn extract(spec: &str) -> Result<String, SpecError> {
    let mut extractor = Extractor::default();
    for (line, item) in markdown::items(spec) {
        extractor.take(line, item).map_err(|flaw| SpecError { line, flaw })?;
    }
    extractor.suite.version = Suite::version_of(&extractor.suite.cases);
    let Suite { rules, cases, .. } = &extractor.suite;
    let is_bare =
        |rule: &&Rule| rule.tests.is_empty() && cases.iter().all(|case| case.rule != rule.name);
    match rules.iter().find(is_bare) {
        Some(rule) => Err(SpecError { line: rule.line, flaw: Flaw::NoExample(rule.name.clone()) }),
        None => Ok(extractor.suite.to_json()),
    }
}

/// Turns the text of `SPEC.md` into the text of `RULES.md`, which is the same without the examples.
pub fn rules(spec: &str) -> String {
    let notice = "> Generated from [SPEC.md](SPEC.md), which has each rule's examples too.\n\n";
    format!("{notice}{}", markdown::without_examples(spec))
}

#[derive(Default)]
struct Extractor {
    suite: Suite,
    forms: BTreeMap<String, String>,
    /// Whether the last rule is still open: a new section closes it.
    in_rule: bool,
}

impl Extractor {
    fn take(&mut self, line: usize, item: Item) -> Result<(), Flaw> {
        match item {
            Item::Section => self.in_rule = false,
            Item::Rule(heading) => self.add_rule(line, &heading)?,
            Item::Test(name) => self.rule()?.tests.push(name),
            Item::Example { title, script } => self.add_case(line, &title, &script)?,
            Item::Form { name, script } => {
                if self.forms.insert(name.clone(), script).is_some() {
                    return Err(Flaw::Repeated(name));
                }
            }
            Item::Row { form, title, cells } => {
                let form = self.forms.get(&form).ok_or(Flaw::UnknownForm(form))?;
                self.add_case(line, &title, &form::fill(form, &cells)?)?;
            }
        }
        Ok(())
    }

    fn rule(&mut self) -> Result<&mut Rule, Flaw> {
        self.suite.rules.last_mut().filter(|_| self.in_rule).ok_or(Flaw::OutsideRule)
    }

    fn add_rule(&mut self, line: usize, heading: &str) -> Result<(), Flaw> {
        let parts = || {
            let (name, marks) = heading.strip_suffix(')')?.split_once(" (")?;
            let level = marks.strip_suffix(", parser");
            let known = Level::from_str(level.unwrap_or(marks), false).ok()?;
            (name == slug(name)).then(|| (name.to_owned(), known, level.is_some()))
        };
        let (name, level, parser) = parts().ok_or_else(|| Flaw::Heading(heading.into()))?;
        if self.suite.rules.iter().any(|rule| rule.name == name) {
            return Err(Flaw::Repeated(name));
        }
        self.suite.rules.push(Rule { name, level, parser, line, tests: Vec::new() });
        self.in_rule = true;
        Ok(())
    }

    fn add_case(&mut self, line: usize, title: &str, script: &str) -> Result<(), Flaw> {
        let rule = self.rule()?;
        let Script { steps, needs: stated, rounds } = script::parse(script)?;
        let case = Case {
            name: format!("{}/{}", rule.name, slug(title)),
            rule: rule.name.clone(),
            level: rule.level,
            parser: rule.parser,
            line,
            needs: needs::of(rule, &steps, stated),
            rounds,
            steps,
        };
        if self.suite.cases.iter().any(|other| other.name == case.name) {
            return Err(Flaw::Repeated(case.name));
        }
        self.suite.cases.push(case);
        Ok(())
    }
}

fn slug(title: &str) -> String {
    let plain = title.to_lowercase().replace([',', '\''], "");
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: &str = "### `r` (tag)\n";

    fn flaw(spec: &str) -> (usize, Flaw) {
        let SpecError { line, flaw } = extract(spec).unwrap_err();
        (line, flaw)
    }

    fn flaw_of_script(script: &str) -> Flaw {
        flaw(&format!("{RULE}```example e\n{script}\n```\n")).1
    }

    #[test]
    fn a_rule_needs_an_example_or_a_test() {
        assert_eq!(flaw(&format!("\n{RULE}Words.\n")), (2, Flaw::NoExample("r".into())));
        assert!(extract(&format!("{RULE}Covered by `a.rs::b`.\n")).is_ok());
    }

    #[test]
    fn an_example_after_the_rules_section_does_not_count() {
        let spec = format!("{RULE}## Next\n```example e\n$ read f --json\n```\n");
        assert_eq!(flaw(&spec), (3, Flaw::OutsideRule));
    }

    #[test]
    fn an_example_must_check_some_output() {
        assert_eq!(flaw_of_script("file f a"), Flaw::ChecksNothing);
        assert_eq!(flaw_of_script("$ read f"), Flaw::ChecksNothing);
    }

    #[test]
    fn a_slip_in_an_example_is_never_passed_over() {
        for script in [
            "$ batch f\nrelpy {}",
            "$ read f\nrefuse io",
            "file f ‹BOMB›",
            "file f ‹BOM",
            "after f a",
            "needs stroe",
            "rounds 0",
            "files 2 f a",
            "$ batch f\nadds f x",
            "$ mcp\nanswer {}",
        ] {
            assert!(matches!(flaw_of_script(script), Flaw::Unreadable(_)), "{script}");
        }
        assert_eq!(flaw_of_script("file f a⏎\n$ batch ‹2›"), Flaw::NoSuchText("2".into()));
    }

    #[test]
    fn a_slip_in_a_table_is_never_passed_over() {
        let table = |head| {
            format!("{RULE}```form f\n$ batch «path»\n```\n\n{head}\n|-|-|\n| x | y |\n| x | z |\n")
        };
        assert_eq!(flaw(&table("| g | path |")), (8, Flaw::UnknownForm("g".into())));
        assert_eq!(flaw(&table("| f | pth |")), (8, Flaw::UnknownColumn("pth".into())));
        assert_eq!(flaw(&table("| f | path |")), (9, Flaw::Repeated("r/x".into())));
    }
}
