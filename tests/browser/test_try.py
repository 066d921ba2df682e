from playwright.sync_api import expect

from tests.browser.user import click, drag_over, press, quotes, wait_for

EML = """From: Bo <bo@example.com>
Message-ID: <81f@example.com>
Subject: =?utf-8?q?Caf=C3=A9_bill?=
Content-Type: text/html; charset=utf-8

<p>The <b>invoice</b> is overdue.</p>
"""
DROP = """(target, eml) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([eml], "bill.eml"));
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_models_answer_a_pasted_text_side_by_side(page, visit, taught):
    text = "My flight and hotel are booked."
    visit("try")
    page.get_by_label("Text", exact=True).fill(text)
    click(page, "Compare")
    for model in ("fast", "accurate"):
        card = page.get_by_role("article", name=model)
        score = taught.classify(text, model=model).scores["travel"]
        expect(card.locator(".verdict")).to_have_text("travel")
        expect(card.locator(".scores li").first).to_have_text(f"travel{score:.0%}")
        expect(card.locator(".text")).to_have_text(text)


def test_a_dropped_eml_is_read_and_can_be_taught(page, visit, taught):
    visit("try")
    page.locator("form").evaluate(DROP, EML)
    card = page.get_by_role("article", name="fast")
    expect(card.get_by_role("heading", level=2)).to_have_text("Café bill")
    expect(card.locator(".verdict")).to_have_text("billing")

    click(page, "Teach this mail")
    wait_for(page, "Highlights")
    drag_over(page, "invoice", "overdue")
    press(page, "1", "Enter")
    expect(page.get_by_role("status")).to_contain_text("Taught")
    assert quotes(taught.lesson("81f@example.com")) == [("billing", "invoice is overdue")]


def test_a_chosen_eml_fills_an_empty_pool(page, visit, mailbox):
    visit()
    with page.expect_file_chooser() as choice:
        click(page, "Choose .eml files")
    choice.value.set_files({"name": "a.eml", "mimeType": "message/rfc822", "buffer": EML.encode()})
    wait_for(page, "Café bill")
    assert [mail.id for mail in mailbox.pool()] == ["81f@example.com"]
