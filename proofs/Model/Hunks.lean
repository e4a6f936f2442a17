import Model.Splice

/-!
# The exact hunk locator

`hunk-place`, for hunks that change something and whose old rows match exactly. They have no anchor, no
number and no pin to the end of the file.
-/

variable {α : Type} [DecidableEq α]

/-- `removed` becomes `added`, between two runs of context. -/
structure Hunk (α : Type) where
  above : List α
  removed : List α
  added : List α
  below : List α

namespace Hunk

def old (hunk : Hunk α) : List α := hunk.above ++ hunk.removed ++ hunk.below

/-- Its old rows stand in the file from line `start` on. -/
abbrev StandsAt (hunk : Hunk α) (file : List α) (start : Nat) : Prop :=
  start + hunk.old.length ≤ file.length ∧ hunk.old <+: file.drop start

/-- Every line at which it stands, from the top down. -/
def places (hunk : Hunk α) (file : List α) : List Nat :=
  (List.range (file.length + 1)).filter (hunk.StandsAt file ·)

def splice (hunk : Hunk α) (start : Nat) : Splice α :=
  let first := start + hunk.above.length
  { old := ⟨first, first + hunk.removed.length⟩, rows := hunk.added }

end Hunk

/-- Each hunk as early as it can go after the one before it, from line `top` on. -/
def earliest (file : List α) (top : Nat) : List (Hunk α) → Option (List Nat)
  | [] => some []
  | hunk :: rest =>
    ((hunk.places file).filter (top ≤ ·)).min?.bind fun start =>
      (earliest file (start + hunk.old.length) rest).map (start :: ·)

/-- Each hunk as late as it can go before the one after it. -/
def latest (file : List α) : List (Hunk α) → Option (List Nat)
  | [] => some []
  | hunk :: rest =>
    (latest file rest).bind fun later =>
      let fits start := later.head?.all (start + hunk.old.length ≤ ·)
      ((hunk.places file).filter fits).max?.map (· :: later)

/-- The one place of each hunk, in any order. -/
def eachAlone (file : List α) : List (Hunk α) → Option (List Nat)
  | [] => some []
  | hunk :: rest =>
    match hunk.places file with
    | [start] => (eachAlone file rest).map (start :: ·)
    | _ => none

/-- The line at which each hunk starts, if there is just one way to place them. -/
def locate (file : List α) (hunks : List (Hunk α)) : Option (List Nat) :=
  match earliest file 0 hunks with
  | some first => if latest file hunks = some first then some first else none
  | none => eachAlone file hunks

inductive PatchRefusal where
  | noMatch | ambiguous | overlap

/-- The new file. Two hunks may not change the same lines, nor add the same rows at one gap. -/
def patch (file : List α) (hunks : List (Hunk α)) : Except PatchRefusal (List α) :=
  match locate file hunks with
  | none => .error (if hunks.any (·.places file |>.isEmpty) then .noMatch else .ambiguous)
  | some starts =>
    let splices := List.zipWith Hunk.splice hunks starts
    match arrange file.length splices with
    | some edit => if splices.Nodup then .ok (edit.apply file) else .error .overlap
    | none => .error .overlap
