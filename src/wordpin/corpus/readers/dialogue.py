"""Extracts the spoken words from subtitles, from scripts with speakers' names, and from dialogue corpora."""

import re
from collections.abc import Iterator

from wordpin.corpus.readers.limits import MAX_RECORD_CHARACTERS, record_too_large
from wordpin.corpus.readers.prose import ENDS_IN_MARK, LONG_PARAGRAPH_CHARACTERS
from wordpin.corpus.readers.records import Row
from wordpin.errors import UserError
from wordpin.text.repairs import BREAK

SPEAKER = re.compile(
    r"(?m)^[ \t]*(#?[A-ZÀ-Þ][\w.'#-]{0,20}(?: [A-ZÀ-Þ\d][\w.'-]{0,20}){0,2})(?: \([^()\n]{1,30}\))? ?:[ \t]"
)
TURN_MARK = re.compile(r"(?i)(?: ([.!?]) ?)?(?:__eo[ut]__|</?eo[ut]>)")
SPACED_APOSTROPHE = re.compile(r"(?i)(?<=[a-z])(?: ['’] | ’|’ )(?=(?:s|t|d|m|ll|re|ve|clock)\b)")
NEW_VOICE = re.compile(r"(?m)^(?:(?:-|>>) ?)?[A-Z][A-Z .]+: |^(?:-|>>) ?")
SOUND = re.compile(r"(?m)\[[^][]*\]|\([A-Z ]+\)|^\([^()]*\)|♪[^♪]*♪?")


def has_speakers(lines: list[str]) -> bool:
    """Returns whether most lines start with a speaker's name and a colon, and the speakers take turns.

    Labels such as "Note: " and "FOOD: fair" do not count.
    """
    spoken = [line for line in lines if line.strip()]
    names = [found[1] for found in map(SPEAKER.match, spoken) if found]
    is_script = all(map(str.isupper, names)) and all(ENDS_IN_MARK.search(line.rstrip()[-5:]) for line in spoken)
    takes_turns = len(set(names)) < len(names) or is_script
    return len(set(names)) > 1 and 2 * len(names) > len(spoken) and takes_turns


def spoken_words(text: str, among_speakers: bool) -> str:
    """Removes speakers' names and turn markers, without adding or removing a line.

    `among_speakers` says that the text's file has speakers' names, which a single line cannot show.
    """
    if among_speakers or (text.count(": ") > 1 and has_speakers(text.splitlines())):
        text = SPEAKER.sub(2 * BREAK, text)
    if "__" in text or "<" in text:
        text = TURN_MARK.sub(rf"\1{2 * BREAK}", text)
    return SPACED_APOSTROPHE.sub("'", text) if " ’" in text or "’ " in text or " ' " in text else text


def subtitle_rows(name: str, lines: Iterator[str]) -> Iterator[Row]:
    """Joins subtitle cues into rows, each of which runs until a cue ends a sentence.

    A row's line is the number of its first cue.
    """
    import pysubs2

    content, size = [], 0
    for line in lines:
        if (size := size + len(line)) > MAX_RECORD_CHARACTERS:
            raise record_too_large(name, 1)
        content.append(line.rstrip("\r\n"))
    text = "\n".join(content)
    if text.startswith("WEBVTT"):  # Only the cues are kept, since pysubs2 would read notes and cue names as speech.
        text = "\n\n".join(["WEBVTT", *re.findall(r"(?m)^.*-->.*(?:\n.+)*", text)])
    try:
        cues = pysubs2.SSAFile.from_string(text)
    except (pysubs2.exceptions.Pysubs2Error, ValueError) as error:
        raise UserError(f"{name} cannot be read as subtitles ({error}).") from error
    pending, first = "", 0
    for number, cue in enumerate(cues, start=1):
        words = NEW_VOICE.sub("\n", SOUND.sub("", cue.plaintext)) if cue.is_text else ""
        pending, first = f"{pending}\n{words.strip(' ')}".strip(), first if pending else number
        if ENDS_IN_MARK.search(pending[-5:]) or len(pending) > LONG_PARAGRAPH_CHARACTERS:
            yield Row(first, [pending])
            pending = ""
    if pending:
        yield Row(first, [pending])
