"""CommonGen: one everyday sentence from three to five words, in any of their forms.

Both files are JSON Lines with `words` and `references`. First train a generator on the train split's references:

    python benchmarks/commongen.py corpus train.jsonl > references.txt
    wordpin init scenes --corpus references.txt --no-studies && (cd scenes && dvc repro)
    python benchmarks/commongen.py score dev.jsonl --model scenes/data/references/generator

BLEU-4 is sacrebleu's, on small letters, against every reference. A request that gets no sentence counts as empty.
"""

import argparse
import itertools
import json
import random
from pathlib import Path

import sacrebleu

from wordpin import Generator
from wordpin.text.forms import forms_of
from wordpin.text.tokens import Tokeniser


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["corpus", "score"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--sets", type=int, help="score a random sample of this many")
    arguments = parser.parse_args()
    sets = [json.loads(line) for line in arguments.file.read_text(encoding="utf-8").splitlines()]
    if arguments.action == "corpus":
        print(*(reference for each in sets for reference in each["references"]), sep="\n")
        return
    sets, generator = random.Random(0).sample(sets, arguments.sets or len(sets)), Generator.load(arguments.model)
    results = generator.answer({"words": each["words"], "inflect": True, "n": 1} for each in sets)
    texts, covered = [], 0
    for each, result in zip(sets, results, strict=True):
        texts.append("".join(sentence["text"] for sentence in result["sentences"]))
        covered += all(forms_of(word).intersection(Tokeniser()(texts[-1])) for word in each["words"])
        print(json.dumps({"words": each["words"], "text": texts[-1]}), flush=True)
    references = list(itertools.zip_longest(*(each["references"] for each in sets)))
    bleu = sacrebleu.corpus_bleu(texts, references, lowercase=True).score
    print(json.dumps({"sets": len(sets), "all_words": round(covered / len(sets), 4), "bleu_4": round(bleu, 1)}))


if __name__ == "__main__":
    main()
