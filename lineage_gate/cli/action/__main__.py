import os
import sys

from lineage_gate.cli.action.page import link_page
from lineage_gate.cli.action.run import run_action
from lineage_gate.cli.process import run_supervised

step = link_page if sys.argv[1:] == ["link"] else run_action
sys.exit(run_supervised(lambda: step(os.environ)))
