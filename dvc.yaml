# The graph. Corpora come from `active` in params.yaml: adding one never means editing this file.
#
# `plan` always runs, in about a second. It checks params.yaml and writes a small file for each other stage,
# with that stage's settings and the hashes of its code. A stage reruns when its file changes.
# stages/run.py starts the script of the stage's name, or writes placeholders if params.yaml does not want the stage.
stages:
  plan:
    cmd: python stages/plan.py
    always_changed: true
    params:
      - params.yaml:
    outs:
      - data/.plan

  fetch:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/fetch.json
    deps:
      - data/.plan/${item.corpus}/fetch.json
    outs:
      # The raw files have all that was dropped or excluded, so `dvc push` leaves them here.
      - data/${item.corpus}/source: {push: false}
      - data/${item.corpus}/source.json

  fetch_glove:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/fetch_glove.json
    deps:
      - data/.plan/${item.corpus}/fetch_glove.json
    outs:
      - data/${item.corpus}/glove

  sentences:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/sentences.json
    deps:
      - data/.plan/${item.corpus}/sentences.json
      - data/${item.corpus}/source
    outs:
      - data/${item.corpus}/sentences

  split:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/split.json
    deps:
      - data/.plan/${item.corpus}/split.json
      - data/${item.corpus}/sentences
    outs:
      - data/${item.corpus}/splits

  vocabulary:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/vocabulary.json
    deps:
      - data/.plan/${item.corpus}/vocabulary.json
      - data/${item.corpus}/splits/train.parquet
      - data/${item.corpus}/glove
    outs:
      - data/${item.corpus}/vocabulary

  checks:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/checks.json
    deps:
      - data/.plan/${item.corpus}/checks.json
      - data/${item.corpus}/splits
      - data/${item.corpus}/vocabulary/vocabulary.parquet
    outs:
      - data/${item.corpus}/checks.json

  encode:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/encode.json
    deps:
      - data/.plan/${item.corpus}/encode.json
      - data/${item.corpus}/checks.json
      - data/${item.corpus}/sentences/counts.json
      - data/${item.corpus}/splits
      - data/${item.corpus}/vocabulary
    outs:
      - data/${item.corpus}/encoded
      - metrics/${item.corpus}/data.json: {cache: false}

  train_coupled:
    matrix:
      corpus: ${active}
      variant: &variants [sep, asyn, hidden, weighted, pos, pos_hidden, pos_weighted]
    cmd: python stages/run.py data/.plan/${item.corpus}/train_coupled.${item.variant}.json
    deps:
      - data/.plan/${item.corpus}/train_coupled.${item.variant}.json
      - data/${item.corpus}/encoded
      - data/${item.corpus}/vocabulary
    outs:
      - data/${item.corpus}/coupled/models/${item.variant}

  sample_coupled:
    matrix:
      corpus: ${active}
      variant: *variants
    cmd: python stages/run.py data/.plan/${item.corpus}/sample_coupled.${item.variant}.json
    deps:
      - data/.plan/${item.corpus}/sample_coupled.${item.variant}.json
      - data/${item.corpus}/encoded
      - data/${item.corpus}/vocabulary/vocabulary.parquet
      - data/${item.corpus}/coupled/models/${item.variant}
    outs:
      - data/${item.corpus}/coupled/samples/${item.variant}

  coupled_metrics:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/coupled_metrics.json
    deps:
      - data/.plan/${item.corpus}/coupled_metrics.json
      - data/${item.corpus}/encoded
      - data/${item.corpus}/vocabulary/vocabulary.parquet
      - data/${item.corpus}/coupled/models
      - data/${item.corpus}/coupled/samples
    outs:
      - data/${item.corpus}/coupled/examples.json
      - metrics/${item.corpus}/coupled.md: {cache: false}
      - metrics/${item.corpus}/coupled.json: {cache: false}
    metrics:
      - metrics/${item.corpus}/coupled_summary.json: {cache: false}
    plots:
      - metrics/${item.corpus}/coupled_curves.csv:
          {cache: false, template: stages/lines.vl.json, x: epoch, y: dev_loss, title: Coupled-RNN on dev}

  ratings:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/ratings.json
    deps:
      - data/.plan/${item.corpus}/ratings.json
      - data/${item.corpus}/vocabulary/vocabulary.parquet
      - data/${item.corpus}/coupled/samples/sep
      - data/${item.corpus}/coupled/samples/asyn
      - data/${item.corpus}/coupled/samples/pos_hidden
    outs:
      - data/${item.corpus}/ratings
      - metrics/${item.corpus}/ratings.md: {cache: false}
      - metrics/${item.corpus}/ratings.json: {cache: false}

  train_language:
    matrix:
      corpus: ${active}
      component: [lm, conditional_lm, candidates]
    cmd: python stages/run.py data/.plan/${item.corpus}/train_language.${item.component}.json
    deps:
      - data/.plan/${item.corpus}/train_language.${item.component}.json
      - data/${item.corpus}/encoded
      - data/${item.corpus}/vocabulary
    outs:
      - data/${item.corpus}/gibbs/models/${item.component}

  train_discriminators:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/train_discriminators.json
    deps:
      - data/.plan/${item.corpus}/train_discriminators.json
      - data/${item.corpus}/encoded
      - data/${item.corpus}/vocabulary
      - data/${item.corpus}/gibbs/models/candidates
    outs:
      - data/${item.corpus}/gibbs/models/discriminators

  sample_gibbs:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/sample_gibbs.json
    deps:
      - data/.plan/${item.corpus}/sample_gibbs.json
      - data/${item.corpus}/encoded
      - data/${item.corpus}/gibbs/models
    outs:
      - data/${item.corpus}/gibbs/samples.json

  gibbs_metrics:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/gibbs_metrics.json
    deps:
      - data/.plan/${item.corpus}/gibbs_metrics.json
      - data/${item.corpus}/encoded
      - data/${item.corpus}/vocabulary/vocabulary.parquet
      - data/${item.corpus}/gibbs/samples.json
    outs:
      - metrics/${item.corpus}/gibbs.md: {cache: false}
      - metrics/${item.corpus}/gibbs.json: {cache: false}
      - metrics/${item.corpus}/gibbs_components.json: {cache: false}
    metrics:
      - metrics/${item.corpus}/gibbs_summary.json: {cache: false}
    plots:
      - metrics/${item.corpus}/gibbs_valid_ratio.csv:
          {cache: false, template: stages/lines.vl.json, x: sweep, y: valid_ratio, title: Valid ratio by sweep}
      - metrics/${item.corpus}/gibbs_log_likelihood.csv:
          {cache: false, template: stages/lines.vl.json, x: log_likelihood_per_word, y: share, title: Sampled sentences}

  train_writer:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/train_writer.json
    deps:
      - data/.plan/${item.corpus}/train_writer.json
      - data/${item.corpus}/splits
      - data/${item.corpus}/encoded
      - data/${item.corpus}/vocabulary
      - data/${item.corpus}/gibbs/models/discriminators
    outs:
      - data/${item.corpus}/writer

  bundle:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/bundle.json
    deps:
      - data/.plan/${item.corpus}/bundle.json
      - data/${item.corpus}/source.json
      - data/${item.corpus}/glove
      - data/${item.corpus}/splits
      - data/${item.corpus}/checks.json
      - data/${item.corpus}/encoded
      - data/${item.corpus}/vocabulary/vocabulary.parquet
      - data/${item.corpus}/gibbs/models/lm
      - data/${item.corpus}/gibbs/models/candidates
      - data/${item.corpus}/gibbs/models/discriminators
      - data/${item.corpus}/writer
    outs:
      - data/${item.corpus}/generator

  data_set:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/data_set.json
    deps:
      - data/.plan/${item.corpus}/data_set.json
      - data/${item.corpus}/splits
      - data/${item.corpus}/vocabulary/vocabulary.parquet
      - data/${item.corpus}/encoded
      - data/${item.corpus}/generator
    outs:
      - data/${item.corpus}/data_set
    metrics:
      - metrics/${item.corpus}/data_set.json: {cache: false}

  generator_metrics:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/generator_metrics.json
    deps:
      - data/.plan/${item.corpus}/generator_metrics.json
      - data/${item.corpus}/splits
      - data/${item.corpus}/vocabulary/vocabulary.parquet
      - data/${item.corpus}/encoded
      - data/${item.corpus}/generator
    outs:
      - data/${item.corpus}/generated.json
      - metrics/${item.corpus}/generator.md: {cache: false}
      - metrics/${item.corpus}/generator.json: {cache: false}
    metrics:
      - metrics/${item.corpus}/summary.json: {cache: false}

  judge:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/judge.json
    deps:
      - data/.plan/${item.corpus}/judge.json
      - data/${item.corpus}/generated.json
    metrics:
      - metrics/${item.corpus}/judges.json: {cache: false}

  register:
    matrix:
      corpus: ${active}
    cmd: python stages/run.py data/.plan/${item.corpus}/register.json
    deps:
      - data/.plan/${item.corpus}/register.json
      - data/${item.corpus}/splits/dev.parquet
      - data/${item.corpus}/generated.json
      - data/${item.corpus}/generator
    outs:
      - data/${item.corpus}/registered.json
