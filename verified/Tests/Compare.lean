import Tests.Damage
import Tests.Rules

def main : List String → IO Unit
  | [five, seed] => do
    IO.setRandSeed seed.toNat!
    compareRules five 600
    compareFouls five 100
    compareChecks five 30
  | _ => throw (.userError "usage: compare FIVE SEED")
