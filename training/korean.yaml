# The modular network beside `copy` and `analogy`, on ten random splits of Wilson's three sizes of Korean.
variants: [modular, {variant: copy, steps: 600}, analogy]
task: korean
conditions:
  minimal: {size: minimal}
  regular: {size: regular}
  all: {size: all}
runs: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
