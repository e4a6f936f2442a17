import Cases.Events
import Model.Batch

/-! Batches, with the model's answer to each. -/

/-- `anchor`, for an ASCII text with no space at its end, among the first 255 lines. -/
def lineHash (index : Nat) (text : String) : String :=
  let salt := if text.toList.any Char.isAlphanum then [] else [index + 1]
  let fnv := (salt ++ text.toList.map Char.toNat).foldl
    (fun (hash : UInt32) byte => (hash ^^^ byte.toUInt32) * 0x01000193) 0x811C9DC5
  let digits := "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_".toList
  String.ofList ([(12 : UInt32), 6, 0].map fun shift => digits[(fnv >>> shift).toNat % 64]!)

/-- Mostly the current anchor of line `index`. -/
def someAnchor (file : File) (index : Nat) : Gen (Anchor String) := do
  let index := if ← oneIn 60 then index + 2 else index
  return ⟨index, lineHash index (if ← oneIn 40 then "gone" else file.getD index "")⟩

def someBatchEdit (file : File) : Gen (BatchEdit String String) := do
  let lines ← someRange file
  let pos ← someAnchor file lines.start
  if ← oneIn 2 then
    return .replace pos (← someAnchor file (lines.stop - 1)) (← someRows 3 (slice file lines))
  return .insert pos (← oneIn 2) (← several (if ← oneIn 10 then 0 else 1) 2 (someLine 3))

def someProof (file : File) : Gen (Proof String String) := do
  let shown ← (List.range file.length).filterM fun _ => not <$> oneIn 8
  return ⟨if ← oneIn 12 then "gone" :: file else file, ← shown.mapM (someAnchor file)⟩

def Anchor.json (anchor : Anchor String) : String := jsonString s!"{anchor.index + 1}#{anchor.hash}"

def BatchEdit.json : BatchEdit String String → String
  | .replace pos endPos [] =>
    jsonObject [("op", "\"delete\""), ("pos", pos.json), ("end_pos", endPos.json)]
  | .replace pos endPos rows => jsonObject [("op", "\"replace\""), ("pos", pos.json),
    ("end_pos", endPos.json), ("lines", jsonList (rows.map jsonString))]
  | .insert pos after rows => jsonObject ([("op", "\"insert\""), ("pos", pos.json),
    ("lines", jsonList (rows.map jsonString))] ++ if after then [("after", "true")] else [])

def BatchCode.say : BatchCode → String
  | .invalid => "invalid"
  | .stale => "stale"
  | .insufficientProof => "insufficient_read_proof"

/-- A proof's `revision` is printed as the text that it is the hash of. -/
def someBatch (version : Version) : Gen String := do
  let file := version.texts
  let edits ← several 1 4 (someBatchEdit file)
  let proof ← if ← oneIn 3 then some <$> someProof file else pure none
  let answer := match batch lineHash file edits proof with
    | .ok _ =>
      let edit := inOrder (edits.map (·.splice))
      (version.edited edit).bytes ++ String.join ((version.hunks edit).map fun { old, new, .. } =>
        s!"|{old.start}..{old.stop} {new.start}..{new.stop}")
    | .error (code, failed) => refused s!"{code.say} {(failed.map toString).getD "-1"}"
  let shown := proof.toList.map fun proof => ("proof", jsonObject
    [("revision", jsonString (if proof.version = file then version.bytes else "gone")),
      ("anchors", jsonList (proof.anchors.map (·.json)))])
  return jsonCall "batch" (jsonObject (("edits", jsonList (edits.map (·.json))) :: shown)) answer
