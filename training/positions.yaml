# Do fixed tag positions help? All twelve 10L runs of the authors' splits, whose data must be beside this checkout.
variants:
  - vanilla
  - feature-invariant
  - character-separated
  - feature-onehot
  - feature-geometric
  - {name: vanilla-random-order, variant: vanilla, source_order: random}
  - {name: feature-invariant-random-order, variant: feature-invariant, source_order: random}
conditions: [10L_90NL]
runs: [1_1, 2_1, 3_1, 1_2, 2_2, 3_2, 1_3, 2_3, 3_3, 1_4, 2_4, 3_4]
preset: quick
source_order: published
lexicon: ../../shared/data/spanish/lexicon.tsv
splits: ../../shared/data/spanish/splits.tsv
on_leak: drop
