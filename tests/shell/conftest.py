import pytest

POLICY = """
[[rule]]
id = "no-marker"
decision = "refuse"
pattern = "touch refused"
justification = "Markers are made by the test."

[[rule]]
id = "ask-marker"
decision = "ask"
pattern = "mkdir asked"
justification = "A person decides."
"""


@pytest.fixture
def account(account):
    """Its policy stops two commands that would do no harm if they ran."""
    account.write_policy(POLICY)
    return account
