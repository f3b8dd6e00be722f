# The Catalan L (conec, conegui against coneixes), from a UniMorph file beside this checkout.
variants: [copy, analogy]
lexicon: ../../shared/data/lexicons/unimorph/cat-verbs
cells: [V;IND;PRS, V;SBJV;PRS]
pattern: L
conditions: [30L_70NL]
verbs: 250
runs: [1_1]
preset: quick
