"""What the rewrites, refactors and mutations have in common.

An edit is a function of a generator and a project. It gives the edited project, or None where it does not apply.
"""

from functools import wraps

from tests.proof.fuzz.algebra import RELATIONS, Join, Recursion, at, columns_of, put, walk


def at_some(*kinds):
    """Makes an edit of `change(generator, node, scope)`, which gives a node's replacement or None."""

    def decorate(change):
        @wraps(change)
        def edit(generator, project):
            for name, path, node in sites(generator, project, kinds):
                model = project.models[name]
                new = change(generator, node, _scope(model, path))
                if new is not None and new != node and not (model.star and isinstance(new, RELATIONS)):
                    return project.with_model(name, put(model, path, new))
            return None

        return edit

    return decorate


def sites(generator, project, kinds):
    """The nodes of these kinds in random order, each with its model's name and its path."""
    found = [
        (name, path, node)
        for name, model in project.models.items()
        for path, node in walk(model)
        if isinstance(node, kinds)
    ]
    generator.rng.shuffle(found)
    return found


def _scope(model, path):
    """The columns that a value at this path can read."""
    for length in range(len(path), -1, -1):
        owner = at(model, path[:length])
        if isinstance(owner, Join):
            return list(columns_of(owner.left) + columns_of(owner.right))
        if isinstance(owner, Recursion):
            return list(owner.columns)
        if inner := getattr(owner, "child", None) or getattr(owner, "query", None):
            return list(columns_of(inner))
    return []
