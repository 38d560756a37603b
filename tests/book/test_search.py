"""How a page is cut into passages. The browser tests search the whole book."""

from tools.passages import find_passages

PAGE = r"""<nav>Menu</nav><article class="bd-article">
<section id="one"><h1>One<a class="headerlink">#</a></h1><p>Opening.</p>
  <section id="two"><h2>Two</h2>
    <p>The mean <span class="math">\(\mu\)</span> is</p><div class="math">\[x\]</div>
    <div class="cell"><div class="cell_input"><pre>import torch</pre></div>
      <div class="cell_output"><pre>0.693</pre><p>A finding.</p></div></div>
    <dl><dt id="term">Epoch</dt><dd><p>A <a href="#one">pass</a>.</p></dd></dl>
    <dl><dt class="sig" id="lib.Training.patience"><span class="sig-name">patience</span>: int</dt>
      <dd>When to stop.</dd></dl>
  </section>
</section></article>"""


def test_each_passage_has_its_own_readable_words():
    passages = find_passages(PAGE)
    assert [(each.anchor, each.title, each.text) for each in passages] == [
        ("one", "One", "Opening."),
        ("two", "Two", "The mean μ is [equation] A finding."),
        ("term", "Epoch", "A pass."),
        ("lib.Training.patience", "Training.patience", "When to stop."),
    ]
    assert [each.links for each in passages] == [[], [], ["#one"], []]
