"""The rows that scripts/accuracy.py prints."""
