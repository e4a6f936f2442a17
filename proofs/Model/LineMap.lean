import Model.Splice

/-!
# Line maps

What a step did to the lines of a file, without their text. This is all that an edit is carried by.
-/

variable {α : Type}

/-- Lines of the old version, and those that stand in their place in the new. -/
structure Region where
  old : Span
  new : Span
  moveId : Option Nat := none
  isCut : Bool := false
  deriving DecidableEq

/-- The regions that differ, from the top down. -/
abbrev LineMap := List Region

/-- The regions of `edit`, below a place that is line `old` before it and line `new` after it. -/
def Edit.regions (old new : Nat) : Edit α → LineMap
  | [] => []
  | splice :: rest =>
    let start := new + (splice.old.start - old)
    let stop := start + splice.rows.length
    ⟨splice.old, ⟨start, stop⟩, splice.moveId, splice.isCut⟩ :: regions splice.old.stop stop rest

def Edit.lineMap (edit : Edit α) : LineMap := edit.regions 0 0

/-- The lines that `source` takes away are those that `target` puts in. -/
abbrev Region.MovesTo (source target : Region) : Prop :=
  source.moveId.isSome ∧ source.moveId = target.moveId
    ∧ source.new.IsGap ∧ target.old.IsGap ∧ target.new.len = source.old.len

def Region.inverse (region : Region) : Region := ⟨region.new, region.old, region.moveId, false⟩

namespace LineMap

/-- No region overlaps `lines`. -/
abbrev Keeps (map : LineMap) (lines : Span) : Prop := ∀ region ∈ map, ¬ region.old.Overlaps lines

def shiftFrom (old new : Nat) : LineMap → Nat → Nat
  | [], index => new + (index - old)
  | region :: rest, index =>
    if region.old.stop ≤ index then shiftFrom region.old.stop region.new.stop rest index
    else new + (index - old)

/-- `index`, shifted by the regions above it. What was inserted at that very gap is above it. -/
def shift (map : LineMap) (index : Nat) : Nat := shiftFrom 0 0 map index

/-- Where `lines` are now, if one move took them all. A gap must be between two lines that it took. -/
def moved (map : LineMap) (lines : Span) : Option Span := do
  let source ← map.find? fun region => region.old.Overlaps lines ∧ region.old.Covers lines
  let target ← map.find? fun region => source.MovesTo region
  some (lines.startingAt (target.new.start + (lines.start - source.old.start)))

/-- Where `lines` are in the new version, if they are whole. -/
def carry (map : LineMap) (lines : Span) : Option Span :=
  if map.Keeps lines then some (lines.startingAt (map.shift lines.start)) else map.moved lines

def carryLine (map : LineMap) (index : Nat) : Option Nat := (map.carry (.line index)).map (·.start)

/-- The map from the new version back to the old. -/
def inverse (map : LineMap) : LineMap := map.map Region.inverse

/-- Where a line is now, if it was neither changed nor moved. -/
def keptLine (map : LineMap) (index : Nat) : Option Nat :=
  if map.Keeps (.line index) then some (map.shift index) else none

/-- The edit that gives each region the lines that it has in `new`. -/
def edit (map : LineMap) (new : List α) : Edit α :=
  map.map fun region => { old := region.old, rows := slice new region.new }

def regionIfAny (old new : Span) : LineMap :=
  if old.IsGap ∧ new.IsGap then [] else [{ old, new }]

def keepingFrom [DecidableEq α] (old new : List α) (o n : Nat) : List (Nat × Nat) → LineMap
  | [] => regionIfAny ⟨o, old.length⟩ ⟨n, new.length⟩
  | (i, j) :: rest =>
    if o ≤ i ∧ n ≤ j ∧ i < old.length ∧ new[j]? = old[i]? then
      regionIfAny ⟨o, i⟩ ⟨n, j⟩ ++ keepingFrom old new (i + 1) (j + 1) rest
    else keepingFrom old new o n rest

/-- The map from `old` to `new` in which a line stays only if `partner` pairs it with an equal one. -/
def keeping [DecidableEq α] (old new : List α) (partner : Nat → Option Nat) : LineMap :=
  keepingFrom old new 0 0 ((List.range old.length).filterMap fun i => (partner i).map (i, ·))

end LineMap

/-- The edit that turns `after` back into `before`. `back` is the map in that direction. Regions that
touch become one splice, and a line that was moved is deleted and written again. -/
def inverseEdit [DecidableEq α] (back : LineMap) (after before : List α) : Edit α :=
  (LineMap.keeping after before back.keptLine).edit before
