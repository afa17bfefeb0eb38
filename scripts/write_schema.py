"""Rewrite docs/protocol.schema.json from the message classes."""

import json
from pathlib import Path

from gestured.protocol.messages import json_schema
from gestured.support.storage import write_atomically

if __name__ == "__main__":
    path = Path(__file__).parents[1] / "docs" / "protocol.schema.json"
    write_atomically(path, json.dumps(json_schema(), indent=2, ensure_ascii=False) + "\n", overwrite=True)
