"""What is handed to the waiting store comes back as it was."""

from streamsvm.protocols import Records
from streamsvm.run.late.pending import Pending, Pupil
from streamsvm.settings import Waiting


class Listener(Pupil):
    def __init__(self):
        self.heard = []

    def learn(self, entry, label, weight):
        self.heard.append((entry.features, label, entry.attachment))
        return True

    def correct(self, entry, old_label, label, weight):
        return self.learn(entry, label, weight)

    def learned(self):
        return []


def test_an_attachment_comes_back_with_each_lesson():
    pending, listener = Pending(Waiting(), True), Listener()
    pending.entries.open()
    pending.begin(listener, 0)
    attachments = [b"\x00\xff" * 300, None, b""] * 20
    for n, attachment in enumerate(attachments):
        pending.add_record(str(n), Records([{"x": n}]), 0, True, [0.5], 0, 2.0, attachment)
    for label in ("first", "second"):
        for n in range(len(attachments)):
            pending.add_label(str(n), pending.code_of(label, -1), 1)
    assert listener.heard == [
        ({"x": n}, label, attachment)
        for label in ("first", "second")
        for n, attachment in enumerate(attachments)
    ]
