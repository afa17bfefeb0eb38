"""Finding and following the people in the pictures, and choosing who is in control."""
