"""Runs act against the mock of GitHub, and prints what happened as JSON. It is meant for a network of its own."""

import fcntl
import json
import socket
import struct
import subprocess
import sys

from tests.action.github_mock import TOKEN, GitHubMock

_SET_FLAGS, _UP = 0x8914, 1


def main(act, *arguments):
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    with GitHubMock() as github:
        options = [
            *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
            *("--no-cache-server", "--action-offline-mode", "--github-instance", github.url.removeprefix("http://")),
            *("--env", f"GITHUB_API_URL={github.url}", "--env", f"GITHUB_SERVER_URL={github.url}"),
            *("--env", "GITHUB_REPOSITORY=acme/shop", "--secret", f"GITHUB_TOKEN={TOKEN}"),
        ]
        done = subprocess.run([act, *arguments, *options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    result = {"code": done.returncode, "log": done.stdout, "comments": github.comments, "requests": github.requests}
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
