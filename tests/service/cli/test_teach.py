import json

from service.cli.batches import BATCH_BYTES, batched
from service.files import Place, Record
from tests.support import whytag
from whytag.types import Lesson

TAKEOUT = "".join(
    f"From 1@xxx Fri Mar 01 10:00:00 +0000 2024\nMessage-ID: <{id}>\nFrom: Bo <bo@example.com>\n"
    f"X-Gmail-Labels: {labels}\nSubject: Hello\n\n{body}\n\n"
    for id, labels, body in [
        ("a", "Inbox,Billing", "The invoice is overdue."),
        ("b", "Inbox,Unread", "Lunch at noon?"),
        ("c", "Spam", "You have won."),
    ]
)


def test_takeout_gives_lessons_and_a_pool_and_teaching_it_again_keeps_highlights(run, mailbox):
    dry = run("teach", "--dry-run", files={"all.mbox": TAKEOUT})
    assert "Billing (1)" in dry.stdout
    assert mailbox.tags() == []

    first = run("teach", files={"all.mbox": TAKEOUT})
    assert first.returncode == 0
    assert "1 lesson taught, 0 replaced, 1 pooled, 1 skipped, 0 bad." in first.stdout
    mailbox.change("a", add_rationales=[{"quote": "overdue"}])

    assert "0 lessons taught, 1 replaced" in run("teach", files={"all.mbox": TAKEOUT}).stdout
    [lesson] = mailbox.lessons()
    assert (lesson.tags, lesson.sender) == (["Billing"], "bo@example.com")
    assert [rationale.quote for rationale in lesson.rationales] == ["overdue"]
    assert [message.id for message in mailbox.pool()] == ["b"]


def test_refused_rows_are_named_and_the_others_are_taught(run, mailbox):
    rows = [f"Invoice {n},billing,Invoice" for n in range(20)]
    rows[3], rows[11] = "Invoice 3,billing,not in the text", "Too,many,cells,here"
    result = run("teach", files={"desk.csv": "\n".join(["Body,Label,Highlight", *rows])})
    assert result.returncode == 1
    assert "desk.csv:5: The quote is not in the text." in result.stderr
    assert "desk.csv:13: The row has 4 cells" in result.stderr
    assert "18 lessons taught" in result.stdout
    assert len(list(mailbox.lessons())) == 18


def test_batches_are_bounded_in_count_and_in_bytes():
    def sizes(texts):
        records = [Record(Place("a"), Lesson(text=text), "json") for text in texts]
        return [len(batch) for batch in batched(records, 3)]

    assert sizes("abcdefg") == [3, 3, 1]
    assert sizes(["a", "é" * (BATCH_BYTES // 2), "b", "c"]) == [1, 1, 2]


def test_an_export_is_taken_back_whole(run, billing, server):
    billing.teach("Lunch?\u2028😀", [], subject="Hi", not_tags=["travel"], sender="bo@example.com")
    billing.set_tag("legal", description="Contracts and lawsuits", threshold=0.7)
    billing.add_to_pool([{"text": "A new contract", "id": "p1", "list_id": "news.example.com"}])
    billing.configure(closed=True, exclusive=True, model="fast")
    exported = run("export").stdout
    assert {"mailbox_settings": {"model": "fast"}} in map(json.loads, exported.splitlines())

    with server.client() as copy:
        assert run("teach", "-", input=exported, to=copy).returncode == 0
        assert sorted(run("export", to=copy).stdout.splitlines()) == sorted(exported.splitlines())
        assert list(copy.lessons()) == list(billing.lessons())
        assert copy.tags()[1].description == "Contracts and lawsuits"
        assert [message.id for message in copy.pool()] == ["p1"]
        copy.erase()


def test_pool_takes_labelled_mail_as_untagged_and_lists_suggestions(run, mailbox):
    assert "The pool holds 2 messages." in run("pool", files={"all.mbox": TAKEOUT}).stdout
    assert list(mailbox.lessons()) == []
    assert "b\tHello Lunch at noon?" in run("pool").stdout
    run("pool", "--clear")
    assert list(mailbox.pool()) == []


def test_tags_are_listed_changed_and_deleted(run, billing):
    changed = run("tags", "BILLING", "--rename", "Work/Bills", "--threshold", "0.8").stdout
    assert changed.splitlines()[1].split()[:3] == ["Work/Bills", "1", "0.80"]
    run("tags", "travel", "--delete")
    assert [json.loads(line)["name"] for line in run("tags", "--json").stdout.splitlines()] == [
        "Work/Bills"
    ]
    assert run("tags", "--delete").returncode == 2


def test_without_a_service_commands_work_on_the_data_folder(tmp_path):
    data = ("--data", tmp_path / "data")
    assert whytag("teach", "-", "--tag", "billing", *data, input="Pay the invoice.").returncode == 0
    filtered = whytag("filter", "--model", "fast", *data, input="To: bo\n\nPay the invoice.")
    assert filtered.stdout.startswith("X-Whytag-Tags: billing\n")
