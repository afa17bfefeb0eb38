"""What a trained gesture consists of, and its file."""
