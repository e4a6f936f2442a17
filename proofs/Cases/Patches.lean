import Cases.Edits
import Model.Hunks

/-! Patches, with the model's answer to each. Texts here match exactly or not at all. -/

def someLetters : Gen File := do
  several 1 9 (pick (← pick [["a", "b"], ["a", "b", "c", "d", "e", "f"]]))

/-- A hunk that changes something, and mostly quotes the file from line `start` on. -/
def someHunk (file : File) (start : Nat) : Gen (Hunk String) := do
  let old ← if ← oneIn 30 then pure ["b", "a"] else pure (slice file ⟨start, start + 1 + (← below 3)⟩)
  let above ← below (old.length + 1)
  let removed := (old.drop above).take (← below 3)
  let added ← several (if removed.isEmpty then 1 else 0) 1 (pick ["a", "x", "y"])
  return ⟨old.take above, removed, added, old.drop (above + removed.length)⟩

def Hunk.say (hunk : Hunk String) : String :=
  "@@\n" ++ signed " " hunk.above ++ signed "-" hunk.removed
    ++ signed "+" hunk.added ++ signed " " hunk.below

def somePatch (file : File) : Gen String := do
  let starts ← several 1 3 (below file.length)
  let hunks ← (if ← oneIn 4 then starts else starts.mergeSort).mapM (someHunk file)
  let answer := match patch file hunks with
    | .ok result => File.text result
    | .error .noMatch => refused "no_match"
    | .error .ambiguous => refused "ambiguous"
    | .error .overlap => refused "overlap"
  return jsonCall "patch" (jsonString (String.join (hunks.map (·.say)))) answer
