import Model.Carry
import Model.Outside

/-!
# A file's history

The recorded steps, and the route from an old version to the live one: the head of "Stale tags".
-/

/-- One change that hledit made. -/
structure Step where
  /-- How many steps were recorded before it. -/
  id : Nat
  call : Nat
  before : Version
  after : Version
  /-- `none` if it put a whole text in the file. -/
  map : Option LineMap
  requests : List Request := []
  undoes : List Nat := []

/-- One file, and what the store knows of it. -/
structure Store where
  live : Version
  steps : List Step := []
  /-- Newest first: each version whose tag was handed out, with the number of steps at that time. -/
  seen : List (Version × Nat) := [(live, 0)]
  calls : Nat := 0

/-- The steps that were taken back. An undo that was itself undone takes nothing back. -/
def Store.undone (store : Store) : List Nat :=
  store.steps.foldr (fun step undone => if step.id ∈ undone then undone else step.undoes ++ undone) []

def Store.inEffect (store : Store) : List Step :=
  let undone := store.undone
  store.steps.filter (·.id ∉ undone)

/-- The calls from `first` on whose work `undo --since` takes back: not those that are undone, nor
the undos of others among them. -/
def Store.effectiveSince (store : Store) (first : Nat) : List Nat :=
  let earlier := (store.steps.filter (·.call < first)).map (·.id)
  let own := store.inEffect.filter fun step =>
    first ≤ step.call ∧ (step.undoes = [] ∨ step.undoes.any (· ∈ earlier))
  (own.map (·.call)).eraseDups

/-- A part of a route. -/
structure Leg where
  before : Version
  after : Version
  author : Author
  /-- `none` for an outside step, or several in a row. -/
  step : Option Step
  map : LineMap

def Leg.crossing (leg : Leg) : Crossing := ⟨leg.author, leg.map, leg.after.length⟩

def Leg.isOutside (leg : Leg) : Bool := leg.author = .outside

/-- Goes on to `version`, by `step` if that is given and knows its lines. Steps that lead back to an
earlier version are passed over, and outside steps in a row count as one. -/
def extend (start : Version) (legs : List Leg) (version : Version) (step : Option Step) : List Leg :=
  let last (legs : List Leg) : Version := (legs.getLast?.map (·.after)).getD start
  match (start :: legs.map (·.after)).idxOf? version, step, step.bind (·.map) with
  | some count, _, _ => legs.take count
  | none, some step, some map =>
    legs ++ [⟨last legs, version, if step.undoes = [] then .earlierCall else .undo, step, map⟩]
  | none, _, _ =>
    let legs := if legs.getLast?.any (·.isOutside) then legs.dropLast else legs
    legs ++ [⟨last legs, version, .outside, none, alignment (last legs).texts version.texts⟩]

/-- Goes on through `step`. If it undoes steps that only outside steps followed, all that stretch
becomes one outside step. -/
def extendBy (start : Version) (legs : List Leg) (step : Step) : List Leg :=
  let legs := extend start legs step.before none
  let stretch := legs.reverse.takeWhile (·.step.all (·.id ∈ step.undoes))
  if stretch.any (·.isOutside) ∧ stretch.any (!·.isOutside)
  then extend start (legs.take (legs.length - stretch.length)) step.after none
  else extend start legs step.after step

/-- How many steps lie before the last time that the file was `version`. A later sighting counts only
where another writer is known to have been at work. -/
def Store.position (store : Store) (version : Version) : Nat :=
  let foundAt (count : Nat) := (store.steps[count]?.map (·.before)).getD store.live
  let leftAt (count : Nat) := (store.steps.take count).getLast?.map (·.after)
  let seen := (store.seen.lookup version).getD 0
  let recorded := (List.range (store.steps.length + 1)).reverse.find? fun count =>
    foundAt count = version ∨ leftAt count = version
  (recorded.filter fun count => count ≥ seen ∨ leftAt seen = foundAt seen).getD seen

def Store.route (store : Store) (version : Version) : List Leg :=
  let legs := (store.steps.drop (store.position version)).foldl (extendBy version) []
  extend version legs store.live none

/-- The map from the version after `steps` back to the one before, if each knows its lines. Across
several steps, moved lines count as changed. -/
def mapBack (steps : List Step) (after before : Version) : Option LineMap :=
  match steps.filter fun step => step.before ≠ step.after with
  | [] => none
  | [step] => step.map.map (·.inverse)
  | steps => (steps.mapM Step.map).map fun (maps : List LineMap) =>
    LineMap.keeping after.texts before.texts fun index =>
      maps.foldrM (fun map => map.inverse.keptLine) index
