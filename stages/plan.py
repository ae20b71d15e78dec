"""Checks params.yaml, and writes each other stage's effective settings and the fingerprint of its code."""

from wordpin.pipeline.plan import main

if __name__ == "__main__":
    main()
