"""How well gestures are recognised, measured against labels."""
