"""Runs the script that a plan is for: `python stages/run.py PLAN`."""

from wordpin.pipeline.launch import main

if __name__ == "__main__":
    main()
