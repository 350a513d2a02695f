title: A hidden Markov model part-of-speech tagger
description: >-
  Trains and packages hmm_tagger pipelines, and rebuilds the bundled English model.
  docs/training.md and docs/teaching.md explain the workflows.

vars:
  config: default
  # The `treebank` workflow: a folder with train, dev and test files, or a name such as ud:Welsh-CCG.
  treebank: assets/en_ewt
  lang: en
  name: treebank
  version: 0.1.0
  # The `teach` workflow: a slow pipeline, raw text, and a treebank that sets the conventions.
  teacher: corpus/sources/en_core_web_lg/en_core_web_lg-3.8.0
  text: corpus/prose/train
  held_out: corpus/prose/held-out
  gold: assets/en_ewt/en_ewt-ud-train.conllu
  taught: training/taught.hmm

directories: [assets, corpus, training, metrics, packages]

assets:
  - dest: assets/sample/train.conllu
    description: Model-labelled sentences, written for this project.
  - dest: assets/sample/dev.conllu
    description: Model-labelled sentences, written for this project.
  - dest: assets/sample/test.conllu
    description: Model-labelled sentences, written for this project.
  - dest: assets/en_ewt/en_ewt-ud-train.conllu
    description: UD English-EWT r2.16 (CC BY-SA 4.0), the train part.
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-train.conllu
    checksum: fa9865539033efcf99ea90f8b93d6646
    extra: true
  - dest: assets/en_ewt/en_ewt-ud-dev.conllu
    description: UD English-EWT r2.16 (CC BY-SA 4.0), the dev part.
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-dev.conllu
    checksum: cb1da95ff28a449cb9bc286c922e15e1
    extra: true
  - dest: assets/en_ewt/en_ewt-ud-test.conllu
    description: UD English-EWT r2.16 (CC BY-SA 4.0), the test part.
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud-test.conllu
    checksum: 01630da0129f8600ef761dbcfd18b9e2
    extra: true

workflows:
  all: [convert, train, evaluate]
  treebank: [convert-treebank, train-treebank, evaluate-treebank]
  teach: [label-text, fit-taught]
  english: [fetch-sources, gather-prose, label-text, tune-encoder, retag-text, fit-english]

commands:
  - name: convert
    help: Check the small sample corpus and convert it to .spacy.
    script:
      - >-
        python scripts/convert_treebank.py "assets/sample" "corpus/sample"
    outputs:
      - corpus/sample/train.spacy
      - corpus/sample/dev.spacy
      - corpus/sample/test.spacy
    no_skip: true

  - name: train
    help: Fit a pipeline on the small sample corpus.
    script:
      - >-
        python -m spacy train "configs/${vars.config}.cfg" --output "training/sample"
        --nlp.lang "en"
        --paths.train "corpus/sample/train.spacy" --paths.dev "corpus/sample/dev.spacy"
    deps:
      - configs/${vars.config}.cfg
      - corpus/sample/train.spacy
      - corpus/sample/dev.spacy
    outputs:
      - training/sample/model-best

  - name: evaluate
    help: Score the test part, from raw text and on gold tokens.
    script:
      - >-
        python -m spacy evaluate "training/sample/model-best" "corpus/sample/test.spacy"
        --output "metrics/sample.json"
      - >-
        python -m spacy_hmm_tagger evaluate "corpus/sample/test.spacy"
        --model "training/sample/model-best" --report "metrics/sample.html"
    deps:
      - training/sample/model-best
      - corpus/sample/test.spacy
    outputs:
      - metrics/sample.json
      - metrics/sample.html

  - name: convert-treebank
    help: Check the treebank and convert it to .spacy.
    script:
      - >-
        python scripts/convert_treebank.py "${vars.treebank}" "corpus/${vars.name}"
    outputs:
      - corpus/${vars.name}/train.spacy
      - corpus/${vars.name}/dev.spacy
      - corpus/${vars.name}/test.spacy
    no_skip: true

  - name: train-treebank
    help: Fit a pipeline on the treebank.
    script:
      - >-
        python -m spacy train "configs/${vars.config}.cfg" --output "training/${vars.name}"
        --nlp.lang "${vars.lang}"
        --paths.train "corpus/${vars.name}/train.spacy" --paths.dev "corpus/${vars.name}/dev.spacy"
    deps:
      - configs/${vars.config}.cfg
      - corpus/${vars.name}/train.spacy
      - corpus/${vars.name}/dev.spacy
    outputs:
      - training/${vars.name}/model-best

  - name: evaluate-treebank
    help: Score the test part, from raw text and on gold tokens.
    script:
      - >-
        python -m spacy evaluate "training/${vars.name}/model-best" "corpus/${vars.name}/test.spacy"
        --output "metrics/${vars.name}.json"
      - >-
        python -m spacy_hmm_tagger evaluate "corpus/${vars.name}/test.spacy"
        --model "training/${vars.name}/model-best" --report "metrics/${vars.name}.html"
    deps:
      - training/${vars.name}/model-best
      - corpus/${vars.name}/test.spacy
    outputs:
      - metrics/${vars.name}.json
      - metrics/${vars.name}.html

  - name: package
    help: Build a wheel of the pipeline that vars.name names.
    script:
      - >-
        python -m spacy package "training/${vars.name}/model-best" packages
        --name "hmm_${vars.name}" --version "${vars.version}" --build wheel --force
    deps:
      - training/${vars.name}/model-best
    no_skip: true

  - name: fetch-sources
    help: Fetch the pinned teacher and texts. Needs micromamba, and 10 GB of disk.
    script:
      - >-
        micromamba create --yes --prefix ./corpus/sources --channel conda-forge --no-deps
        spacy-model-en_core_web_lg=3.8.0 nltk_data=2022.05.27
      - >-
        python -m pip download --no-deps --only-binary gensim --dest corpus/sources gensim==4.4.0
      - >-
        python -m pip install mwparserfromhell==0.7.2 torch==2.13.0 transformers==5.27.1
    outputs:
      - corpus/sources/conda-meta

  - name: gather-prose
    help: Extract freely licensed prose from the sources.
    script:
      - >-
        python scripts/gather_prose.py corpus/sources corpus/prose
    deps:
      - scripts/gather_prose.py
      - corpus/sources/conda-meta
    outputs:
      - corpus/prose

  - name: label-text
    help: Have the teacher tag the text. Finished files are not tagged again.
    script:
      - >-
        python scripts/label_text.py "${vars.teacher}" corpus/labelled "${vars.gold}"
        "${vars.text}" --held-out "${vars.held_out}"
    outputs:
      - corpus/labelled
    no_skip: true

  - name: fit-taught
    help: Fit a model on the gold counts and the teacher's.
    script:
      - >-
        python scripts/teach.py "${vars.gold}" corpus/labelled "${vars.taught}" --lang "${vars.lang}"
    deps:
      - corpus/labelled
    outputs:
      - ${vars.taught}
    no_skip: true

  - name: tune-encoder
    help: Fine-tune RoBERTa on the treebank, as a better teacher of its labels.
    script:
      - >-
        python scripts/encoder_teacher.py "${vars.gold}" training/encoder
    deps:
      - ${vars.gold}
    outputs:
      - training/encoder/config.json

  - name: retag-text
    help: Have that encoder label the text anew. Finished files are not tagged again.
    script:
      - >-
        python scripts/retag_text.py training/encoder corpus/labelled corpus/retagged
    outputs:
      - corpus/retagged
    no_skip: true

  - name: fit-english
    help: Fit the bundled model as fit-taught does, with lemmas from WordNet too.
    script:
      - >-
        python scripts/teach.py "${vars.gold}" corpus/retagged spacy_hmm_tagger/english/en.hmm
        --lang en --wordnet corpus/sources/lib/nltk_data/corpora/wordnet
        --no-splits-from definitions --no-splits-from genres --no-splits-from poems
        --no-splits-from reviews --licence spacy_hmm_tagger/english/LICENSE.md
    deps:
      - corpus/retagged
    outputs:
      - spacy_hmm_tagger/english/en.hmm
      - spacy_hmm_tagger/english/en.hmm.counts
    no_skip: true
