"""How the work is run, whatever it is: on a deep stack, one guarded task at a time, and once."""

from lineage_gate.runtime.cache import Cache, key_of
from lineage_gate.runtime.codec import Codec, codec_for
from lineage_gate.runtime.parallel import in_parallel
from lineage_gate.runtime.progress import counting
from lineage_gate.runtime.records import from_columns, from_rows
from lineage_gate.runtime.stack import on_calling_thread, on_deep_stack
from lineage_gate.runtime.tasks import Overrun, task

__all__ = [
    "Cache",
    "Codec",
    "Overrun",
    "codec_for",
    "counting",
    "from_columns",
    "from_rows",
    "in_parallel",
    "key_of",
    "on_calling_thread",
    "on_deep_stack",
    "task",
]
