import Lemmas.Aligned

/-! `LineMap.keeping` is true of its two versions, and changes no line that it may keep. -/

open LineMap

variable {α : Type} {old new : List α} {o n : Nat} {map : LineMap}

theorem Aligned.step_back (h : Aligned old new (o + 1) (n + 1) map) (same : new[n]? = old[o]?) :
    Aligned old new o n map := by
  cases map with
  | nil =>
    obtain ⟨_, _, rest⟩ := h
    refine ⟨by omega, by omega, fun k => ?_⟩
    cases k with
    | zero => exact same
    | succ k => have := rest k; grind
  | cons r map =>
    obtain ⟨_, rest, h⟩ := h
    refine ⟨by omega, fun k hk => ?_, h⟩
    cases k with
    | zero => exact same
    | succ k => have := rest k (by omega); grind

theorem Aligned.regionIfAny {i j : Nat} (h : Aligned old new i j map) (ho : o ≤ i) (hn : n ≤ j) :
    Aligned old new o n (regionIfAny ⟨o, i⟩ ⟨n, j⟩ ++ map) := by
  unfold LineMap.regionIfAny; split
  · obtain ⟨rfl, rfl⟩ : o = i ∧ n = j := by grind
    exact h
  · exact ⟨by simp only; omega, by simp only; omega, h⟩

variable [DecidableEq α]

theorem aligned_keepingFrom (pairs : List (Nat × Nat)) (ho : o ≤ old.length) (hn : n ≤ new.length) :
    Aligned old new o n (keepingFrom old new o n pairs) := by
  induction pairs generalizing o n with
  | nil =>
    have atEnd : Aligned old new old.length new.length [] := ⟨by omega, by omega, by simp⟩
    simpa [keepingFrom] using atEnd.regionIfAny ho hn
  | cons pair rest ih =>
    obtain ⟨i, j⟩ := pair
    rw [keepingFrom]; split
    next h => exact ((ih (by omega) (by grind)).step_back h.2.2.2).regionIfAny h.1 h.2.1
    next => exact ih ho hn

theorem moveId_keepingFrom (pairs : List (Nat × Nat)) :
    ∀ r ∈ keepingFrom old new o n pairs, r.moveId = none := by
  induction pairs generalizing o n with
  | nil => simp only [keepingFrom, regionIfAny]; grind
  | cons pair rest ih =>
    have := @ih o n; have := @ih (pair.1 + 1) (pair.2 + 1)
    simp only [keepingFrom, regionIfAny]; grind

theorem describes_keeping (old new : List α) (partner : Nat → Option Nat) :
    (keeping old new partner).Describes old new :=
  ⟨aligned_keepingFrom _ (Nat.zero_le _) (Nat.zero_le _), fun source hs _ _ moves => by
    have := moveId_keepingFrom _ source hs; grind⟩

theorem keeps_keepingFrom {pairs : List (Nat × Nat)}
    (ascend : pairs.Pairwise fun a b => a.1 < b.1 ∧ a.2 < b.2)
    (fit : ∀ p ∈ pairs, o ≤ p.1 ∧ n ≤ p.2 ∧ p.1 < old.length ∧ new[p.2]? = old[p.1]?) :
    ∀ p ∈ pairs, (keepingFrom old new o n pairs).Keeps (.line p.1) := by
  induction pairs generalizing o n with
  | nil => simp
  | cons pair rest ih =>
    obtain ⟨i, j⟩ := pair
    obtain ⟨first, fit⟩ := List.forall_mem_cons.1 fit
    obtain ⟨below, ascend⟩ := List.pairwise_cons.1 ascend
    have later := ih (o := i + 1) (n := j + 1) ascend fun p hp => by
      have := below p hp; have := fit p hp; grind
    have bounds := (aligned_keepingFrom (old := old) (new := new) (o := i + 1) (n := j + 1) rest
      (by grind) (by grind)).bounds.2.2
    rw [keepingFrom, if_pos first]
    intro p hp r hr
    have : i ≤ p.1 := by grind
    rcases List.mem_append.1 hr with hr | hr
    · unfold regionIfAny at hr; grind
    rcases List.mem_cons.1 hp with rfl | hp
    · have := bounds r hr; grind
    · exact later p hp r hr

/-- A line that a true map keeps is kept by the map that is made from its kept lines. -/
theorem Aligned.keeps_keeping (h : Aligned old new 0 0 map) {i : Nat} (hi : i < old.length)
    (kept : map.Keeps (.line i)) : (keeping old new map.keptLine).Keeps (.line i) := by
  have pair : ∀ i p, (map.keptLine i).map (i, ·) = some p ↔
      map.Keeps (.line i) ∧ p = (i, map.shift i) := by
    intro i p; unfold keptLine; split <;> grind
  refine keeps_keepingFrom ?_ ?_ (i, map.shift i) ?_
  · refine List.pairwise_lt_range.filterMap _ fun a b hab p hp q hq => ?_
    obtain ⟨ka, rfl⟩ := (pair _ _).1 hp
    obtain ⟨-, rfl⟩ := (pair _ _).1 hq
    have := h.mono (Nat.zero_le _) (Nat.le_succ a) ka (p := b) hab
    simp only [shift]; grind
  · intro p hp
    obtain ⟨a, ha, hp⟩ := List.mem_filterMap.1 hp
    obtain ⟨ka, rfl⟩ := (pair _ _).1 hp
    exact ⟨Nat.zero_le _, Nat.zero_le _, by simpa using ha,
      h.kept (Nat.zero_le _) ka (k := 0) (by grind)⟩
  · exact List.mem_filterMap.2 ⟨i, by simpa, (pair _ _).2 ⟨kept, rfl⟩⟩
