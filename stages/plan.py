"""Checks params.yaml, and writes what each other stage depends on."""

from pathlib import Path

from wordpin.errors import plain_errors
from wordpin.pipeline.params import load_params
from wordpin.pipeline.plan import write_plans

if __name__ == "__main__":
    with plain_errors():
        write_plans(load_params(Path("params.yaml")))
