"""Learners that start from models of the Hugging Face Hub: fine-tuned, or prompted."""
