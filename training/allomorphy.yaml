# The modular network with its list of allomorphs and exceptions, where there are irregular verbs.
variants: [{name: allomorphy, variant: modular, allomorphy: true}]
size: all
conditions:
  english: {task: english}
  korean: {task: korean}
runs: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
