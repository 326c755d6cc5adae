"""`python -m lineage_gate`."""

import sys

from lineage_gate.cli import main

if __name__ == "__main__":
    sys.exit(main())
