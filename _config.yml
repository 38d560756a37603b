title: duple-lite
subtitle: Two recommender papers, DUPLE and RECF, worked through and run again # for the PDF
author: The duple-lite authors
copyright: The duple-lite authors. MIT licence
exclude_patterns: [_build, data, "**.ipynb_checkpoints"]

# `make address URL=https://github.com/OWNER/NAME` sets this, here and in the chapters. Until then
# the book has no Colab or Binder buttons.
repository:
  url: ""
  branch: main

execute:
  execute_notebooks: "off" # tools/build_book.py has run them with papermill.

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath] # Not linkify, which guesses at links.

bibtex_bibfiles: [book/references.bib]

sphinx:
  extra_extensions:
    - sphinx-mathjax-offline
    - sphinx.ext.autodoc
    - sphinx.ext.viewcode
    - tools.no_mail_links
  config:
    language: en
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [book.css, quiz.css]
    html_js_files: [book.js]
    myst_heading_anchors: 4
    nb_render_markdown_format: myst # Or a cell's Markdown output has no tables and no math.
    myst_url_schemes:
      http: null
      https: null
      # source:models/bpr#BPR leads to the highlighted source of anything that autodoc describes.
      source: "../_modules/duple_lite/{{path}}.html#{{fragment}}"
      slides: "../slides/{{path}}.html" # slides:03_bpr leads to that chapter's deck.
    bibtex_reference_style: author_year
    autodoc_member_order: bysource
    autodoc_typehints: description
    autodoc_typehints_description_target: documented
    mathjax3_config:
      # A centred equation needs room for its number on both sides, which a phone does not have.
      chtml: { displayAlign: left }
      tex:
        # An unknown macro is an error, which the browser tests see, rather than red text.
        packages: { "[-]": [noundefined] }
        # Sphinx wraps every equation that has a line break in `split`, where \tag is an error.
        environments: { split: ["", ""] }
