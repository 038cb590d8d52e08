from bidscreen.text import wording
from bidscreen.ui import links, shell, text
from bidscreen.workflows.cases import sending

shell.open_page("My checks")
sent = sending.sent_by_user()
answered = sum(not one.waits for one in sent)
text.answer(
    f"You have sent {wording.count(len(sent), 'check')} for review, and {answered:,} came back."
    if sent
    else "You have sent no check for review.",
    "Send one from below its light. The analysts' answer then shows here.",
)
for one in sent:
    state = "No answer yet." if one.waits else "The analysts have closed it, and wrote no answer."
    if one.answers:
        state = "You have sent it again since, and it waits for an answer." if one.waits else ""
    text.answer(
        f"{one.title}, sent on {one.sent_at:%Y-%m-%d}",
        "\n".join([one.light, *one.answers, state]).strip(),
        "untested" if one.waits else "plain",
    )
links.link("check", "Check one tender", "traffic")
