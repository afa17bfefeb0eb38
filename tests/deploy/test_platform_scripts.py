"""The platforms' scripts take too long for CI, so this catches a rename that would break one."""

import ast
import re
from pathlib import Path
from pkgutil import resolve_name

ROOT = Path(__file__).parents[2]
SCRIPTS = ROOT / "scripts/platforms"


def test_what_the_scripts_import_from_the_project_exists():
    nodes = [node for path in SCRIPTS.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    own = [node for node in imports if node.module.partition(".")[0] in ("gestured", "tests")]
    assert own
    for node in own:
        for alias in node.names:
            resolve_name(f"{node.module}.{alias.name}")


def test_the_tests_that_the_scripts_run_exist():
    for script in ("arm", "wine"):
        named = re.findall(r"tests/[\w/]+\.py", (SCRIPTS / script).read_text())
        assert named
        assert [name for name in named if not (ROOT / name).exists()] == []
