"""Finding where two cameras are, from a printed board or from a person."""
