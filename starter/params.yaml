base: HuggingFaceTB/SmolLM2-360M@f8027fd0eaeea54caa13c31d31b9fdc459c38b49

# A kind is a file of src/wordpin/starter/sentences. `training` has the keys of generator.pretrained.training.
written:
  kinds: [examples, meanings, phrasal_verbs, positions, scenes, simple, unrelated, words]
  # At a rate of 0.0012, the dev loss rose again.
  training: {batch_size: 24, learning_rate: 0.0004, checks_per_epoch: 6, patience: 6}

# It learns from its own best drafts and from corrections of its worst, beside a sample of the first stage's sentences.
drafts:
  after: written
  kinds: [drafts]
  rehearsed: 1200
  training: {batch_size: 24, learning_rate: 0.0002, checks_per_epoch: 1}
