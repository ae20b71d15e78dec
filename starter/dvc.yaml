# The starter's own pipeline. `make starter` runs it, and copies the last stage's folder into the package.
vars:
  - text: ../src/wordpin/starter/sentences
stages:
  written:
    cmd: python tune.py written
    params: [base, written]
    deps:
      - tune.py
      - reserved.txt
      - ${text}/examples.txt
      - ${text}/meanings.txt
      - ${text}/phrasal_verbs.txt
      - ${text}/positions.txt
      - ${text}/scenes.txt
      - ${text}/simple.txt
      - ${text}/unrelated.txt
      - ${text}/words.txt
    outs: [data/written]
    metrics:
      - metrics/written.json: {cache: false}
  drafts:
    cmd: python tune.py drafts
    params: [base, drafts]
    deps:
      - tune.py
      - reserved.txt
      - ${text}/drafts.txt
      - data/written
    outs: [data/drafts]
    metrics:
      - metrics/drafts.json: {cache: false}
