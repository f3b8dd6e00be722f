# For lemma → form data with a few hundred to a few thousand examples. Chosen on dev accuracy.
base: quick
width: 96
feedforward: 192
heads: 3
steps: 3000
batch_size: 48
evaluations: 2
variants:
  copy:
    tag_representation: separated  # Most tag bundles are rare, so the model has to read their features.
    dropout: 0.1
    steps: 3000
    batch_size: 48
    invented_stems: 0.75
    invented_alternations: 0
    least_context: null
    favour_rare: 0
