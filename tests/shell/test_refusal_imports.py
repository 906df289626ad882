from tests.shell.stand_ins import patched_launcher


def test_a_refusal_loads_nothing_of_the_approvals(account):
    (account.project / ".guardsh.toml").write_text(
        '[[rule]]\ndecision = "refuse"\npattern = "touch marker"\njustification = "Not this one."\n'
    )
    launcher = patched_launcher(account, 'sys.modules["guardsh.approval.requests"] = None')
    done = account.run("-c", "touch marker", program=launcher)
    assert done.returncode == 126
    assert "Not this one." in done.stderr


def test_an_ask_with_nobody_there_loads_none_of_the_slowest_modules(account):
    account.write_policy('[[rule]]\ndecision = "ask"\npattern = "touch marker"\n')
    account.run("-c", "true")
    launcher = patched_launcher(account, 'sys.modules.update(dict.fromkeys(["re", "typing", "collections"]))')
    assert "guardsh approve" in account.run("-c", "touch marker", program=launcher).stderr
