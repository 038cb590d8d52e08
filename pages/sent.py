from bidscreen.text import wording
from bidscreen.ui import links, shell, text
from bidscreen.workflows.cases import sending

dataset = shell.open_page("My checks")
sent = sending.sent_by_user(dataset) if dataset else []
answered = sum(bool(one.answers) for one in sent)
text.answer(
    f"You have sent {wording.count(len(sent), 'check')} for review, and {answered:,} came back."
    if sent
    else "You have sent no check for review.",
    "Send one from below its light. The analysts' answer then shows here.",
)
for one in sent:
    text.answer(
        f"{one.title}, sent on {one.sent_at:%Y-%m-%d}",
        "\n".join([one.light, *(one.answers or ["No answer yet."])]),
        "plain" if one.answers else "untested",
    )
links.link("check", "Check one tender", "traffic")
