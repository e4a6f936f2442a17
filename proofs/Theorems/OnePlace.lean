import Model.Hunks

/-! # `one-place`: the exact hunk locator gives a placing if and only if there is just one -/

variable {α : Type} {file : List α} {hunks : List (Hunk α)} {starts others : List Nat} {top : Nat}

/-- Each hunk stands at its start, at or below `top` and below the hunk before it. -/
def InOrder (file : List α) : (top : Nat) → List (Hunk α) → List Nat → Prop
  | _, [], [] => True
  | top, hunk :: hunks, start :: starts =>
    top ≤ start ∧ hunk.StandsAt file start ∧ InOrder file (start + hunk.old.length) hunks starts
  | _, _, _ => False

/-- Each hunk stands at its start. -/
def AnyOrder (file : List α) : List (Hunk α) → List Nat → Prop
  | [], [] => True
  | hunk :: hunks, start :: starts => hunk.StandsAt file start ∧ AnyOrder file hunks starts
  | _, _ => False

/-- `hunk-place`: hunks go in their order, and may be out of order only if that cannot be done. -/
def IsPlacing (file : List α) (hunks : List (Hunk α)) (starts : List Nat) : Prop :=
  InOrder file 0 hunks starts ∨ ((∀ others, ¬ InOrder file 0 hunks others) ∧ AnyOrder file hunks starts)

/-- No hunk starts lower in the first placing than in the second. -/
def NoLower : List Nat → List Nat → Prop
  | [], [] => True
  | a :: as, b :: bs => a ≤ b ∧ NoLower as bs
  | _, _ => False

theorem NoLower.antisymm (h : NoLower starts others) (h' : NoLower others starts) : starts = others := by
  induction starts generalizing others <;> cases others <;> grind [NoLower]

theorem InOrder.from_above {top' : Nat} (h : InOrder file top hunks starts)
    (above : ∀ start, starts.head? = some start → top ≤ start → top' ≤ start) :
    InOrder file top' hunks starts := by
  cases hunks <;> cases starts <;> simp only [InOrder] at h ⊢
  exact ⟨above _ rfl h.1, h.2⟩

variable [DecidableEq α]

theorem Hunk.mem_places {hunk : Hunk α} {start : Nat} :
    start ∈ hunk.places file ↔ hunk.StandsAt file start := by
  simp only [places, List.mem_filter, List.mem_range, decide_eq_true_eq]
  exact ⟨(·.2), fun h => ⟨by have := h.1; omega, h⟩⟩

theorem earliest_sound (h : earliest file top hunks = some starts) : InOrder file top hunks starts := by
  induction hunks generalizing top starts with
  | nil => cases h; trivial
  | cons hunk rest ih =>
    obtain ⟨start, least, later⟩ := Option.bind_eq_some_iff.1 h
    obtain ⟨_, found, rfl⟩ := Option.map_eq_some_iff.1 later
    obtain ⟨stands, below⟩ := List.mem_filter.1 (List.min?_mem least)
    exact ⟨of_decide_eq_true below, Hunk.mem_places.1 stands, ih found⟩

theorem earliest_least (h : InOrder file top hunks others) :
    ∃ starts, earliest file top hunks = some starts ∧ NoLower starts others := by
  induction hunks generalizing top others with
  | nil => cases others; exact ⟨[], rfl, trivial⟩; exact h.elim
  | cons hunk rest ih =>
    obtain _ | ⟨other, others⟩ := others
    · exact h.elim
    have mem : other ∈ (hunk.places file).filter (top ≤ ·) :=
      List.mem_filter.2 ⟨Hunk.mem_places.2 h.2.1, decide_eq_true h.1⟩
    obtain ⟨start, least⟩ := Option.isSome_iff_exists.1 (List.isSome_min?_of_mem mem)
    have le := (List.min?_eq_some_iff.1 least).2 other mem
    obtain ⟨starts, found, lower⟩ :=
      ih (top := start + hunk.old.length) (h.2.2.from_above fun _ _ _ => by omega)
    exact ⟨start :: starts, by rw [earliest, least, Option.bind_some, found]; rfl, le, lower⟩

theorem latest_sound (h : latest file hunks = some starts) : InOrder file 0 hunks starts := by
  induction hunks generalizing starts with
  | nil => cases h; trivial
  | cons hunk rest ih =>
    obtain ⟨later, found, first⟩ := Option.bind_eq_some_iff.1 h
    obtain ⟨start, most, rfl⟩ := Option.map_eq_some_iff.1 first
    obtain ⟨stands, fits⟩ := List.mem_filter.1 (List.max?_mem most)
    exact ⟨Nat.zero_le _, Hunk.mem_places.1 stands,
      (ih found).from_above fun next hn _ => by simpa [hn] using fits⟩

theorem latest_greatest (h : InOrder file top hunks others) :
    ∃ starts, latest file hunks = some starts ∧ NoLower others starts := by
  induction hunks generalizing top others with
  | nil => cases others; exact ⟨[], rfl, trivial⟩; exact h.elim
  | cons hunk rest ih =>
    obtain _ | ⟨other, others⟩ := others
    · exact h.elim
    obtain ⟨-, stands, below⟩ := h
    obtain ⟨later, found, lower⟩ := ih below
    have mem : other ∈ (hunk.places file).filter fun s => later.head?.all (s + hunk.old.length ≤ ·) :=
      List.mem_filter.2 ⟨Hunk.mem_places.2 stands, by
        cases later <;> cases others <;> cases rest <;> simp_all [NoLower, InOrder]; omega⟩
    obtain ⟨start, most⟩ := Option.isSome_iff_exists.1 (List.isSome_max?_of_mem mem)
    exact ⟨start :: later, by simp only [latest, found, Option.bind_some, most]; rfl,
      (List.max?_eq_some_iff.1 most).2 other mem, lower⟩

theorem Hunk.places_eq {hunk : Hunk α} {start : Nat} :
    hunk.places file = [start] ↔ ∀ other, hunk.StandsAt file other ↔ other = start := by
  simp only [← mem_places]
  refine ⟨fun h => by simp [h], fun h => List.perm_singleton.1 ?_⟩
  exact (List.perm_ext_iff_of_nodup (List.nodup_range.filter _) (by simp)).2 fun a =>
    (h a).trans List.mem_singleton.symm

theorem eachAlone_iff : eachAlone file hunks = some starts ↔
    ∀ others, AnyOrder file hunks others ↔ others = starts := by
  induction hunks generalizing starts with
  | nil =>
    refine ⟨fun h others => by cases h; cases others <;> simp [AnyOrder], fun h => ?_⟩
    rw [← (h []).1 trivial]; rfl
  | cons hunk rest ih =>
    constructor
    · intro h others
      rw [eachAlone] at h; split at h
      next start one =>
        obtain ⟨later, found, rfl⟩ := Option.map_eq_some_iff.1 h
        cases others with
        | nil => simp [AnyOrder]
        | cons => rw [AnyOrder, Hunk.places_eq.1 one, ih.1 found, List.cons.injEq]
      · cases h
    · intro h
      obtain _ | ⟨start, later⟩ := starts
      · exact ((h []).2 rfl).elim
      obtain ⟨stands, rest'⟩ := (h _).2 rfl
      have one : hunk.places file = [start] := Hunk.places_eq.2 fun other =>
        ⟨fun s => (List.cons.inj ((h (other :: later)).1 ⟨s, rest'⟩)).1, (· ▸ stands)⟩
      have found : eachAlone file rest = some later := ih.2 fun others =>
        ⟨fun s => (List.cons.inj ((h (start :: others)).1 ⟨stands, s⟩)).2, (· ▸ rest')⟩
      simp [eachAlone, one, found]

/-- The locator answers `starts` exactly when that is a placing and there is no other. -/
theorem one_place : locate file hunks = some starts ↔
    IsPlacing file hunks starts ∧ ∀ others, IsPlacing file hunks others → others = starts := by
  unfold locate; split
  next first found =>
    have ordered := earliest_sound found
    have placing : ∀ others, IsPlacing file hunks others ↔ InOrder file 0 hunks others := fun _ =>
      ⟨(·.resolve_right fun h => h.1 _ ordered), .inl⟩
    simp only [placing, Option.ite_none_right_eq_some, Option.some.injEq]
    constructor
    · rintro ⟨last, rfl⟩
      refine ⟨ordered, fun others h => ?_⟩
      obtain ⟨_, e, below⟩ := earliest_least h
      obtain ⟨_, l, above⟩ := latest_greatest h
      cases found.symm.trans e; cases last.symm.trans l
      exact above.antisymm below
    · rintro ⟨-, only⟩
      obtain ⟨last, l, -⟩ := latest_greatest ordered
      exact ⟨by rw [l, only last (latest_sound l), only first ordered], only first ordered⟩
  next none_ =>
    have unordered : ∀ others, ¬ InOrder file 0 hunks others := fun _ h => by
      obtain ⟨_, e, -⟩ := earliest_least h; cases none_.symm.trans e
    simp only [eachAlone_iff, IsPlacing, unordered, false_or, not_false_eq_true, implies_true, true_and]
    exact ⟨fun h => ⟨(h _).2 rfl, fun _ => (h _).1⟩, fun h _ => ⟨h.2 _, (· ▸ h.1)⟩⟩

/-- Alone, the hunk for `1` has two places. After the hunk for `2`, it has one. -/
example : locate [1, 2, 1] [⟨[], [1], [7], []⟩] = none
    ∧ locate [1, 2, 1] [⟨[], [2], [], []⟩, ⟨[], [1], [7], []⟩] = some [1, 2] := by decide

/-- Hunks that have one place each may be out of order. -/
example : locate [1, 2] [⟨[], [2], [], []⟩, ⟨[], [1], [7], []⟩] = some [1, 0] := by decide
