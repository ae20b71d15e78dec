# The runs of docs/papers/coupled-rnn.md, which has the command. It takes the place of params.yaml.
format_version: 1
active: [books, yelp]
machine: {threads: 1}  # two stages side by side do more than one with two threads

corpora:
  books:
    source: {path: corpora/fiction}
    sentences: {max_tokens: 50}
    split: {max_sentences: 1500000}
    vocabulary: {min_count: 11}
    coupled:
      model: &model {hidden_size: 300, head_words: 250, widest_band: 500}
      training: &training
        {epochs: 1, optimiser: muon, bfloat16: true, batch_size: 512, learning_rate: 0.002, embedding_rate_factor: 2}
      evaluation: &evaluation {scored_sentences: 20000, generated_sentences: 2000, example_words: [friends]}

  yelp:
    source: {path: corpora/yelp/restaurants.jsonl.xz}
    sentences: {max_tokens: 50}
    split: {max_sentences: 320000}
    vocabulary: {min_count: 11}
    coupled:
      model: *model
      training: {<<: *training, batch_size: 256}
      evaluation: {<<: *evaluation, example_words: [food]}
