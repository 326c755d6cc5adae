"""Making a pair of projects smaller while the two checks still disagree on it."""

from itertools import chain

from tests.slices.trials import checked


def shrunk(old, new):
    """The pair with no file or line to spare. None if it takes a warm cache or git to show the disagreement."""
    if not (fact := _disputed(old, new)):
        return None
    sides, before = (old, new), None
    while sides != before:
        before = sides
        sides = _without_files(sides, fact)
        for path in sorted(sides[0] | sides[1]):
            sides = _without_lines(sides, path, fact)
    return sides


def _disputed(old, new):
    [trial] = checked([("", old, new)], "cold folders")
    return trial.comparison.disagreement.partition("\n")[0]


def _without_files(sides, fact):
    def keeping(paths):
        return tuple({path: text for path, text in side.items() if path in paths} for side in sides)

    return keeping(_needed(sorted(sides[0] | sides[1]), lambda paths: _disputed(*keeping(paths)) == fact))


def _without_lines(sides, path, fact):
    lines = [side.get(path, "").splitlines(keepends=True) for side in sides]
    # A line goes from both sides at once. Equal lines are told apart by how many came before.
    numbered = [[(line, own[:at].count(line)) for at, line in enumerate(own)] for own in lines]

    def keeping(kept):
        texts = ("".join(line[0] for line in own if line in kept) for own in numbered)
        return tuple(side | {path: text} if path in side else side for side, text in zip(sides, texts, strict=True))

    return keeping(_needed(list(dict.fromkeys(chain(*numbered))), lambda kept: _disputed(*keeping(kept)) == fact))


def _needed(parts, is_enough):
    """Drops ever shorter runs of the parts."""
    size = len(parts)
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(parts), size)):
            if is_enough(rest := parts[:start] + parts[start + size :]):
                parts = rest
    return parts
