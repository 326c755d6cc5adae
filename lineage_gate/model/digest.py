"""Short, stable digests. They are stored in artifacts and waivers, so the recipe must not change."""

from __future__ import annotations

from hashlib import blake2b


def digest(*parts: str) -> str:
    joined = "".join(f"{len(part)}:{part}" for part in parts)
    return blake2b(joined.encode("utf-8", "surrogatepass"), digest_size=12).hexdigest()
