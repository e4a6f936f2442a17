import Lemmas.Commute
import Lemmas.Place

/-! # `either-order`: two edits of one version that do not touch give the same file in either order -/

variable {α : Type} {file : List α} {a b : Edit α}

/-- Makes `first`, and then carries `second`, an edit of the same version, through it and makes that. -/
def inTurn (author : Author) (file : List α) (first second : Edit α) : Option (List α) :=
  let between := first.apply file
  (second.carry [⟨author, first.lineMap, between.length⟩] between.length).map (·.apply between)

/-- `insert head` is at the top and `insert tail` at the bottom of `file`. -/
abbrev Edit.EndsAreTrue (edit : Edit α) (file : List α) : Prop :=
  ∀ s ∈ edit, (s.intent = .head → s.old.start = 0) ∧ (s.intent = .tail → s.old.start = file.length)

theorem carry_untouched (author : Author) (ha : Ordered file.length 0 a) {t : Splice α}
    (inside : t.old.Within file.length) (apart : ∀ s ∈ a, s.old.IsAbove t.old ∨ t.old.IsAbove s.old)
    (ends : (t.intent = .head → t.old.start = 0) ∧ (t.intent = .tail → t.old.start = file.length)) :
    t.carry [⟨author, a.lineMap, (a.apply file).length⟩] = some (t.shifted a.shift) := by
  have aligned := ha.aligned
  have regions : ∀ r ∈ a.lineMap, r.old.start ≤ r.old.stop
      ∧ (r.old.IsAbove t.old ∨ t.old.IsAbove r.old) := fun r hr => by
    obtain ⟨s, hs, same, -⟩ := (ha.regions (new := a.apply file) (n := 0) rfl fun _ => rfl).2 r hr
    exact ⟨(aligned.bounds.2.2 r hr).2.2.1.1, same ▸ apart s hs⟩
  simp only [Splice.carry, Splice.placeAfter, Splice.shifted, ← ha.shift_eq, List.foldlM_cons,
    List.foldlM_nil, bind_pure]
  generalize a.lineMap = map at *
  clear apart
  have kept : map.Keeps t.old := fun r hr => by have := regions r hr; grind
  by_cases gap : t.old.IsGap
  rotate_left
  · rw [show t.isAtTop = false by simp only [Splice.isAtTop]; grind, Splice.place, if_neg gap,
      Place.through_range gap, LineMap.carry, if_pos kept]; rfl
  obtain ⟨g, old⟩ : ∃ g, t.old = .gap g := ⟨t.old.start, by cases h : t.old; grind⟩
  have near : ∀ s : Span, g ≤ s.start + 1 → s.stop ≤ g + 1 → map.Keeps s := fun s _ _ r hr => by
    have := regions r hr; grind
  have unmoved : ∀ s : Span, g ≤ s.start + 1 → s.stop ≤ g + 1 → map.moved s = none := fun s h1 h2 =>
    Option.eq_none_iff_forall_ne_some.2 fun _ h => by
      obtain ⟨r, hr, -, -, -, overlaps, -⟩ := LineMap.moved_some h; exact near s h1 h2 r hr overlaps
  have line : ∀ i, g ≤ i + 1 → i ≤ g → map.carryLine i = some (map.shift i) := fun i h1 h2 => by
    rw [LineMap.carryLine, LineMap.carry, if_pos (near _ h1 (Nat.succ_le_succ h2))]; rfl
  have ⟨lines, intent, below⟩ : t.place.lines = .gap g ∧ t.place.intent = t.intent
      ∧ t.place.below = some g := by rw [Splice.place, if_pos gap]; simp [old]
  have named : ∀ i, t.place.namedLine = some i → g ≤ i + 1 ∧ i ≤ g := by
    rw [Splice.place, if_pos gap]; unfold Place.namedLine; grind
  generalize t.place = p at *
  rw [old] at ends kept regions ⊢
  unfold Place.through; split
  next at_ found =>
    suffices at_ = map.shift g by simp [this, Place.arrive, Span.startingAt, Span.len]
    have top : g = 0 → map.shift 0 = 0 := fun _ => by
      cases map with
      | nil => rfl
      | cons r _ => have := regions r (by simp); rw [LineMap.shift, LineMap.shiftFrom]; grind
    have bottom : map.shift file.length = _ := aligned.shift_length
    clear regions near unmoved line named kept; unfold Place.endOf at found; grind
  have holds : p.losesNamedLine map = false := by
    rw [Place.losesNamedLine, Option.any_eq_false]
    intro i hi; rw [line i (named i hi).1 (named i hi).2]; rfl
  have found : p.isLost ⟨author, map, (a.apply file).length⟩ = false := by
    have : ∀ r ∈ map, ¬ r.old = p.lines := fun r hr => by have := regions r hr; grind
    unfold Place.isLost; split <;> simp [holds]; exact fun _ => this
  have beside : p.besideMovedLine map = none := by
    rw [Place.besideMovedLine, Option.bind_eq_none_iff]
    intro i hi
    rw [unmoved (.line i) (named i hi).1 (Nat.succ_le_succ (named i hi).2),
      unmoved _ (named i hi).1 (by simp [lines])]
    simp
  simp only [found, Place.follow, beside, lines, LineMap.carry, eq_true kept, not_true, and_false,
    if_false, if_true, Option.map_some, Bool.false_eq_true]
  rcases Place.settle_eq (p.arrive map ((Span.gap g).startingAt (map.shift g))) with
    same | ⟨_, b, -, -, hb, -, lt, -⟩
  · rw [same]; rfl
  · simp [Place.arrive, below, line g] at hb lt; omega

theorem inTurn_apart (author : Author) (ha : Ordered file.length 0 a) (hb : Ordered file.length 0 b)
    (ends : b.EndsAreTrue file) (apart : a.Apart b) :
    inTurn author file a b = some ((b.after a).apply (a.apply file)) := by
  have each := fun t (ht : t ∈ b) => carry_untouched author ha ((ordered_iff.1 hb).2.1 t ht).2
    (fun s hs => apart s hs t ht) (ends t ht)
  have all : b.filterMap (Splice.carry [⟨author, a.lineMap, (a.apply file).length⟩]) = b.after a := by
    clear hb ends apart
    induction b with
    | nil => rfl
    | cons t rest ih =>
      rw [List.filterMap_cons, each t (by simp), ih fun u hu => each u (by simp [hu])]; rfl
  rw [inTurn, Edit.carry, if_pos fun t ht => by rw [each t ht]; rfl, all,
    (ha.after hb fun s hs t ht => by have := apart s hs t ht; grind).arrange]
  rfl

/-- Each edit is carried through the other, as an earlier call or an earlier target, and both orders
end in one file. The edits may have any number of splices and moves. -/
theorem either_order (author : Author) (ha : Ordered file.length 0 a) (hb : Ordered file.length 0 b)
    (endsA : a.EndsAreTrue file) (endsB : b.EndsAreTrue file) (apart : a.Apart b) :
    ∃ result, inTurn author file a b = some result ∧ inTurn author file b a = some result :=
  ⟨_, inTurn_apart author ha hb endsB apart, by
    rw [inTurn_apart author hb ha endsA fun t ht s hs => (apart s hs t ht).symm,
      commute_shifted ha hb apart]⟩

/-- One edit inserts at the head and replaces line 2. The other deletes line 3, which is its neighbour. -/
example : ∃ result,
    let a : Edit Nat :=
      [{ old := .gap 0, rows := [7], intent := .head }, { old := .line 1, rows := [8, 9] }]
    let b : Edit Nat := [{ old := .line 2, rows := [] }]
    inTurn .earlierCall [1, 2, 3] a b = some result ∧ inTurn .earlierCall [1, 2, 3] b a = some result :=
  either_order _ (by decide) (by decide) (by decide) (by decide) (by decide)
