import Tests.Damage
import Tests.Rules

def main : List String → IO Unit
  | [five, seed] => do
    IO.setRandSeed seed.toNat!
    compareRules five 600
    compareFouls five 60
    compareChecks five 20
  | _ => throw (.userError "usage: compare FIVE SEED")
