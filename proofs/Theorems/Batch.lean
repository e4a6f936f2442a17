import Model.Batch
import Lemmas.Splice

/-! # `batch-order`: an accepted batch has current anchors and disjoint edits -/

variable {α Hash : Type} {edits : List (BatchEdit α Hash)}

theorem checkEach_none {code : BatchCode} {test : BatchEdit α Hash → Bool}
    (h : checkEach edits code test = none) : ∀ edit ∈ edits, test edit := by
  simpa [checkEach] using h

theorem firstClash_none (h : firstClash edits = none) : edits.Pairwise (¬ ·.Clashes ·) := by
  induction edits with
  | nil => exact .nil
  | cons edit rest ih =>
    rw [firstClash, Option.map_eq_none_iff, Option.or_eq_none_iff, List.findIdx?_eq_none_iff] at h
    exact .cons (fun other mem => of_decide_eq_false (h.1 other mem)) (ih h.2)

variable [DecidableEq α] [DecidableEq Hash]

/-- For any hash: every anchor is current, a proof is of this very file and shows every line that an
edit needs, no two edits share a line or a gap, and the result is that of `untouched`. -/
theorem batch_order {hash : Nat → α → Hash} {file result : List α} {proof : Option (Proof α Hash)}
    (accepted : batch hash file edits proof = .ok result) :
    (∀ edit ∈ edits, ∀ anchor ∈ edit.anchors, anchor.IsCurrent hash file)
    ∧ (∀ shown, proof = some shown → shown.version = file
      ∧ (∀ anchor ∈ shown.anchors, anchor.IsCurrent hash file)
      ∧ ∀ edit ∈ edits, ∀ i, edit.witnessed.Has i → ∃ anchor ∈ shown.anchors, anchor.index = i)
    ∧ edits.Pairwise (¬ ·.Clashes ·)
    ∧ (arrange file.length (edits.map (·.splice))).map (·.apply file) = some result := by
  simp only [batch] at accepted
  split at accepted
  · cases accepted
  next passed =>
  cases accepted
  simp only [List.findSome?_eq_none_iff, List.forall_mem_append, List.forall_mem_cons, id] at passed
  obtain ⟨⟨⟨version, shaped, -⟩, shown⟩, current, clash, -⟩ := passed
  have current : ∀ edit ∈ edits, ∀ anchor ∈ edit.anchors, anchor.IsCurrent hash file :=
    fun edit he anchor ha => of_decide_eq_true (List.all_eq_true.1 (checkEach_none current edit he) _ ha)
  have disjoint := firstClash_none (Option.map_eq_none_iff.1 clash)
  refine ⟨current, ?_, disjoint, ?_⟩
  · rintro proof rfl
    simp only [Option.toList_some, List.flatMap_singleton, Proof.checks, List.forall_mem_cons] at shown
    obtain ⟨-, -, stale, covers, -⟩ := shown
    refine ⟨by simpa using version, fun anchor ha => ?_, fun edit he i has => ?_⟩
    · exact Classical.not_not.1 fun h =>
        List.find?_eq_none.1 (Option.map_eq_none_iff.1 stale) anchor ha (decide_eq_true h)
    · simpa using List.all_eq_true.1 (checkEach_none covers edit he) i
        (List.mem_range'_1.2 (by simp only [Span.len]; omega))
  · rw [arrange, if_pos]; rfl
    refine ⟨List.forall_mem_map.2 fun edit he => ?_,
      List.pairwise_map.2 (disjoint.imp fun h overlaps => h (.inl overlaps))⟩
    have inside : ∀ anchor ∈ edit.anchors, anchor.index < file.length := fun anchor ha => by
      obtain ⟨_, line, -⟩ := Option.map_eq_some_iff.1 (current edit he anchor ha)
      exact (List.getElem?_eq_some_iff.1 line).1
    have shaped := checkEach_none shaped edit he
    cases edit with
    | replace => simp [BatchEdit.anchors, BatchEdit.isShaped] at inside shaped
                 simp only [BatchEdit.splice, Span.Within]; omega
    | insert _ after => simp [BatchEdit.anchors] at inside
                        have := after.toNat_le; simp only [BatchEdit.splice, Span.Within]; omega

/-- A batch of two edits with a proof is accepted. Here a line is its own hash. -/
example : batch (fun _ line => line) [10, 11, 12]
    [.replace ⟨1, 11⟩ ⟨2, 12⟩ [7], .insert ⟨0, 10⟩ true [8]]
    (some ⟨[10, 11, 12], [⟨0, 10⟩, ⟨1, 11⟩, ⟨2, 12⟩]⟩) = .ok [10, 8, 7] := by rfl
