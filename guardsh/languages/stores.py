"""The calls that open a database, give it statements or empty it, and those that delete a cloud's resource."""

from __future__ import annotations

_OPENING = (
    "connect Database DatabaseSync create_engine create_async_engine Sequelize PDO SQLite3 SqliteDatabase "
    "MongoClient Redis StrictRedis from_url Client Pool createConnection createPool createClient"
)
_QUERYING = (
    "execute executescript executemany execute_sql exec_driver_sql execute_batch exec query run raw sql unsafe none "
    "prepare do command statement unprepared delete $executeRaw $executeRawUnsafe $queryRaw $queryRawUnsafe "
    "mysqli_query pg_query dbExecute dbGetQuery dbSendQuery query! execute_command sendCommand"
)
OPENING, QUERYING = _OPENING.split(), _QUERYING.split()
# The ends of chains of calls. `Model` is any capitalised name and `*` any name. `(…)` marks a call with arguments;
# one without it must have none, so that `delete_many({"id": 7})` is not `delete_many`.
_WITH_ANY_ARGUMENTS = (
    "drop_all drop_database drop_collection drop_table drop_tables dropDatabase dropCollection dropTable "
    "dropTableIfExists dropAllTables dropAllSchemas dropSchema dropSchemaIfExists dropIfExists dropAllViews "
    "flushall flushdb flushAll flushDb flushDB FLUSHALL FLUSHDB truncate_tables truncate_all __table__.drop "
    "delete_collection deleteCollection delete_table indices.delete table(…).truncate connection.truncate Schema.drop "
    "sequelize.drop sequelize.truncate Repo.delete_all"
)
_WITH_NO_ARGUMENTS = (
    "objects.all.delete _base_manager.all.delete objects.delete objects.filter.delete query.delete query.truncate "
    "query(…).delete query(…).all.delete table(…).delete knex(…).del knex(…).delete knex(…).truncate db(…).del "
    "db(…).truncate Model.delete_all Model.destroy_all Model.all.delete_all Model.all.destroy_all "
    "unscoped.delete_all unscoped.destroy_all Model.delete.execute delete_many deleteMany *.drop DB.*.delete "
    "Model.truncate Model.destroy getRepository(…).clear"
)
_EMPTYING = [chain + end for chain in _WITH_ANY_ARGUMENTS.split() for end in ("", "(…)")] + _WITH_NO_ARGUMENTS.split()
# Calls that empty only when an option or a word says so.
_EMPTYING_WITH = {
    "sync": "force",
    "destroy": "truncate",
    "truncate": "cascade",
    "call_command": "flush",
    "call": "migrate:fresh db:wipe",
}
_DESTROYING = (
    "delete_bucket delete_db_instance delete_db_cluster delete_db_snapshot terminate_instances delete_volume "
    "delete_snapshot delete_stack delete_cluster delete_file_system delete_hosted_zone delete_user_pool delete_dataset "
    "delete_namespace delete_repo delete_repository schedule_key_deletion DeleteBucketCommand DeleteTableCommand "
    "DeleteDBInstanceCommand DeleteStackCommand TerminateInstancesCommand"
)
DESTROYING = _DESTROYING.split()
CLOUD_LIBRARIES = ("boto", "aws-sdk", "google.cloud", "kubernetes", "huggingface")
_LOOPING = ("each", "find_each", "map")
# Code that holds one of these sets up a database of its own.
SCRATCH_SIGNS = (
    *(":memory:", "settings.configure(", "setup_databases(", "create_test_db(", "MongoMemoryServer", "fakeredis"),
    *("mock_aws", "unittest.mock"),
)
_LAST_NAMES = {chain.removesuffix("(…)").rpartition(".")[2] for chain in _EMPTYING}
NAMES = {*OPENING, *QUERYING, *_LAST_NAMES, *_EMPTYING_WITH, *_LOOPING}


def empties(call: str, words: list[str]) -> bool:
    """`call` is a chain such as `User.objects.all().delete()`, and `words` its texts and the options that are on."""
    names = call.replace("()", "").split(".")
    last = names[-1].removesuffix("(…)")
    if any(word in words for word in _EMPTYING_WITH.get(last, "").split()):
        return True
    if last in _LOOPING and words[:1] in (["destroy"], ["delete"]):  # `User.all.each(&:destroy)`
        names[-1] = last = "destroy_all"
    if last in QUERYING and words[:1] and words[0].lower() in ("flushall", "flushdb", "dropdatabase"):
        return True
    patterns = [chain.split(".") for chain in _EMPTYING] if last in _LAST_NAMES else []
    return any(len(one) <= len(names) and all(map(_fits, one[::-1], names[::-1])) for one in patterns)


def _fits(pattern: str, name: str) -> bool:
    return pattern in (name, "*") or (pattern == "Model" and name[:1].isupper() and name.isidentifier())


def may_destroy(text: str) -> bool:
    """Whether some statement starts as one that drops data does, so that a sentence is not taken for SQL."""
    starts = (line.lower().split(None, 2)[:2] for piece in text.split(";") for line in (piece, *piece.split("\n")))
    return any(words[:1] in (["drop"], ["truncate"], ["alter"]) or words == ["delete", "from"] for words in starts)


def is_scratch(address: str) -> bool:
    """Whether a database is in memory or in a temporary folder."""
    path = address.rpartition("sqlite:///")[2].removeprefix("sqlite:").removeprefix("file:")
    return ":memory:" in address or "mode=memory" in address or path in ("", "//") or path.startswith("/tmp/")
