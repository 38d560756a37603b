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
  myst_enable_extensions: [colon_fence, deflist, dollarmath, linkify]

bibtex_bibfiles: [book/references.bib]

sphinx:
  extra_extensions:
    - sphinx-mathjax-offline
    - sphinx.ext.autodoc
    - sphinx.ext.viewcode
  config:
    language: en
    html_static_path: [book/_static]
    html_css_files: [book.css]
    myst_heading_anchors: 4
    nb_render_markdown_format: myst # Or a cell's Markdown output has no tables and no math.
    myst_linkify_fuzzy_links: false # Or a file name such as README.md becomes a web address.
    myst_url_schemes:
      http: null
      https: null
      mailto: null
      # source:models/bpr#BPR leads to the highlighted source of anything that autodoc describes.
      source: "../_modules/duple_lite/{{path}}.html#{{fragment}}"
    bibtex_reference_style: author_year
    autodoc_member_order: bysource
    autodoc_typehints: description
    autodoc_typehints_description_target: documented
    mathjax3_config:
      tex:
        # An unknown macro is an error, which the browser tests see, rather than red text.
        packages: { "[-]": [noundefined] }
        # Sphinx wraps every equation that has a line break in `split`, where \tag is an error.
        environments: { split: ["", ""] }
