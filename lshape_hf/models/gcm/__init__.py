"""The generalised context model, after Nosofsky (1986)."""
