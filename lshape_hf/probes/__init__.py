"""What a Transformer's layers encode."""
