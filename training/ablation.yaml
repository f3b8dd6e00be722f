# `copy` without each of its options in turn, on the authors' 10L splits, with a third of the usual steps.
variants:
  - {name: all-options, variant: copy}
  - {name: no-pointer, variant: copy, pointer: false}
  - {name: no-binding, variant: copy, bind_segments: false}
  - {name: no-positions-from-end, variant: copy, positions_from_end: false}
  - {name: no-invented-alternations, variant: copy, invented_alternations: 0}
  - {name: no-invention, variant: copy, invented_stems: 0, invented_alternations: 0}
  - {name: no-favour-rare, variant: copy, favour_rare: 0}
conditions: [10L_90NL]
runs: [1_1, 2_1]
preset: quick
recipe: {steps: 800, evaluations: 1}
lexicon: ../../shared/data/spanish/lexicon.tsv
splits: ../../shared/data/spanish/splits.tsv
on_leak: drop
