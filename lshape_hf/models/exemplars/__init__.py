"""What `rules`, `gcm` and `graded` share: remembered paradigms, the changes within them, and their sounds."""
