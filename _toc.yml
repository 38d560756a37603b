format: jb-book
root: book/index
parts:
  - caption: Foundations
    numbered: 1
    chapters:
      - file: notebooks/01_data
      - file: notebooks/02_measuring
      - file: notebooks/03_bpr
  - caption: DUPLE
    numbered: 1
    chapters:
      - file: notebooks/04_general_preference
      - file: notebooks/05_specific_preference
      - file: notebooks/06_training
      - file: notebooks/07_explanations
  - caption: RECF
    numbered: 1
    chapters:
      - file: notebooks/08_descriptions
      - file: notebooks/09_hybrid_model
      - file: notebooks/10_learning_recf
  - caption: Reproduction
    numbered: 1
    chapters:
      - file: notebooks/11_baselines
      - file: notebooks/12_duple_results
      - file: notebooks/13_recf_results
      - file: notebooks/14_why_numbers_differ
      - file: notebooks/15_verdicts
  - caption: Beyond the papers
    numbered: 1
    chapters:
      - file: notebooks/16_duple_plus
      - file: notebooks/17_own_data
      - file: notebooks/18_speed
      - file: notebooks/19_playground
      - file: notebooks/20_future
  - caption: Reference
    chapters:
      - file: book/paper_index
      - file: book/notation
      - file: book/glossary
      - file: book/departures
      - file: book/protocol
      - file: book/datasets
      - file: book/own_data
      - file: book/comparing
      - file: book/library
      - file: book/cli
      - file: book/teaching
      - file: book/bibliography
