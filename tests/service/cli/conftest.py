import pytest

from tests.support import whytag


@pytest.fixture
def run(mailbox, tmp_path):
    """Runs a command on the test's mailbox. `files` are written first, and named last."""

    def run(*arguments, files=None, to=mailbox, **options):
        for name, content in (files or {}).items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        paths = [tmp_path / name for name in files or ()]
        return whytag(*arguments, *paths, "--url", to.url, "--mailbox", to.mailbox, **options)

    return run


@pytest.fixture
def billing(mailbox):
    mailbox.teach("Your invoice is overdue. Please pay it.", ["billing"], ["invoice is overdue"])
    mailbox.teach("Your flight to Oslo is booked.", ["travel"], ["flight to Oslo"])
    return mailbox
