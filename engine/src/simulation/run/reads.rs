//! Calls that only read.

use serde_json::json;

use super::state::{Run, Verdict, shown};
use crate::simulation::dice::Dice;
use crate::simulation::git_diff;
use crate::simulation::line::{CALLERS, NAMES, Name, text};
use crate::{DiffRequest, Revision};

impl Run {
    /// Gives the caller a view of the file as it is.
    fn see(&mut self, caller: Name, name: Name) -> usize {
        self.oracle.update(|world| world.views.extend(world.at(name).cloned()));
        let view = self.oracle.any().views.len() - 1;
        self.caller(caller).views.entry(name).or_default().push(view);
        view
    }

    pub fn look_at_all(&mut self) {
        for name in self.site.texts().into_keys() {
            self.site.fs(CALLERS[0]).read(name).unwrap();
            CALLERS.into_iter().for_each(|caller| _ = self.see(caller, name));
        }
    }

    pub fn look(&mut self, caller: Name, dice: &mut Dice) -> Verdict {
        let (fs, way) = (self.site.fs(caller), dice.pick(&["read", "read", "view", "view", "cat"]));
        for name in NAMES.into_iter().filter(|_| !dice.one_in(8)) {
            let Some(file) = self.oracle.any().at(name) else {
                self.caller(caller).views.remove(name);
                continue;
            };
            let revision = Revision::of(text(&file.lines));
            let is_right = match way {
                "read" => fs.read(name).is_ok_and(|pages| pages[0].revision == revision),
                "view" => fs.text_editor(json!({"command": "view", "path": name})).is_ok(),
                // The tag comes from an earlier reply, or the store never had this version.
                _ => true,
            };
            self.tell(way, format!("of {name}#{} by {caller}", revision.tag()));
            if !is_right {
                return Err("a read did not show the file".into());
            }
            let view = self.see(caller, name);
            if way == "view" {
                self.caller(caller).editor_views.insert(name, view);
            }
        }
        Ok(())
    }

    /// A caller's diff, applied in reverse, does what its `undo --since` may do.
    pub fn review(&mut self, caller: Name, dice: &mut Dice) -> Verdict {
        let since = dice.recent(&self.callers[caller].calls).filter(|_| dice.one_in(2)).cloned();
        let request = DiffRequest::new().since(since.as_ref().map(|(_, id)| &**id));
        let diff = self.site.fs(caller).diff(request);
        let Some(diff) = diff.ok().filter(|diff| diff.complete) else { return Ok(()) };
        self.tell("diff", format!("of {caller} since {since:?}\n{}", diff.diff));
        let expected = self.oracle.without_calls(caller, since.map_or(0, |(number, _)| number));
        match git_diff::reverse(&diff.diff, &self.site.texts()) {
            Some(texts) if expected.contains(&texts) => Ok(()),
            Some(_) => {
                let expected = Vec::from_iter(expected.iter().take(4).map(shown)).join("or\n");
                Err(format!(
                    "a diff is not its caller's work\nexpected to lead back to\n{expected}"
                ))
            }
            None => Err("a diff does not end at the files".into()),
        }
    }
}
