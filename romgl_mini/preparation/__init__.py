"""What comes before a fit, one module a step: each finds something, acts on it, and says so."""
