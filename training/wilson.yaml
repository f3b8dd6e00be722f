# Wilson's network as published, on ten random splits of each of his six data sets.
variants: [modular]
preset: paper
conditions:
  english-minimal: {task: english, size: minimal}
  english-regular: {task: english, size: regular}
  english-all: {task: english, size: all}
  korean-minimal: {task: korean, size: minimal}
  korean-regular: {task: korean, size: regular}
  korean-all: {task: korean, size: all}
runs: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
