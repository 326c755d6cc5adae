"""Parsing diagrams with Mermaid itself."""

import json
import subprocess
from pathlib import Path

from tests.support.tools import ROOT, require

MODULES = ROOT / ".tools" / "mermaid" / "node_modules"


def parse_mermaid(*diagrams):
    """For each flowchart, `{"labels": [the text of each node], "edges": their number}`. A parse error fails."""
    command = [require("mermaid-node"), Path(__file__).with_suffix(".mjs"), MODULES]
    done = subprocess.run(command, input=json.dumps(diagrams), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
