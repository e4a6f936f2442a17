import Model.Chain

/-!
# The planner

Calls on one file. Each is all or nothing.
-/

inductive Refusal where
  | overlap
  | stale (conflict : Option Conflict)
  /-- There is nothing to take back. -/
  | noMatch

inductive Notice where
  /-- The edit was carried, and its splices moved by this much if all moved alike. -/
  | recovered (shift : Option Int)
  /-- A carried `replace_all` would do something else, had it been written for the current version. -/
  | occurrencesLeft

/-- What a call has made of the file so far. -/
structure Draft where
  current : Version
  steps : List Step := []
  /-- The requests of targets that changed nothing. They go with the next step. -/
  idle : List Request := []
  notices : List Notice := []

def Store.nextStep (store : Store) (draft : Draft) (after : Version) (map : Option LineMap) : Step :=
  { id := store.steps.length + draft.steps.length, call := store.calls
    before := draft.current, after, map }

/-- Makes `edit`, which answers `requests`. -/
def Store.make (store : Store) (draft : Draft) (edit : Edit String) (requests : List Request)
    (notices : List Notice := []) : Draft :=
  let after := draft.current.edited edit
  let (requests, notices) := (draft.idle ++ requests, draft.notices ++ notices)
  if after = draft.current then { draft with idle := requests, notices }
  else ⟨after, draft.steps ++ [{ store.nextStep draft after edit.lineMap with requests }], [], notices⟩

/-- Whether the file has been `version` during this call. -/
def Store.hasBeen (store : Store) (draft : Draft) (version : Version) : Bool :=
  version = store.live ∨ draft.steps.any (·.after = version)

/-- The legs from `version` to the draft, and the steps whose requests count as made since. -/
def Store.since (store : Store) (draft : Draft) (version : Version) : List Leg × List Step :=
  let own := draft.steps.map fun (step : Step) =>
    Leg.mk step.before step.after .earlierTarget step (step.map.getD [])
  if store.hasBeen draft version
  then ((own.reverse.takeWhile (·.after ≠ version)).reverse, draft.steps)
  else (store.route version ++ own, store.inEffect ++ draft.steps)

/-- Whether `current` is the result of `edit` of `version`, or a shortest way to it leads through that. -/
def Version.showsEdit (current version : Version) (edit : Edit String) : Bool :=
  let (old, result, now) := (version.texts, edit.apply version.texts, current.texts)
  let isOnTheWay := result ≠ old ∧ distance old result + distance result now = distance old now
  current.shows version (version.edited edit) ∨ isOnTheWay

/-- `stale-resend`: a refusal says "already been made" only if `current` shows the edit. -/
def Conflict.ifShown (conflict : Conflict) (edit : Edit String) (version current : Version) : Conflict :=
  if conflict.obstacle = .already ∧ ¬ current.showsEdit version edit
  then { conflict with obstacle := .madeOnce } else conflict

/-- `stale-resend`: whether an earlier call made `edit` of `version`, and the draft shows it. It counts
even if that call was undone. -/
def Store.isBack (store : Store) (draft : Draft) (version : Version) (edit : Edit String) : Bool :=
  !store.hasBeen draft version && store.steps.any (edit.request version ∈ ·.requests)
    && draft.current.showsEdit version edit

def Written.recovery (written : Written) (legs : List Leg) : Notice :=
  let shifts : List Int := written.splices.filterMap fun splice =>
    (splice.placeAfter (legs.map (·.crossing))).map (·.lines.start - splice.old.start)
  .recovered (if shifts.all (· = shifts.headD 0) then some (shifts.headD 0) else none)

/-- What is said of a `replace_all` that has been carried to `edit` of `current`. -/
def Said.leftOver (edit : Edit String) (current : Version) : Said → List Notice
  | .all old rows =>
    let afresh := Written.ofContent current (current.occurrences old) rows
    if afresh.quoted ≠ [] ∧ current.edited afresh.splices ≠ current.edited edit
    then [.occurrencesLeft] else []
  | _ => []

/-- Whether `current` is as the call that answered `request` left it. -/
def Store.isAsLeftBy (store : Store) (request : Request) (current : Version) : Bool :=
  store.inEffect.getLast?.any fun last =>
    last.after = current
      && store.inEffect.any fun step => step.call = last.call ∧ request ∈ step.requests

/-- `stale-snapshot`: a tag must name a version that was handed out, or that this call has made. -/
def Store.knows (store : Store) (draft : Draft) (version : Version) : Bool :=
  store.seen.any (·.1 = version) || draft.steps.any (·.after = version)

def Store.runTarget (store : Store) (draft : Draft) (target : Target) : Except Refusal Draft :=
  if ¬ store.knows draft target.version then .error (.stale none) else
  match target.lower with
  | none => .error .overlap
  | some written =>
    let request := written.splices.request target.version
    if target.version = draft.current then .ok (store.make draft written.splices [request]) else
    let since := store.since draft target.version
    let texts := target.version.texts
    let worded (conflict : Conflict) := conflict.ifShown written.splices target.version draft.current
    if since.2.any (request ∈ ·.requests) || store.isBack draft target.version written.splices then
      .error <| .stale <| (written.parts texts).head?.map fun first =>
        let conflict := Conflict.after ⟨.already, first.old, first.old⟩ since.1
        if store.isAsLeftBy request draft.current then conflict else worded conflict
    else
      match written.land texts since.1 draft.current with
      | none => .error (.stale ((written.conflict texts since.1).map worded))
      | some edit =>
        match written.grown since.1 draft.current.texts with
        | some conflict => .error (.stale conflict)
        | none => .ok <| store.make draft edit [request, edit.request draft.current] <|
          if store.hasBeen draft target.version then []
          else written.recovery since.1 :: target.said.leftOver edit draft.current

/-- The draft after `ops` with no tag, and the assumed version after them. -/
def Store.runUntagged (store : Store) (state : Draft × Option Assumed) (ops : List Op) :
    Except Refusal (Draft × Option Assumed) := do
  let (draft, some assumed) := state | throw (.stale none)
  let some written := Target.lower ⟨assumed.version, .ops ops⟩ | throw .overlap
  let some edit := written.land assumed.version.texts assumed.legs draft.current
    | throw (.stale (written.conflict assumed.version.texts assumed.legs))
  let none := written.grown assumed.legs draft.current.texts
    | throw (.stale (written.grown assumed.legs draft.current.texts))
  let notices := if assumed.snapshot = store.live then [] else [written.recovery assumed.legs]
  return (store.make draft edit [edit.request draft.current] notices, assumed.after written.splices edit)

/-- The assumed version after a target with a tag. It is given up unless that is the call's first tag,
and the file has not been that version again. -/
def Store.assume (store : Store) (draft : Draft) (target : Target) (assumed : Assumed) : Option Assumed := do
  guard (target.version = assumed.snapshot ∧ ¬ draft.steps.any (·.after = target.version))
  let written ← target.lower
  let real ← written.land target.version.texts (store.since draft target.version).1 draft.current
  assumed.after (← written.splices.carry assumed.edits assumed.version.length) real

def Store.runTagged (store : Store) (state : Draft × Option Assumed) (target : Target) :
    Except Refusal (Draft × Option Assumed) :=
  (store.runTarget state.1 target).map (·, state.2.bind (store.assume state.1 target))

/-- A call whose last targets have no tag. `first` must be stale if there are more with a tag. -/
def Store.runChain (store : Store) (first : Target) (tagged : List Target) (untagged : List (List Op)) :
    Except Refusal (Draft × Option Assumed) := do
  let assumed : Assumed := { version := first.version, legs := store.route first.version }
  let state ← store.runTagged ({ current := store.live }, assumed) first
  untagged.foldlM store.runUntagged (← tagged.foldlM store.runTagged state)

/-- Takes back `steps`. Only an undo is carried through later changes; a rollback is not. -/
def Store.revert (store : Store) (steps : List Step) (isCarried : Bool) : Except Refusal Draft :=
  let finish (result : Version) (map : Option LineMap) : Except Refusal Draft :=
    let map := if result = store.live then some [] else map
    let step := store.nextStep { current := store.live } result map
    .ok { current := result, steps := [{ step with undoes := steps.map (·.id) }] }
  match steps.head?.map (·.before), steps.getLast?.map (·.after) with
  | some before, some after =>
    let back := mapBack steps after before
    if after = store.live then finish before back
    else if ¬ isCarried then .error (.stale none)
    else
      let inverse := inverseEdit (back.getD (alignment after.texts before.texts)) after before
      let splices := inverse.map fun splice => { old := splice.old, rows := Version.texts splice.rows }
      let inDoubt := if back.isNone then runsInDoubt after.texts before.texts else []
      let intact := inDoubt.map fun old => { old, rows := slice after.texts old }
      let written : Written := { splices := splices ++ intact, exact := some (after, inverse) }
      let legs := store.route after
      let route := legs.map (·.crossing)
      match (written.conflict after.texts legs).or (written.misfit route store.live),
        inverse.carry route store.live.length with
      | none, some edit => finish (edit.apply store.live) edit.lineMap
      | conflict, _ => .error (.stale conflict)
  | _, _ => .error .noMatch

def Store.stepsOf (store : Store) (call : Nat) : List Step := store.inEffect.filter (·.call = call)

/-- `rollback`: the last call that changed the file and is no undo. -/
def Store.lastChange (store : Store) : List Step :=
  let calls := (store.inEffect.filter (·.undoes = [])).reverse.map (store.stepsOf ·.call)
  (calls.find? fun steps => steps.head?.map (·.before) ≠ steps.getLast?.map (·.after)).getD []

inductive Event where
  | edit (targets : List Target)
  | chain (first : Target) (tagged : List Target) (untagged : List (List Op))
  /-- With the current tag. -/
  | write (content : Version)
  /-- Of the event with this number. -/
  | undo (call : Nat)
  | rollback
  /-- Another program writes the file, and the caller reads it. -/
  | outside (content : Version)

def Store.plan (store : Store) : Event → Except Refusal Draft
  | .edit targets => targets.foldlM store.runTarget { current := store.live }
  | .chain first tagged untagged => (store.runChain first tagged untagged).map (·.1)
  | .write content =>
    let step := store.nextStep { current := store.live } content none
    .ok { current := content, steps := if content = store.live then [] else [step] }
  | .undo call =>
    let isUndone := (store.stepsOf call).isEmpty ∧ store.steps.any (·.call = call)
    if isUndone then .error (.stale none) else store.revert (store.stepsOf call) true
  | .rollback => store.revert store.lastChange false
  | .outside content => .ok { current := content }

/-- Records a plan. The tag of each new version is handed out. -/
def Store.commit (store : Store) (draft : Draft) : Store :=
  let steps := store.steps ++ draft.steps
  let made := draft.steps.reverse.map fun step => (step.after, step.id + 1)
  let seen := (draft.current, steps.length) :: made ++ store.seen
  { live := draft.current, steps, seen, calls := store.calls + 1 }

/-- A refused call changes nothing. -/
def Store.run (store : Store) (event : Event) : Store :=
  store.commit ((store.plan event).toOption.getD { current := store.live })
