from tests.shell.conftest import account  # noqa: F401
