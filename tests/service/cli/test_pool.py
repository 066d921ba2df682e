import pytest


@pytest.fixture
def pooled(mailbox):
    mailbox.add_to_pool(["Old mail"])
    return lambda: [message.text for message in mailbox.pool()]


def test_the_pool_is_not_cleared_for_files_that_are_missing_or_unreadable(run, pooled, tmp_path):
    missing = run("pool", "--clear", tmp_path / "typo.mbox", files={"new.txt": "New mail"})
    unreadable = run("pool", "--clear", files={"scan.pdf": "%PDF-1.7"})
    for done in (missing, unreadable):
        assert done.returncode == 1
        assert "pool was not emptied" in done.stdout + done.stderr
    assert pooled() == ["Old mail"]


def test_clearing_replaces_the_pool_or_empties_it(run, pooled):
    assert run("pool", "--clear", files={"a.txt": "First", "b.txt": "Second"}).returncode == 0
    assert pooled() == ["First", "Second"]
    assert run("pool", "--clear").returncode == 0
    assert pooled() == []
