"""Linear discriminative learning."""
