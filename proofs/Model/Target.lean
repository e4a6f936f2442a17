import Model.Bytes

/-!
# Targets

`ops` and `content-lines`: from what a caller says to splices.
-/

/-- Where an op puts its rows. -/
inductive Gap where
  | head | tail | before (index : Nat) | after (index : Nat)

inductive Op where
  /-- With no rows, this is `delete`. -/
  | replace (lines : Span) (rows : List String)
  | insert (gap : Gap) (rows : List String)
  | move (lines : Span) (gap : Gap)
  /-- A later target pastes the lines in another file. -/
  | cut (lines : Span)

inductive Said where
  | ops (ops : List Op)
  /-- An old string that is whole lines and stands once, and the rows of the new string. -/
  | content (lines : Span) (rows : List String)

structure Target where
  version : Version
  said : Said

/-- A target as splices of its version, with the lines that it only quotes. -/
structure Written where
  splices : Edit String
  quoted : List Span := []
  /-- For an undo, that version and the same splices byte for byte. -/
  exact : Option (Version × Edit Line) := none

def Gap.insert (gap : Gap) (file : File) (rows : List String) : Splice String :=
  match gap with
  | .head => { old := .gap 0, rows, intent := .head }
  | .tail => { old := .gap file.length, rows, intent := .tail }
  | .before index => { old := .gap index, rows, intent := .beforeLine }
  | .after index => { old := .gap (index + 1), rows, intent := .afterLine }

def Op.splices (file : File) (number : Nat) : Op → List (Splice String)
  | .replace old rows => [{ old, rows }]
  | .insert gap rows => [gap.insert file rows]
  | .move old gap =>
    [{ old, rows := [], moveId := number }, { gap.insert file (slice file old) with moveId := number }]
  | .cut old => [{ old, rows := [], isCut := true }]

/-- How many lines the two start with alike. -/
def sharedCount (a b : List String) : Nat := ((a.zip b).takeWhile fun (x, y) => x = y).length

/-- Without the rows that only repeat their lines: first those at the start, then those at the end. -/
def Splice.trimmed (splice : Splice String) (file : File) : Splice String :=
  let head := sharedCount (slice file splice.old) splice.rows
  let rows := splice.rows.drop head
  let tail := sharedCount ((slice file splice.old).drop head).reverse rows.reverse
  { old := ⟨splice.old.start + head, splice.old.stop - tail⟩, rows := rows.take (rows.length - tail) }

/-- `content-lines`: what is left of replacing `lines` once the lines that stay the same are left out. -/
def changedLines (file : File) (lines : Span) (rows : List String) : Edit String :=
  let core := Splice.trimmed { old := lines, rows } file
  if core.old.len ≠ core.rows.length then
    let intent := if lines.start < core.old.start then .afterLine else .beforeLine
    [{ core with intent := if core.old.IsGap then intent else .lines }]
  else
    let changed := (core.rows.zipIdx core.old.start).filter fun (row, index) => file[index]? ≠ row
    (changed.splitBy fun a b => a.2 + 1 = b.2).map fun run =>
      let start := (run.map (·.2)).headD 0
      { old := ⟨start, start + run.length⟩, rows := run.map (·.1) }

/-- `none` if its ops overlap. -/
def Target.lower (target : Target) : Option Written :=
  match target.said with
  | .ops ops =>
    let splices := ops.zipIdx.flatMap fun (op, number) => op.splices target.version.texts number
    (arrange target.version.length splices).map ({ splices := · })
  | .content lines rows =>
    let splices := changedLines target.version.texts lines rows
    some { splices := splices.map ({ · with isQuoting := true }), quoted := [lines] }

/-- `stale-resend`: the same ranges and rows for the same version are the same request. -/
structure Request where
  version : Version
  changes : List (Span × List String)
  deriving DecidableEq

def Edit.request (edit : Edit String) (version : Version) : Request :=
  ⟨version, edit.map fun splice => (splice.old, splice.rows)⟩
