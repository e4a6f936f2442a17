import Lemmas.Aligned

/-! Two edits that do not touch, each shifted by the other. -/

open LineMap

variable {α : Type} {file : List α} {a b : Edit α} {length top : Nat}

/-- A line stands between the two, or else they are neighbours and both consume lines. -/
abbrev Span.IsAbove (a b : Span) : Prop :=
  a.stop < b.start ∨ (a.stop = b.start ∧ ¬ a.IsGap ∧ ¬ b.IsGap)

/-- No splice of one edit shares a line with one of the other, and no insert is at the edge of one. -/
abbrev Edit.Apart (a b : Edit α) : Prop :=
  ∀ s ∈ a, ∀ t ∈ b, s.old.IsAbove t.old ∨ t.old.IsAbove s.old

/-- `LineMap.shift`, as a sum over the splices. -/
def Edit.shift : Edit α → Nat → Nat
  | [], p => p
  | s :: rest, p =>
    if s.old.stop ≤ p then s.old.start + s.rows.length + (Edit.shift rest p - s.old.stop) else p

def Splice.shifted (t : Splice α) (by_ : Nat → Nat) : Splice α :=
  { t with old := t.old.startingAt (by_ t.old.start) }

def Edit.after (b a : Edit α) : Edit α := b.map (·.shifted a.shift)

theorem Ordered.le_shift (h : Ordered length top a) {p : Nat} (hp : top ≤ p) : top ≤ a.shift p := by
  cases a with
  | nil => exact hp
  | cons s rest => have := h.1; rw [Edit.shift]; split <;> omega

theorem Ordered.shiftFrom (h : Ordered length top a) {p n : Nat} (hp : top ≤ p) :
    shiftFrom top n (a.regions top n) p + top = a.shift p + n := by
  induction a generalizing top n with
  | nil => simp only [Edit.regions, LineMap.shiftFrom, Edit.shift]; omega
  | cons s rest ih =>
    obtain ⟨_, _, h⟩ := h
    simp only [Edit.regions, LineMap.shiftFrom, Edit.shift]; split
    · have := ih (n := n + (s.old.start - top) + s.rows.length) h ‹_›
      have := h.le_shift ‹_›; omega
    · omega

theorem Ordered.shift_eq (h : Ordered length 0 a) (p : Nat) : a.lineMap.shift p = a.shift p :=
  h.shiftFrom (n := 0) (Nat.zero_le p)

theorem Ordered.after (ha : Ordered file.length top a) (hb : Ordered file.length top b)
    (apart : ∀ s ∈ a, ∀ t ∈ b, ¬ s.old.Overlaps t.old) :
    Ordered (a.apply file).length top (b.after a) := by
  have ha0 : Ordered file.length 0 a := ordered_iff.2 (by have := ordered_iff.1 ha; grind)
  obtain ⟨-, inside, sorted⟩ := ordered_iff.1 hb
  have mono : ∀ t ∈ b, ∀ p, t.old.stop ≤ p → a.shift t.old.start + t.old.len ≤ a.shift p :=
    fun t ht p hp => by
      rw [← ha0.shift_eq, ← ha0.shift_eq]
      exact ha0.aligned.mono (Nat.zero_le _) (inside t ht).2.1
        ((a.keeps_iff _).2 fun s hs => apart s hs t ht) hp
  refine ordered_iff.2 ⟨ha.apply_above.1, List.forall_mem_map.2 fun t ht => ?_,
    List.pairwise_map.2 (sorted.imp_of_mem fun ht _ => mono _ ht _)⟩
  refine ⟨ha.le_shift (inside t ht).1, Nat.le_add_right .., ?_⟩
  rw [← ha0.aligned.shift_length]
  exact Nat.le_trans (mono t ht _ (inside t ht).2.2) (Nat.le_of_eq (ha0.shift_eq _).symm)

/-- An edit that is all below `s` can be made before it or after it. -/
theorem Ordered.past {s : Splice α} (hs : s.old.start ≤ s.old.stop) (hb : Ordered file.length top b)
    (below : s.old.stop ≤ top) :
    (b.after [s]).apply (s.apply file) = s.apply (b.apply file) := by
  induction b generalizing top with
  | nil => rfl
  | cons t rest ih =>
    obtain ⟨_, _, h⟩ := hb
    have hl := h.apply_above.1
    show Splice.apply _ ((Edit.after rest [s]).apply _) = s.apply (t.apply (Edit.apply rest file))
    rw [ih h (by omega)]
    generalize Edit.apply rest file = g at *
    have h1 : s.old.start ≤ g.length := by omega
    have h2 : t.old.start ≤ g.length := by omega
    have h3 : s.old.stop ≤ t.old.start := by omega
    refine List.ext_getElem? fun i => ?_
    rw [Splice.getElem?_apply _ (by simp [Splice.shifted, Edit.shift, s.length_apply h1, h3]; omega),
      s.getElem?_apply (file := t.apply g) (by rw [t.length_apply h2]; omega)]
    simp only [s.getElem?_apply h1, t.getElem?_apply h2, Splice.shifted, Edit.shift, if_pos h3,
      Span.len]
    repeat' split
    all_goals first | omega | rfl | (congr 1; omega)

/-- The step of the induction in which the topmost splice is `s`. -/
theorem commute_cons {s : Splice α} (hs : s.old.start ≤ s.old.stop)
    (ha : Ordered file.length s.old.stop a) (hb : Ordered file.length s.old.stop b)
    (above : ∀ t ∈ b, s.old.start < t.old.stop)
    (apart : ∀ s ∈ a, ∀ t ∈ b, ¬ s.old.Overlaps t.old)
    (ih : (b.after a).apply (a.apply file) = (a.after b).apply (b.apply file)) :
    (b.after (s :: a)).apply (Edit.apply (s :: a) file)
      = (Edit.after (s :: a) b).apply (b.apply file) := by
  have split : b.after (s :: a) = (b.after a).after [s] := by
    simp only [Edit.after, List.map_map]
    refine List.map_congr_left fun t ht => ?_
    have h1 := ((ordered_iff.1 hb).2.1 t ht).1
    simp [Splice.shifted, Edit.shift, h1, ha.le_shift h1, Span.len]
  have stays : s.shifted b.shift = s := by
    have : b.shift s.old.start = s.old.start := by
      cases b with
      | nil => rfl
      | cons t _ => have := above t (by simp); rw [Edit.shift, if_neg (by omega)]
    simp [Splice.shifted, this, Span.startingAt, Span.len, Nat.add_sub_cancel' hs]
  rw [split, Edit.apply_cons, (ha.after hb apart).past hs (Nat.le_refl _), ih]
  simp [Edit.after, stays]

theorem commute_shifted (ha : Ordered file.length top a) {top' : Nat}
    (hb : Ordered file.length top' b) (apart : a.Apart b) :
    (b.after a).apply (a.apply file) = (a.after b).apply (b.apply file) := by
  have unshifted : ∀ {top} {e : Edit α}, Ordered file.length top e → e.after [] = e := fun h =>
    (List.map_congr_left fun t ht => by
      have := ((ordered_iff.1 h).2.1 t ht).2.1
      simp [Splice.shifted, Edit.shift, Span.startingAt, Span.len, Nat.add_sub_cancel' this]).trans
      (List.map_id _)
  have disjoint : ∀ {top top'} {a b : Edit α}, Ordered file.length top a →
      Ordered file.length top' b → a.Apart b → ∀ s ∈ a, ∀ t ∈ b, ¬ s.old.Overlaps t.old :=
    fun _ _ apart s hs t ht => by have := apart s hs t ht; grind
  induction a generalizing b top top' with
  | nil => rw [unshifted hb]; rfl
  | cons s a iha =>
    induction b generalizing top' with
    | nil => rw [unshifted ha]; rfl
    | cons t b ihb =>
      have := ha.2.1; have := hb.2.1
      have belowS := (ordered_iff.1 ha.2.2).2.1
      have belowT := (ordered_iff.1 hb.2.2).2.1
      rcases apart s (by simp) t (by simp) with first | first
      · have rest : Edit.Apart a (t :: b) := fun u hu => apart u (by simp [hu])
        exact commute_cons (b := t :: b) ha.2.1 ha.2.2 ⟨by omega, hb.2⟩
          (List.forall_mem_cons.2 ⟨by grind, fun u hu => by have := belowT u hu; grind⟩)
          (disjoint ha.2.2 hb rest) (iha ha.2.2 hb rest)
      · have rest : Edit.Apart (s :: a) b := fun u hu v hv => apart u hu v (by simp [hv])
        exact (commute_cons (b := s :: a) hb.2.1 hb.2.2 ⟨by omega, ha.2⟩
          (List.forall_mem_cons.2 ⟨by grind, fun u hu => by have := belowS u hu; grind⟩)
          (disjoint hb.2.2 ha fun u hu v hv => (rest v hv u hu).symm) (ihb hb.2.2 rest).symm).symm
