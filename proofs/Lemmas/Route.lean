import Lemmas.Apart

/-! From one step to a history of any length. -/

variable {α β : Type} {first last : List α} {history : Lineage α} {p p' : Place} {top : Bool}

namespace Lineage

abbrev carry (history : Lineage α) (top : Bool) (p : Place) : Option Place :=
  history.route.foldlM (Place.through top) p

theorem carry_cons (entry : Crossing × List α) :
    carry (entry :: history) top p = (p.through top entry.1).bind (history.carry top) := rfl

/-- What each step preserves holds at the end. -/
theorem Leads.invariant (leads : history.Leads first last) (holds : Place → List α → Prop)
    (start : holds p first) (carried : history.carry top p = some p')
    (step : ∀ entry ∈ history, ∀ old q q', entry.1.Relates old entry.2 → holds q old →
      q.through top entry.1 = some q' → holds q' entry.2) : holds p' last := by
  induction history generalizing first p with
  | nil => cases carried; exact leads ▸ start
  | cons entry rest ih =>
    obtain ⟨q, hq, carried⟩ := Option.bind_eq_some_iff.1 (carry_cons entry ▸ carried)
    exact ih leads.2 (step entry (by simp) _ _ _ leads.1 start hq) carried
      fun e he => step e (by simp [he])

/-- A place that is refused is refused by some step, after the earlier ones have carried it. -/
theorem Leads.refusal (leads : history.Leads first last) (refused : history.carry top p = none) :
    ∃ (earlier : Lineage α) (step : Crossing) (old new : List α) (q : Place),
      earlier ++ [(step, new)] <+: history ∧ earlier.Leads first old ∧ step.Relates old new
      ∧ earlier.carry top p = some q ∧ q.through top step = none := by
  induction history generalizing first p with
  | nil => cases refused
  | cons entry rest ih =>
    rw [carry_cons] at refused
    cases hq : p.through top entry.1 with
    | none => exact ⟨[], entry.1, first, entry.2, p, ⟨rest, rfl⟩, rfl, leads.1, rfl, hq⟩
    | some q =>
      rw [hq] at refused
      obtain ⟨earlier, step, old, new, r, part, ahead, relates, carried, stop⟩ := ih leads.2 refused
      exact ⟨entry :: earlier, step, old, new, r, (List.prefix_cons_inj _).2 part, ⟨leads.1, ahead⟩,
        relates, by rw [carry_cons, hq]; exact carried, stop⟩

end Lineage

/-- The place is a range of the file, with just these lines. -/
def Place.IsRangeOf (p : Place) (file named : List α) : Prop :=
  ∃ s : Span, p = { lines := s } ∧ s.start < s.stop ∧ s.stop ≤ file.length ∧ slice file s = named

theorem Place.IsRangeOf.through {old new named : List α} {step : Crossing}
    (range : p.IsRangeOf old named) (h : step.Relates old new)
    (ht : p.through false step = some p') :
    p'.IsRangeOf new named ∧ step.map.carry p.lines = some p'.lines := by
  obtain ⟨s, rfl, hs, inside, rfl⟩ := range
  rw [Place.through_range (Nat.not_le.2 hs)] at ht
  obtain ⟨s', hc, rfl⟩ := Option.map_eq_some_iff.1 ht
  obtain ⟨stop, within, -⟩ := h.describes.carry hc
  exact ⟨⟨s', rfl, by grind, within ⟨by omega, inside⟩, h.describes.carry_slice hc⟩, hc⟩

namespace Splice

variable {s t : Splice β}

theorem place_lines (s : Splice β) : s.place.lines = s.old := by unfold place; split <;> rfl

theorem place_range (hs : ¬ s.old.IsGap) (inside : s.old.Within first.length) :
    s.isAtTop = false ∧ s.place.IsRangeOf first (slice first s.old) :=
  ⟨by simp only [isAtTop]; grind, s.old, if_neg hs, by grind, inside.2, rfl⟩

theorem place_gap (hs : s.old.IsGap) (inside : s.old.Within first.length) : s.place.IsGapOf first := by
  rw [place, if_pos hs]; constructor <;> grind

theorem range_after (leads : history.Leads first last) (hs : ¬ s.old.IsGap)
    (inside : s.old.Within first.length) (carried : s.placeAfter history.route = some p) :
    p.IsRangeOf last (slice first s.old) := by
  obtain ⟨top, start⟩ := place_range hs inside
  rw [placeAfter, top] at carried
  exact leads.invariant (·.IsRangeOf · _) start carried fun _ _ _ _ _ h range ht =>
    (range.through h ht).1

theorem gap_after (leads : history.Leads first last) (hs : s.old.IsGap)
    (inside : s.old.Within first.length) (carried : s.placeAfter history.route = some p) :
    p.IsGapOf last :=
  leads.invariant Place.IsGapOf (place_gap hs inside) carried fun _ _ _ _ _ h gap ht =>
    gap.through h ht

theorem within_after (leads : history.Leads first last) (inside : s.old.Within first.length)
    (carried : s.placeAfter history.route = some p) : p.lines.Within last.length := by
  by_cases hs : s.old.IsGap
  · have gap := gap_after leads hs inside carried; exact ⟨Nat.le_of_eq gap.gap, gap.inside⟩
  · obtain ⟨_, rfl, lt, le, -⟩ := range_after leads hs inside carried; exact ⟨Nat.le_of_lt lt, le⟩

end Splice

theorem Lineage.Leads.avoids (leads : history.Leads first last) {named : List α} {r r' : Place}
    (range : r.IsRangeOf first named) (avoids : p.Avoids r.lines)
    (kind : p.IsGapOf first ∨ (top = false ∧ ∃ other, p.IsRangeOf first other))
    (hr : history.carry false r = some r') (hp : history.carry top p = some p') :
    ¬ r'.lines.Overlaps p'.lines := by
  induction history generalizing first r p with
  | nil => cases hr; cases hp; exact avoids.lines
  | cons entry rest ih =>
    obtain ⟨r1, hr1, later⟩ := Option.bind_eq_some_iff.1 (Lineage.carry_cons entry ▸ hr)
    obtain ⟨p1, hp1, later'⟩ := Option.bind_eq_some_iff.1 (Lineage.carry_cons entry ▸ hp)
    obtain ⟨range1, hc⟩ := range.through leads.1 hr1
    have ⟨inside, lines⟩ : r.lines.Within first.length ∧ ¬ r.lines.IsGap := by
      obtain ⟨_, rfl, _, _, -⟩ := range; grind
    rcases kind with gap | ⟨rfl, other, isRange⟩
    · exact ih leads.2 range1 (avoids.through gap leads.1 inside lines hc hp1)
        (.inl (gap.through leads.1 hp1)) later later'
    · obtain ⟨isRange1, hc'⟩ := isRange.through leads.1 hp1
      refine ih leads.2 range1 ?_ (.inr ⟨rfl, other, isRange1⟩) later later'
      obtain ⟨_, rfl, lt, -⟩ := isRange
      obtain ⟨_, rfl, -⟩ := isRange1
      exact ⟨leads.1.carry_apart inside lines hc (Nat.le_of_lt lt) hc' avoids.lines, nofun, nofun⟩

theorem Splice.apart_after {s t : Splice β} (leads : history.Leads first last)
    (hs : s.old.Within first.length) (ht : t.old.Within first.length)
    (apart : ¬ s.old.Overlaps t.old) (carried : s.placeAfter history.route = some p)
    (carried' : t.placeAfter history.route = some p') : ¬ p.lines.Overlaps p'.lines := by
  have ofRange : ∀ {s t : Splice β} {p p' : Place}, ¬ s.old.IsGap → s.old.Within first.length →
      t.old.Within first.length → ¬ s.old.Overlaps t.old → s.placeAfter history.route = some p →
      t.placeAfter history.route = some p' → ¬ p.lines.Overlaps p'.lines := by
    intro s t p p' lines hs ht apart carried carried'
    obtain ⟨top, range⟩ := place_range lines hs
    rw [placeAfter, top] at carried
    refine leads.avoids range ?_ ?_ carried carried'
    · rw [s.place_lines, place]; split <;> constructor <;> grind
    · by_cases gap : t.old.IsGap
      · exact .inl (place_gap gap ht)
      · exact .inr ⟨(place_range gap ht).1, _, (place_range gap ht).2⟩
  refine Classical.byCases (fun gap => ?_) (ofRange · hs ht apart carried carried')
  refine Classical.byCases (fun gap' => ?_) fun lines h =>
    ofRange lines ht hs (fun h => apart h.symm) carried' carried h.symm
  have := (gap_after leads gap hs carried).gap
  have := (gap_after leads gap' ht carried').gap
  clear ofRange; grind

theorem Edit.carry_some {edit carried : Edit β} {route : List Crossing} {length : Nat}
    (h : edit.carry route length = some carried) :
    Ordered length 0 carried ∧ (∀ s ∈ edit, (s.carry route).isSome)
      ∧ carried.Perm (edit.filterMap (Splice.carry route)) := by
  obtain ⟨all, h⟩ := Option.ite_none_right_eq_some.1 h
  exact ⟨(arrange_some h).1, all, (arrange_some h).2⟩
