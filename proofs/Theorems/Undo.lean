import Theorems.Lineage

/-! # `undo`: a step's inverse restores the file, and an undo keeps the lines of later steps -/

variable {α : Type} [DecidableEq α] {before after live : List α} {back : LineMap}

/-- The inverse is an edit of the version after, and gives the version before. It does so whatever map
it is made from: one step's, several steps' or an alignment's. -/
theorem undo_restores (back : LineMap) (after before : List α) :
    Ordered after.length 0 (inverseEdit back after before)
      ∧ (inverseEdit back after before).apply after = before := by
  have aligned := (describes_keeping after before back.keptLine).aligned
  exact ⟨aligned.ordered, List.ext_getElem? fun k => by simpa [inverseEdit] using aligned.apply_edit k⟩

/-- The inverse consumes only lines that the step wrote. -/
theorem undo_takes_its_own (isTrue : back.Describes after before) :
    ∀ s ∈ inverseEdit back after before, ∀ line ∈ slice after s.old,
      ∃ region ∈ back, line ∈ slice after region.old := by
  refine List.forall_mem_map.2 fun r hr line mem => ?_
  obtain ⟨i, has, hi⟩ := mem_slice.1 mem
  refine Classical.byContradiction fun foreign => ?_
  refine isTrue.aligned.keeps_keeping (List.getElem?_eq_some_iff.1 hi).1 ?_ r hr
    ⟨Nat.lt_succ_of_le has.1, has.2⟩
  exact fun t ht overlaps =>
    foreign ⟨t, ht, mem_slice.2 ⟨i, ⟨Nat.le_of_lt_succ overlaps.1, overlaps.2⟩, hi⟩⟩

/-- Where lines are identities: when an undo is carried through later steps, every line of the live file
that the undone step did not write stays, and they keep their order. -/
theorem undo_keeps_later_lines {later : Lineage α} {undo : Edit α}
    (isTrue : back.Describes after before) (leads : later.Leads after live)
    (carried : (inverseEdit back after before).carry later.route live.length = some undo) :
    (live.filter fun line => ∀ region ∈ back, line ∉ slice after region.old).Sublist
      (undo.apply live) := by
  obtain ⟨now, ordered, perm, lands⟩ := lineage_lands leads (undo_restores back after before).1 carried
  refine ordered.filter_sublist _ fun s' hs' line mem => decide_eq_false fun foreign => ?_
  obtain ⟨s, hs, rfl⟩ := List.mem_map.1 (perm.mem_iff.1 hs')
  by_cases gap : s.old.IsGap
  · obtain ⟨_, ⟨h1, h2⟩, -⟩ := mem_slice.1 mem
    exact Nat.not_lt.2 (Nat.le_trans ((lands s hs).insert gap) h1) h2
  · obtain ⟨region, hr, own⟩ := undo_takes_its_own isTrue s hs line ((lands s hs).range gap ▸ mem)
    exact foreign region hr own

/-- The inverse of a move deletes the line where it is, and writes it where it was. -/
example : let move : Edit Nat := [{ old := .line 0, rows := [], moveId := some 0 },
      { old := .gap 3, rows := [1], moveId := some 0 }]
    inverseEdit move.lineMap.inverse [2, 3, 1] [1, 2, 3]
      = [{ old := .gap 0, rows := [1] }, { old := .line 2, rows := [] }] := by decide

/-- A step replaced line 0 by line 1. Its undo goes through a move and a replace, and keeps both. -/
example : let step : Edit Nat := [{ old := .line 0, rows := [1] }]
    step.lineMap.inverse.Describes [1, 2, 3, 4] [0, 2, 3, 4]
    ∧ twoSteps.Leads [1, 2, 3, 4] [5, 6, 4, 1, 2]
    ∧ ((inverseEdit step.lineMap.inverse [1, 2, 3, 4] [0, 2, 3, 4]).carry twoSteps.route 5).map
      (·.apply [5, 6, 4, 1, 2]) = some [5, 6, 4, 0, 2] :=
  ⟨(Ordered.describes (old := [0, 2, 3, 4]) (by decide) (by decide)).inverse, twoSteps_leads, by decide⟩
