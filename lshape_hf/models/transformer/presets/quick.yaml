# Small enough for a laptop. Chosen on dev accuracy.
width: 64
feedforward: 128
layers: 2
heads: 2
dropout: 0.1
attention_dropout: 0
activation_dropout: 0
position_base: 20
mimetic_init: true
steps: 1600
batch_size: 48
length_pool: 4
optimizer: muon
learning_rate: 0.008
warmup_steps: 100
schedule: linear
weight_decay: 0.1
evaluations: 2
variants:
  copy:
    dropout: 0  # Invented stems keep it from memorising verbs.
    batch_size: 64
    steps: 2400
    invented_stems: 0.9
    invented_alternations: 0.2
    least_context: 1
    favour_rare: 0.7
