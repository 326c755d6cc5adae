"""Reading a project's files, from a directory, a git revision or the index."""

from lineage_gate.workspace.bi_files import BiMount, ForeignTree, bi_files_in, bi_tool_of, path_below
from lineage_gate.workspace.config import Config
from lineage_gate.workspace.config_file import CONFIG_NAMES
from lineage_gate.workspace.git import Commit, NoMergeBase, Repository, find_repository, require_repository, split_steps
from lineage_gate.workspace.git_trees import CommitTree, GitTree
from lineage_gate.workspace.opening import open_commit, open_directory, open_index
from lineage_gate.workspace.project import WAIVER_FOLDER, NothingToRead, Project
from lineage_gate.workspace.text import decode
from lineage_gate.workspace.tree import MemoryTree, read_file
from lineage_gate.workspace.validation import suggest, validate
from lineage_gate.workspace.writing import write_file
from lineage_gate.workspace.yaml_text import YamlMap, load_yaml

__all__ = [
    "CONFIG_NAMES",
    "WAIVER_FOLDER",
    "BiMount",
    "Commit",
    "CommitTree",
    "Config",
    "ForeignTree",
    "GitTree",
    "MemoryTree",
    "NoMergeBase",
    "NothingToRead",
    "Project",
    "Repository",
    "YamlMap",
    "bi_files_in",
    "bi_tool_of",
    "decode",
    "find_repository",
    "load_yaml",
    "open_commit",
    "open_directory",
    "open_index",
    "path_below",
    "read_file",
    "require_repository",
    "split_steps",
    "suggest",
    "validate",
    "write_file",
]
