import threading

from wordpin import console


def test_quiet_work_says_how_far_it_has_got(monkeypatch):
    said, has_spoken = [], threading.Event()
    monkeypatch.setattr(console, "emit", lambda kind, text: said.append(text) or has_spoken.set() or True)
    with console.progress_bar() as bar:
        for step in bar.track(range(4), description="adding"):
            if step == 3:
                with console.heartbeat("sums", 0.05):
                    assert has_spoken.wait(30)
    assert said[0].startswith("sums: at work for ") and said[0].endswith("; adding 75%")
