import Model.Identity
import Lemmas.Splice

/-! Where a line map puts each line, and that the map of an edit is true of it. -/

open LineMap

variable {α : Type} {old new : List α} {o n : Nat} {map : LineMap}

namespace Aligned

theorem bounds (h : Aligned old new o n map) : o ≤ old.length ∧ n ≤ new.length
    ∧ ∀ r ∈ map, o ≤ r.old.start ∧ n ≤ r.new.start
      ∧ r.old.Within old.length ∧ r.new.Within new.length := by
  induction map generalizing o n with
  | nil => obtain ⟨_, _, -⟩ := h; simp; omega
  | cons r rest ih => obtain ⟨_, -, h⟩ := h; have := ih h; grind

theorem sorted (h : Aligned old new o n map) : ∀ r ∈ map, ∀ t ∈ map,
    r = t ∨ r.old.stop ≤ t.old.start ∨ t.old.stop ≤ r.old.start := by
  induction map generalizing o n with
  | nil => simp
  | cons r rest ih => obtain ⟨-, -, h⟩ := h; have := ih h; have := h.bounds.2.2; grind

theorem le_shift (h : Aligned old new o n map) (p : Nat) : n ≤ shiftFrom o n map p := by
  induction map generalizing o n with
  | nil => simp [shiftFrom]
  | cons r rest ih => obtain ⟨_, -, h⟩ := h; have := ih h; rw [shiftFrom]; split <;> omega

/-- Lines that no region overlaps stand together in the new version. -/
theorem kept (h : Aligned old new o n map) {s : Span} (ho : o ≤ s.start) (hk : map.Keeps s)
    {k : Nat} (hlt : k < s.len) : new[shiftFrom o n map s.start + k]? = old[s.start + k]? := by
  induction map generalizing o n with
  | nil => have := h.2.2 (s.start - o + k); rw [shiftFrom]; grind
  | cons r rest ih =>
    obtain ⟨_, same, h⟩ := h
    obtain ⟨hr, hk⟩ := List.forall_mem_cons.1 hk
    rw [shiftFrom]; split
    · exact ih h ‹_› hk
    · have := same (s.start - o + k) (by grind); grind

theorem region_above (h : Aligned old new o n map) {r : Region} (hr : r ∈ map) {p : Nat}
    (hp : r.old.stop ≤ p) : r.new.stop ≤ shiftFrom o n map p := by
  induction map generalizing o n with
  | nil => simp at hr
  | cons t rest ih =>
    obtain ⟨-, -, h⟩ := h
    rcases List.mem_cons.1 hr with rfl | hr
    · rw [shiftFrom, if_pos hp]; exact h.le_shift p
    · have := h.bounds.2.2 r hr
      rw [shiftFrom, if_pos (by grind)]; exact ih h hr

theorem region_below (h : Aligned old new o n map) {r : Region} (hr : r ∈ map) {s : Span}
    (ho : o ≤ s.start) (hs : s.start ≤ s.stop) (hk : map.Keeps s) (hp : s.start < r.old.stop) :
    shiftFrom o n map s.start + s.len ≤ r.new.start := by
  induction map generalizing o n with
  | nil => simp at hr
  | cons t rest ih =>
    obtain ⟨_, -, h⟩ := h
    obtain ⟨ht, hk⟩ := List.forall_mem_cons.1 hk
    rcases List.mem_cons.1 hr with rfl | hr
    · rw [shiftFrom]; grind
    · have := h.bounds.2.2 r hr
      rw [shiftFrom]; split
      · exact ih h hr ‹_› hk
      · grind

theorem mono (h : Aligned old new o n map) {s : Span} (ho : o ≤ s.start) (hs : s.start ≤ s.stop)
    (hk : map.Keeps s) {p : Nat} (hp : s.stop ≤ p) :
    shiftFrom o n map s.start + s.len ≤ shiftFrom o n map p := by
  induction map generalizing o n with
  | nil => simp only [shiftFrom]; grind
  | cons t rest ih =>
    obtain ⟨_, -, h⟩ := h
    obtain ⟨ht, hk⟩ := List.forall_mem_cons.1 hk
    have := h.le_shift p
    simp only [shiftFrom]; split
    · rw [if_pos (by omega)]; exact ih h ‹_› hk
    · grind

theorem shift_length (h : Aligned old new o n map) : shiftFrom o n map old.length = new.length := by
  induction map generalizing o n with
  | nil => obtain ⟨_, _, -⟩ := h; rw [shiftFrom]; omega
  | cons t rest ih => rw [shiftFrom, if_pos h.2.2.bounds.1]; exact ih h.2.2

/-- Each line of the new version is in a region, or is a kept line of the old one. -/
theorem cover (h : Aligned old new o n map) {j : Nat} (hj : n ≤ j) :
    (∃ r ∈ map, r.new.Has j) ∨ ∃ i, o ≤ i ∧ map.Keeps (.line i) ∧ shiftFrom o n map i = j := by
  induction map generalizing o n with
  | nil => exact .inr ⟨o + (j - n), by omega, by simp [Keeps], by rw [shiftFrom]; omega⟩
  | cons t rest ih =>
    obtain ⟨_, -, h⟩ := h
    have := h.bounds.2.2
    by_cases above : j < t.new.start
    · exact .inr ⟨o + (j - n), by omega, by grind, by rw [shiftFrom]; grind⟩
    by_cases inside : j < t.new.stop
    · exact .inl ⟨t, by simp, by omega, inside⟩
    rcases ih h (by omega) with ⟨r, hr, has⟩ | ⟨i, hi, hk, hs⟩
    · exact .inl ⟨r, by simp [hr], has⟩
    · exact .inr ⟨i, by omega, List.forall_mem_cons.2 ⟨by grind, hk⟩, by rwa [shiftFrom, if_pos hi]⟩

theorem inverse (h : Aligned old new o n map) : Aligned new old n o map.inverse := by
  induction map generalizing o n with
  | nil => obtain ⟨_, _, same⟩ := h; exact ⟨by omega, by omega, fun k => (same k).symm⟩
  | cons t rest ih =>
    obtain ⟨_, same, h⟩ := h
    refine ⟨by simp only [Region.inverse]; omega, fun k hk => (same k ?_).symm, ih h⟩
    simp only [Region.inverse] at hk; omega

theorem ordered (h : Aligned old new o n map) : Ordered old.length o (map.edit new) := by
  induction map generalizing o n with
  | nil => exact h.1
  | cons t rest ih => exact ⟨h.1.1, h.1.2.1, ih h.2.2⟩

theorem apply_edit (h : Aligned old new o n map) (k : Nat) :
    ((map.edit new).apply old)[o + k]? = new[n + k]? := by
  induction map generalizing o n k with
  | nil => exact (h.2.2 k).symm
  | cons t rest ih =>
    obtain ⟨_, same, h⟩ := h
    obtain ⟨hl, above⟩ := h.ordered.apply_above
    show (Splice.apply _ ((LineMap.edit rest new).apply old))[_]? = _
    rw [Splice.getElem?_apply _ (by simp only; omega)]
    simp only [length_slice h.bounds.2.1, getElem?_slice, Span.len]
    split
    · rw [above _ (by omega), same k ‹_›]
    split
    · rw [if_pos (by omega)]; congr 1; omega
    · rw [ih h]; congr 1; omega

end Aligned

/-- The regions of an edit are true of any list that ends as the edit's result does. -/
theorem Ordered.regions {edit : Edit α} (h : Ordered old.length o edit)
    (hlen : new.length + o = (edit.apply old).length + n)
    (same : ∀ k, new[n + k]? = (edit.apply old)[o + k]?) :
    Aligned old new o n (edit.regions o n)
      ∧ ∀ r ∈ edit.regions o n, ∃ s ∈ edit, r.old = s.old ∧ r.moveId = s.moveId
        ∧ r.new.len = s.rows.length ∧ slice new r.new = s.rows := by
  induction edit generalizing o n with
  | nil => exact ⟨⟨h, hlen, same⟩, by simp [Edit.regions]⟩
  | cons s rest ih =>
    obtain ⟨_, _, h⟩ := h
    obtain ⟨hl, above⟩ := h.apply_above
    have hs : s.old.start ≤ (Edit.apply rest old).length := by omega
    simp only [Edit.apply_cons, s.getElem?_apply hs, s.length_apply hs] at same hlen
    obtain ⟨aligned, rows⟩ := ih (n := n + (s.old.start - o) + s.rows.length) h (by omega) fun k => by
      rw [Nat.add_assoc, Nat.add_assoc, same, if_neg (by omega), if_neg (by omega)]; congr 1; omega
    refine ⟨⟨by simp only; omega, fun k hk => ?_, aligned⟩, List.forall_mem_cons.2 ⟨?_, ?_⟩⟩
    · simp only at hk; rw [same, if_pos hk, above _ (by omega)]
    · refine ⟨s, by simp, rfl, rfl, by simp [Span.len], List.ext_getElem? fun k => ?_⟩
      simp only [getElem?_slice, Span.len]; split
      · rw [Nat.add_assoc, same, if_neg (by omega), if_pos (by omega)]; congr 1; omega
      · exact (List.getElem?_eq_none (by omega)).symm
    · intro r hr; obtain ⟨t, ht, rest⟩ := rows r hr; exact ⟨t, by simp [ht], rest⟩

theorem Ordered.aligned {edit : Edit α} (h : Ordered old.length 0 edit) :
    Aligned old (edit.apply old) 0 0 edit.lineMap :=
  (h.regions rfl fun _ => rfl).1

theorem Edit.old_regions (edit : Edit α) : (edit.regions o n).map (·.old) = edit.map (·.old) := by
  induction edit generalizing o n with
  | nil => rfl
  | cons s rest ih => simp [Edit.regions, ih]

theorem Edit.keeps_iff (edit : Edit α) (lines : Span) :
    edit.lineMap.Keeps lines ↔ ∀ s ∈ edit, ¬ s.old.Overlaps lines := by
  have := congrArg (fun spans => ∀ span ∈ spans, ¬ Span.Overlaps span lines)
    (edit.old_regions (o := 0) (n := 0))
  simpa only [List.forall_mem_map, eq_iff_iff, Edit.lineMap] using this

theorem Ordered.describes {edit : Edit α} (h : Ordered old.length 0 edit)
    (whole : edit.MovesWhole old) : edit.lineMap.Describes old (edit.apply old) := by
  obtain ⟨aligned, rows⟩ := h.regions (new := edit.apply old) (n := 0) rfl fun _ => rfl
  refine ⟨aligned, fun source hs target ht moves => ?_⟩
  obtain ⟨s, hs, _, _, _, -⟩ := rows source hs
  obtain ⟨t, ht, _, _, _, _⟩ := rows target ht
  have := whole s hs t ht (by grind) (by grind) (List.eq_nil_of_length_eq_zero (by grind))
  grind

theorem LineMap.Describes.inverse (h : map.Describes old new) : map.inverse.Describes new old := by
  refine ⟨h.aligned.inverse, ?_⟩
  simp only [LineMap.inverse, List.forall_mem_map, Region.inverse]
  exact fun source hs target ht _ => (h.moves target ht source hs (by grind)).symm
