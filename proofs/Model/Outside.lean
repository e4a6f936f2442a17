import Model.LineMap
import Model.Target

/-!
# Another writer's step

`stale-range`, `stale-copy` and `stale-twin`: what two texts alone tell. The tests hold the Rust to
these definitions, and no theorem is about them.
-/

/-- The row of `mostPairs` for one more line on top of the old text. -/
def pairsWith (line : String) : File → (below : List Nat) → List Nat
  | [], _ => [0]
  | first :: rest, below =>
    let right := pairsWith line rest below.tail
    (if line = first then below.tail.headD 0 + 1 else max (below.headD 0) (right.headD 0)) :: right

/-- In row `i` and column `j`, the pairs of a longest alignment of `old.drop i` and `new.drop j`. -/
def mostPairs (old new : File) : List (List Nat) :=
  old.foldr (fun line table => pairsWith line new (table.headD []) :: table)
    [List.replicate (new.length + 1) 0]

def cell (table : List (List Nat)) (i j : Nat) : Nat := (table.getD i []).getD j 0

/-- The fewest lines to delete and insert. -/
def distance (old new : File) : Nat := old.length + new.length - 2 * cell (mostPairs old new) 0 0

/-- The map that keeps a line when every longest alignment pairs it with the same line. Each of those
has one pair of each rank, so a pair is in all of them if it has no rival of its rank. -/
def alignment (old new : File) : LineMap :=
  let below := mostPairs old new
  let above := mostPairs old.reverse new.reverse
  let pairs := old.zipIdx.flatMap fun (a, i) => new.zipIdx.filterMap fun (b, j) =>
    if a ≠ b then none else
    let rank := cell above (old.length - i) (new.length - j)
    if rank + 1 + cell below (i + 1) (j + 1) = cell below 0 0 then some (i, j, rank) else none
  let kept := pairs.filter fun (_, _, rank) => pairs.countP (·.2.2 = rank) = 1
  LineMap.keeping old new fun i => (kept.lookup i).map (·.1)

/-- A range needs its own lines and one neighbour, kept and still adjacent. A gap needs both. -/
def LineMap.isCertain (map : LineMap) (lines : Span) : Bool :=
  let hasAbove := map.all (·.old.stop ≠ lines.start)
  let hasBelow := map.all (·.old.start ≠ lines.stop)
  map.Keeps lines && if lines.IsGap then hasAbove && hasBelow else hasAbove || hasBelow

/-- Each run of `size` lines, with their indexes. Blank lines and indents are left out. -/
def runs (file : File) (size : Nat) : List (List String × List Nat) :=
  let unindented (line : String) :=
    if line.startsWith " " then String.ofList (line.toList.dropWhile (· = ' ')) else line
  let filled := (file.map unindented).zipIdx.filter (·.1 ≠ "")
  (List.range (filled.length + 1 - size)).map fun start => (slice filled ⟨start, start + size⟩).unzip

/-- `stale-copy` -/
def isNearACopy (old new : File) (lines : Span) : Bool :=
  [(1, 8, 2), (2, 6, 4)].any fun (size, chars, reach) =>
    let (before, after) := (runs old size, runs new size)
    before.any fun (texts, indexes) =>
      indexes.any (Span.Has ⟨lines.start - reach, lines.stop + reach⟩ ·)
        && (texts.map (·.length)).sum ≥ chars
        && after.countP (·.1 = texts) > before.countP (·.1 = texts)

/-- Whether the range `lines` also stands at `twin`, and the telling lines no longer tell them apart. -/
def isConfusable (old new : File) (map : LineMap) (lines : Span) (twin : Nat) : Bool :=
  let below := sharedCount (old.drop lines.start) (old.drop twin)
  if twin = lines.start ∨ below < lines.len then false else
  let above := sharedCount (old.take lines.start).reverse (old.take twin).reverse
  let solid (line : String) := line.toList.countP (· ≠ ' ')
  let shared := slice old ⟨lines.start - above, lines.start + below⟩
  let isSubstantial := shared.length ≥ 2 && (shared.map solid).sum ≥ 6
  let isGone (index : Nat) : Bool := ¬ map.Keeps (.line index)
  let isUntold (own : Nat) (isTwinsGone : Bool) :=
    let text := old.getD own ""
    let hasMoved := solid text > 0 && map.any (text ∈ slice new ·.new)
    isGone own && if hasMoved then isTwinsGone || old.count text = 1 else isTwinsGone && isSubstantial
  let hasComeHere (twins : Nat) :=
    let text := old.getD twins ""
    let isShared (index : Nat) : Bool := lines.start - above ≤ index ∧ index < lines.start + below
    isGone twins && solid text > 0 && old.count text = 1 && map.any fun region =>
      text ∈ slice new region.new
        && (isShared region.old.stop || (0 < region.old.start && isShared (region.old.start - 1)))
  (above < lines.start && isUntold (lines.start - above - 1) (above < twin && isGone (twin - above - 1)))
    || isUntold (lines.start + below) (isGone (twin + below))
    || (above < twin && hasComeHere (twin - above - 1)) || hasComeHere (twin + below)

/-- `stale-twin`. A gap is judged by each of the lines beside it. -/
def mayBeATwin (old new : File) (map : LineMap) (lines : Span) : Bool :=
  let all := List.range old.length
  let beside := all.filter fun index => index = lines.start ∨ index + 1 = lines.start
  let ranges := if lines.IsGap then beside.map Span.line else [lines]
  ranges.any fun range => all.any (isConfusable old new map range)

/-- `undo`: the kept runs of `old` that start or end with a line that may be a twin, with their neighbours. -/
def runsInDoubt (old new : File) : List Span :=
  let map := alignment old new
  let runs := (0 :: map.map (·.old.stop)).zip (map.map (·.old.start) ++ [old.length])
  runs.filterMap fun (start, stop) =>
    if start < stop ∧ [start, stop - 1].any (mayBeATwin old new map <| .line ·)
    then some ⟨start - 1, min old.length (stop + 1)⟩ else none
