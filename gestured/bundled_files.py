"""Where the bundled gestures and example configurations are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout has them at its top level.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

BUNDLED_MODELS = _ROOT / "models"
BUNDLED_CONFIG = _ROOT / "config"
