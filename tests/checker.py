"""The manual's promises, checked again for the made-up reviews' words. It imports nothing of wordpin's."""

import re


def tokens_of(text):
    return re.findall(r"\w+(?:['-]\w+)*|\S", text.lower())


def places(phrase, tokens):
    words = tokens_of(phrase)
    return [at + 1 for at in range(len(tokens)) if tokens[at : at + len(words)] == words]


def faults(request, texts):
    """Each promise that one answer's sentences break."""
    found = [f"{name}: {text}" for text in texts for name, is_kept in _promises(request, text).items() if not is_kept]
    wordings = {tuple(re.findall(r"[\w'-]+", text.lower())) for text in texts}
    return found if len(wordings) == len(texts) else [*found, "repeats"]


def _promises(request, text):
    tokens, words, opening = tokens_of(text), request.get("words", {}), request.get("starts_with") or ""
    shortest, longest = request.get("length", (1, 100))
    permitted = {*(request.get("allow") or tokens), *tokens_of(" ".join([opening, *words])), *",.!?"}
    return {
        "words": all(at in places(word, tokens) if at else places(word, tokens) for word, at in words.items()),
        "length": shortest <= len(tokens) <= longest,
        "ban": not any(places(phrase, tokens) for phrase in request.get("ban", [])),
        "allow": permitted.issuperset(tokens),
        "start": text.startswith(opening),
        "closing mark": text[-1] in ".!?" or (len(tokens) == longest and tokens[-1] in tokens_of(" ".join(words))),
        "brackets": not re.search(r'["()\[\]]', text),
        "articles": not re.search(r"\ba (?:awful|ending|even)|\ban [bcdglptvw]", text),
        "ending": not re.search(r" (?:a|the|and|but)[.!?]$", text) or len(tokens) == longest,
    }
