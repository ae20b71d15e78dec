# wordpin wrote these stages for params.yaml. After you change which stages it wants, run `wordpin upgrade`.
# That keeps the stages and the dependencies that you add here.
#
# `plan` writes each stage's effective settings and a fingerprint of its code, so a comment reruns nothing.
stages:
  plan:
    cmd: python stages/plan.py
    params:
      - params.yaml: null
    deps:
      - stages
      - removals
      - ratings
      - src/wordpin
    outs:
      - data/.plan:
          persist: true
  fetch:
    foreach: [movies]
    do:
      cmd: python stages/fetch.py ${item}
      params:
        - corpora.${item}.source
      deps:
        - data/.plan/${item}/fetch.json
      outs:
        - data/${item}/source: {push: false}
        - data/${item}/source.json
  sentences:
    foreach: [movies]
    do:
      cmd: python stages/sentences.py ${item}
      params:
        - corpora.${item}.source.files
        - corpora.${item}.read
        - corpora.${item}.sentences
        - corpora.${item}.exclude
      deps:
        - data/.plan/${item}/sentences.json
        - data/${item}/source
      outs:
        - data/${item}/sentences
  split:
    foreach: [movies]
    do:
      cmd: python stages/split.py ${item}
      params:
        - corpora.${item}.split
      deps:
        - data/.plan/${item}/split.json
        - data/${item}/sentences
      outs:
        - data/${item}/splits
  vocabulary:
    foreach: [movies]
    do:
      cmd: python stages/vocabulary.py ${item}
      params:
        - corpora.${item}.vocabulary
      deps:
        - data/.plan/${item}/vocabulary.json
        - data/${item}/splits/train.parquet
      outs:
        - data/${item}/vocabulary
  checks:
    foreach: [movies]
    do:
      cmd: python stages/checks.py ${item}
      params:
        - corpora.${item}.sentences
        - corpora.${item}.split
        - corpora.${item}.read.labels
        - corpora.${item}.read.personal
      deps:
        - data/.plan/${item}/checks.json
        - data/${item}/splits
        - data/${item}/vocabulary/vocabulary.parquet
      outs:
        - data/${item}/checks.json
  encode:
    foreach: [movies]
    do:
      cmd: python stages/encode.py ${item}
      deps:
        - data/.plan/${item}/encode.json
        - data/${item}/checks.json
        - data/${item}/sentences/counts.json
        - data/${item}/splits
        - data/${item}/vocabulary
      outs:
        - data/${item}/encoded
        - metrics/${item}/data.json: {cache: false}
  train_writer:
    foreach: [movies]
    do:
      cmd: python stages/train_writer.py ${item}
      params:
        - device
        - corpora.${item}.generator.writer
        - critic
        - corpora.${item}.generator.base
        - corpora.${item}.generator.pretrained.warm_start
      deps:
        - data/.plan/${item}/train_writer.json
        - data/${item}/splits
        - data/${item}/encoded
        - data/${item}/vocabulary
      outs:
        - data/${item}/writer
  bundle:
    foreach: [movies]
    do:
      cmd: python stages/bundle.py ${item}
      params:
        - corpora.${item}.source
        - corpora.${item}.exclude
        - corpora.${item}.read
        - corpora.${item}.sentences
        - corpora.${item}.split
        - corpora.${item}.vocabulary
        - corpora.${item}.generator.writer
        - corpora.${item}.generator.base
        - corpora.${item}.generator.pretrained
      deps:
        - data/.plan/${item}/bundle.json
        - data/${item}/source.json
        - data/${item}/checks.json
        - data/${item}/splits
        - data/${item}/encoded
        - data/${item}/vocabulary/vocabulary.parquet
        - data/${item}/writer
      outs:
        - data/${item}/generator
  generator_metrics:
    foreach: [movies]
    do:
      cmd: python stages/generator_metrics.py ${item}
      params:
        - device
        - critic
        - corpora.${item}.generator.evaluation
      deps:
        - data/.plan/${item}/generator_metrics.json
        - data/${item}/splits
        - data/${item}/encoded
        - data/${item}/vocabulary/vocabulary.parquet
        - data/${item}/generator
      outs:
        - data/${item}/generated.json
        - metrics/${item}/generator.md: {cache: false}
        - metrics/${item}/generator.json: {cache: false}
        - metrics/${item}/labels.json: {cache: false}
      metrics:
        - metrics/${item}/summary.json: {cache: false}
  register:
    foreach: [movies]
    do:
      cmd: python stages/register.py ${item}
      deps:
        - data/.plan/${item}/register.json
        - data/${item}/splits/dev.parquet
        - data/${item}/generated.json
        - data/${item}/generator
      outs:
        - data/${item}/registered.json: {persist: true}
  train_language:
    foreach:
      movies-lm: {corpus: movies, model: lm}
      movies-conditional_lm: {corpus: movies, model: conditional_lm}
      movies-candidates: {corpus: movies, model: candidates}
    do:
      cmd: python stages/train_language.py ${item.corpus} ${item.model}
      params:
        - device
        - corpora.${item.corpus}.gibbs.model
        - corpora.${item.corpus}.gibbs.training
      deps:
        - data/.plan/${item.corpus}/train_language.${item.model}.json
        - data/${item.corpus}/encoded
        - data/${item.corpus}/vocabulary
      outs:
        - data/${item.corpus}/gibbs/models/${item.model}
  train_discriminators:
    foreach: [movies]
    do:
      cmd: python stages/train_discriminators.py ${item}
      params:
        - device
        - corpora.${item}.gibbs.discriminators
      deps:
        - data/.plan/${item}/train_discriminators.json
        - data/${item}/encoded
        - data/${item}/vocabulary
      outs:
        - data/${item}/gibbs/models/discriminators
  train_coupled:
    foreach:
      movies-sep: {corpus: movies, model: sep}
      movies-asyn: {corpus: movies, model: asyn}
      movies-hidden: {corpus: movies, model: hidden}
      movies-weighted: {corpus: movies, model: weighted}
      movies-pos: {corpus: movies, model: pos}
      movies-pos_hidden: {corpus: movies, model: pos_hidden}
      movies-pos_weighted: {corpus: movies, model: pos_weighted}
    do:
      cmd: python stages/train_coupled.py ${item.corpus} ${item.model}
      params:
        - device
        - corpora.${item.corpus}.sentences.max_tokens
        - corpora.${item.corpus}.coupled.model
        - corpora.${item.corpus}.coupled.training
        - corpora.${item.corpus}.coupled.variants.${item.model}
      deps:
        - data/.plan/${item.corpus}/train_coupled.${item.model}.json
        - data/${item.corpus}/encoded
        - data/${item.corpus}/vocabulary
      outs:
        - data/${item.corpus}/coupled/models/${item.model}
  sample_coupled:
    foreach:
      movies-sep: {corpus: movies, model: sep}
      movies-asyn: {corpus: movies, model: asyn}
      movies-hidden: {corpus: movies, model: hidden}
      movies-weighted: {corpus: movies, model: weighted}
      movies-pos: {corpus: movies, model: pos}
      movies-pos_hidden: {corpus: movies, model: pos_hidden}
      movies-pos_weighted: {corpus: movies, model: pos_weighted}
    do:
      cmd: python stages/sample_coupled.py ${item.corpus} ${item.model}
      params:
        - device
        - corpora.${item.corpus}.coupled.evaluation
      deps:
        - data/.plan/${item.corpus}/sample_coupled.${item.model}.json
        - data/${item.corpus}/encoded
        - data/${item.corpus}/vocabulary/vocabulary.parquet
        - data/${item.corpus}/coupled/models/${item.model}
      outs:
        - data/${item.corpus}/coupled/samples/${item.model}
  coupled_metrics:
    foreach: [movies]
    do:
      cmd: python stages/coupled_metrics.py ${item}
      params:
        - corpora.${item}.sentences.max_tokens
      deps:
        - data/.plan/${item}/coupled_metrics.json
        - data/${item}/encoded
        - data/${item}/vocabulary/vocabulary.parquet
        - data/${item}/coupled/models
        - data/${item}/coupled/samples
      outs:
        - data/${item}/coupled/examples.json
        - metrics/${item}/coupled.md: {cache: false}
        - metrics/${item}/coupled.json: {cache: false}
        - metrics/${item}/coupled_curves.csv: {cache: false}
      metrics:
        - metrics/${item}/coupled_summary.json: {cache: false}
  ratings:
    foreach: [movies]
    do:
      cmd: python stages/ratings.py ${item}
      deps:
        - data/.plan/${item}/ratings.json
        - data/${item}/vocabulary/vocabulary.parquet
        - data/${item}/coupled/samples/sep
        - data/${item}/coupled/samples/asyn
        - data/${item}/coupled/samples/pos_hidden
      outs:
        - data/${item}/ratings
        - metrics/${item}/ratings.md: {cache: false}
        - metrics/${item}/ratings.json: {cache: false}
  sample_gibbs:
    foreach: [movies]
    do:
      cmd: python stages/sample_gibbs.py ${item}
      params:
        - device
        - corpora.${item}.sentences.max_tokens
        - corpora.${item}.gibbs.sampling
        - corpora.${item}.gibbs.evaluation
      deps:
        - data/.plan/${item}/sample_gibbs.json
        - data/${item}/encoded
        - data/${item}/gibbs/models
      outs:
        - data/${item}/gibbs/samples.json
  gibbs_metrics:
    foreach: [movies]
    do:
      cmd: python stages/gibbs_metrics.py ${item}
      deps:
        - data/.plan/${item}/gibbs_metrics.json
        - data/${item}/encoded
        - data/${item}/vocabulary/vocabulary.parquet
        - data/${item}/gibbs/samples.json
      outs:
        - metrics/${item}/gibbs.md: {cache: false}
        - metrics/${item}/gibbs.json: {cache: false}
        - metrics/${item}/gibbs_components.json: {cache: false}
        - metrics/${item}/gibbs_valid_ratio.csv: {cache: false}
        - metrics/${item}/gibbs_log_likelihood.csv: {cache: false}
      metrics:
        - metrics/${item}/gibbs_summary.json: {cache: false}
artifacts:
  movies-generator:
    path: data/movies/generator
    type: model
plots:
  - data/movies/writer/history.json:
      x: epoch
      y:
        - train_loss
        - dev_loss
      y_label: loss
      title: The writer of movies
  - metrics/movies/coupled_curves.csv:
      template: stages/lines.vl.json
      x: epoch
      y: dev_loss
      title: Coupled-RNN on dev
  - metrics/movies/gibbs_valid_ratio.csv:
      template: stages/lines.vl.json
      x: sweep
      y: valid_ratio
      title: Valid ratio by sweep
  - metrics/movies/gibbs_log_likelihood.csv:
      template: stages/lines.vl.json
      x: log_likelihood_per_word
      y: share
      title: Sampled sentences
