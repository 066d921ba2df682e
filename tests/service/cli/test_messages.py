"""What commands say of a slip, and in a locale that has only ASCII."""

import os

import pytest

from tests.support import whytag

ASCII = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--url", "{}/review?mailbox=demo"], "without /review"),
        (["--url", "{}/review"], "before /review"),
        (["--url", "{}x"], "Invalid port"),
        (["--url", "{}", "--key", "wt_…"], "--key or WHYTAG_KEY"),
    ],
)
def test_a_wrong_address_or_key_gets_one_line(server, flags, advice):
    done = whytag("tags", *(flag.format(server.url) for flag in flags))
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert advice in line


def test_commands_print_what_the_locale_cannot_show(run, mailbox):
    mailbox.teach("Die Rechnung für März ist fällig.", ["Büro"], ["Rechnung für März"])
    files = {"a.eml": "Subject: Grüße\n\nDie Rechnung für April ist fällig. 🙏"}
    for arguments, given, shown in [
        (["classify", "--model", "fast"], files, "Gr??e"),
        (["classify", "--model", "fast", "--table"], files, "Gr??e"),
        (["classify", "--model", "fast", "--json"], files, "Grüße"),
        (["tags"], None, "B?ro"),
        (["export"], None, "Büro"),
    ]:
        done = run(*arguments, files=given, env=ASCII, encoding="utf-8")
        assert (done.returncode, done.stderr) == (0, "")
        assert shown in done.stdout
    assert "not in the locale's encoding" in run("tags", "Büro", "--delete", env=ASCII).stderr


def test_one_lesson_is_counted_in_the_singular(run, tmp_path):
    flags = ["--tag", "billing", "--model", "bow-proto", "--out", tmp_path / "model"]
    assert "on 1 lesson and 1 tag," in whytag("train", "-", *flags, input="Pay the bill.").stdout
    assert "on 1 lesson," in run("deploy", tmp_path / "model").stdout
