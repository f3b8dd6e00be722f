"""What learners with a network share: the trainer, its batches and options, and safe loading."""
