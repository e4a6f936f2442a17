import Model.LineMap

/-!
# Carrying an edit

The rules `stale-recorded` and `targets-on-one-file`.
-/

variable {α : Type}

/-- Who made a step. -/
inductive Author where
  | earlierCall | undo | earlierTarget | outside
  deriving DecidableEq

/-- A step, as an edit that goes through it sees it. -/
structure Crossing where
  author : Author
  map : LineMap
  /-- How many lines the file has after it. -/
  length : Nat

/-- The lines or the gap of one splice, in the version that it has been carried to. -/
structure Place where
  lines : Span
  intent : Intent := .lines
  /-- The lines that the caller saw above and below a gap, each until a step changes it. -/
  above : Option Nat := none
  below : Option Nat := none
  isQuoting : Bool := false

def Splice.place (splice : Splice α) : Place :=
  if splice.old.IsGap then
    { lines := splice.old, intent := splice.intent, isQuoting := splice.isQuoting
      above := if splice.old.start = 0 then none else some (splice.old.start - 1)
      below := some splice.old.start }
  else { lines := splice.old }

namespace Place

/-- The line that an insert names, until a step changes it. -/
def namedLine (place : Place) : Option Nat :=
  match place.intent with
  | .afterLine => place.above
  | .beforeLine => place.below
  | _ => none

def losesNamedLine (place : Place) (map : LineMap) : Bool :=
  place.namedLine.any fun line => (map.carryLine line).isNone

/-- Whether its lines, or the line that it names, went to another file. -/
def isCut (place : Place) (map : LineMap) : Bool :=
  map.any fun region =>
    region.isCut ∧ region.old.Overlaps ((place.namedLine.map .line).getD place.lines)

/-- An undo refuses an insert if it changes the named line or puts lines back at the gap. An earlier
call refuses it if it cut the named line, or changed it and the insert came from an old string. -/
def isLost (place : Place) (step : Crossing) : Bool :=
  match step.author with
  | .undo =>
    place.losesNamedLine step.map || (place.lines.IsGap && step.map.any (·.old = place.lines))
  | .earlierCall => (place.isQuoting || place.isCut step.map) && place.losesNamedLine step.map
  | _ => false

/-- The gap beside the line that an insert names, if that line was moved. -/
def besideMovedLine (place : Place) (map : LineMap) : Option Nat :=
  place.namedLine.bind fun line =>
    if place.intent = .afterLine then
      ((map.moved ⟨line, place.lines.stop⟩).or (map.moved (.line line))).map (·.stop)
    else (map.moved (.line line)).map (·.start)

/-- Whether an insert is refused when the lines around its gap move away without the line that it
names. The top of the file counts as such a line. -/
def staysBehind (place : Place) (wasAtTop : Bool) : Bool := place.namedLine.isSome || wasAtTop

def follow (place : Place) (wasAtTop : Bool) (map : LineMap) : Option Span :=
  match place.besideMovedLine map with
  | some gap => some (.gap gap)
  | none =>
    if place.staysBehind wasAtTop ∧ ¬ map.Keeps place.lines then none else map.carry place.lines

/-- The place at `lines`, with its neighbours carried through `map`. -/
def arrive (place : Place) (map : LineMap) (lines : Span) : Place :=
  { place with
    lines, above := place.above.bind map.carryLine, below := place.below.bind map.carryLine }

/-- An insert goes below what a step put at its gap, but above the line that once followed the gap. -/
def settle (place : Place) : Place :=
  match place.above, place.below with
  | some above, some below =>
    if place.intent ≠ .beforeLine ∧ above < below ∧ below < place.lines.start
    then { place with lines := .gap below } else place
  | _, _ => place

/-- The head and the tail are the ends of the file as the call found it. For its own earlier targets
they are gaps like any others. -/
def endOf (place : Place) (step : Crossing) : Option Nat :=
  if step.author = .earlierTarget then none
  else if place.intent = .head then some 0
  else if place.intent = .tail then some step.length
  else none

def through (wasAtTop : Bool) (place : Place) (step : Crossing) : Option Place :=
  match place.endOf step with
  | some gap => some (place.arrive step.map (.gap gap))
  | none =>
    if place.isLost step then none
    else (place.follow wasAtTop step.map).map fun lines => (place.arrive step.map lines).settle

end Place

def Splice.isAtTop (splice : Splice α) : Bool := splice.old = .gap 0

/-- Where a splice is after the steps of `route`. -/
def Splice.placeAfter (splice : Splice α) (route : List Crossing) : Option Place :=
  route.foldlM (Place.through splice.isAtTop) splice.place

def Splice.carry (route : List Crossing) (splice : Splice α) : Option (Splice α) :=
  (splice.placeAfter route).map fun place => { splice with old := place.lines }

/-- The edit after the steps of `route`, which lead to a file of `length` lines. -/
def Edit.carry (edit : Edit α) (route : List Crossing) (length : Nat) : Option (Edit α) :=
  if ∀ splice ∈ edit, (splice.carry route).isSome
  then arrange length (edit.filterMap (Splice.carry route)) else none
