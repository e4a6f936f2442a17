import Cases.Events

/-! Runs of events on one file, with the model's answer to each. -/

def Obstacle.say : Obstacle → String
  | .already => "Already"
  | .madeOnce => "MadeOnce"
  | .earlierTarget => "EarlierTarget"
  | .earlierCall => "EarlierCall"
  | .pastedIn => "PastedIn"
  | .doubt => "Doubt"
  | .copied => "Copied"
  | .twin => "Twin"
  | .returned => "Returned"

def Refusal.say : Refusal → String
  | .overlap => "overlap"
  | .noMatch => "no_match"
  | .stale none => "stale"
  | .stale (some ⟨obstacle, written, near⟩) =>
    s!"stale {obstacle.say} {written.start}..{written.stop} {near.start}..{near.stop}"

def Notice.say : Notice → String
  | .recovered (some shift) => s!"|recovered {shift}"
  | .recovered none => "|recovered"
  | .occurrencesLeft => "|occurrences left"

def Event.json (versions : List Version) (answer : String) : Event → String
  | .edit targets => jsonCall "edit" (jsonList (targets.map (·.json versions))) answer
  | .chain first tagged later =>
    let untagged (ops : List Op) := jsonList ["null", jsonString (String.join (ops.map Op.say))]
    jsonCall "edit" (jsonList ((first :: tagged).map (·.json versions) ++ later.map untagged)) answer
  | .write _ => jsonCall "write" "null" answer
  | .undo call => jsonCall "undo" (toString call) answer
  | .rollback => jsonCall "rollback" "null" answer
  | .outside _ => jsonCall "outside" "null" answer

/-- Two sections that differ only in the lines around them. -/
def someTwins : Gen File := do
  let body ← several 1 4 (someLine 6)
  return (← several 0 2 (someLine 2)) ++ body ++ (← several 1 2 (someLine 2)) ++ body
    ++ (← several 0 2 (someLine 2))

/-- A file, its events, and how many of them are cases: all but the writes of a whole file. -/
def someHistory : Gen (String × List String × Nat) := do
  let hasTwins ← oneIn 5
  let flavour : Flavour := ⟨← pick [0, 2, 5, 9], !hasTwins && (← oneIn 2)⟩
  let file ← if hasTwins then someTwins else several 0 (← pick [4, 10]) (someLine flavour.recurring)
  let first ← someVersion flavour (← if flavour.isRough then someModel else pure []) file
  let mut store : Store := { live := first }
  let mut (events, versions, printed) := (([] : List Event), [first], ([] : List String))
  for _ in [0:← pick [4, 8]] do
    let next ←
      if hasTwins ∧ ¬ (← oneIn 4) then someDrift flavour first else someEvents flavour store events
    for event in next do
      let answer := match store.plan event with
        | .ok draft => draft.current.bytes ++ String.join (draft.notices.map (·.say))
        | .error refusal => refused refusal.say
      printed := event.json versions answer :: printed
      store := store.run event
      (events, versions) := (event :: events, versions ++ [store.live])
  let mut cases := events.countP fun event => !(event matches .write _ | .outside _)
  if store.undone ≠ [] then
    let since ← below store.calls
    printed := jsonCall "since" (toString since) (toString (store.effectiveSince since)) :: printed
    cases := cases + 1
  return (first.bytes, printed.reverse, cases)
