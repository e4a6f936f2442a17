import Cases.Edits
import Model.Planner

/-! Runs of calls and outside writes on one file, with the model's answer to each. -/

/-- Two sections that differ only in the lines around them. -/
def someTwins : Gen File := do
  let body ← several 1 4 (someLine 6)
  return (← several 0 2 (someLine 2)) ++ body ++ (← several 1 2 (someLine 2)) ++ body
    ++ (← several 0 2 (someLine 2))

def applied (target : Target) : File :=
  (target.lower.map (·.splices.apply target.version)).getD target.version

/-- What another writer makes of `file`: an edit, a copy of some lines, or a swap or change of two. -/
def rewritten (recurring : Nat) (file : File) : Gen File := do
  let (i, j) := (← below file.length, ← below file.length)
  match ← below 6 with
  | 0 => return file.take i ++ slice file (← someRange file) ++ file.drop i
  | 1 => return (file.set i (file.getD j "")).set j (file.getD i "")
  | 2 =>
    -- Lines that stand once are those that tell twins apart.
    let lone := (List.range file.length).filter fun index => file.count (file.getD index "") = 1
    let (i, j) := (lone.getD (← below lone.length) 0, lone.getD (← below lone.length) 0)
    let other (index : Nat) := do pick [file.getD index "", ← someLine 0]
    return (file.set i (← other j)).set j (← other i)
  | _ => return applied ⟨file, ← someSaid recurring file⟩

def someTargets (recurring : Nat) (store : Store) : Gen (List Target) := do
  let recent ← pick ((store.seen.map (·.1)).eraseDups.take (← pick [1, 2, 3, 8]))
  let mut targets : List Target := []
  for _ in [0:← pick [1, 1, 1, 2, 2, 3]] do
    let made := (store.plan (.edit targets)).toOption.map (·.current)
    let version ← pick [recent, recent, recent, made.getD recent, (← pick store.seen).1]
    targets := targets ++ [⟨version, ← someSaid recurring version⟩]
  return targets

/-- A call with an old tag and then none, if only recorded steps lead from that tag. -/
def someChain (recurring : Nat) (store : Store) : Gen (List Event) := do
  let version ← pick (((store.seen.map (·.1)).eraseDups.drop 1).take 3 ++ [store.live])
  if (store.route version).any (·.isOutside) then return []
  let first : Target := ⟨version, ← someSaid recurring version⟩
  let mut (assumed, later) := (applied first, [])
  for _ in [0:← pick [1, 1, 2]] do
    let ops ← several 1 (← pick [1, 1, 2]) (someOp recurring assumed)
    (assumed, later) := (applied ⟨assumed, .ops ops⟩, later ++ [ops])
  return [.chain first later]

def someEvents (recurring : Nat) (store : Store) (earlier : List Event) : Gen (List Event) := do
  let edits := earlier.filter (· matches .edit _)
  match ← below 20, store.steps.isEmpty with
  | 0, _ | 1, _ => return [.outside (← rewritten recurring store.live)]
  | 2, _ =>
    if ← oneIn 2 then return [.outside (← pick store.seen).1]
    return [.write (← rewritten recurring store.live)]
  | 3, _ | 4, _ =>
    -- The other writer may make the very change that the caller is about to send.
    let target : Target := ⟨store.live, ← someSaid recurring store.live⟩
    let content ← pick [applied target, ← rewritten recurring (applied target),
      ← rewritten recurring store.live, ← rewritten recurring store.live]
    return [.outside content, .edit [target]]
  | 5, false | 6, false | 7, false => return [.undo (← pick (store.steps.map (·.call)))]
  | 8, false => return [.rollback]
  | 9, false | 10, false => return edits[← below edits.length]?.toList
  | 11, false | 12, false => someChain recurring store
  | _, _ => return [.edit (← someTargets recurring store)]

def Obstacle.say : Obstacle → String
  | .already => "Already"
  | .madeOnce => "MadeOnce"
  | .earlierTarget => "EarlierTarget"
  | .earlierCall => "EarlierCall"
  | .pastedIn => "PastedIn"
  | .doubt => "Doubt"
  | .copied => "Copied"
  | .twin => "Twin"

def Refusal.say : Refusal → String
  | .overlap => "overlap"
  | .noMatch => "no_match"
  | .stale none => "stale"
  | .stale (some ⟨obstacle, written, near⟩) =>
    s!"stale {obstacle.say} {written.start}..{written.stop} {near.start}..{near.stop}"

def Event.json (versions : List File) (answer : String) : Event → String
  | .edit targets => jsonCall "edit" (jsonList (targets.map (·.json versions))) answer
  | .chain first later =>
    let untagged (ops : List Op) := jsonList ["null", jsonString (String.join (ops.map Op.say))]
    jsonCall "edit" (jsonList (first.json versions :: later.map untagged)) answer
  | .write _ => jsonCall "write" "null" answer
  | .undo call => jsonCall "undo" (toString call) answer
  | .rollback => jsonCall "rollback" "null" answer
  | .outside _ => jsonCall "outside" "null" answer

/-- Another writer changes `file`, and the caller sends one op with the tag of `file`. -/
def someDrift (recurring : Nat) (file : File) : Gen (List Event) := do
  return [.outside (← rewritten recurring file), .edit [⟨file, .ops [← someOp recurring file]⟩]]

/-- A file, its events, and how many of them are cases: all but the writes of a whole file. -/
def someHistory : Gen (File × List String × Nat) := do
  let (recurring, hasTwins) := (← pick [0, 2, 5, 9], ← oneIn 4)
  let file ← if hasTwins then someTwins else several 0 10 (someLine recurring)
  let mut store : Store := { live := file }
  let mut (events, versions, printed) := (([] : List Event), [file], ([] : List String))
  for _ in [0:← pick [4, 8, 12]] do
    let next ← if hasTwins ∧ ¬ (← oneIn 4) then someDrift recurring file
      else someEvents recurring store events
    for event in next do
      let answer := match store.plan event with
        | .ok draft => draft.current.text
        | .error refusal => refusal.say
      printed := event.json versions answer :: printed
      store := store.run event
      (events, versions) := (event :: events, versions ++ [store.live])
  return (file, printed.reverse, events.countP fun event => !(event matches .write _ | .outside _))
