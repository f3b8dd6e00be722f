# The part of paper.yaml that docs/replication.md reports, on the authors' splits. Meant for a GPU.
variants:
  - vanilla
  - feature-invariant
  - character-separated
  - feature-onehot
  - feature-geometric
  - {name: vanilla-random-order, variant: vanilla, source_order: random}
  - {name: feature-invariant-random-order, variant: feature-invariant, source_order: random}
  - {name: feature-invariant-low-dropout, variant: feature-invariant, dropout: 0.1, attention_dropout: 0, activation_dropout: 0}
conditions: [10L_90NL, 90L_10NL, 50L_50NL]
runs: all
preset: paper
source_order: published
lexicon: ../../shared/data/spanish/lexicon.tsv
splits: ../../shared/data/spanish/splits.tsv
on_leak: drop
