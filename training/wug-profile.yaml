# What could give `feature-invariant` the published wug profile? Each system departs in one way from positions.yaml's.
variants:
  - {name: more-dropout, variant: feature-invariant, dropout: 0.3, attention_dropout: 0.3, activation_dropout: 0.3}
  - {name: longer-training, variant: feature-invariant, steps: 4800}
conditions: [10L_90NL]
runs: [1_1]
preset: quick
source_order: published
lexicon: ../../shared/data/spanish/lexicon.tsv
splits: ../../shared/data/spanish/splits.tsv
on_leak: drop
