"""Finding and following the fingers of whoever is in control."""
