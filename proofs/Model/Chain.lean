import Model.Conflict

/-!
# The assumed version

`stale-chain`, where every step since the snapshot is recorded. The tests hold the Rust to these
definitions, and no theorem is about them.
-/

/-- What the caller takes the file to be, and the way from there to the real one. -/
structure Assumed where
  version : Version
  legs : List Leg
  /-- The version that the call's first tag names, and the call's edits that lead from it to `version`. -/
  snapshot : Version := version
  edits : List Crossing := []

/-- How many regions of `map` lie above `splice`. `none` if one of them changes or moves its lines. -/
def Splice.regionsAbove (splice : Splice String) (map : LineMap) : Option Nat :=
  match splice.intent with
  | .head => some 0
  | .tail => some map.length
  | _ => if map.Keeps splice.old then some (map.countP (·.old.stop ≤ splice.old.start)) else none

/-- The leg once `edit` is made at both its ends, and that edit as it stands at the far end. -/
def Leg.share (leg : Leg) (edit : Edit String) : Option (Leg × Edit String) := do
  let parts ← edit.mapM fun splice => (splice.regionsAbove leg.map).map (splice, ·)
  guard (parts.Pairwise (·.2 ≤ ·.2))
  let far := parts.map fun (splice, above) =>
    { splice with old := splice.old.startingAt (LineMap.shift (leg.map.take above) splice.old.start) }
  let map := leg.map.zipIdx.map fun (region, index) =>
    let higher := (parts.filter (·.2 ≤ index)).map (·.1)
    let shifted (span : Span) := span.startingAt
      (span.start + (higher.map (·.rows.length)).sum - (higher.map (·.old.len)).sum)
    { region with old := shifted region.old, new := shifted region.new }
  return ({ leg with before := leg.before.edited edit, after := leg.after.edited far, map }, far)

/-- The assumed version after `written`, which is `real` in the real file. It is given up if its legs
would no longer lead there. -/
def Assumed.after (assumed : Assumed) (written real : Edit String) : Option Assumed := do
  let (legs, far) ← assumed.legs.foldlM (init := ([], written)) fun (done, edit) leg =>
    (leg.share edit).map fun (leg, far) => (done ++ [leg], far)
  guard (Edit.request far [] = real.request [])
  let version := assumed.version.edited written
  let own := if version = assumed.version then [] else [⟨.earlierTarget, written.lineMap, version.length⟩]
  return { assumed with version, legs, edits := assumed.edits ++ own }
