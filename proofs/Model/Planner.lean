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

/-- What a call has made of the file so far. -/
structure Draft where
  current : Version
  steps : List Step := []
  /-- The requests of targets that changed nothing. They go with the next step. -/
  idle : List Request := []

def Store.nextStep (store : Store) (draft : Draft) (after : Version) (map : Option LineMap) : Step :=
  { id := store.steps.length + draft.steps.length, call := store.calls
    before := draft.current, after, map }

/-- Makes `edit`, which answers `requests`. -/
def Store.make (store : Store) (draft : Draft) (edit : Edit String) (requests : List Request) : Draft :=
  let after := draft.current.edited edit
  let requests := draft.idle ++ requests
  if after = draft.current then { draft with idle := requests }
  else ⟨after, draft.steps ++ [{ store.nextStep draft after edit.lineMap with requests }], []⟩

/-- The legs from `version` to the draft, and the steps whose requests count as made since. -/
def Store.since (store : Store) (draft : Draft) (version : Version) : List Leg × List Step :=
  let own := draft.steps.map fun (step : Step) =>
    Leg.mk step.before step.after .earlierTarget step (step.map.getD [])
  if version = store.live ∨ draft.steps.any (·.after = version)
  then ((own.reverse.takeWhile (·.after ≠ version)).reverse, draft.steps)
  else (store.route version ++ own, store.inEffect ++ draft.steps)

/-- `stale-resend`: a refusal says "already been made" only if `current` shows the edit. -/
def Conflict.ifShown (conflict : Conflict) (edit : Edit String) (version current : File) : Conflict :=
  let result := edit.apply version
  let isOnTheWay := result ≠ version
    ∧ distance version result + distance result current = distance version current
  if conflict.obstacle = .already ∧ ¬ isOnTheWay
  then { conflict with obstacle := .madeOnce } else conflict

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
    let worded (conflict : Conflict) := conflict.ifShown written.splices texts draft.current.texts
    if since.2.any (request ∈ ·.requests) then
      .error <| .stale <| (written.parts texts).head?.map fun first =>
        let conflict := Conflict.after ⟨.already, first.old, first.old⟩ since.1
        if store.isAsLeftBy request draft.current then conflict else worded conflict
    else
      match written.land texts since.1 draft.current with
      | some edit => .ok (store.make draft edit [request, edit.request draft.current])
      | none => .error (.stale ((written.conflict texts since.1).map worded))

/-- The draft after `ops` with no tag, and the assumed version after them. -/
def Store.runUntagged (store : Store) (state : Draft × Option Assumed) (ops : List Op) :
    Except Refusal (Draft × Option Assumed) := do
  let (draft, some assumed) := state | throw (.stale none)
  let some written := Target.lower ⟨assumed.version, .ops ops⟩ | throw .overlap
  let some edit := written.land assumed.version.texts assumed.legs draft.current
    | throw (.stale (written.conflict assumed.version.texts assumed.legs))
  return (store.make draft edit [edit.request draft.current], assumed.after written.splices edit)

/-- A call in which only the `first` target has a tag. -/
def Store.runChain (store : Store) (first : Target) (later : List (List Op)) :
    Except Refusal (Draft × Option Assumed) := do
  let draft ← store.runTarget { current := store.live } first
  let assumed := do
    let (written, legs) := (← first.lower, store.route first.version)
    let real ← written.land first.version.texts legs store.live
    Assumed.after ⟨first.version, legs⟩ written.splices real
  later.foldlM store.runUntagged (draft, assumed)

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
      let written : Written := { splices, exact := some (after, inverse) }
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
  | chain (first : Target) (later : List (List Op))
  /-- With the current tag. -/
  | write (content : Version)
  /-- Of the event with this number. -/
  | undo (call : Nat)
  | rollback
  /-- Another program writes the file, and the caller reads it. -/
  | outside (content : Version)

def Store.plan (store : Store) : Event → Except Refusal Draft
  | .edit targets => targets.foldlM store.runTarget { current := store.live }
  | .chain first later => (store.runChain first later).map (·.1)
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
