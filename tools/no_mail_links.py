"""A Sphinx extension that keeps "NDCG@10" as text.

reStructuredText, in which docstrings are read, takes any word with an @ in it for a mail address,
and has no setting to stop that. The book gives no mail address, so every such link is undone.
"""

from docutils import nodes
from sphinx.application import Sphinx


def setup(app: Sphinx) -> dict[str, bool]:
    """Sphinx calls this, because _config.yml names the module."""
    app.connect("doctree-read", _undo_mail_links)
    return {"parallel_read_safe": True}


def _undo_mail_links(app: Sphinx, page: nodes.document) -> None:
    for link in list(page.findall(nodes.reference)):
        if link.get("refuri", "").startswith("mailto:"):
            link.parent.replace(link, link.children)
