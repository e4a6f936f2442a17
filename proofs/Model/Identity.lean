import Model.Carry

/-!
# Lines with identities

The words in which the theorems speak of "the very same line". Nothing here is run.

Take a line to be an identity, not a text. `Edit.apply` hands kept lines on as they are, and
`Edit.lineMap` never looks at a line, so an edit of texts and the same edit of identities have one map.
-/

variable {α : Type}

/-- From line `o` of `old` and line `n` of `new` on, all that is in no region is the same in both. -/
def Aligned (old new : List α) : (o n : Nat) → LineMap → Prop
  | o, n, [] =>
    o ≤ old.length ∧ new.length + o = old.length + n ∧ ∀ k, new[n + k]? = old[o + k]?
  | o, n, r :: rest =>
    (o ≤ r.old.start ∧ r.old.start ≤ r.old.stop ∧ r.new.start + o = r.old.start + n
      ∧ r.new.start ≤ r.new.stop)
    ∧ (∀ k, o + k < r.old.start → new[n + k]? = old[o + k]?)
    ∧ Aligned old new r.old.stop r.new.stop rest

/-- The map is true of the two versions. -/
structure LineMap.Describes (map : LineMap) (old new : List α) : Prop where
  aligned : Aligned old new 0 0 map
  moves : ∀ source ∈ map, ∀ target ∈ map,
    source.MovesTo target → slice new target.new = slice old source.old

/-- The rows that a move inserts are the lines that it deletes. -/
abbrev Edit.MovesWhole (edit : Edit α) (file : List α) : Prop :=
  ∀ source ∈ edit, ∀ target ∈ edit, source.moveId.isSome → source.moveId = target.moveId →
    source.rows = [] → target.old.IsGap → target.rows.length = source.old.len →
    target.rows = slice file source.old

/-- A step between two versions whose lines are identities. -/
structure Crossing.Relates (step : Crossing) (old new : List α) : Prop where
  describes : step.map.Describes old new
  length : step.length = new.length
  /-- No version has a line twice. -/
  distinct : old.Nodup ∧ new.Nodup
  /-- What a step writes is new, unless it moves it. -/
  fresh : ∀ target ∈ step.map, (∃ source ∈ step.map, source.MovesTo target)
    ∨ ∀ line ∈ slice new target.new, line ∉ old
  /-- Each region has a line on one side at least. -/
  busy : ∀ region ∈ step.map, ¬ (region.old.IsGap ∧ region.new.IsGap)

/-- A history: each step, with the version that it left. -/
abbrev Lineage (α : Type) := List (Crossing × List α)

namespace Lineage

def route (history : Lineage α) : List Crossing := history.map (·.1)

/-- The steps lead from `first` to `last`. -/
def Leads : Lineage α → (first last : List α) → Prop
  | [], first, last => first = last
  | (step, next) :: rest, first, last => step.Relates first next ∧ Leads rest next last

/-- Some step of the history typed `line`, or moved it. -/
def Wrote (history : Lineage α) (line : α) : Prop :=
  ∃ entry ∈ history, ∃ region ∈ entry.1.map, line ∈ slice entry.2 region.new

end Lineage

/-- What a step can do to lines that stood together, so that an edit of them is refused. -/
inductive Disturbs (map : LineMap) (old new named : List α) : Prop
  /-- It changed or removed one of them. -/
  | changed (line : α) : line ∈ named → line ∉ new → Disturbs map old new named
  /-- They no longer stand together in their order. -/
  | parted : ¬ named <:+: new → Disturbs map old new named
  /-- It moved one without another. That parts them, even if they come to stand together again. -/
  | movedApart (source target : Region) (taken left : α) :
    source ∈ map → target ∈ map → source.MovesTo target → taken ∈ named → left ∈ named →
    taken ∈ slice old source.old → left ∉ slice old source.old → Disturbs map old new named

/-- What a step can do to the place of an insert, so that it is refused. -/
inductive Unsettles (step : Crossing) (old new : List α) (place : Place) : Prop
  /-- It changed, removed or moved the lines on both sides of the gap together. -/
  | engulfed (region : Region) : region ∈ step.map →
    region.old.start < place.lines.start → place.lines.start < region.old.stop →
    Unsettles step old new place
  /-- It changed or removed the named line. That counts only for an undo, an old string, or a cut. -/
  | changed (index : Nat) (line : α) : step.author = .undo ∨ place.isQuoting ∨ place.isCut step.map →
    place.namedLine = some index → old[index]? = some line → line ∉ new →
    Unsettles step old new place
  /-- It is an undo that put lines back at the gap, which parts the lines beside it. -/
  | refilled (region : Region) : step.author = .undo → region ∈ step.map →
    region.old = place.lines → Unsettles step old new place
