"""The options for reading, as the command line offers them."""

from typing import Any

READING: dict[str, dict[str, Any]] = {
    "items": {"metavar": "FILE", "help": "the items' titles and text"},
    "user_column": {"metavar": "COLUMN", "help": "a name, or a place counted from 1"},
    "item_column": {"metavar": "COLUMN", "help": "the ratings' column of items"},
    "rating_column": {"metavar": "COLUMN", "help": "none makes every row a like"},
    "time_column": {"metavar": "COLUMN", "help": "decides among a pair's ratings; none: the last"},
    "id_column": {"metavar": "COLUMN", "help": "the items file's column of ids"},
    "title_column": {"metavar": "COLUMN", "help": "the items file's column of titles"},
    "text_columns": {
        "metavar": "A,B",
        "type": lambda text: text.split(","),
        "help": "the items file's columns that give attributes",
    },
    "like_from": {"metavar": "X", "type": float, "help": "the lowest rating that is a like"},
    "encoding": {"metavar": "NAME", "help": "of the text files, such as cp1252 or gbk"},
    "separator": {"metavar": "SEP", "help": "of the text files: one character, tab or ::"},
}
