import Cases.Random

/-! Targets, and how a caller would say them. -/

instance : Inhabited Gap := ⟨.head⟩

def someGap (file : File) : Gen Gap := do
  if file.isEmpty ∨ (← oneIn 5) then pick [.head, .tail]
  else let index ← below file.length; pick [.before index, .after index]

/-- Rows for `lines`, which often repeat some of them. -/
def someRows (recurring : Nat) (lines : List String) : Gen (List String) := do
  let fresh ← several 1 2 (someLine recurring)
  match ← below 8 with
  | 0 | 1 => return []
  | 2 => let count ← below (lines.length + 1); return lines.take count ++ fresh ++ lines.drop count
  | 3 => lines.mapM fun line => do if ← oneIn 3 then pure line else someLine recurring
  | 4 => return lines.take 1 ++ fresh ++ lines.drop 2
  | 5 => pick [fresh, lines ++ lines.drop 1]
  | _ => return fresh

def someMove (file : File) : Gen Op := do
  let index ← below file.length
  return .move (← someRange file) (← pick [.before index, .after index])

def someOp (recurring : Nat) (file : File) : Gen Op := do
  let lines ← someRange file
  match ← below (if file.isEmpty then 1 else 6) with
  | 0 | 1 => return .insert (← someGap file) (← several 1 2 (someLine recurring))
  | 2 => someMove file
  | _ =>
    if ← oneIn 10 then return .replaceBlock lines.start (← several 0 2 (someLine recurring))
    return .replace lines (← someRows recurring (slice file lines))

/-- Whether `lines`, as an old string, stand once. Its first line may also be the end of a longer one. -/
def standsOnce (file : File) (lines : Span) : Bool :=
  match slice file lines with
  | [] => false
  | first :: rest => 1 = file.zipIdx.countP fun (line, index) =>
    line.endsWith first && rest <+: file.drop (index + 1)

/-- Whether an old string replaces some lines by just those that it replaces elsewhere. The core then
records no line map, which the model leaves out. -/
def exchangesLines (version : Version) (places : List Span) (rows : List String) : Bool :=
  let replaces := (Written.ofContent version places rows).splices.filter fun splice =>
    ¬ splice.old.IsGap ∧ splice.rows ≠ []
  replaces.any fun one => replaces.any (slice version.texts ·.old = one.rows)

def someSaid (recurring : Nat) (version : Version) : Gen Said := do
  let file := version.texts
  let lines ← someRange file
  let old := slice file lines
  let rows ← someRows recurring old
  if Version.isUnterminated (slice version lines) then
    -- With no line break after it, the last line may also be the start of a longer one.
    if (← oneIn 2) ∧ (file.text.splitOn (old.getLastD "")).length = 2
      ∧ ¬ exchangesLines version [lines] rows then return .content lines rows
  else if rows ≠ old ∧ old ≠ [] ∧ ¬ exchangesLines version [lines] rows then
    if (← oneIn 4) ∧ standsOnce file lines then return .content lines rows
    -- Only these two texts are also the ends of others.
    if (← oneIn 8) ∧ old.headD "" ∉ ["", "end"] then return .all old rows
  let ops ← several 1 (← pick [1, 1, 2, 3]) (someOp recurring file)
  if (← oneIn 12) ∧ ¬ lines.IsGap then return .ops (.cut lines :: ops.drop (← below 2))
  return .ops ops

def Gap.say : Gap → String
  | .head => "head"
  | .tail => "tail"
  | .before index => s!"before {index + 1}"
  | .after index => s!"after {index + 1}"

def Span.say (lines : Span) : String := s!"{lines.start + 1}..{lines.stop}"

def signed (sign : String) (rows : List String) : String := File.text (rows.map (sign ++ ·))

def Op.say : Op → String
  | .replace lines [] => s!"delete {lines.say}\n"
  | .replace lines rows => s!"replace {lines.say}:\n{signed "+" rows}"
  | .insert gap rows => s!"insert {gap.say}:\n{signed "+" rows}"
  | .move lines gap => s!"move {lines.say} {gap.say}\n"
  | .cut lines => s!"cut {lines.say}\n"
  | .replaceBlock index [] => s!"delete block {index + 1}\n"
  | .replaceBlock index rows => s!"replace block {index + 1}:\n{signed "+" rows}"

/-- `versions` are those that each earlier event left, which a number can stand for. -/
def Target.json (target : Target) (versions : List Version) : String :=
  let tag := ((versions.idxOf? target.version).map toString).getD (jsonString target.version.bytes)
  let strings (texts : List String) := texts.map jsonString
  jsonList <| tag :: match target.said with
    | .ops ops => strings [String.join (ops.map Op.say)]
    | .content lines rows =>
      let old : Version := slice target.version lines
      strings [Version.bytes (old.withLf.map ({ · with hasBom := false })), File.text rows]
    | .all old rows => strings [File.text old, File.text rows] ++ ["true"]
