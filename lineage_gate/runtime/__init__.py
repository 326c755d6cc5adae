"""What any long work needs: a deep stack, limits for each task, a cache, several cores and a progress bar."""

from lineage_gate.runtime.cache import Cache, Codec, codec_for, key_of
from lineage_gate.runtime.parallel import in_parallel
from lineage_gate.runtime.progress import counting
from lineage_gate.runtime.stack import on_calling_thread, on_deep_stack
from lineage_gate.runtime.tasks import UNREPEATABLE_CODES, Overrun, has_overrun, task

__all__ = [
    "UNREPEATABLE_CODES",
    "Cache",
    "Codec",
    "Overrun",
    "codec_for",
    "counting",
    "has_overrun",
    "in_parallel",
    "key_of",
    "on_calling_thread",
    "on_deep_stack",
    "task",
]
