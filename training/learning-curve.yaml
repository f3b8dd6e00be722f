# How many verbs does each learner need? The test verbs are the same at every size.
variants: [copy, analogy, feature-invariant]
conditions: [50L_50NL]
runs: [1_1]
sweep: {train_verbs: [25, 50, 100, 200]}
