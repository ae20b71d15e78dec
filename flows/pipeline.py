"""Runs the stale stages side by side: `python flows/pipeline.py [STAGE]...`, in the project's folder."""

import sys

from wordpin.cli.retraining import run_pipeline

if __name__ == "__main__":
    sys.exit(run_pipeline(sys.argv[1:]))
