import Cases.Edits
import Model.Planner

/-! Calls and outside writes, chosen to fit what the model's store holds. -/

/-- What one history is made of. -/
structure Flavour where
  /-- Of ten new lines, how many have a common text. -/
  recurring : Nat
  /-- Whether its files may have CRLF, a BOM or no final newline. -/
  isRough : Bool

instance : Inhabited Event := ⟨.rollback⟩

variable (flavour : Flavour)

/-- A version with these texts, which mostly ends its lines as `model` does. -/
def someVersion (model : Version) (file : File) : Gen Version := do
  let differs : Gen Bool := do return flavour.isRough && (← oneIn 4)
  let isCrlf := (model.terminatorNear 0 == "\r\n") != (← differs)
  let isMixed := flavour.isRough && (← oneIn 3)
  let lines : Version ← file.mapM fun text => do
    return { text, terminator := if isCrlf != (isMixed && (← oneIn 3)) then "\r\n" else "\n" }
  return lines.withEnds (model.hasBom != (← differs)) (model.isUnterminated != (← differs))

/-- A version to take line ends from, which often has a BOM or no final newline. -/
def someModel : Gen Version := do
  return [{ text := "a", terminator := ← pick ["", "\n"], hasBom := ← oneIn 3 }]

def applied (target : Target) : Version :=
  (target.lower.map (target.version.edited ·.splices)).getD target.version

/-- What another writer makes of `version`: an edit, a copy of some lines, or a swap or change of two. -/
def rewritten (version : Version) : Gen Version := do
  let file := version.texts
  let (i, j) := (← below file.length, ← below file.length)
  let texts ← match ← below 7 with
    | 0 => pure (file.take i ++ slice file (← someRange file) ++ file.drop i)
    | 1 => pure ((file.set i (file.getD j "")).set j (file.getD i ""))
    | 2 =>
      -- Lines that stand once are those that tell twins apart.
      let lone := (List.range file.length).filter fun index => file.count (file.getD index "") = 1
      let (i, j) := (lone.getD (← below lone.length) 0, lone.getD (← below lone.length) 0)
      let other (index : Nat) := do pick [file.getD index "", ← someLine 0]
      pure ((file.set i (← other j)).set j (← other i))
    | 3 => pure (if flavour.isRough then file else file.drop 1)
    | _ => pure (applied ⟨version, ← someSaid flavour.recurring version⟩).texts
  someVersion flavour version texts

def someTargets (store : Store) : Gen (List Target) := do
  let recent ← pick ((store.seen.map (·.1)).eraseDups.take (← pick [1, 2, 3, 8]))
  let mut targets : List Target := []
  for _ in [0:← pick [1, 1, 1, 2, 2, 3]] do
    let made := (store.plan (.edit targets)).toOption.map (·.current)
    let version ← pick [recent, recent, recent, made.getD recent, (← pick store.seen).1]
    targets := targets ++ [⟨version, ← someSaid flavour.recurring version⟩]
  return targets

/-- A call with an old tag and then none, if only recorded steps lead from that tag. -/
def someChain (store : Store) : Gen (List Event) := do
  let version ← pick (((store.seen.map (·.1)).eraseDups.drop 1).take 3 ++ [store.live])
  if (store.route version).any (·.isOutside) then return []
  let first : Target := ⟨version, ← someSaid flavour.recurring version⟩
  let tagged ← several 0 (if version = store.live then 0 else 1) do
    let version ← pick [version, version, (← pick store.seen).1]
    return (⟨version, .ops [← someOp flavour.recurring version.texts]⟩ : Target)
  let state := (store.runChain first tagged []).toOption
  let mut assumed := ((state.bind (·.2)).map (·.version)).getD (applied first)
  let mut untagged := []
  for _ in [0:← pick [1, 1, 2]] do
    let ops ← several 1 (← pick [1, 1, 2]) (someOp flavour.recurring assumed.texts)
    (assumed, untagged) := (applied ⟨assumed, .ops ops⟩, untagged ++ [ops])
  return [.chain first tagged untagged]

def oneOp (version : Version) : Gen Event := do
  return .edit [⟨version, .ops [← someOp flavour.recurring version.texts]⟩]

/-- Another writer changes `version`, and the caller sends one op with its tag. -/
def someDrift (version : Version) : Gen (List Event) := do
  return [.outside (← rewritten flavour version), ← oneOp flavour version]

/-- Lines move, and an insert comes with the tag from before that. -/
def someShuffle (version : Version) : Gen (List Event) := do
  let file := version.texts
  let insert := Op.insert (← someGap file) [← someLine 0]
  return [.edit [⟨version, .ops (← several 1 2 (someMove file))⟩], .edit [⟨version, .ops [insert]⟩]]

/-- Lines come below a line and move on with the next, and then comes an insert after the first. -/
def someDrag (store : Store) : Gen (List Event) := do
  let index ← below store.live.length
  let gap ← pick [Gap.after index, .before 0]
  let insert (text : String) : Event := .edit [⟨store.live, .ops [.insert gap [text]]⟩]
  let between := (store.run (insert "first")).live
  return [insert "first", .edit [⟨between, .ops [← someMove between.texts]⟩], insert "second"]

/-- A block may gain a line, and then it is replaced with the tag from before that. -/
def someGrowth (version : Version) : Gen (List Event) := do
  let index ← below version.length
  let change : Target :=
    ⟨version, .ops [.insert (← pick [.after index, ← someGap version.texts]) [" end"]]⟩
  return [← pick [.edit [change], .outside (applied change)],
    .edit [⟨version, .ops [.replaceBlock index [← someLine 0]]⟩]]

/-- A call that makes an insert, takes it out, and makes it again. -/
def someEcho (version : Version) : Gen (List Event) := do
  let insert : Target := ⟨version, .ops [.insert .head [← someLine 0]]⟩
  return [.edit [insert, ⟨applied insert, .ops [.replace (.line 0) []]⟩, insert]]

/-- An edit, a change by another writer, an undo of the edit, and an op with the tag from before them. -/
def someRetreat (store : Store) : Gen (List Event) := do
  let edit ← oneOp flavour store.live
  let change := Event.outside (← rewritten flavour (store.run edit).live)
  return [edit, change, .undo store.calls, ← oneOp flavour store.live]

/-- An edit of the first or the last lines. Then another writer may change the BOM and the line ends,
and the edit is undone. -/
def someFraying (store : Store) : Gen (List Event) := do
  let length := store.live.length
  let last := Op.replace ⟨length - 1 - (← below 2), length⟩ [← pick ["", "z"]]
  let ops ← pick [[.replace (.line 0) []], [last], [last, .insert .tail ["y"]]]
  let target : Target := ⟨store.live, .ops ops⟩
  let frayed ← someVersion flavour (← someModel) (applied target).texts
  return [.edit [target], .outside frayed, .undo store.calls]

def someEvents (store : Store) (earlier : List Event) : Gen (List Event) := do
  let edits := earlier.filter (· matches .edit _)
  match ← below 26, store.steps.isEmpty with
  | 0, _ | 1, _ => return [.outside (← rewritten flavour store.live)]
  | 2, _ =>
    if ← oneIn 2 then return [.outside (← pick store.seen).1]
    return [.write (← rewritten flavour store.live)]
  | 3, _ | 4, _ =>
    -- The other writer may make the very change that the caller is about to send.
    let target : Target := ⟨store.live, ← someSaid flavour.recurring store.live⟩
    let content ← pick [applied target, ← rewritten flavour (applied target), ← rewritten flavour store.live]
    return [.outside content, .edit [target]]
  | 5, false | 6, false | 7, false => return [.undo (← pick (store.steps.map (·.call)))]
  | 8, false => return [.rollback]
  | 9, false | 10, false => return edits[← below edits.length]?.toList
  | 11, false | 12, false => someChain flavour store
  | 13, _ | 14, _ | 15, _ => if store.live.isEmpty then return [] else someShuffle store.live
  | 16, _ | 17, _ => someRetreat flavour store
  | 18, _ =>
    if store.live.isEmpty ∨ (← oneIn 8) then someEcho store.live
    else if ← oneIn 3 then someGrowth store.live else someDrag store
  | 19, _ =>
    if flavour.isRough ∧ store.live ≠ [] then someFraying flavour store else return []
  | _, _ => return [.edit (← someTargets flavour store)]
