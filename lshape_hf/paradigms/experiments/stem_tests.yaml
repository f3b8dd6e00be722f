# Experiments in which speakers see a nonce verb with two stems, and put one of them in a third cell.

nevins-spanish:
  title: Spanish stems, chosen
  citation: >-
    Nevins, Rodrigues and Tang (2015), The rise and fall of the L-shaped morphome, Probus 27. The verbs' means are read
    off its Figure 3; the cells' means are as Kakolu Ramarao, Tang and Baer-Henney (2026) report them
  signature: nevins2015
  lexicon: spanish
  pattern: L
  endings: {1SG.IND: o, 2SG.IND: es, 3SG.IND: e, 2SG.SBJV: as, 3SG.SBJV: a}
  # The source inside the pattern, the one outside it, and the target. Those that ask for 3SG.IND are our control.
  frames:
    - [1SG.IND, 2SG.IND, 2SG.SBJV]
    - [1SG.IND, 2SG.IND, 3SG.SBJV]
    - [1SG.IND, 2SG.IND, 3SG.IND]
    - [2SG.SBJV, 2SG.IND, 1SG.IND]
    - [2SG.SBJV, 2SG.IND, 3SG.IND]
    - [3SG.SBJV, 2SG.IND, 1SG.IND]
    - [3SG.SBJV, 2SG.IND, 3SG.IND]
  participants: 107
  overall: 0.33
  # The lowest and highest share of L stems: only a range is known for the two subjunctive cells.
  by_cell: {1SG.IND: [0.37, 0.37], 2SG.SBJV: [0.27, 0.29], 3SG.SBJV: [0.27, 0.29]}
  # The L stem, the other stem, and the share of L stems over all frames, read off the figure.
  verbs:
    - [bus, but, 0.321]
    - [xas, xat, 0.302]
    - [ʃus, ʃut, 0.330]
    - [pɾafis, pɾafit, 0.267]
    - [klos, klot, 0.374]
    - [mif, mip, 0.429]
    - [klaf, klap, 0.271]
    - [dɾef, dɾep, 0.357]
    - [ɡamaf, ɡamap, 0.441]
    - [naf, nap, 0.327]
    - [dax, daɡ, 0.310]
    - [pɾax, pɾaɡ, 0.276]
    - [tux, tuɡ, 0.448]
    - [mafex, mafeɡ, 0.240]
    - [bix, biɡ, 0.409]
