# Each learner against the speakers of each published experiment: the table of docs/speakers.md.
# Dutch is kept as a test for new learners. The modular network cannot take the two sources of the Spanish verbs.
variants:
  - graded
  - rules
  - gcm
  - analogy
  - ldl
  - {variant: copy, steps: 1200}
experiments: [albright-hayes, sigmorphon-english, sigmorphon-german, german-plurals, german-plurals-rated, nevins-spanish]
conditions: [10L_90NL]
runs: ["1_1"]
