"""The training that every encoder-decoder shares: options, batches and the trainer."""
