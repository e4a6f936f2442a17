import Model.History

/-!
# Landing, or the conflict

An edit goes through an outside step as through a recorded one, but only if the texts leave no doubt.
A refusal says what was in the way, and which lines stand there now.
-/

inductive Obstacle where
  | already | madeOnce | earlierTarget | earlierCall | pastedIn | doubt | copied | twin | returned
  deriving DecidableEq

structure Conflict where
  obstacle : Obstacle
  written : Span
  near : Span

/-- The new lines between the nearest unchanged ones above and below `lines`. -/
def LineMap.around (map : LineMap) (lines : Span) : Span :=
  let touching (index : Nat) := map.filter (·.old.Covers (.gap index))
  ⟨((touching lines.start).head?.map (·.new.start)).getD (map.shift lines.start),
    ((touching lines.stop).getLast?.map (·.new.stop)).getD (map.shift lines.stop)⟩

/-- The same conflict, with its lines as they stand after `legs`. -/
def Conflict.after (conflict : Conflict) (legs : List Leg) : Conflict :=
  let follow (near : Span) (leg : Leg) := (leg.map.carry near).getD (leg.map.around near)
  { conflict with near := legs.foldl follow conflict.near }

/-- The first exact splice that does not fit `current`, where `route` has brought it. -/
def Written.misfit (written : Written) (route : List Crossing) (current : Version) : Option Conflict :=
  written.exact.bind fun (version, edit) => edit.findSome? fun splice =>
    (splice.placeAfter route).bind fun place =>
      if splice.fits version current place.lines then none else some ⟨.doubt, splice.old, place.lines⟩

/-- Whether `after` is what an edit makes of `before`, which is `result`. That is judged by texts, unless
the edit changes none. -/
def Version.shows (after before result : Version) : Bool :=
  result ≠ before ∧ result.texts = after.texts
    ∧ (before.texts ≠ after.texts ∨ result.withLf = after.withLf)

/-- `stale-retry` and `stale-insert`: whether the outside step `leg` shows that the edit has been made. -/
def Written.isShownBy (written : Written) (route : List Crossing) (leg : Leg) : Bool :=
  let (before, after) := (leg.before.texts, leg.after.texts)
  match written.exact with
  | none => (written.splices.carry route before.length).any fun edit =>
    leg.after.shows leg.before (leg.before.edited edit) || edit.any fun splice =>
      (splice.intent = .head && splice.rows <+: after && ¬ splice.rows <+: before)
        || (splice.intent = .tail && splice.rows <:+ after && ¬ splice.rows <:+ before)
  | some (_, exact) => (exact.carry route before.length).any fun edit =>
    let result : Version := edit.apply leg.before
    (written.misfit route leg.before).isNone
      && edit.any (fun splice => splice.rows ≠ slice leg.before splice.old)
      && result.texts = after && (before ≠ after || result.withLf = leg.after.withLf)

/-- Why `splice` of `version`, which has come to `place`, cannot go through the outside step `leg`. -/
def Leg.doubt (leg : Leg) (version : File) (splice : Splice String) (place : Place) : Option Obstacle :=
  let core := splice.trimmed version
  let changed := core.old.startingAt (place.lines.start + (core.old.start - splice.old.start))
  let isIdle := core.old.IsGap ∧ core.rows = []
  if (place.endOf leg.crossing).isSome then none
  else if ¬ leg.map.isCertain place.lines ∨ ¬ (isIdle ∨ leg.map.isCertain changed)
    ∨ place.losesNamedLine leg.map then some .doubt
  else if isNearACopy leg.before.texts leg.after.texts place.lines then some .copied
  else if ¬ splice.isQuoting ∧ mayBeATwin leg.before.texts leg.after.texts leg.map place.lines
    then some .twin
  else none

/-- Why a recorded step refuses `place`. -/
def Leg.refusal (leg : Leg) (splice : Splice String) (place : Place) : Conflict :=
  let isCut := leg.author = .earlierCall ∧ place.isCut leg.map
  let staysBehind := place.staysBehind splice.isAtTop ∧ (leg.map.moved place.lines).isSome
  let replacement := (leg.map.find? (·.old.Overlaps place.lines)).map (·.new)
  let near := if isCut ∨ place.isLost leg.crossing ∨ staysBehind then none else replacement
  { obstacle := if isCut then .pastedIn
      else if leg.author = .earlierTarget then .earlierTarget else .earlierCall
    written := splice.old
    near := near.getD (leg.map.around place.lines) }

/-- Its splices, and then one that changes nothing for each run of quoted lines. -/
def Written.parts (written : Written) (version : File) : List (Splice String) :=
  written.splices ++ written.quoted.map fun old => { old, rows := slice version old, isQuoting := true }

/-- `undo`: whether `written` is one, and the outside step `leg` has brought back the rows of `splice`. -/
def Written.hasReturned (written : Written) (route : List Crossing) (leg : Leg) (splice : Splice String) : Bool :=
  let isLong (row : String) := ((row.toList.dropWhile (· = ' ')).reverse.dropWhile (· = ' ')).length ≥ 8
  let counted := splice.rows.filter fun row => isLong row ∧ row ∉ leg.before.texts
  let gained := counted.countP (· ∈ leg.after.texts)
  written.exact.any (fun (_, exact) => (exact.carry route leg.before.texts.length).isSome)
    && (written.misfit route leg.before).isNone && gained > 0 && 2 * gained ≥ counted.length

/-- What `written` meets at `leg`, if the `earlier` legs have carried it there. -/
def Written.meets (written : Written) (version : File) (earlier : List Leg) (leg : Leg) :
    Option Conflict :=
  let route := earlier.map (·.crossing)
  let placed (splices : List (Splice String)) :=
    splices.filterMap fun splice => (splice.placeAfter route).map (splice, ·)
  if ¬ leg.isOutside then
    (placed written.splices).findSome? fun (splice, place) =>
      if (place.through splice.isAtTop leg.crossing).isNone then leg.refusal splice place else none
  else if written.isShownBy route leg then
    (placed written.splices).head?.map fun (splice, place) =>
      Conflict.after ⟨.already, splice.old, place.lines⟩ [leg]
  else if let some (splice, place) := (placed written.splices).find? (written.hasReturned route leg ·.1) then
    some (Conflict.after ⟨.returned, splice.old, place.lines⟩ [leg])
  else
    (placed (written.parts version)).findSome? fun (splice, place) =>
      (leg.doubt version splice place).map (⟨·, splice.old, leg.map.around place.lines⟩)

/-- The first conflict on the way, with the lines that stand there at its end. -/
def Written.conflict (written : Written) (version : File) (legs : List Leg) : Option Conflict :=
  legs.zipIdx.findSome? fun (leg, count) =>
    (written.meets version (legs.take count) leg).map (·.after (legs.drop (count + 1)))

/-- `stale-block`: the first block that has gained lines below, where `legs` have brought it. -/
def Written.grown (written : Written) (legs : List Leg) (current : File) : Option Conflict :=
  written.blocks.findSome? fun block => do
    let lines ← legs.foldlM (fun lines leg => leg.map.carry lines) block
    let now := blockAt current lines.start
    if lines.stop < now.stop then some ⟨.doubt, block, now⟩ else none

/-- The edit of `current` that `written` becomes, by way of `legs`. -/
def Written.land (written : Written) (version : File) (legs : List Leg) (current : Version) :
    Option (Edit String) :=
  if legs.zipIdx.any fun (leg, count) =>
    leg.isOutside && (written.meets version (legs.take count) leg).isSome
  then none else written.splices.carry (legs.map (·.crossing)) current.length
