# Every model on the authors' own verbs and lemma splits: the first table of docs/results.md.
# It needs their data beside this checkout.
variants: [feature-invariant, copy, vanilla, character-separated, feature-onehot, feature-geometric, analogy, ldl, graded]
conditions: [10L_90NL, 90L_10NL, 50L_50NL]
runs: [1_1, 2_1, 3_1]
preset: quick
lexicon: ../../shared/data/spanish/lexicon.tsv
splits: ../../shared/data/spanish/splits.tsv
on_leak: drop
