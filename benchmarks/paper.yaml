# The runs of docs/paper-scale.md, which has the commands. It takes the place of params.yaml.
format_version: 1
active: [books, yelp, yelp_seed1, yelp_seed2, yelp_glove, yelp_plain, yelp_adaptive, yelp_tuned]
machine: {threads: 1}  # two stages side by side do more than one with two threads

corpora:
  books:
    source: {path: corpora/fiction}
    sentences: {max_tokens: 50}
    split: {max_sentences: 1500000}
    vocabulary: {min_count: 11}
    coupled:
      model: &model {hidden_size: 300, head_words: 250, widest_band: 500}
      training: {epochs: 1, batch_size: 256, learning_rate: 0.004, checks_per_epoch: 5}
      evaluation: {scored_sentences: 20000, generated_sentences: 2000, example_words: [friends]}

  yelp: &yelp
    source: {path: corpora/yelp/restaurants.jsonl.xz}
    sentences: {max_tokens: 50}
    split: {max_sentences: 320000}
    vocabulary: {min_count: 11}
    coupled: &coupled
      model: *model
      training: &training {epochs: 1, batch_size: 256, learning_rate: 0.006, checks_per_epoch: 5}
      evaluation: {scored_sentences: 20000, generated_sentences: 10000, example_words: [food]}

  yelp_seed1:
    <<: *yelp
    coupled: {<<: *coupled, training: {<<: *training, seed: 1}}

  yelp_seed2:
    <<: *yelp
    coupled: {<<: *coupled, training: {<<: *training, seed: 2}}

  yelp_glove:
    <<: *yelp
    vocabulary:
      min_count: 11
      glove: {path: corpora/glove/glove.6B.50d.top100k.txt.xz}

  # The rest show what the fast settings cost. First, the paper's full softmax and batch size.
  yelp_plain:
    <<: *yelp
    coupled: &plain
      model: {hidden_size: 300, output: full}
      training: {<<: *training, batch_size: 32, learning_rate: 0.0015}
      evaluation: {scored_sentences: 20000, generated_sentences: 2000, example_words: [food]}

  yelp_adaptive:
    <<: *yelp
    coupled: {<<: *plain, model: *model}

  yelp_tuned:
    <<: *yelp
    coupled: {<<: *plain, model: *model, training: {<<: *training, learning_rate: 0.003, embedding_rate_factor: 4}}
