"""Reading a user's own files and data frames. ``own.read`` takes these steps in turn.

=============  ===========================================================================
``tables``     From a file to cells, with ``decoding`` and ``delimited`` for text.
``columns``    Finds the header, and what kind of thing each column holds.
``roles``      Decides which column of the ratings is which, by ``names`` and by contents.
``wide``       Turns a sheet with a column for each item into a row for each rating.
``items``      Joins the items to the ratings, and gathers their titles and text.
``ratings``    Leaves out rows that are no ratings, and merges those of a repeated pair.
``scales``     Decides what a like is, and notices a code for "not rated".
=============  ===========================================================================

``cells`` and ``times`` say what a single cell means. Where a table could mean two things, the
reading stops with an ``options.question``, which names the option for each answer.
"""
