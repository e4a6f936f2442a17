import Theorems.AtMostOnce
import Theorems.Batch
import Theorems.EitherOrder
import Theorems.OnePlace
import Theorems.Undo
import Theorems.Untouched

/-! Every theorem that docs/proofs.md names. `.ci/proofs` allows only Lean's three standard axioms. -/

#print axioms untouched
#print axioms lineage_lands
#print axioms lineage_refuses
#print axioms lineage_maps_are_true
#print axioms lineage_is_planned
#print axioms either_order
#print axioms undo_restores
#print axioms undo_takes_its_own
#print axioms undo_keeps_later_lines
#print axioms at_most_once
#print axioms recorded_is_refused
#print axioms batch_order
#print axioms one_place
