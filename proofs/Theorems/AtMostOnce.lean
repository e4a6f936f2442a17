import Model.Planner

/-! # `at-most-once`: a request whose recorded step has not been undone is not applied twice -/

variable {store : Store} {draft next : Draft} {target : Target} {written : Written} {request : Request}

/-- Wherever it stands in a call, a target is refused if a step in effect records it, unless the file
has been the tagged version again during that call. -/
theorem recorded_is_refused {step : Step} (lowered : target.lower = some written)
    (recorded : step ∈ store.steps) (standing : step.id ∉ store.undone)
    (answers : written.splices.request target.version ∈ step.requests)
    (stale : target.version ∉ store.live :: draft.current :: draft.steps.map (·.after)) :
    ∃ conflict, store.runTarget draft target = .error (.stale conflict) := by
  simp only [List.mem_cons, List.mem_map, not_or] at stale
  have since : (store.since draft target.version).2 = store.inEffect ++ draft.steps := by
    simp only [Store.since]
    rw [if_neg (by simpa [Store.hasBeen] using ⟨stale.1, by simpa using stale.2.2⟩)]
  have known : (store.inEffect ++ draft.steps).any
      (written.splices.request target.version ∈ ·.requests) :=
    List.any_eq_true.2 ⟨step, by simp [Store.inEffect, recorded, standing], decide_eq_true answers⟩
  simp only [Store.runTarget, lowered, if_neg stale.2.1, since, known, Bool.true_or, if_true]
  split <;> exact ⟨_, rfl⟩

/-- The call's first step records `request`, or will once there is one. -/
def Draft.Remembers (draft : Draft) (request : Request) : Prop :=
  request ∈ (draft.steps.head?.map (·.requests)).getD draft.idle

theorem remembers_make {edit : Edit String} {requests : List Request} {notices : List Notice}
    (h : draft.Remembers request ∨ (draft.steps = [] ∧ request ∈ requests)) :
    (store.make draft edit requests notices).Remembers request := by
  simp only [Store.make, Draft.Remembers] at h ⊢
  cases steps : draft.steps <;> split <;> simp_all

theorem runTarget_ok (h : store.runTarget draft target = .ok next) :
    ∃ written edit requests notices, target.lower = some written
      ∧ next = store.make draft edit requests notices
      ∧ written.splices.request target.version ∈ requests := by
  simp only [Store.runTarget] at h
  repeat' split at h
  all_goals cases h
  all_goals exact ⟨_, _, _, _, ‹_›, rfl, by simp⟩

/-- What each target of a call preserves holds after all of them. -/
theorem foldlM_keeps {State Item : Type} {run : State → Item → Except Refusal State}
    (holds : State → Prop) (one : ∀ a item b, run a item = .ok b → holds a → holds b)
    {items : List Item} {first last : State} (ran : items.foldlM run first = .ok last)
    (h : holds first) : holds last := by
  induction items generalizing first with
  | nil => cases ran; exact h
  | cons item rest ih =>
    rw [List.foldlM_cons] at ran
    cases made : run first item <;> rw [made] at ran
    · cases ran
    exact ih ran (one _ _ _ made h)

/-- The first target of an `edit`, whether or not the later ones have tags. -/
def Event.firstTarget : Event → Option Target
  | .edit targets => targets.head?
  | .chain first _ _ => first
  | _ => none

theorem plan_refused {call : Event} {refusal : Refusal} (starts : call.firstTarget = some target)
    (refused : store.runTarget { current := store.live } target = .error refusal) :
    store.plan call = .error refusal := by
  rcases call with ⟨_ | _⟩ | _ | _ | _ | _ | _ <;> cases starts
  · simp only [Store.plan, List.foldlM_cons, refused]; rfl
  · simp only [Store.plan, Store.runChain, Store.runTagged, refused]; rfl

theorem remembers_target (ran : store.runTarget draft target = .ok next) (h : draft.Remembers request) :
    next.Remembers request := by
  obtain ⟨_, _, _, _, -, rfl, -⟩ := runTarget_ok ran
  exact remembers_make (.inl h)

theorem plan_remembers {call : Event} (starts : call.firstTarget = some target)
    (one : store.runTarget { current := store.live } target = .ok draft)
    (made : store.plan call = .ok next) (h : draft.Remembers request) : next.Remembers request := by
  rcases call with ⟨_ | _⟩ | _ | _ | _ | _ | _ <;> cases starts
  · simp only [Store.plan, List.foldlM_cons, one] at made
    exact foldlM_keeps (·.Remembers request) (fun _ _ _ => remembers_target) made h
  let holds (state : Draft × Option Assumed) := state.1.Remembers request
  rw [Store.plan, Store.runChain, Store.runTagged, one] at made
  simp only [bind, Except.bind, Except.map] at made
  split at made <;> cases made
  rename_i untagged; split at untagged
  · cases untagged
  rename_i tagged
  refine foldlM_keeps holds (fun _ _ _ ran h => ?_) untagged
    (foldlM_keeps holds (fun _ _ _ ran h => ?_) tagged h)
  · simp only [Store.runUntagged] at ran
    repeat' split at ran
    all_goals cases ran
    all_goals exact remembers_make (.inl h)
  · simp only [Store.runTagged, Except.map] at ran
    split at ran <;> cases ran
    exact remembers_target ‹_› h

theorem steps_stay {step : Step} (events : List Event) (h : step ∈ store.steps) :
    step ∈ (events.foldl Store.run store).steps := by
  induction events generalizing store with
  | nil => exact h
  | cons event rest ih => exact ih (List.mem_append_left _ h)

/-- A call is made, and records `step` first. Then come any `events`: edits, undos, rollbacks, other
writers. Sent again, the call is refused, unless that step is undone or the file is again the version
that the call's first tag names. -/
theorem at_most_once {call : Event} {step : Step} (events : List Event)
    (starts : call.firstTarget = some target) (made : store.plan call = .ok draft)
    (first : draft.steps.head? = some step) :
    let later := events.foldl Store.run (store.commit draft)
    step.id ∉ later.undone → target.version ≠ later.live →
      ∃ conflict, later.plan call = .error (.stale conflict) := by
  intro later standing stale
  cases one : store.runTarget { current := store.live } target
  · cases (plan_refused starts one).symm.trans made
  obtain ⟨written, _, _, _, lowered, rfl, answers⟩ := runTarget_ok one
  have remembers := plan_remembers starts one made (remembers_make (.inr ⟨rfl, answers⟩))
  rw [Draft.Remembers, first] at remembers
  obtain ⟨conflict, refused⟩ := recorded_is_refused (store := later)
    (draft := { current := later.live }) lowered
    (steps_stay events (List.mem_append_right _ (List.mem_of_head? first))) standing remembers
    (by simpa using stale)
  exact ⟨conflict, plan_refused starts refused⟩

private def a : Version := [{ text := "a" }]
private def start : Store := { live := a }
private def call : Event := .edit [⟨a, .ops [.insert .tail ["b"]]⟩]
private def made : Draft := (start.plan call).toOption.get (by decide +kernel)

/-- An insert is made, another writer hides it, and it is sent again. The proof goes through
`recorded_is_refused`, so this meets the hypotheses of both. -/
example : ∃ conflict,
    ((start.commit made).run (.outside [{ text := "c" }])).plan call = .error (.stale conflict) := by
  have ok {plan : Except Refusal Draft} (h) : plan = .ok (plan.toOption.get h) := by
    cases plan; cases h; rfl
  exact at_most_once (store := start) (draft := made) (call := call) [.outside [{ text := "c" }]] rfl
    (ok _) (Option.some_get (by decide +kernel)).symm (by decide +kernel) (by decide +kernel)

/-- The exception is needed: once another writer has put the old version back, the call applies again. -/
example : ([call, .outside a, call].foldl Store.run start).live.texts = ["a", "b"] := by decide +kernel
