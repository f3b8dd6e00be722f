# The modular network on three languages whose true analysis is known.
variants: [modular]
conditions:
  prefix: {task: prefix}
  infix: {task: infix}
  assimilation: {task: assimilation}
runs: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
