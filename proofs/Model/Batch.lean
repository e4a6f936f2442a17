import Model.Splice

/-!
# `batch`

Checks 5 to 12 of `batch-order`, for a request that has been parsed. The hash of a line is a parameter.
-/

variable {α Hash : Type} [DecidableEq α] [DecidableEq Hash]

/-- `N#HHH`, with the line counted from 0. -/
structure Anchor (Hash : Type) where
  index : Nat
  hash : Hash

/-- The file has a line of that number with that hash. -/
abbrev Anchor.IsCurrent (anchor : Anchor Hash) (hash : Nat → α → Hash) (file : List α) : Prop :=
  file[anchor.index]?.map (hash anchor.index) = some anchor.hash

inductive BatchEdit (α Hash : Type) where
  /-- A delete is a replace with no rows. -/
  | replace (pos endPos : Anchor Hash) (rows : List α)
  | insert (pos : Anchor Hash) (after : Bool) (rows : List α)

namespace BatchEdit

def anchors : BatchEdit α Hash → List (Anchor Hash)
  | replace pos endPos _ => [pos, endPos]
  | insert pos _ _ => [pos]

/-- `batch-shape` -/
def isShaped : BatchEdit α Hash → Bool
  | replace pos endPos _ => pos.index ≤ endPos.index
  | insert _ _ rows => !rows.isEmpty

/-- The lines that a proof must show for it. -/
def witnessed : BatchEdit α Hash → Span
  | replace pos endPos _ => ⟨pos.index, endPos.index + 1⟩
  | insert pos _ _ => .line pos.index

def splice : BatchEdit α Hash → Splice α
  | replace pos endPos rows => { old := ⟨pos.index, endPos.index + 1⟩, rows }
  | insert pos after rows => { old := .gap (pos.index + after.toNat), rows }

/-- `batch-overlap`: unlike ops, two inserts may not share a gap. -/
abbrev Clashes (a b : BatchEdit α Hash) : Prop :=
  a.splice.old.Overlaps b.splice.old ∨ a.splice.old = b.splice.old

end BatchEdit

/-- The version that the caller read stands for its revision. -/
structure Proof (α Hash : Type) where
  version : List α
  anchors : List (Anchor Hash)

inductive BatchCode where
  | invalid | stale | insufficientProof

/-- A code, and the edit that is `failed`, if one is. -/
abbrev BatchRefusal := BatchCode × Option Nat

/-- Refuses the first edit that fails `test`. -/
def checkEach (edits : List (BatchEdit α Hash)) (code : BatchCode) (test : BatchEdit α Hash → Bool) :
    Option BatchRefusal :=
  (edits.findIdx? (!test ·)).map (code, some ·)

/-- Of the first pair that clashes, the later edit. -/
def firstClash : List (BatchEdit α Hash) → Option Nat
  | [] => none
  | edit :: rest => ((rest.findIdx? (edit.Clashes ·)).or (firstClash rest)).map (· + 1)

/-- Checks 7 to 10. -/
def Proof.checks (proof : Proof α Hash) (hash : Nat → α → Hash) (file : List α)
    (edits : List (BatchEdit α Hash)) : List (Option BatchRefusal) :=
  [ if proof.anchors.isEmpty then some (.insufficientProof, some 0) else none,
    if proof.anchors.Pairwise (·.index < ·.index) then none else some (.invalid, none),
    (proof.anchors.find? (¬ ·.IsCurrent hash file)).map fun stale =>
      (.stale, edits.findIdx? (·.witnessed.Has stale.index)),
    checkEach edits .insufficientProof fun edit =>
      (List.range' edit.witnessed.start edit.witnessed.len).all fun index =>
        proof.anchors.any (·.index = index) ]

/-- The new file, or the first refusal. -/
def batch (hash : Nat → α → Hash) (file : List α) (edits : List (BatchEdit α Hash))
    (proof : Option (Proof α Hash)) : Except BatchRefusal (List α) :=
  let checks :=
    [ if proof.all (·.version = file) then none else some (.stale, some 0),
      checkEach edits .invalid (·.isShaped) ]
    ++ proof.toList.flatMap (·.checks hash file edits) ++
    [ checkEach edits .stale (·.anchors.all (·.IsCurrent hash file)),
      (firstClash edits).map (.invalid, some ·) ]
  match checks.findSome? id with
  | some refusal => .error refusal
  | none => .ok ((inOrder (edits.map (·.splice))).apply file)
