# All 180 models of Kakolu Ramarao, Tang and Baer-Henney (2026), on the built-in lexicon. Meant for GPUs.
variants: [vanilla, character-separated, feature-invariant, feature-onehot, feature-geometric]
conditions: [10L_90NL, 50L_50NL, 90L_10NL]
runs: all
preset: paper
source_order: published
slurm:
  gres: gpu:1  # Add your cluster's partition and account.
