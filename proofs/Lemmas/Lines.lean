import Lemmas.Aligned

/-! Lines through one step: where `LineMap.carry` puts them, and why it may not. -/

open LineMap

variable {α : Type} {old new : List α} {map : LineMap} {step : Crossing} {s s' : Span}

theorem LineMap.moved_some (h : map.moved s = some s') :
    ∃ source ∈ map, ∃ target ∈ map, source.MovesTo target ∧ source.old.Overlaps s
      ∧ source.old.Covers s ∧ s'.start = target.new.start + (s.start - source.old.start)
      ∧ s'.stop = s'.start + s.len := by
  simp only [moved, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.some.injEq] at h
  obtain ⟨source, hs, target, ht, rfl⟩ := h
  have ps := of_decide_eq_true (List.find?_some hs :)
  have pt := of_decide_eq_true (List.find?_some ht :)
  exact ⟨source, List.mem_of_find?_eq_some hs, target, List.mem_of_find?_eq_some ht, pt, ps.1, ps.2,
    rfl, rfl⟩

theorem LineMap.carry_some (h : map.carry s = some s') :
    (map.Keeps s ∧ s'.start = map.shift s.start ∧ s'.stop = s'.start + s.len)
      ∨ map.moved s = some s' := by
  unfold carry at h; split at h
  · cases h; exact .inl ⟨‹_›, rfl, rfl⟩
  · exact .inr h

namespace LineMap.Describes

theorem moved_line (h : map.Describes old new) {source target : Region} (hs : source ∈ map)
    (ht : target ∈ map) (moves : source.MovesTo target) {k : Nat} (hk : k < source.old.len) :
    new[target.new.start + k]? = old[source.old.start + k]? := by
  have := congrArg (·[k]?) (h.moves source hs target ht moves)
  simpa only [getElem?_slice, moves.2.2.2.2, if_pos hk] using this

/-- Moved lines are the same lines, and so is the line below a gap that moved. -/
theorem moved (h : map.Describes old new) (hm : map.moved s = some s') :
    s'.stop = s'.start + s.len ∧ (s.start ≤ s.stop → s'.stop ≤ new.length)
      ∧ ∀ k, k < s.len ∨ k = 0 → new[s'.start + k]? = old[s.start + k]? := by
  obtain ⟨source, hs, target, ht, moves, _, _, start, stop⟩ := moved_some hm
  have := h.aligned.bounds.2.2 target ht
  refine ⟨stop, by grind, fun k _ => ?_⟩
  have := h.moved_line hs ht moves (k := s.start - source.old.start + k) (by grind)
  grind

theorem carry (h : map.Describes old new) (hc : map.carry s = some s') :
    s'.stop = s'.start + s.len ∧ (s.Within old.length → s'.stop ≤ new.length)
      ∧ ∀ k < s.len, new[s'.start + k]? = old[s.start + k]? := by
  rcases carry_some hc with ⟨kept, start, stop⟩ | hm
  · refine ⟨stop, fun inside => ?_, fun k hk => start ▸ h.aligned.kept (Nat.zero_le _) kept hk⟩
    have := h.aligned.mono (Nat.zero_le _) inside.1 kept inside.2
    rw [h.aligned.shift_length] at this; rw [stop, start]; exact this
  · obtain ⟨stop, inside, same⟩ := h.moved hm
    exact ⟨stop, fun h => inside h.1, fun k hk => same k (.inl hk)⟩

theorem carry_slice (h : map.Describes old new) (hc : map.carry s = some s') :
    slice new s' = slice old s :=
  slice_congr (by have := (h.carry hc).1; grind) (h.carry hc).2.2

theorem carryLine (h : map.Describes old new) {i j : Nat} (hc : map.carryLine i = some j) :
    new[j]? = old[i]? := by
  obtain ⟨s', carried, rfl⟩ := Option.map_eq_some_iff.1 hc
  exact (h.carry carried).2.2 0 (by grind)

/-- Lines that one move takes are carried. -/
theorem carry_isSome (h : map.Describes old new) {source target : Region} (hs : source ∈ map)
    (ht : target ∈ map) (moves : source.MovesTo target) (covers : source.old.Covers s)
    (hne : s.start < s.stop) : (map.moved s).isSome := by
  cases found : map.find? fun region => region.old.Overlaps s ∧ region.old.Covers s with
  | none => have := List.find?_eq_none.1 found source hs; grind
  | some r =>
    have := of_decide_eq_true (List.find?_some found :)
    have := h.aligned.sorted r (List.mem_of_find?_eq_some found) source hs
    obtain rfl : r = source := by grind
    cases dest : map.find? fun region => r.MovesTo region with
    | none => exact absurd (decide_eq_true moves) (List.find?_eq_none.1 dest target ht)
    | some t => simp only [LineMap.moved, found, Option.bind_eq_bind, Option.bind_some, dest]; rfl

end LineMap.Describes

namespace Crossing.Relates

/-- A line that is still there was kept or moved. -/
theorem survivor (h : step.Relates old new) {i : Nat} {x : α} (hx : old[i]? = some x)
    (hn : x ∈ new) : step.map.Keeps (.line i)
      ∨ ∃ source ∈ step.map, ∃ target ∈ step.map, source.MovesTo target ∧ source.old.Has i := by
  obtain ⟨j, hj⟩ := List.mem_iff_getElem?.1 hn
  have index : ∀ k, old[k]? = some x → i = k := fun k hk =>
    same_index h.distinct.1 (by grind) (hx.trans hk.symm)
  rcases h.describes.aligned.cover (Nat.zero_le j) with ⟨t, ht, has⟩ | ⟨k, -, kept, rfl⟩
  · have written : x ∈ slice new t.new := mem_slice.2 ⟨j, has, hj⟩
    rcases h.fresh t ht with ⟨source, hs, moves⟩ | fresh
    · rw [h.describes.moves source hs t ht moves] at written
      obtain ⟨k, has, hk⟩ := mem_slice.1 written
      exact .inr ⟨source, hs, t, ht, moves, index k hk ▸ has⟩
    · exact absurd (List.mem_of_getElem? hx) (fresh x written)
  · have := h.describes.aligned.kept (Nat.zero_le _) kept (k := 0) (by grind)
    exact .inl (index k (this.symm.trans hj) ▸ kept)

theorem carryLine_isSome (h : step.Relates old new) {i : Nat} {x : α} (hx : old[i]? = some x)
    (hn : x ∈ new) : (step.map.carryLine i).isSome := by
  rw [carryLine, Option.isSome_map, carry]; split
  · rfl
  rcases h.survivor hx hn with kept | ⟨source, hs, target, ht, moves, _⟩
  · contradiction
  · exact h.describes.carry_isSome hs ht moves (by grind) (by grind)

theorem disturbs_of_line (h : step.Relates old new) (inside : s.stop ≤ old.length)
    (refused : step.map.moved s = none) {i : Nat} (has : s.Has i)
    (touched : ¬ step.map.Keeps (.line i)) : Disturbs step.map old new (slice old s) := by
  have hx : old[i]? = some old[i] := List.getElem?_eq_getElem (by omega)
  have named := mem_slice.2 ⟨i, has, hx⟩
  refine Classical.byCases (p := old[i] ∈ new) (fun hn => ?_) (.changed _ named)
  obtain ⟨source, hs, target, ht, moves, taken⟩ := (h.survivor hx hn).resolve_left touched
  have partial_ : ¬ source.old.Covers s := fun covers => by
    simpa [refused] using h.describes.carry_isSome hs ht moves covers (by omega)
  obtain ⟨k, hk, left⟩ : ∃ k, s.Has k ∧ ¬ source.old.Has k := by
    by_cases source.old.start ≤ s.start
    · exact ⟨s.stop - 1, by grind⟩
    · exact ⟨s.start, by grind⟩
  have hy : old[k]? = some old[k] := List.getElem?_eq_getElem (by omega)
  refine .movedApart source target _ _ hs ht moves named (mem_slice.2 ⟨k, hk, hy⟩)
    (mem_slice.2 ⟨i, taken, hx⟩) fun mem => ?_
  obtain ⟨l, hl, same⟩ := mem_slice.1 mem
  exact left (same_index h.distinct.1 (by omega) (hy.trans same.symm) ▸ hl)

theorem disturbs (h : step.Relates old new) (hne : s.start < s.stop) (inside : s.stop ≤ old.length)
    (refused : step.map.carry s = none) : Disturbs step.map old new (slice old s) := by
  unfold carry at refused; split at refused
  · cases refused
  next touched =>
  refine Classical.byCases (p := ∀ i, s.Has i → step.map.Keeps (.line i))
    (fun kept => ?_) fun lost => by
      obtain ⟨i, has, touched⟩ : ∃ i, s.Has i ∧ ¬ step.map.Keeps (.line i) := by grind
      exact h.disturbs_of_line inside refused has touched
  -- Every line is kept, so the step inserted between two of them.
  obtain ⟨r, hr, overlaps⟩ : ∃ r ∈ step.map, r.old.Overlaps s := by grind
  have aligned := h.describes.aligned
  have := aligned.bounds.2.2 r hr
  have isGap : r.old.IsGap := by have := kept (max r.old.start s.start) (by grind) r hr; grind
  have := h.busy r hr
  obtain ⟨g, hg⟩ : ∃ g, r.old.start = g + 1 := ⟨r.old.start - 1, by omega⟩
  have above := kept g (by grind)
  have below := kept (g + 1) (by grind)
  have := aligned.region_below hr (Nat.zero_le _) (Nat.le_succ g) above (by grind)
  have := aligned.region_above hr (p := g + 1) (by grind)
  refine .parted fun ⟨front, back, whole⟩ => ?_
  have stands : ∀ i, s.Has i → step.map.Keeps (.line i) →
      shiftFrom 0 0 step.map i = front.length + (i - s.start) := fun i has kept => by
    have same : new[shiftFrom 0 0 step.map i]? = old[i]? :=
      aligned.kept (Nat.zero_le _) kept (k := 0) (by grind)
    refine same_index h.distinct.2 (by grind) (same.trans ?_)
    rw [← whole, List.append_assoc, List.getElem?_append_right (by omega),
      List.getElem?_append_left (by rw [length_slice inside]; grind), getElem?_slice,
      if_pos (by grind)]
    congr 1; omega
  have := stands g (by grind) above
  have := stands (g + 1) (by grind) below
  grind

end Crossing.Relates
