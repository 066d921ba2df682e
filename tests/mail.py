"""A few invented mails, model-labelled, for tests that only need something to have been taught."""


def lesson(id, marked, *tags):
    """The words in [brackets] are the highlight."""
    quote = marked.partition("[")[2].partition("]")[0]
    text = marked.replace("[", "").replace("]", "")
    return {
        "id": id,
        "text": text,
        "tags": [*tags],
        "rationales": [{"quote": quote}] if quote else [],
    }


LESSONS = [
    lesson("b1", "Hello. Your [invoice is overdue], so please pay this week.", "billing"),
    lesson("b2", "We [charged your card] 40 euros. The receipt is attached.", "billing"),
    lesson("b3", "A reminder that your [payment is late]. A fee may apply.", "billing"),
    lesson("t1", "Good news. Your [flight to Lisbon] boards at gate 12.", "travel"),
    lesson("t2", "Your [hotel booking] in Rome is confirmed. Check in after two.", "travel"),
    lesson("t3", "The [airline moved your departure] to Monday. Bring a passport.", "travel"),
]
INVOICE = "Hi! The invoice for March is overdue. Please send the payment."
FLIGHT = "Your flight to Oslo departs at nine. The hotel is booked."
LUNCH = "Shall we get noodles for lunch at noon?"
