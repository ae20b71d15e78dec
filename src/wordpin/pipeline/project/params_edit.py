"""Edits the text of params.yaml, and keeps its comments."""

from typing import Any

from wordpin.console import say
from wordpin.corpus.settings import ReadSettings
from wordpin.inference.critic.files import OFF, SWITCH, is_switched_off
from wordpin.pipeline.graph.yaml_text import dumped, editable, plain


def with_exclusions(params: bytes, corpus: str, entries: list[str]) -> bytes:
    """Adds entries to a corpus's `exclude`."""
    content = editable(params)
    return dumped(content) if _exclude(content["corpora"][corpus], entries) else params


def with_removals_of(present: bytes, earlier: bytes) -> bytes:
    """Returns the earlier settings, changed so that they leave out all the text that the present ones do."""
    content, is_changed = editable(earlier), False
    for corpus, now in plain(present)["corpora"].items():
        if corpus in content["corpora"]:
            block = content["corpora"][corpus]
            is_changed |= _exclude(block, now.get("exclude") or [])
            is_changed |= _screen(block, now.get("read") or {})
        elif now.get("exclude"):  # its models are still in the project
            content["corpora"][corpus], is_changed = now, True
    return dumped(content) if is_changed else earlier


def _exclude(block: Any, entries: list[str]) -> bool:
    """Returns whether any entry was new."""
    own: Any = block.get("exclude") or []
    if not (added := [entry for entry in entries if entry not in own]):
        return False
    # A list that another corpus shares must stay as it is.
    if own and not own.anchor.value and "exclude" in dict(block.non_merged_items()):
        own.extend(added)
    else:
        block["exclude"] = [*own, *added]
    return True


def _screen(block: Any, wanted: dict[str, Any]) -> bool:
    """Makes a corpus leave out the personal data that the `wanted` reading does. Returns whether that was a change."""
    own, rule = block.get("read") or {}, wanted.get("personal", ReadSettings.personal)
    changes = {key: wanted[key] for key in ("personal_names", "region") if wanted.get(key) and not own.get(key)}
    if own.get("personal") == "keep":
        changes["personal"] = rule
    if rule == "keep" or not changes:
        return False
    block["read"] = {**own, **changes}
    return True


def with_critic_choice(params: bytes) -> bytes:
    """Records in the settings that the environment has switched the critic off, unless they say what they want."""
    content = editable(params)
    if not is_switched_off() or "critic" in content:
        return params
    say(f"{SWITCH} is {OFF}, so params.yaml gets `critic: false`. Delete that line to train with the critic.")
    content.insert(list(content).index("corpora"), "critic", False)
    return dumped(content)
