import os
import sys

from lineage_gate.cli.action.run import run_action

sys.exit(run_action(os.environ))
