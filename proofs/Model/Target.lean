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
  | replaceBlock (index : Nat) (rows : List String)

inductive Said where
  | ops (ops : List Op)
  /-- An old string that is whole lines and stands once, and the rows of the new string. -/
  | content (lines : Span) (rows : List String)
  /-- `replace_all` of an old string that is whole lines wherever it stands. -/
  | all (old rows : List String)

structure Target where
  version : Version
  said : Said

/-- A target as splices of its version, with the lines that it only quotes. -/
structure Written where
  splices : Edit String
  quoted : List Span := []
  /-- The ranges that it named as blocks. -/
  blocks : List Span := []
  /-- For an undo, that version and the same splices byte for byte. -/
  exact : Option (Version × Edit Line) := none

def Gap.insert (gap : Gap) (file : File) (rows : List String) : Splice String :=
  match gap with
  | .head => { old := .gap 0, rows, intent := .head }
  | .tail => { old := .gap file.length, rows, intent := .tail }
  | .before index => { old := .gap index, rows, intent := .beforeLine }
  | .after index => { old := .gap (index + 1), rows, intent := .afterLine }

/-- The language of the model's files: a block is a line, and the indented ones below it. -/
def blockAt (file : File) (index : Nat) : Span :=
  ⟨index, index + 1 + ((file.drop (index + 1)).takeWhile (·.startsWith " ")).length⟩

def Op.splices (file : File) (number : Nat) : Op → List (Splice String)
  | .replace old rows => [{ old, rows }]
  | .insert gap rows => [gap.insert file rows]
  | .move old gap =>
    [{ old, rows := [], moveId := number }, { gap.insert file (slice file old) with moveId := number }]
  | .cut old => [{ old, rows := [], isCut := true }]
  | .replaceBlock index rows => [{ old := blockAt file index, rows }]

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

/-- Where the lines `old` stand with their line breaks, from the top and without overlap. -/
def Version.occurrences (version : Version) (old : List String) : List Span :=
  (List.range version.length).foldl (init := []) fun found start =>
    let lines : Span := ⟨start, start + old.length⟩
    let there : Version := slice version lines
    if there.texts = old ∧ ¬ there.isUnterminated ∧ found.all (·.stop ≤ start)
    then found ++ [lines] else found

/-- An old string that stands at each of `places`. Every one of `rows` ends in a line break, so if the
last place has none, the splice at the file's end adds it. An idle one is added for that if need be. -/
def Written.ofContent (version : Version) (places : List Span) (rows : List String) : Written :=
  let splices := places.flatMap (changedLines version.texts · rows)
  let splices := if ¬ places.any (Version.isUnterminated <| slice version ·) then splices else
    let (above, atEnd) := splices.partition (·.old.stop < version.length)
    above ++ [{ atEnd.headD { old := .gap version.length, rows := [] } with addsNewline := true }]
  { splices := splices.map ({ · with isQuoting := true }), quoted := places }

/-- `none` if its ops overlap. -/
def Target.lower (target : Target) : Option Written :=
  let version := target.version
  match target.said with
  | .ops ops =>
    let splices := ops.zipIdx.flatMap fun (op, number) => op.splices version.texts number
    let blocks := ops.filterMap fun
      | .replaceBlock index _ => some (blockAt version.texts index)
      | _ => none
    (arrange version.length splices).map ({ splices := ·, blocks })
  | .content lines rows => some (.ofContent version [lines] rows)
  | .all old rows => some (.ofContent version (version.occurrences old) rows)

/-- `stale-resend`: the same ranges and rows for the same version are the same request. -/
structure Request where
  version : Version
  changes : List (Span × List String)
  deriving DecidableEq

def Edit.request (edit : Edit String) (version : Version) : Request :=
  ⟨version, edit.map fun splice => (splice.old, splice.rows)⟩
