"""The modular network's built-in data: pairs of a base and an inflected form, in IPA."""
