import Cases.Edits
import Model.Planner

/-! Calls and outside writes, chosen to fit what the model's store holds. -/

/-- What one history is made of. -/
structure Flavour where
  /-- Of ten new lines, how many have a common text. -/
  recurring : Nat
  /-- Whether its files may have CRLF, a BOM or no final newline. -/
  isRough : Bool

variable (flavour : Flavour)

/-- A version with these texts, which mostly ends its lines as `model` does. -/
def someVersion (model : Version) (file : File) : Gen Version := do
  let differs : Gen Bool := do return flavour.isRough && (← oneIn 4)
  let (isCrlf, isMixed) := ((model.terminatorNear 0 == "\r\n") != (← differs), ← differs)
  let lines : Version ← file.mapM fun text => do
    return { text, terminator := if isCrlf != (isMixed && (← oneIn 3)) then "\r\n" else "\n" }
  return lines.withEnds (model.hasBom != (← differs)) (model.isUnterminated != (← differs))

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
  let mut (assumed, later) := (applied first, [])
  for _ in [0:← pick [1, 1, 2]] do
    let ops ← several 1 (← pick [1, 1, 2]) (someOp flavour.recurring assumed.texts)
    (assumed, later) := (applied ⟨assumed, .ops ops⟩, later ++ [ops])
  return [.chain first later]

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

/-- An edit, a change by another writer, an undo of the edit, and an op with the tag from before them. -/
def someRetreat (store : Store) : Gen (List Event) := do
  let edit ← oneOp flavour store.live
  let change := Event.outside (← rewritten flavour (store.run edit).live)
  return [edit, change, .undo store.calls, ← oneOp flavour store.live]

def someEvents (store : Store) (earlier : List Event) : Gen (List Event) := do
  let edits := earlier.filter (· matches .edit _)
  match ← below 24, store.steps.isEmpty with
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
  | _, _ => return [.edit (← someTargets flavour store)]
