/-!
# Splices

Every edit is a list of splices against one version of a file. A file is a list of lines, and a line
can be anything: the tests use texts, and the theorems also use identities.
-/

variable {α : Type}

/-- The lines from `start` up to `stop`, counted from 0. With no lines, it is the gap above `start`. -/
structure Span where
  start : Nat
  stop : Nat
  deriving DecidableEq

namespace Span

abbrev line (index : Nat) : Span := ⟨index, index + 1⟩
abbrev gap (index : Nat) : Span := ⟨index, index⟩
abbrev len (span : Span) : Nat := span.stop - span.start
abbrev IsGap (span : Span) : Prop := span.stop ≤ span.start
abbrev Has (span : Span) (index : Nat) : Prop := span.start ≤ index ∧ index < span.stop
abbrev Covers (a b : Span) : Prop := a.start ≤ b.start ∧ b.stop ≤ a.stop
abbrev Within (span : Span) (length : Nat) : Prop := span.start ≤ span.stop ∧ span.stop ≤ length

/-- `ops-overlap`: the two share a line, or one is a gap between two lines of the other. -/
abbrev Overlaps (a b : Span) : Prop := a.start < b.stop ∧ b.start < a.stop

/-- As many lines, from `start` on. -/
abbrev startingAt (span : Span) (start : Nat) : Span := ⟨start, start + span.len⟩

end Span

def slice (file : List α) (span : Span) : List α := (file.drop span.start).take span.len

/-- What a splice stays with when the lines around it move. Only an insert has a choice. -/
inductive Intent where
  | lines | afterLine | beforeLine | head | tail
  deriving DecidableEq

/-- `rows` take the place of the lines `old`. -/
structure Splice (α : Type) where
  old : Span
  rows : List α
  intent : Intent := .lines
  /-- The two halves of a move, its deletion and its insert, have the same number. -/
  moveId : Option Nat := none
  /-- Whether its lines are cut, to be pasted in another file. -/
  isCut : Bool := false
  /-- Whether an old string placed it, and not a line number. -/
  isQuoting : Bool := false
  /-- Whether the file is to end in a newline, if this splice reaches its end. -/
  addsNewline : Bool := false
  deriving DecidableEq

abbrev Edit (α : Type) := List (Splice α)

def Splice.apply (splice : Splice α) (file : List α) : List α :=
  file.take splice.old.start ++ splice.rows ++ file.drop splice.old.stop

/-- The lowest splice goes first, so that the numbers of the others still hold. -/
def Edit.apply (edit : Edit α) (file : List α) : List α := edit.foldr Splice.apply file

/-- The splices lie between `top` and `length`, each below the one before. -/
def Ordered (length : Nat) : (top : Nat) → Edit α → Prop
  | top, [] => top ≤ length
  | top, splice :: rest =>
    top ≤ splice.old.start ∧ splice.old.start ≤ splice.old.stop ∧ Ordered length splice.old.stop rest

/-- An insert goes before a range that starts at its gap. -/
abbrev Span.Precedes (a b : Span) : Prop := a.start < b.start ∨ (a.start = b.start ∧ a.stop ≤ b.stop)

def insertInOrder (splice : Splice α) : Edit α → Edit α
  | [] => [splice]
  | next :: rest =>
    if splice.old.Precedes next.old then splice :: next :: rest else next :: insertInOrder splice rest

/-- Inserts at one gap keep their written order. -/
def inOrder (splices : List (Splice α)) : Edit α := splices.foldr insertInOrder []

/-- The edit that `splices` make of a file of `length` lines, if they are inside it and disjoint. -/
def arrange (length : Nat) (splices : List (Splice α)) : Option (Edit α) :=
  if (∀ splice ∈ splices, splice.old.Within length)
      ∧ splices.Pairwise (fun a b => ¬ a.old.Overlaps b.old)
  then some (inOrder splices) else none
