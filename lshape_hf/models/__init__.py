"""The learners. Each answers `lshape_hf.models.inflector.Inflector`."""
