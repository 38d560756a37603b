"""A slider that runs Python, for JupyterLab. Without a kernel, its table of results is shown."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets
import pandas as pd

from duple_lite.errors import InputError, TrainingError


class Slider(ipywidgets.VBox):
    """Calls ``measure`` once for each value chosen, and adds what it returns to a table.

    The values in ``first`` are measured at once, and the slider starts on the last of them.
    """

    def __init__(
        self,
        name: str,
        values: Sequence[float],
        measure: Callable[[float], Mapping[str, object]],
        first: Sequence[float],
    ) -> None:
        if not len(first) or not set(first) <= set(values):
            raise InputError(f"first needs one or more of the slider's values: {list(values)}.")
        self.name, self.measure = name, measure
        self.rows = {value: measure(value) for value in first}
        self.control = ipywidgets.SelectionSlider(
            options=list(values), value=first[-1], description=name, continuous_update=False
        )
        self.status, self.view = ipywidgets.Label(), ipywidgets.HTML(self._table_html())
        self.control.observe(self._moved, "value")
        super().__init__([ipywidgets.HBox([self.control, self.status]), self.view])

    @property
    def table(self) -> pd.DataFrame:
        """A row for each value measured so far."""
        return pd.DataFrame.from_dict(self.rows, "index").sort_index().rename_axis(self.name)

    def _moved(self, change: Mapping[str, Any]) -> None:
        value, outcome = change["new"], ""
        self.status.value = "Working…"
        try:
            if value not in self.rows:
                self.rows[value] = self.measure(value)
        except (InputError, TrainingError) as error:  # JupyterLab would hide it in its log
            outcome = str(error)
        finally:
            self.status.value, self.view.value = outcome, self._table_html()

    def _table_html(self) -> str:
        table = self.table.rename(index="{:g}".format).reset_index()
        html = table.to_html(index=False, border=0, float_format="{:.3f}".format, justify="right")
        return f'<div class="jp-RenderedHTMLCommon tex2jax_ignore mathjax_ignore">{html}</div>'

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """ipywidgets 8 calls this. Version 7, which Colab has, shows the live slider alone."""
        note = f"In JupyterLab, a slider here adds a row for each {self.name} that you choose."
        still = f"{self._table_html()}<p><em>{escape(note)}</em></p>"
        return super()._repr_mimebundle_(**options) | {"text/html": still, "text/plain": note}
