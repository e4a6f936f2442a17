import Cases.Batches
import Cases.Histories
import Cases.Patches

/-! `cases COUNT SEED` prints at least COUNT cases, as JSON. Each line has a file and some calls on it. -/

def someLineOfCases : Gen (String × List String × Nat) := do
  match ← below 8 with
  | 0 =>
    let version ← someVersion ⟨3, true⟩ (← someModel) (← several 0 (← pick [4, 9]) (someLine 5))
    return (version.bytes, ← several 6 6 (someBatch version), 6)
  | 1 => let file ← someLetters; return (File.text file, ← several 6 6 (somePatch file), 6)
  | _ => someHistory

def main (arguments : List String) : IO UInt32 := do
  let [some count, some seed] := arguments.map String.toNat?
    | IO.eprintln "usage: cases COUNT SEED"; return 2
  let mut (printed, state) := (0, seed.toUInt64)
  while printed < count do
    let ((file, calls, cases), next) := someLineOfCases.run state
    IO.println (jsonList [jsonString file, jsonList calls])
    (printed, state) := (printed + cases, next)
  return 0
