import Lemmas.Lines

/-! The place of a splice through one step. -/

open LineMap

variable {α : Type} {old new : List α} {step : Crossing} {p p' : Place} {top : Bool}

namespace Place

theorem through_range {s : Span} (hs : ¬ s.IsGap) :
    through false { lines := s } step = (step.map.carry s).map fun lines => { lines } := by
  have : isLost { lines := s } step = false := by
    unfold isLost; split <;> simp [losesNamedLine, namedLine]; grind
  simp [through, endOf, this, follow, besideMovedLine, namedLine, staysBehind, arrive, settle]

theorem settle_eq (p : Place) : p.settle = p ∨ ∃ a b, p.intent ≠ .beforeLine ∧ p.above = some a
    ∧ p.below = some b ∧ a < b ∧ b < p.lines.start ∧ p.settle = { p with lines := .gap b } := by
  unfold settle; split
  · split
    next a b ha hb h => exact .inr ⟨a, b, h.1, ha, hb, h.2.1, h.2.2, rfl⟩
    next => exact .inl rfl
  · exact .inl rfl

theorem through_fields (h : through top p step = some p') : p'.intent = p.intent
    ∧ p'.above = p.above.bind step.map.carryLine ∧ p'.below = p.below.bind step.map.carryLine := by
  unfold through at h; split at h
  · cases h; exact ⟨rfl, rfl, rfl⟩
  split at h
  · cases h
  obtain ⟨lines, -, rfl⟩ := Option.map_eq_some_iff.1 h
  rcases (p.arrive step.map lines).settle_eq with same | ⟨_, _, -, -, -, -, -, same⟩ <;>
    (rw [same]; exact ⟨rfl, rfl, rfl⟩)

theorem through_lines (h : through top p step = some p') :
    ((p.intent = .head ∨ p.intent = .tail) ∧ (p'.lines = .gap 0 ∨ p'.lines = .gap step.length))
    ∨ ∃ lines, p.follow top step.map = some lines ∧ (p'.lines = lines
      ∨ ∃ a b, p.intent ≠ .beforeLine ∧ p'.above = some a ∧ p'.below = some b ∧ a < b
        ∧ b < lines.start ∧ p'.lines = .gap b) := by
  unfold through at h; split at h
  next gap atEnd => cases h; left; simp only [arrive]; unfold endOf at atEnd; grind
  split at h
  · cases h
  obtain ⟨lines, followed, rfl⟩ := Option.map_eq_some_iff.1 h
  refine .inr ⟨lines, followed, ?_⟩
  rcases (p.arrive step.map lines).settle_eq with same | ⟨a, b, hi, ha, hb, hab, hl, same⟩ <;> rw [same]
  · exact .inl rfl
  · exact .inr ⟨a, b, hi, ha, hb, hab, hl, rfl⟩

/-- The ways in which a place follows a step. -/
theorem follow_some {map : LineMap} {lines : Span} (h : p.follow top map = some lines) :
    (∃ a s, p.intent = .afterLine ∧ p.above = some a ∧ lines = .gap s.stop
      ∧ (map.moved ⟨a, p.lines.stop⟩ = some s ∨ map.moved (.line a) = some s))
    ∨ (∃ b s, p.intent = .beforeLine ∧ p.below = some b ∧ lines = .gap s.start
      ∧ map.moved (.line b) = some s)
    ∨ (map.carry p.lines = some lines
      ∧ ∀ i, p.namedLine = some i → map.Keeps p.lines ∧ map.moved (.line i) = none) := by
  unfold follow at h; split at h
  next gap beside =>
    cases h
    obtain ⟨i, named, beside⟩ := Option.bind_eq_some_iff.1 beside
    unfold namedLine at named
    split at beside <;> obtain ⟨s, hs, rfl⟩ := Option.map_eq_some_iff.1 beside
    · exact .inl ⟨i, s, ‹_›, by grind, rfl, (Option.or_eq_some_iff.1 hs).imp_right (·.2)⟩
    · exact .inr (.inl ⟨i, s, by grind, by grind, rfl, hs⟩)
  next beside =>
    split at h
    · cases h
    next stays =>
    refine .inr (.inr ⟨h, fun i named => ⟨Classical.byContradiction fun touched => ?_, ?_⟩⟩)
    · exact stays ⟨by simp [staysBehind, named], touched⟩
    · simp only [besideMovedLine, named, Option.bind_some] at beside
      split at beside <;> simp_all

/-- An insert's gap is in the file, and below the line that it is to follow. -/
structure IsGapOf (p : Place) (file : List α) : Prop where
  gap : p.lines.start = p.lines.stop
  inside : p.lines.stop ≤ file.length
  after : p.intent = .afterLine → ∀ a, p.above = some a → a < p.lines.start

theorem kept_of_not_moved {map : LineMap} {i j : Nat} (h : map.carryLine i = some j)
    (hm : map.moved (.line i) = none) : map.Keeps (.line i) ∧ j = map.shift i := by
  obtain ⟨s, carried, rfl⟩ := Option.map_eq_some_iff.1 h
  rcases carry_some carried with ⟨kept, start, -⟩ | moved
  · exact ⟨kept, start⟩
  · rw [hm] at moved; cases moved

theorem through_before (h : step.Relates old new)
    (ht : through top p step = some p') (hi : p.intent = .beforeLine)
    (hb : p.below = some p.lines.start) (inside : p.lines.start < old.length) {b : Nat}
    (hc : step.map.carryLine p.lines.start = some b) : p'.lines.start = b := by
  have same := h.describes.carryLine hc
  rcases through_lines ht with ⟨_, -⟩ | ⟨lines, followed, rfl | ⟨_, _, _, -⟩⟩
  · grind
  · rcases follow_some followed with ⟨_, _, _, -⟩ | ⟨i, s, -, hi, eq, hm⟩ | ⟨carried, stays⟩
    · grind
    · obtain rfl : p.lines.start = i := by grind
      have := (h.describes.moved hm).2.2 0 (.inr rfl)
      rw [eq]
      exact (same_index h.distinct.2 (by grind) (same.trans this.symm)).symm
    · obtain ⟨kept, unmoved⟩ := stays p.lines.start (by simp [namedLine, hi, hb])
      rw [LineMap.carry, if_pos kept] at carried
      rw [← Option.some.inj carried, (kept_of_not_moved hc unmoved).2]
  · contradiction

theorem through_after (h : step.Relates old new) (gap : p.IsGapOf old)
    (ht : through top p step = some p') (hi : p.intent = .afterLine) {a a' : Nat}
    (ha : p.above = some a) (hc : step.map.carryLine a = some a') :
    a' < p'.lines.start ∧ ∀ j, a' < j → j < p'.lines.start →
      (∃ r ∈ step.map, r.new.Has j) ∨ ∃ i, a < i ∧ i < p.lines.start ∧ new[j]? = old[i]? := by
  have same := h.describes.carryLine hc
  have above : p'.above = some a' := by simp [(through_fields ht).2.1, ha, hc]
  have ⟨hg, inside, _⟩ := gap
  have hlt := gap.after hi a ha
  have aligned := h.describes.aligned
  have index : ∀ j, new[j]? = old[a]? → a' = j := fun j hj =>
    same_index h.distinct.2 (by grind) (same.trans hj.symm)
  rcases through_lines ht with ⟨_, -⟩ | ⟨lines, followed, settled⟩
  · grind
  suffices a' < lines.start ∧ ∀ j, a' < j → j < lines.start →
      (∃ r ∈ step.map, r.new.Has j) ∨ ∃ i, a < i ∧ i < p.lines.start ∧ new[j]? = old[i]? by
    rcases settled with rfl | ⟨x, b, -, hx, -, _, _, eq⟩
    · exact this
    · obtain rfl : a' = x := by grind
      rw [eq]; exact ⟨‹_›, fun j h1 h2 => this.2 j h1 (by simp only at h2; omega)⟩
  clear settled
  rcases follow_some followed with ⟨i, s, -, hi, rfl, hm⟩ | ⟨_, _, _, -⟩ | ⟨carried, stays⟩
  · obtain rfl : a = i := by grind
    rcases hm with hm | hm <;> obtain ⟨stop, -, lines⟩ := h.describes.moved hm <;>
      obtain rfl := index s.start (lines 0 (.inr rfl)) <;> simp only [Span.len] at stop lines ⊢
    · refine ⟨by omega, fun j _ _ => .inr ⟨a + (j - s.start), by omega, by omega, ?_⟩⟩
      rw [← lines _ (by omega)]; congr 1; omega
    · exact ⟨by omega, by omega⟩
  · grind
  · obtain ⟨kept, unmoved⟩ := stays a (by simp [namedLine, hi, ha])
    obtain ⟨keptA, rfl⟩ := kept_of_not_moved hc unmoved
    rw [LineMap.carry, if_pos kept] at carried; cases carried
    have := aligned.mono (Nat.zero_le _) (Nat.le_succ a) keptA (p := p.lines.start) hlt
    simp only [shift, Span.len] at this ⊢
    refine ⟨by omega, fun j h1 h2 => (aligned.cover (Nat.zero_le j)).imp_right ?_⟩
    rintro ⟨i, -, keptI, rfl⟩
    have up := @Aligned.mono _ _ _ _ _ _ aligned (.line i) (Nat.zero_le _) (Nat.le_succ i) keptI a
    have down := @Aligned.mono _ _ _ _ _ _ aligned _ (Nat.zero_le _) (Nat.le_of_eq hg) kept i
    have : i ≠ a := by rintro rfl; omega
    simp only [Span.len] at up down
    exact ⟨i, by omega, by omega, aligned.kept (Nat.zero_le _) keptI (k := 0) (by simp [Span.len])⟩

theorem IsGapOf.through (gap : p.IsGapOf old) (h : step.Relates old new)
    (ht : through top p step = some p') : p'.IsGapOf new := by
  obtain ⟨intent, above, -⟩ := through_fields ht
  have after : p'.intent = .afterLine → ∀ a, p'.above = some a → a < p'.lines.start :=
    fun hi a' ha' => by
      obtain ⟨a, ha, hc⟩ := Option.bind_eq_some_iff.1 (above ▸ ha')
      exact (through_after h gap ht (intent ▸ hi) ha hc).1
  suffices p'.lines.start = p'.lines.stop ∧ p'.lines.stop ≤ new.length from ⟨this.1, this.2, after⟩
  have := h.length
  have := gap.gap; have := gap.inside
  rcases through_lines ht with ⟨-, _⟩ | ⟨lines, followed, _⟩
  · grind
  suffices lines.start = lines.stop ∧ lines.stop ≤ new.length by grind
  rcases follow_some followed with ⟨a, s, hi, ha, rfl, hm | hm⟩ | ⟨_, s, -, -, rfl, hm⟩ | ⟨hc, -⟩
  · have := gap.after hi a ha; exact ⟨rfl, (h.describes.moved hm).2.1 (by simp only; omega)⟩
  · exact ⟨rfl, (h.describes.moved hm).2.1 (Nat.le_succ _)⟩
  · obtain ⟨_, inside, -⟩ := h.describes.moved hm
    have := inside (Nat.le_succ _); exact ⟨rfl, by simp only; omega⟩
  · obtain ⟨_, _, -⟩ := h.describes.carry hc; grind

theorem unsettles (h : step.Relates old new) (gap : p.IsGapOf old)
    (named : ∀ i, p.namedLine = some i → i < old.length) (ht : through top p step = none) :
    Unsettles step old new p := by
  have changed : p.losesNamedLine step.map →
      step.author = .undo ∨ p.isQuoting ∨ p.isCut step.map →
      Unsettles step old new p := fun loses strict => by
    obtain ⟨i, hi, lost⟩ := (Option.any_eq_true _ _).1 loses
    have hx := List.getElem?_eq_getElem (named i hi)
    exact .changed i _ strict hi hx fun mem => by
      simpa [Option.isNone_iff_eq_none.1 lost] using h.carryLine_isSome hx mem
  unfold through at ht; split at ht
  · cases ht
  split at ht
  next lost =>
    unfold isLost at lost; split at lost
    · rcases Bool.or_eq_true_iff.1 lost with loses | refilled
      · exact changed loses (.inl ‹_›)
      · obtain ⟨r, hr, same⟩ := List.any_eq_true.1 (Bool.and_eq_true_iff.1 refilled).2
        exact .refilled r ‹_› hr (of_decide_eq_true same)
    · exact changed (Bool.and_eq_true_iff.1 lost).2
        (.inr (Bool.or_eq_true_iff.1 (Bool.and_eq_true_iff.1 lost).1))
    · cases lost
  have touched : ¬ step.map.Keeps p.lines := fun kept => by
    rw [Option.map_eq_none_iff, follow] at ht; split at ht
    · cases ht
    · rw [if_neg (fun h => h.2 kept), LineMap.carry, if_pos kept] at ht; cases ht
  obtain ⟨r, hr, above, below⟩ : ∃ r ∈ step.map, r.old.Overlaps p.lines := by
    simpa only [Keeps, Classical.not_forall, Classical.not_not, exists_prop] using touched
  exact .engulfed r hr (gap.gap ▸ above) below

end Place
