"""What a team makes of findings: the severity of each rule, and the changes that it has accepted."""

from lineage_gate.policy.judge import judge
from lineage_gate.policy.waivers import Key, Waiver, key_of, new_waiver, read_waivers

__all__ = ["Key", "Waiver", "judge", "key_of", "new_waiver", "read_waivers"]
