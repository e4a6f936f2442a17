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
    simp only [Store.since]; rw [if_neg (by simpa using ⟨stale.1, by simpa using stale.2.2⟩)]
  have known : (store.inEffect ++ draft.steps).any
      (written.splices.request target.version ∈ ·.requests) :=
    List.any_eq_true.2 ⟨step, by simp [Store.inEffect, recorded, standing], decide_eq_true answers⟩
  simp only [Store.runTarget, lowered, if_neg stale.2.1, since, known, if_true]
  split <;> exact ⟨_, rfl⟩

/-- The call's first step records `request`, or will once there is one. -/
def Draft.Remembers (draft : Draft) (request : Request) : Prop :=
  request ∈ (draft.steps.head?.map (·.requests)).getD draft.idle

theorem remembers_make {edit : Edit String} {requests : List Request}
    (h : draft.Remembers request ∨ (draft.steps = [] ∧ request ∈ requests)) :
    (store.make draft edit requests).Remembers request := by
  simp only [Store.make, Draft.Remembers] at h ⊢
  cases steps : draft.steps <;> split <;> simp_all

theorem runTarget_ok (h : store.runTarget draft target = .ok next) :
    ∃ written edit requests, target.lower = some written ∧ next = store.make draft edit requests
      ∧ written.splices.request target.version ∈ requests := by
  simp only [Store.runTarget] at h
  repeat' split at h
  all_goals cases h
  all_goals exact ⟨_, _, _, ‹_›, rfl, by simp⟩

theorem remembers_targets {targets : List Target} (h : draft.Remembers request)
    (ran : targets.foldlM store.runTarget draft = .ok next) : next.Remembers request := by
  induction targets generalizing draft with
  | nil => cases ran; exact h
  | cons target rest ih =>
    rw [List.foldlM_cons] at ran
    cases one : store.runTarget draft target <;> rw [one] at ran
    · cases ran
    obtain ⟨_, _, _, -, rfl, -⟩ := runTarget_ok one
    exact ih (remembers_make (.inl h)) ran

theorem steps_stay {step : Step} (events : List Event) (h : step ∈ store.steps) :
    step ∈ (events.foldl Store.run store).steps := by
  induction events generalizing store with
  | nil => exact h
  | cons event rest ih => exact ih (List.mem_append_left _ h)

/-- A call is made, and records `step` first. Then come any `events`: edits, undos, rollbacks, other
writers. Sent again, the call is refused, unless that step is undone or the file is again the version
that the call's first tag names. -/
theorem at_most_once {others : List Target} {step : Step} (events : List Event)
    (made : store.plan (.edit (target :: others)) = .ok draft)
    (first : draft.steps.head? = some step) :
    let later := events.foldl Store.run (store.commit draft)
    step.id ∉ later.undone → target.version ≠ later.live →
      ∃ conflict, later.plan (.edit (target :: others)) = .error (.stale conflict) := by
  intro later standing stale
  simp only [Store.plan, List.foldlM_cons] at made ⊢
  cases one : store.runTarget { current := store.live } target <;> rw [one] at made
  · cases made
  obtain ⟨written, _, _, lowered, rfl, answers⟩ := runTarget_ok one
  have remembers := remembers_targets (remembers_make (.inr ⟨rfl, answers⟩)) made
  rw [Draft.Remembers, first] at remembers
  obtain ⟨conflict, refused⟩ := recorded_is_refused (store := later)
    (draft := { current := later.live }) lowered
    (steps_stay events (List.mem_append_right _ (List.mem_of_head? first))) standing remembers
    (by simpa using stale)
  exact ⟨conflict, by rw [refused]; rfl⟩

private def a : Version := [{ text := "a" }]
private def start : Store := { live := a }
private def call : Event := .edit [⟨a, .ops [.insert .tail ["b"]]⟩]

/-- An insert is made, and another writer hides it. Its step stands and its tag is stale. -/
example : (start.plan call).toOption.map (·.steps.map (·.id)) = some [0]
    ∧ let later := [call, .outside [{ text := "c" }]].foldl Store.run start
      0 ∉ later.undone ∧ a ≠ later.live := by decide +kernel

/-- The exception is needed: once another writer has put the old version back, the call applies again. -/
example : ([call, .outside a, call].foldl Store.run start).live.texts = ["a", "b"] := by decide +kernel
