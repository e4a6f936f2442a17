import Model.Splice

/-! Slices, ordered edits and `arrange`, line by line. -/

variable {α : Type} {file : List α} {edit : Edit α} {length top : Nat}

theorem getElem?_slice (file : List α) (span : Span) (k : Nat) :
    (slice file span)[k]? = if k < span.len then file[span.start + k]? else none := by
  simp [slice, List.getElem?_take]

theorem length_slice {span : Span} (h : span.stop ≤ file.length) :
    (slice file span).length = span.len := by
  simp [slice, Span.len]; omega

theorem mem_slice {span : Span} {x : α} :
    x ∈ slice file span ↔ ∃ i, span.Has i ∧ file[i]? = some x := by
  simp only [List.mem_iff_getElem?, getElem?_slice]
  constructor
  · rintro ⟨k, h⟩; exact ⟨span.start + k, by grind⟩
  · rintro ⟨i, h, hx⟩
    exact ⟨i - span.start, by rw [if_pos (by grind), ← hx]; congr 1; omega⟩

theorem slice_congr {other : List α} {a b : Span} (hlen : a.len = b.len)
    (h : ∀ k < b.len, other[a.start + k]? = file[b.start + k]?) : slice other a = slice file b := by
  apply List.ext_getElem?; intro k
  simp only [getElem?_slice, hlen]; split <;> simp_all

theorem same_index (distinct : file.Nodup) {i j : Nat} (hi : i < file.length)
    (h : file[i]? = file[j]?) : i = j :=
  (List.getElem?_inj hi distinct).1 h

theorem Splice.getElem?_apply (s : Splice α) (h : s.old.start ≤ file.length) (i : Nat) :
    (s.apply file)[i]? =
      if i < s.old.start then file[i]?
      else if i < s.old.start + s.rows.length then s.rows[i - s.old.start]?
      else file[s.old.stop + (i - s.old.start - s.rows.length)]? := by
  simp only [Splice.apply, List.append_assoc, List.getElem?_append, List.length_take,
    Nat.min_eq_left h, List.getElem?_take, List.getElem?_drop]
  grind

theorem Splice.length_apply (s : Splice α) (h : s.old.start ≤ file.length) :
    (s.apply file).length = s.old.start + s.rows.length + (file.length - s.old.stop) := by
  simp [Splice.apply]; omega

@[simp] theorem Edit.apply_nil : Edit.apply [] file = file := rfl
@[simp] theorem Edit.apply_cons (s : Splice α) :
    Edit.apply (s :: edit) file = s.apply (edit.apply file) := rfl

theorem ordered_iff : Ordered length top edit ↔
    top ≤ length ∧ (∀ s ∈ edit, top ≤ s.old.start ∧ s.old.Within length)
      ∧ edit.Pairwise (fun a b => a.old.stop ≤ b.old.start) := by
  induction edit generalizing top with
  | nil => simp [Ordered]
  | cons s rest ih => simp only [Ordered, ih, List.pairwise_cons, List.mem_cons]; grind

instance : Decidable (Ordered length top edit) := decidable_of_iff _ ordered_iff.symm

/-- An edit leaves alone all that is above its first splice. -/
theorem Ordered.apply_above (h : Ordered file.length top edit) :
    top ≤ (edit.apply file).length ∧ ∀ i < top, (edit.apply file)[i]? = file[i]? := by
  induction edit generalizing top with
  | nil => exact ⟨h, fun _ _ => rfl⟩
  | cons s rest ih =>
    obtain ⟨h1, h2, h3⟩ := h
    obtain ⟨hl, hi⟩ := ih h3
    have hs : s.old.start ≤ (Edit.apply rest file).length := by omega
    refine ⟨by rw [Edit.apply_cons, s.length_apply hs]; omega, fun i _ => ?_⟩
    rw [Edit.apply_cons, s.getElem?_apply hs, if_pos (by omega), hi i (by omega)]

/-- Lines of a kind that no splice consumes are all there afterwards, in their order. -/
theorem Ordered.filter_sublist (h : Ordered file.length top edit) (keep : α → Bool)
    (spared : ∀ s ∈ edit, ∀ x ∈ slice file s.old, keep x = false) :
    (file.filter keep).Sublist (edit.apply file) := by
  induction edit generalizing top with
  | nil => exact List.filter_sublist
  | cons s rest ih =>
    obtain ⟨-, h2, h3⟩ := h
    have below := (ih h3 fun t ht => spared t (by simp [ht])).filter keep
    have same : slice (Edit.apply rest file) s.old = slice file s.old :=
      slice_congr rfl fun k _ => h3.apply_above.2 _ (by grind)
    rw [Edit.apply_cons]
    generalize Edit.apply rest file = g at *
    have parts : g = g.take s.old.start ++ slice g s.old ++ g.drop s.old.stop := by
      rw [slice, ← List.take_add, show s.old.start + s.old.len = s.old.stop by grind]; simp
    have gone : (slice g s.old).filter keep = [] := by
      simpa [same] using spared s (by simp)
    rw [parts, List.filter_append, List.filter_append, gone] at below
    simp only [List.filter_filter, Bool.and_self] at below
    exact below.trans ((List.filter_sublist.append (List.nil_sublist _)).append List.filter_sublist)

theorem insertInOrder_perm (s : Splice α) : (insertInOrder s edit).Perm (s :: edit) := by
  induction edit with
  | nil => exact .refl _
  | cons t rest ih =>
    rw [insertInOrder]; split
    · exact .refl _
    · exact (ih.cons t).trans (.swap ..)

theorem inOrder_perm (splices : List (Splice α)) : (inOrder splices).Perm splices := by
  induction splices with
  | nil => exact .refl _
  | cons s rest ih => exact (insertInOrder_perm s).trans (ih.cons s)

theorem Ordered.insert {s : Splice α} (h : Ordered length top edit) (ht : top ≤ s.old.start)
    (hs : s.old.Within length) (apart : ∀ t ∈ edit, ¬ s.old.Overlaps t.old) :
    Ordered length top (insertInOrder s edit) := by
  induction edit generalizing top with
  | nil => exact ⟨ht, hs⟩
  | cons t rest ih =>
    obtain ⟨h1, h2, h3⟩ := h
    have := apart t (by simp)
    rw [insertInOrder]; split
    · exact ⟨ht, hs.1, by grind, h2, h3⟩
    · exact ⟨h1, h2, ih h3 (by grind) fun u hu => apart u (by simp [hu])⟩

theorem arrange_some {splices : List (Splice α)} (h : arrange length splices = some edit) :
    Ordered length 0 edit ∧ edit.Perm splices := by
  simp only [arrange, Option.ite_none_right_eq_some, Option.some.injEq] at h
  obtain ⟨⟨inside, apart⟩, rfl⟩ := h
  refine ⟨?_, inOrder_perm _⟩
  induction splices with
  | nil => exact Nat.zero_le _
  | cons s rest ih =>
    rw [List.pairwise_cons] at apart
    exact (ih (fun t ht => inside t (by simp [ht])) apart.2).insert (Nat.zero_le _)
      (inside s (by simp)) fun t ht => apart.1 t ((inOrder_perm rest).mem_iff.1 ht)

theorem Ordered.arrange (h : Ordered length top edit) : arrange length edit = some edit := by
  obtain ⟨-, inside, sorted⟩ := ordered_iff.1 h
  rw [_root_.arrange, if_pos ⟨fun s hs => (inside s hs).2, sorted.imp (by grind)⟩]
  clear inside sorted
  congr 1
  induction edit generalizing top with
  | nil => rfl
  | cons s rest ih =>
    show insertInOrder s (inOrder rest) = _
    rw [ih h.2.2]
    cases rest with
    | nil => rfl
    | cons t _ => obtain ⟨_, _, _, _, _⟩ := h; rw [insertInOrder, if_pos (by grind)]
