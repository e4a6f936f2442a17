import Lemmas.Aligned

/-! # `untouched`: applying splices changes no line outside them -/

variable {α : Type}

/-- Each line that no splice consumes is in the result, these lines keep their order, and every other
line of the result is a row of a splice. -/
theorem untouched {file : List α} {splices edit : List (Splice α)}
    (accepted : arrange file.length splices = some edit) :
    let result := Edit.apply edit file
    let outside (i : Nat) := ∀ splice ∈ splices, ¬ splice.old.Has i
    let now := (Edit.lineMap edit).shift
    (∀ i, outside i → result[now i]? = file[i]?)
    ∧ (∀ i k, outside i → i < k → now i < now k)
    ∧ ∀ j line, result[j]? = some line →
      (∃ i, outside i ∧ now i = j) ∨ ∃ splice ∈ splices, line ∈ splice.rows := by
  intro result outside now
  obtain ⟨ordered, perm⟩ := arrange_some accepted
  obtain ⟨aligned, rows⟩ := ordered.regions (new := result) (n := 0) rfl fun _ => rfl
  have kept : ∀ i, (Edit.lineMap edit).Keeps (.line i) ↔ outside i := fun i => by
    simp only [Edit.keeps_iff, perm.mem_iff, outside, Span.Overlaps, Span.Has, Nat.lt_succ_iff]
  refine ⟨fun i hi => ?_, fun i k hi hk => ?_, fun j line hj => ?_⟩
  · exact aligned.kept (Nat.zero_le _) ((kept i).2 hi) (k := 0) (by simp [Span.len])
  · have := aligned.mono (Nat.zero_le _) (Nat.le_succ i) ((kept i).2 hi) (p := k) hk
    simp only [Span.len, Nat.add_sub_cancel_left] at this; exact this
  · rcases aligned.cover (Nat.zero_le j) with ⟨r, hr, has⟩ | ⟨i, -, hi, same⟩
    · obtain ⟨s, hs, -, -, -, same⟩ := rows r hr
      exact .inr ⟨s, perm.mem_iff.1 hs, same ▸ mem_slice.2 ⟨j, has, hj⟩⟩
    · exact .inl ⟨i, (kept i).1 hi, same⟩

/-- Two splices, written bottom first, are accepted, and leave lines 10 and 12 alone. -/
example : (arrange 4 [{ old := .line 3, rows := [] }, { old := .line 1, rows := [7, 8] }]).map
    (·.apply [10, 11, 12, 13]) = some [10, 7, 8, 12] := by decide
