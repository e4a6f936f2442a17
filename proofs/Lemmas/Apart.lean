import Lemmas.Place

/-! The splices of one edit do not come to overlap while it is carried. -/

open LineMap

variable {α : Type} {old new : List α} {step : Crossing} {p p' : Place} {top : Bool} {r r' : Span}

/-- Neither the place nor the gap beside either of its neighbours is inside `range`. -/
structure Place.Avoids (p : Place) (range : Span) : Prop where
  lines : ¬ range.Overlaps p.lines
  above : ∀ a, p.above = some a → ¬ range.Overlaps (.gap (a + 1))
  below : ∀ b, p.below = some b → ¬ range.Overlaps (.gap b)

namespace Crossing.Relates

/-- Only the lines of a range come to stand in that range. -/
theorem origin (h : step.Relates old new) (inside : r.Within old.length)
    (hc : step.map.carry r = some r') {i j : Nat} (same : new[j]? = old[i]?) :
    r'.stop + r.start = r'.start + r.stop ∧ (r'.Has j → i + r'.start = j + r.start) := by
  obtain ⟨stop, -, lines⟩ := h.describes.carry hc
  simp only [Span.len] at stop lines
  refine ⟨by omega, fun has => ?_⟩
  have := lines (j - r'.start) (by omega)
  rw [show r'.start + (j - r'.start) = j by omega, same] at this
  have := same_index h.distinct.1 (by omega) this.symm
  omega

theorem carry_apart (h : step.Relates old new) (inside : r.Within old.length) (hr : ¬ r.IsGap)
    (hc : step.map.carry r = some r') {s s' : Span} (hs : s.start ≤ s.stop)
    (hc' : step.map.carry s = some s') (apart : ¬ r.Overlaps s) : ¬ r'.Overlaps s' := by
  have aligned := h.describes.aligned
  obtain ⟨stop, -, lines⟩ := h.describes.carry hc'
  have := (h.describes.carry hc).1
  by_cases gap : s.start < s.stop
  · intro overlaps
    have := h.origin inside hc (lines (r'.start - s'.start) (by clear lines; grind))
    clear lines; grind
  clear lines
  rcases carry_some hc' with ⟨keptS, startS, -⟩ | moved
  · rcases carry_some hc with ⟨keptR, startR, -⟩ | moved
    · have := @Aligned.mono _ _ _ _ _ _ aligned _ (Nat.zero_le _) hs keptS r.start
      have := @Aligned.mono _ _ _ _ _ _ aligned _ (Nat.zero_le _) inside.1 keptR s.start
      simp only [shift] at startS startR; clear keptS keptR; grind
    · obtain ⟨source, -, target, ht, _, -, _, _, -⟩ := moved_some moved
      have := @Aligned.region_above _ _ _ _ _ _ aligned _ ht s.start
      have := aligned.region_below ht (Nat.zero_le _) hs keptS
      simp only [shift] at startS; clear keptS; grind
  · have := h.origin inside hc ((h.describes.moved moved).2.2 0 (.inr rfl)); grind

end Crossing.Relates

theorem Place.Avoids.through (avoids : p.Avoids r) (gap : p.IsGapOf old) (h : step.Relates old new)
    (inside : r.Within old.length) (hr : ¬ r.IsGap) (hc : step.map.carry r = some r')
    (ht : Place.through top p step = some p') : p'.Avoids r' := by
  obtain ⟨-, above, below⟩ := through_fields ht
  have below' : ∀ b, p'.below = some b → ¬ r'.Overlaps (.gap b) := fun b' hb' => by
    obtain ⟨b, hb, carried⟩ := Option.bind_eq_some_iff.1 (below ▸ hb')
    have := h.origin inside hc (h.describes.carryLine carried)
    have := avoids.below b hb; grind
  refine ⟨?_, fun a' ha' => ?_, below'⟩
  rotate_left
  · obtain ⟨a, ha, carried⟩ := Option.bind_eq_some_iff.1 (above ▸ ha')
    have := h.origin inside hc (h.describes.carryLine carried)
    have := avoids.above a ha; grind
  rcases through_lines ht with ⟨-, _⟩ | ⟨lines, followed, rfl | ⟨_, b, -, -, hb, -, -, eq⟩⟩
  · have := h.length; have := (h.describes.carry hc).2.1 inside; grind
  rotate_left
  · exact eq ▸ below' b hb
  rcases follow_some followed with ⟨a, s, hi, ha, eq, hm | hm⟩ | ⟨b, s, -, hb, eq, hm⟩ | ⟨carried, -⟩
  · obtain ⟨stop, -, lines⟩ := h.describes.moved hm
    have := gap.after hi a ha; have := gap.gap; have := avoids.lines
    have := h.origin inside hc (lines (p.lines.stop - a - 1) (by simp only [Span.len]; omega))
    clear lines; grind
  · obtain ⟨stop, -, lines⟩ := h.describes.moved hm
    have := h.origin inside hc (lines 0 (.inr rfl))
    have := avoids.above a ha; clear lines; grind
  · have := h.origin inside hc ((h.describes.moved hm).2.2 0 (.inr rfl))
    have := avoids.below b hb; grind
  · exact h.carry_apart inside hr hc (Nat.le_of_eq gap.gap) carried avoids.lines
