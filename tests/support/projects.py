"""Writing small projects for tests."""

from textwrap import dedent


def write(root, files):
    """Writes `{path: text or bytes}` below the folder, and returns it. None deletes a file."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink(missing_ok=True)
        else:
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return root
