"""Ends `make run`: prints sentences of pos+hidden that hold a chosen word at a chosen position."""

from pathlib import Path

from wordpin.pipeline.params import load_params
from wordpin.storage import read_json


def main() -> None:
    for corpus in load_params(Path("params.yaml")).active:
        shown = {}
        for example in read_json(Path("data", corpus, "coupled/examples.json"))["examples"]:
            if example["variant"] == "pos_hidden" and example["landed"] == example["position"]:
                shown[f"{example['word']}@{example['position']}"] = " ".join(example["tokens"])
        print(f"\n{corpus}:")
        for request, sentence in shown.items():
            print(f"  {request:12} {sentence}")
        print(f"Tables: metrics/{corpus}/coupled.md")


if __name__ == "__main__":
    main()
