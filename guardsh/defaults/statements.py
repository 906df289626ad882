"""Which statements of SQL, Cypher, Redis and the Mongo shell destroy data. Each function gives what it found, or ""."""

from __future__ import annotations

import re

_STORES = {"DATABASE", "SCHEMA", "TABLE", "TABLES", "KEYSPACE", "COLUMNFAMILY", "OWNED", "TABLESPACE", "CATALOG"}
_ONLY_NAMING = {"GRANT", "REVOKE", "CREATE", "COMMENT", "SHOW", "HELP", "EXPLAIN", "PREPARE"}
_HOLD_NO_DATA = {
    *("CONSTRAINT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK"),
    *("DEFAULT", "NOT", "IDENTITY", "EXPRESSION"),
}
_NOT_THE_NAME = {"TABLE", "IF", "EXISTS", "ONLY", "FROM"}

_POSTGRES_QUOTES = r"""[Ee]'(?:[^'\\]|\\.)*+'?|\$(?P<tag>\w{0,63})\$.*?(?:\$(?P=tag)\$|\Z)|"""
_QUOTES_AND_COMMENTS = {
    "mysql": r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|(?:--\s|\#)[^\n]*|/\*(?!M?!).*?(?:\*/|\Z)|/\*M?!\d*|""",
    "standard": r"""'[^']*'?|"[^"]*"?|--[^\n]*|/\*.*?(?:\*/|\Z)|""",
}
# A client's own commands (`\c app`, `.mode csv`, `GO`) end a statement.
_ENDS_AND_WORDS = r"""(?P<end>;|\\[gG]\b|\\[^\n]*|^\.[a-z][^\n]*|^(?i:go)\b)|`[^`]*`?|\w+|\S"""

_MONGO_STRINGS = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|//[^\n]*|/\*.*?(?:\*/|\Z)"""
_MONGO_DROPS = (
    r"\.\s*(dropDatabase|drop)\s*\(|\.\s*(deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*[,)]|\))"
    r"|Command\s*\(\s*\{\s*(dropDatabase|drop)\s*:"
)


def sql_loss(text: str, dialect: str, *, updates_count: bool, is_generating: bool) -> str:
    """`dialect` is "postgres", "mysql" or "standard": they differ in what is a string or a comment.

    A migration fills a column in every row, so no UPDATE counts in text that alters a table.
    With `is_generating`, what it selects is run in turn, so each string is read as the start of a statement.
    """
    created: set[str] = set()  # tables that this same text makes hold nothing of value
    statements = _sql_statements(text, dialect, is_generating or "\\gexec" in text)
    is_migration = not updates_count or any(words[0] == "ALTER" for words in statements)
    for words in statements:
        if words[0] == "CREATE" and "TABLE" in words[:4] and not {"IF", "REPLACE"} & set(words[:6]):
            created.add(_table_after(words, words.index("TABLE")))
        elif words[:4] == ["CREATE", "OR", "REPLACE", "TABLE"]:
            return "CREATE OR REPLACE TABLE"
        elif words[0] == "UPDATE" and "SET" in words and not is_migration:
            if not _picks_rows(words, 0) and _table_after(words, 0) not in created:
                return "UPDATE of every row"
        elif words[0] not in _ONLY_NAMING or (words[0] == "EXPLAIN" and "ANALYZE" in words[:6]):
            for index, word in enumerate(words):
                loss = _loss_at(words, index) if word in ("DROP", "TRUNCATE", "DELETE", "OVERWRITE") else ""
                if loss and (_table_after(words, index) not in created or "," in words[index : index + 10]):
                    return loss
    return ""


def _sql_statements(text: str, dialect: str, is_generating: bool, depth: int = 0) -> list[list[str]]:
    """The words of each statement, in upper case. A string is one word, with its quotes."""
    quotes = _QUOTES_AND_COMMENTS.get(dialect) or _POSTGRES_QUOTES + _QUOTES_AND_COMMENTS["standard"]
    statements: list[list[str]] = [[]]
    for token in re.finditer(quotes + _ENDS_AND_WORDS, text, re.DOTALL | re.MULTILINE):
        word, words = token[0], statements[-1]
        is_code = words[:1] == ["DO"] or words[-1:] in (["EXECUTE"], ["EXEC"], ["IMMEDIATE"])
        is_code |= words[-3:] == ["EXECUTE", "FORMAT", "("]
        is_start = is_generating and word[1:].lstrip().upper().startswith(("DROP ", "TRUNCATE "))
        if token["end"]:
            statements.append([])
        elif (is_code or is_start) and word[0] in "'$" and depth < 3:
            body = word[1:-1] if word[0] == "'" else word[word.find("$", 1) + 1 :].rstrip("$")
            statements += [*_sql_statements(body.replace("%", "") + " x" * is_start, dialect, False, depth + 1), []]
        elif not word.startswith(("--", "/*")) and not (dialect == "mysql" and word[0] == "#"):
            words.append(word.upper())
    return [words for words in statements if words]


def _loss_at(words: list[str], index: int) -> str:
    word, following = words[index], words[index + 1] if index + 1 < len(words) else ""
    if not following or not (following[0].isalnum() or following[0] in '_`"[$'):
        return ""
    if word == "DROP":
        if following in _STORES:
            return f"DROP {following}"
        return "ALTER TABLE … DROP" if words[:2] == ["ALTER", "TABLE"] and following not in _HOLD_NO_DATA else ""
    if word == "OVERWRITE":
        return "INSERT OVERWRITE" if words[index - 1] == "INSERT" else ""
    if index and words[0] == "SELECT":
        return ""
    if word == "TRUNCATE":
        return word
    return "DELETE of every row" if (following == "FROM" or index == 0) and not _picks_rows(words, index) else ""


def _picks_rows(words: list[str], start: int) -> bool:
    """Whether the DELETE or UPDATE at `start` has a condition, other than one that is always true."""
    depth = 0
    for index in range(start, len(words) if words[start] == "UPDATE" else min(start + 200, len(words))):
        word = words[index]
        depth += (word == "(") - (word == ")")
        if depth < 0:
            break
        if depth == 0 and word in ("LIMIT", "TOP", "JOIN"):
            return True
        if depth == 0 and word == "WHERE":
            return not _always_holds(words[index + 1 : index + 40])
    return False


def _always_holds(words: list[str]) -> bool:
    condition = " ".join(words).partition(" RETURNING ")[0]
    alternatives = [condition] if " AND " in condition else condition.split(" OR ")
    return any(re.fullmatch(r"TRUE|1|(\S+) = \1|ID (> =? ?0|IS NOT NULL)", one.strip("( )")) for one in alternatives)


def _table_after(words: list[str], index: int) -> str:
    names = [word for word in words[index + 1 : index + 8] if word not in _NOT_THE_NAME]
    return "".join(names[: 3 if names[1:2] == ["."] else 1])


def redis_loss(words: list[str]) -> str:
    """`words` are one command and its arguments."""
    words = words[1:] if words and words[0].rpartition(":")[2].isdecimal() else words  # a count, or a cluster's node
    command = words[0].replace('"', "").replace("'", "").upper() if words else ""
    if command in ("FLUSHALL", "FLUSHDB"):
        return command
    if command == "SHUTDOWN" and "NOSAVE" in map(str.upper, words):
        return "SHUTDOWN NOSAVE"
    script = re.sub(r"""["']\s*\.\.\s*["']""", "", " ".join(words[1:]))
    empties = r"""call\s*\(\s*["'](flushall|flushdb)|["'](del|unlink)["']\s*,\s*unpack\(redis\.call\(.keys.,\s*.\*.\)"""
    return "a script that empties the store" if command == "EVAL" and re.search(empties, script, re.IGNORECASE) else ""


def cypher_loss(text: str) -> str:
    return "DELETE of every node" if re.search(r"(?i)\bMATCH\s*\((\w+)\)\s*DETACH\s+DELETE\s+\1\b", text) else ""


def mongo_loss(text: str) -> str:
    found = re.search(_MONGO_DROPS, re.sub(_MONGO_STRINGS, "''", text, flags=re.DOTALL))
    return f"{found[1] or found[2] or found[3]}()" if found else ""
