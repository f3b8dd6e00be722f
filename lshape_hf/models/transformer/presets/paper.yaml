# Kakolu Ramarao, Tang and Baer-Henney (2026): 7.4M parameters. These are the defaults of `Recipe`.
