"""The tables and figures of the results chapters, each a function of the records."""
