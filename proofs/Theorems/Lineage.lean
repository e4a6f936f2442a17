import Lemmas.Keeping
import Lemmas.Route
import Model.Planner

/-!
# `lineage`: a carried edit lands on the very lines that it named, or one of them was disturbed

`first`, `last` and the versions between are lists of identities, of type `α`. The edit's rows are of
any other type, since carrying never looks at them.
-/

variable {α β : Type} {first last : List α} {history : Lineage α} {edit carried : Edit β}
  {s s' : Splice β}

/-- Each of the three kinds of map that the planner records is true of its two versions. -/
theorem lineage_maps_are_true [DecidableEq α] :
    (∀ edit : Edit α, Ordered first.length 0 edit → edit.MovesWhole first →
      edit.lineMap.Describes first (edit.apply first))
    ∧ (∀ map : LineMap, map.Describes first last → map.inverse.Describes last first)
    ∧ ∀ partner, (LineMap.keeping first last partner).Describes first last :=
  ⟨fun _ => Ordered.describes, fun _ => LineMap.Describes.inverse, describes_keeping first last⟩

/-- Through recorded steps, the planner does `Edit.carry` and checks nothing else. -/
theorem lineage_is_planned {written : Written} {version : File} {current : Version} {legs : List Leg}
    (recorded : ∀ leg ∈ legs, leg.isOutside = false) :
    written.land version legs current
      = written.splices.carry (legs.map (·.crossing)) current.length := by
  rw [Written.land, if_neg]
  rw [Bool.not_eq_true, List.any_eq_false]
  intro entry mem; simp [recorded entry.1 (List.fst_mem_of_mem_zipIdx mem)]

/-- Where a splice of `first` may land in `last`. -/
structure LandsRight (history : Lineage α) (first last : List α) (s : Splice β)
    (lines : Span) : Prop where
  /-- A replace, a delete or the source of a move takes the same lines, in their order. -/
  range : ¬ s.old.IsGap → slice last lines = slice first s.old
  /-- An insert consumes no line. -/
  insert : s.old.IsGap → lines.IsGap
  /-- `insert before` lands right above its line, if every version has that line. -/
  before : s.old.IsGap → s.intent = .beforeLine → ∀ line, first[s.old.start]? = some line →
    (∀ entry ∈ history, line ∈ entry.2) → last[lines.start]? = some line
  /-- `insert after` lands below its line, and all that stands between was put there by the steps. -/
  after : s.old.IsGap → s.intent = .afterLine → ∀ index line, s.old.start = index + 1 →
    first[index]? = some line → (∀ entry ∈ history, line ∈ entry.2) →
    ∃ now, now < lines.start ∧ last[now]? = some line
      ∧ ∀ other ∈ slice last ⟨now + 1, lines.start⟩, history.Wrote other

theorem lands_before {p : Place} (leads : history.Leads first last) (gap : s.old.IsGap)
    (intent : s.intent = .beforeLine) (h : s.placeAfter history.route = some p) {line : α}
    (named : first[s.old.start]? = some line) (stays : ∀ entry ∈ history, line ∈ entry.2) :
    last[p.lines.start]? = some line := by
  refine (leads.invariant (fun p file => p.intent = .beforeLine ∧ p.below = some p.lines.start
    ∧ file[p.lines.start]? = some line) (by rw [Splice.place, if_pos gap]; exact ⟨intent, rfl, named⟩)
    h ?_).2.2
  intro entry mem old q q' relates ⟨intent, below, named⟩ ht
  obtain ⟨b, hb⟩ := Option.isSome_iff_exists.1 (relates.carryLine_isSome named (stays entry mem))
  obtain ⟨same, -, below'⟩ := Place.through_fields ht
  rw [Place.through_before relates ht intent below (List.getElem?_eq_some_iff.1 named).1 hb]
  exact ⟨same ▸ intent, by simp [below', below, hb], (relates.describes.carryLine hb).trans named⟩

theorem lands_after {p : Place} (leads : history.Leads first last) (inside : s.old.Within first.length)
    (gap : s.old.IsGap) (intent : s.intent = .afterLine) (h : s.placeAfter history.route = some p)
    {index : Nat} {line : α} (start : s.old.start = index + 1) (named : first[index]? = some line)
    (stays : ∀ entry ∈ history, line ∈ entry.2) :
    ∃ now, now < p.lines.start ∧ last[now]? = some line
      ∧ ∀ other ∈ slice last ⟨now + 1, p.lines.start⟩, history.Wrote other := by
  let holds (p : Place) (file : List α) := p.IsGapOf file ∧ p.intent = .afterLine
    ∧ ∃ now, p.above = some now ∧ file[now]? = some line
      ∧ ∀ other ∈ slice file ⟨now + 1, p.lines.start⟩, history.Wrote other
  suffices holds p last by
    obtain ⟨gap, intent, now, above, rest⟩ := this; exact ⟨now, gap.after intent now above, rest⟩
  refine leads.invariant holds ⟨Splice.place_gap gap inside, ?_⟩ h ?_
  · rw [Splice.place, if_pos gap]
    exact ⟨intent, index, by simp [start], named, by simp [start, slice, Span.len]⟩
  intro entry mem old q q' relates ⟨gap, intent, now, above, named, between⟩ ht
  obtain ⟨a, ha⟩ := Option.isSome_iff_exists.1 (relates.carryLine_isSome named (stays entry mem))
  obtain ⟨same, above', -⟩ := Place.through_fields ht
  refine ⟨gap.through relates ht, same ▸ intent, a, by simp [above', above, ha],
    (relates.describes.carryLine ha).trans named, fun other ho => ?_⟩
  obtain ⟨j, has, hj⟩ := mem_slice.1 ho
  rcases (Place.through_after relates gap ht intent above ha).2 j has.1 has.2 with
    ⟨r, hr, has⟩ | ⟨i, h1, h2, same⟩
  · exact ⟨entry, mem, r, hr, mem_slice.2 ⟨j, has, hj⟩⟩
  · exact between other (mem_slice.2 ⟨i, ⟨h1, h2⟩, same ▸ hj⟩)

/-- A carried edit is the written splices, each with its rows and on the very lines that it named. -/
theorem lineage_lands (leads : history.Leads first last) (ordered : Ordered first.length 0 edit)
    (h : edit.carry history.route last.length = some carried) :
    ∃ now : Splice β → Span, Ordered last.length 0 carried
      ∧ carried.Perm (edit.map fun s => { s with old := now s })
      ∧ ∀ s ∈ edit, LandsRight history first last s (now s) := by
  obtain ⟨isOrdered, all, perm⟩ := Edit.carry_some h
  have placed : ∀ s ∈ edit, ∃ p, s.placeAfter history.route = some p := fun s hs =>
    Option.isSome_iff_exists.1 (by simpa [Splice.carry] using all s hs)
  refine ⟨fun s => ((s.placeAfter history.route).getD s.place).lines, isOrdered, ?_, fun s hs => ?_⟩
  · refine perm.trans (.of_eq ?_)
    clear ordered h all perm
    induction edit with
    | nil => rfl
    | cons s rest ih =>
      obtain ⟨p, hp⟩ := placed s (by simp)
      simp only [List.filterMap_cons, List.map_cons, ih fun t ht => placed t (by simp [ht])]
      simp [Splice.carry, hp]
  obtain ⟨p, hp⟩ := placed s hs
  have inside := ((ordered_iff.1 ordered).2.1 s hs).2
  simp only [hp, Option.getD_some]
  refine ⟨fun range => ?_, fun gap => Nat.le_of_eq (Splice.gap_after leads gap inside hp).gap.symm,
    fun gap intent _ => lands_before leads gap intent hp,
    fun gap intent _ _ => lands_after leads inside gap intent hp⟩
  obtain ⟨_, rfl, -, -, same⟩ := Splice.range_after leads range inside hp
  exact same

theorem refused_splice (leads : history.Leads first last) (ordered : Ordered first.length 0 edit)
    (h : edit.carry history.route last.length = none) :
    ∃ s ∈ edit, s.placeAfter history.route = none := by
  refine Classical.byContradiction fun none_ => ?_
  obtain ⟨-, inside, sorted⟩ := ordered_iff.1 ordered
  rw [Edit.carry, if_pos, arrange, if_pos] at h
  · cases h
  · refine ⟨fun s' hs' => ?_, List.pairwise_filterMap.2 (sorted.imp_of_mem ?_)⟩
    · obtain ⟨s, hs, carried⟩ := List.mem_filterMap.1 hs'
      obtain ⟨p, hp, rfl⟩ := Option.map_eq_some_iff.1 carried
      exact Splice.within_after leads (inside s hs).2 hp
    · intro s t hs ht above s' hs' t' ht'
      obtain ⟨p, hp, rfl⟩ := Option.map_eq_some_iff.1 hs'
      obtain ⟨q, hq, rfl⟩ := Option.map_eq_some_iff.1 ht'
      exact Splice.apart_after leads (inside s hs).2 (inside t ht).2
        (fun h => by have := h.2; omega) hp hq
  · intro s hs
    rw [Splice.carry, Option.isSome_map, Option.isSome_iff_ne_none]
    exact fun h => none_ ⟨s, hs, h⟩

/-- An edit is refused only if some step changed, removed or parted the lines of one of its splices.
For an insert, those are the line that it names and the two beside its gap. -/
theorem lineage_refuses (leads : history.Leads first last) (ordered : Ordered first.length 0 edit)
    (anchored : ∀ s ∈ edit, s.intent = .beforeLine → s.old.start < first.length)
    (h : edit.carry history.route last.length = none) :
    ∃ s ∈ edit, ∃ (earlier : Lineage α) (step : Crossing) (old new : List α),
      earlier ++ [(step, new)] <+: history ∧ earlier.Leads first old
      ∧ if s.old.IsGap
        then ∃ place, s.placeAfter earlier.route = some place ∧ Unsettles step old new place
        else Disturbs step.map old new (slice first s.old) := by
  obtain ⟨s, hs, refused⟩ := refused_splice leads ordered h
  have inside := ((ordered_iff.1 ordered).2.1 s hs).2
  obtain ⟨earlier, step, old, new, p, part, ahead, relates, hp, stop⟩ := leads.refusal refused
  refine ⟨s, hs, earlier, step, old, new, part, ahead, ?_⟩
  split
  next gap =>
    have isGap := Splice.gap_after ahead gap inside hp
    have below := ahead.invariant
      (fun p file => p.intent = .beforeLine → ∀ b, p.below = some b → b < file.length)
      (by rw [Splice.place, if_pos gap]; exact fun i _ b => Option.some.inj b ▸ anchored s hs i) hp
      fun _ _ old q q' relates holds ht intent b' hb' => by
        obtain ⟨same, -, below⟩ := Place.through_fields ht
        obtain ⟨b, hb, carried⟩ := Option.bind_eq_some_iff.1 (below ▸ hb')
        have line := relates.describes.carryLine carried
        rw [List.getElem?_eq_getElem (holds (same ▸ intent) b hb)] at line
        exact (List.getElem?_eq_some_iff.1 line).1
    refine ⟨p, hp, Place.unsettles relates isGap (fun i named => ?_) stop⟩
    unfold Place.namedLine at named; split at named
    · have := isGap.after ‹_› i named; have := isGap.gap; have := isGap.inside; omega
    · exact below ‹_› i named
    · cases named
  next range =>
    obtain ⟨lines, rfl, lt, le, same⟩ := Splice.range_after ahead range inside hp
    rw [(Splice.place_range range inside).1, Place.through_range (Nat.not_le.2 lt)] at stop
    exact same ▸ relates.disturbs lt le (Option.map_eq_none_iff.1 stop)

/-- The step that `edit` makes of `file`, with the version that it leaves. -/
def stepOf (edit : Edit Nat) (file : List Nat) : Crossing × List Nat :=
  (⟨.earlierCall, edit.lineMap, (edit.apply file).length⟩, edit.apply file)

/-- Lines 1 and 2 move to the end, and then line 3 is replaced by the new lines 5 and 6. -/
def twoSteps : Lineage Nat :=
  [stepOf [{ old := ⟨0, 2⟩, rows := [], moveId := some 0 },
      { old := .gap 4, rows := [1, 2], moveId := some 0 }] [1, 2, 3, 4],
    stepOf [{ old := .line 0, rows := [5, 6] }] [3, 4, 1, 2]]

theorem twoSteps_leads : twoSteps.Leads [1, 2, 3, 4] [5, 6, 4, 1, 2] :=
  ⟨⟨Ordered.describes (by decide) (by decide), rfl, by decide, by decide, by decide⟩,
    ⟨Ordered.describes (old := [3, 4, 1, 2]) (by decide) (by decide),
      rfl, by decide, by decide, by decide⟩, rfl⟩

/-- A replace of line 1 and inserts after line 2 and before line 4 are carried through both steps. -/
example : let edit : Edit String := [{ old := .line 0, rows := ["x"] },
      { old := .gap 2, rows := ["y"], intent := .afterLine },
      { old := .gap 3, rows := ["z"], intent := .beforeLine }]
    Ordered 4 0 edit
    ∧ (edit.carry twoSteps.route 5).map (·.map (·.old)) = some [.gap 2, .line 3, .gap 5] := by
  decide

/-- An edit of line 3 is refused. So are one of lines 2 and 3, and an insert before line 3 that came
from an old string. -/
example : ∀ s ∈ ([{ old := .line 2, rows := [] }, { old := ⟨1, 3⟩, rows := [] },
      { old := .gap 2, rows := [7], intent := .beforeLine, isQuoting := true }] : Edit Nat),
    Ordered 4 0 [s] ∧ (s.intent = .beforeLine → s.old.start < 4)
      ∧ Edit.carry [s] twoSteps.route 5 = none := by decide

/-- The route from before an edit has one leg, which is recorded, as `lineage_is_planned` asks. -/
example : let old : Version := [{ text := "a" }]
    let store := Store.run { live := old } (.edit [⟨old, .ops [.insert .tail ["b"]]⟩])
    (store.route old).map (·.isOutside) = [false] := by decide +kernel

/-- `Disturbs.movedApart` is needed. This step moves line 1 to where it stood and replaces line 3, and an
edit of lines 1 and 2 is refused, though they are still together. -/
example : let step := stepOf [{ old := .gap 0, rows := [1], moveId := some 0 },
      { old := .line 0, rows := [], moveId := some 0 }, { old := .line 2, rows := [4] }] [1, 2, 3]
    step.2 = [1, 2, 4] ∧ step.1.map.carry ⟨0, 2⟩ = none := by decide
