"""Reading a log the way GitHub's runner does."""

import re
from typing import NamedTuple
from urllib.parse import unquote


class Command(NamedTuple):
    name: str
    properties: dict
    message: str


def commands_in(log):
    """Both forms: `::name k=v,k=v::message` at the start of a trimmed line, and `##[name]` anywhere in one."""
    commands = []
    for line in re.split(r"\r\n|\r|\n", log):
        if modern := re.match(r"::([\w-]+) ?(.*?)::(.*)", line.lstrip()):
            pairs = (pair.split("=", 1) for pair in modern[2].split(",") if pair)
            commands.append(Command(modern[1], {name: unquote(value) for name, value in pairs}, unquote(modern[3])))
        elif legacy := re.search(r"##(?:vso)?\[([\w.-]+)[^]]*\](.*)", line):
            commands.append(Command(legacy[1], {}, legacy[2]))
    return commands
