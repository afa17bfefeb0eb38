"""From labelled takes to models."""
