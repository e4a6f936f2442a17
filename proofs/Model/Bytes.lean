import Model.LineMap

/-!
# From edits to bytes

`terminators`, `final-newline`, `bom` and `no-change`, for texts with no CR and no U+FEFF. The tests hold
the Rust to these definitions, and no theorem is about them.
-/

/-- The texts of a file's lines. -/
abbrev File := List String

structure Line where
  text : String
  /-- LF, CRLF, or nothing on the last line. -/
  terminator : String := "\n"
  /-- Whether the file's BOM stands before it. -/
  hasBom : Bool := false
  deriving DecidableEq

/-- The bytes of a file. A version also stands for its own tag. -/
abbrev Version := List Line

/-- How many lines the two start with alike. -/
def sharedCount {α : Type} [DecidableEq α] (a b : List α) : Nat :=
  ((a.zip b).takeWhile fun (x, y) => x = y).length

namespace Version

def texts (version : Version) : File := version.map (·.text)

def hasBom (version : Version) : Bool := version.head?.any (·.hasBom)

def isUnterminated (version : Version) : Bool := version.getLast?.any (·.terminator = "")

/-- The terminator nearest above `gap`, else the nearest below, else LF. -/
def terminatorNear (version : Version) (gap : Nat) : String :=
  let nearestFirst := (version.take gap).reverse ++ version.drop gap
  ((nearestFirst.map (·.terminator)).find? (· ≠ "")).getD "\n"

def withLf (version : Version) : Version :=
  version.map fun line => if line.terminator = "" then line else { line with terminator := "\n" }

/-- `lines`, with the BOM first if there is one, and with no final newline if that is asked and possible. -/
def withEnds (lines : Version) (hasBom isUnterminated : Bool) : Version :=
  lines.mapIdx fun index line =>
    let isOpen := isUnterminated ∧ index + 1 = lines.length ∧ line.text ≠ ""
    { line with hasBom := hasBom ∧ index = 0, terminator := if isOpen then "" else line.terminator }

/-- The version after an edit of its texts. -/
def edited (version : Version) (edit : Edit String) : Version :=
  let terminated (splice : Splice String) : Splice Line :=
    let takesOpenLine := version.isUnterminated ∧ splice.old.Has (version.length - 1)
    { old := splice.old, rows := splice.rows.mapIdx fun index text =>
      let isOpen := takesOpenLine ∧ index + 1 = splice.rows.length
      { text, terminator := if isOpen then "" else version.terminatorNear splice.old.stop } }
  let lines := Edit.apply (edit.map terminated) version
  let closed : Version := lines.mapIdx fun index line =>
    if line.terminator ≠ "" then line else
    let above := (lines.take index).getLast?.map (·.terminator)
    { line with terminator := above.getD (version.terminatorNear version.length) }
  let addsNewline := edit.any fun splice => splice.addsNewline ∧ splice.old.stop = version.length
  if closed.texts = version.texts ∧ ¬ addsNewline then version
  else closed.withEnds version.hasBom (version.isUnterminated ∧ ¬ addsNewline)

/-- The runs of lines whose bytes `edit` changes, as a diff shows them. -/
def hunks (version : Version) (edit : Edit String) : LineMap :=
  let after := version.edited edit
  -- The line that ends up last in a file with no final newline is judged with the change above it.
  let partner (index : Nat) :=
    (edit.lineMap.keptLine index).filter (· + 1 < after.length ∨ ¬ version.isUnterminated)
  if after = version then [] else
  (LineMap.keeping version after partner).flatMap fun { old, new, .. } =>
    let (went, came) := (slice version old, slice after new)
    let head := sharedCount went came
    let tail := sharedCount (went.drop head).reverse (came.drop head).reverse
    LineMap.regionIfAny ⟨old.start + head, old.stop - tail⟩ ⟨new.start + head, new.stop - tail⟩

end Version

/-- `undo`: a splice of the exact bytes of `version` can take the place of `lines` in `other` only if
those have the same bytes, and it neither runs two lines together nor misplaces a BOM. -/
def Splice.fits (splice : Splice Line) (version other : Version) (lines : Span) : Bool :=
  slice version splice.old = slice other lines
    ∧ version.terminatorNear splice.old.stop = other.terminatorNear lines.stop
    ∧ (Version.isUnterminated splice.rows → lines.stop = other.length)
    ∧ (Version.hasBom splice.rows → lines.start = 0)
    ∧ ¬ Version.isUnterminated (other.take lines.start)
    ∧ ¬ (lines = .gap 0 ∧ other.hasBom)
