# Colin Wilson's network as published.
constraints: 20
discrete: false
replacing_places: false
start: random
tune_affixes: true
attempts: 1
epochs: 15
epoch_pairs: 500  # Not in the abstract: `--min_train 500` in the Korean example of his data script.
batch_size: 18
optimizer: adagrad
learning_rate: 0.5
max_grad_norm: 0.5
weight_decay: 0.0001
sparsity: 0
prune: false
