"""Writes the file that `bytecode` reads."""

import __future__

import ast
import marshal
from functools import cache
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING

from guardsh.system.bytecode import BUNDLE, LONGEST_RECORD, SIZE_BYTES
from guardsh.system.files import PACKAGE
from guardsh.system.writing import replace_file

if TYPE_CHECKING:
    from guardsh.system.bytecode import Record

_EVERY_COMMAND = "guardsh.shell.start"  # with all that it imports
_NOT_IN_A_SHELL = {"cli", "wiring"}


def write_bundle() -> bool:
    """Says whether it could be written."""
    sources = {
        ".".join(("guardsh", *names)).removesuffix(".__init__"): source
        for source in sorted(Path(PACKAGE).rglob("*.py"))
        if _NOT_IN_A_SHELL.isdisjoint(names := source.relative_to(PACKAGE).with_suffix("").parts)
    }
    records: dict[str, Record] = {}
    for module, source in sources.items():
        status = source.stat()
        imported, code = _compiled(source)
        needs = [name for name in imported if name in sources]
        records[module] = str(source)[len(PACKAGE) :], status.st_size, int(status.st_mtime), needs, code
    index: dict[str, int | Record] = {}
    pending, blobs, offset = [_EVERY_COMMAND], [], 0
    while pending:
        index[module] = record = records[module := pending.pop()]
        pending += [name for name in (*record[3], module.rpartition(".")[0]) if name in records and name not in index]
    for module in records.keys() - index.keys():
        blobs.append(marshal.dumps(records[module]))
        index[module] = offset * LONGEST_RECORD + len(blobs[-1])
        offset += len(blobs[-1])
    header = marshal.dumps(index)
    try:
        Path(BUNDLE).parent.mkdir(exist_ok=True)
        replace_file(BUNDLE, b"".join([len(header).to_bytes(SIZE_BYTES), header, *blobs]), 0o644)
    except OSError:
        return False
    return True


def _compiled(source: Path) -> tuple[list[str], CodeType]:
    """What it may import at its top, and its code without docstrings and what serves only type checkers."""
    tree = ast.parse(source.read_bytes())
    tree.body = [node for node in tree.body if not (isinstance(node, ast.ImportFrom) and node.module == "__future__")]
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    imported = [name for one in imports for name in (str(one.module), *(f"{one.module}.{to.name}" for to in one.names))]
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING":
            node.body = [ast.copy_location(ast.Pass(), node)]
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    flags = __future__.annotations.compiler_flag
    return imported, _lean(compile(tree, source, "exec", flags, dont_inherit=True, optimize=2))


def _lean(code: CodeType) -> CodeType:
    """All of a function is placed at its first line. The place of each instruction would be a quarter of the file."""
    constants = tuple(_lean(one) if isinstance(one, CodeType) else one for one in code.co_consts)
    return code.replace(co_consts=constants, co_linetable=_one_line(len(code.co_code) // 2), co_qualname=code.co_name)


@cache
def _one_line(units: int) -> bytes:
    """CPython's entries of the kind "no columns": each covers up to eight code units, and moves by no lines."""
    return b"".join(bytes((0xE8 + min(units - done, 8) - 1, 0)) for done in range(0, units, 8))
