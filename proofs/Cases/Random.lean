import Model.Target

/-! Seeded choices of lines, files and ranges, and JSON to print them in. -/

abbrev Gen := StateM UInt64

/-- A number below `bound`, by SplitMix64. -/
def below (bound : Nat) : Gen Nat := modifyGet fun (state : UInt64) =>
  let state := state + 0x9E3779B97F4A7C15
  let mixed := (state ^^^ (state >>> 30)) * 0xBF58476D1CE4E5B9
  let mixed := (mixed ^^^ (mixed >>> 27)) * 0x94D049BB133111EB
  (((mixed ^^^ (mixed >>> 31)) % (max bound 1).toUInt64).toNat, state)

def oneIn (count : Nat) : Gen Bool := (· = 0) <$> below count

def pick {α : Type} [Inhabited α] (choices : List α) : Gen α := (choices[·]!) <$> below choices.length

/-- From `least` to `most` of them. -/
def several {α : Type} (least most : Nat) (one : Gen α) : Gen (List α) := do
  (List.range (least + (← below (most + 1 - least)))).mapM fun _ => one

/-- Texts that recur. Their lengths lie on both sides of those in `stale-copy` and `stale-twin`. -/
def commonTexts : List String := ["a", "b", "}", "", "end", " end", "x = 1", "return;", "continue"]

/-- Of ten lines, `recurring` have a common text. -/
def someLine (recurring : Nat) : Gen String := do
  if (← below 10) < recurring then pick commonTexts else return s!"n{← below 100}"

/-- Up to three of the lines of a file that has some. -/
def someRange (file : File) : Gen Span := do
  let start ← below file.length
  return ⟨start, min file.length (start + (← pick [1, 1, 1, 2, 2, 3]))⟩

def File.text (file : File) : String := String.join (file.map (· ++ "\n"))

def Version.bytes (version : Version) : String := String.join <| version.map fun line =>
  (if line.hasBom then "\uFEFF" else "") ++ line.text ++ line.terminator

/-- No text here has a quote, a backslash or a control character other than CR and LF. -/
def jsonString (text : String) : String :=
  let add (out : String) : Char → String
    | '\n' => out ++ "\\n"
    | '\r' => out ++ "\\r"
    | '\uFEFF' => out ++ "\\ufeff"
    | c => out.push c
  (text.foldl add "\"").push '"'

def jsonList (items : List String) : String := "[" ++ ",".intercalate items ++ "]"

def jsonObject (fields : List (String × String)) : String :=
  "{" ++ ",".intercalate (fields.map fun (name, value) => "\"" ++ name ++ "\":" ++ value) ++ "}"

/-- No generated file starts like this. -/
def refused (words : String) : String := "! " ++ words

/-- A call, and what the model answers: the new file, or the words of a refusal. -/
def jsonCall (verb request answer : String) : String :=
  jsonList [jsonObject [(verb, request)], jsonString answer]
