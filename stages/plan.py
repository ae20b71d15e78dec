"""Checks params.yaml, and writes what each other stage depends on."""

from wordpin.pipeline.plan import main

if __name__ == "__main__":
    main()
