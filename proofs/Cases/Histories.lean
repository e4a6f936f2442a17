import Cases.Edits
import Model.Planner

/-! Runs of calls and outside writes on one file, with the model's answer to each. -/

/-- Some files have two sections that differ only in their heads. -/
def someFile (recurring : Nat) : Gen File := do
  if ← oneIn 4 then
    let body ← several 1 3 (someLine 7)
    return (← several 0 2 (someLine 3)) ++ body ++ (← several 1 2 (someLine 3)) ++ body
      ++ (← several 0 2 (someLine 3))
  several 0 10 (someLine recurring)

def applied (target : Target) : File :=
  (target.lower.map (·.splices.apply target.version)).getD target.version

/-- What another writer makes of `file`: an edit, a copy of some lines, or a swap of two. -/
def rewritten (recurring : Nat) (file : File) : Gen File := do
  let (i, j) := (← below file.length, ← below file.length)
  match ← below 5 with
  | 0 => return file.take i ++ slice file (← someRange file) ++ file.drop i
  | 1 => return (file.set i (file.getD j "")).set j (file.getD i "")
  | _ => return applied ⟨file, ← someSaid recurring file⟩

def someTargets (recurring : Nat) (store : Store) : Gen (List Target) := do
  let recent ← pick ((store.seen.map (·.1)).eraseDups.take (← pick [1, 2, 3, 8]))
  let mut targets : List Target := []
  for _ in [0:← pick [1, 1, 1, 2, 2, 3]] do
    let made := (store.plan (.edit targets)).toOption.map (·.current)
    let version ← pick [recent, recent, recent, made.getD recent, (← pick store.seen).1]
    targets := targets ++ [⟨version, ← someSaid recurring version⟩]
  return targets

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
  | .write _ => jsonCall "write" "null" answer
  | .undo call => jsonCall "undo" (toString call) answer
  | .rollback => jsonCall "rollback" "null" answer
  | .outside _ => jsonCall "outside" "null" answer

/-- A file, its events, and how many of them are cases: all but the writes of a whole file. -/
def someHistory : Gen (File × List String × Nat) := do
  let recurring ← pick [0, 2, 5, 9]
  let file ← someFile recurring
  let mut store : Store := { live := file }
  let mut (events, versions, printed) := (([] : List Event), [file], ([] : List String))
  for _ in [0:← pick [4, 8, 12]] do
    for event in ← someEvents recurring store events do
      let answer := match store.plan event with
        | .ok draft => draft.current.text
        | .error refusal => refusal.say
      printed := event.json versions answer :: printed
      store := store.run event
      (events, versions) := (event :: events, versions ++ [store.live])
  return (file, printed.reverse, events.countP fun event => !(event matches .write _ | .outside _))
