"""Which column of the ratings is which.

A name, or without a header a place, suggests a role, and the contents must bear it out. Where two
columns could have one role, or an unused one could change what a row means, the user is asked.
"""

from dataclasses import dataclass, field, replace

import pandas as pd

from duple_lite.data.reading import cells, names, wide
from duple_lite.data.reading.columns import Column, Layout, choices, first, labels, named
from duple_lite.data.reading.options import HEADER, NONE, Answer, Reading, question
from duple_lite.errors import InputError

ROLES = ("user", "item", "rating", "time", "event")
SHEETS: list[Answer] = [
    ("If the first row names the items, and each has a column", "item_column", HEADER),
    ("If the first row names the users, and each has a column", "user_column", HEADER),
]
Given = dict[str, Column | None]
"""The roles that options have settled. None says that no column has the role."""


@dataclass
class Roles:
    """The columns of a table of ratings, by what they hold."""

    user: Column
    item: Column
    rating: Column | None = None
    time: Column | None = None
    event: Column | None = None
    rivals: dict[str, list[Column]] = field(default_factory=dict)
    """For a role, the other columns that could have it, should a later step need to choose."""
    melted: list[Column] = field(default_factory=list)
    """In a wide sheet, the columns that ``rating`` was made of."""

    def is_of_pair(self, column: Column) -> bool:
        """False for a column that is about the item alone, as its mean rating is, or the user."""
        return not (column.follows(self.item) or column.follows(self.user))


def find_roles(layout: Layout, reading: Reading) -> Roles:
    """The users and items, and then the rating, the time and the event among what is left."""
    options = {role: getattr(reading, f"{role}_column") for role in ROLES}
    given = {role: layout.chosen(n) for role, n in options.items() if n not in (None, HEADER)}
    if len(taken := list(filter(None, given.values()))) > len(set(taken)):
        raise InputError(f"One column of {layout.table.name} is given two meanings.")

    def free(*used: Column | None) -> list[Column]:
        return [column for column in layout.columns if column not in (*taken, *used)]

    user, items = _usual_ids(layout, free(), given)
    item = first(items)
    if options["user"] == HEADER:
        return _sheet(item, free(item), given, reading, rows_are_users=False)
    if options["item"] == HEADER:
        return _sheet(user, free(user), given, reading, rows_are_users=True)
    down = None if (user and item) or given.get("rating") else user or item
    if down and wide.is_sheet(down, free(down)):
        return _sheet(down, free(down), given, reading, rows_are_users=down is user)

    if not user and "user" not in given:
        user = _last_ids(layout, "user", free(item), item)
    item = item or _last_ids(layout, "item", free(user), user)
    user = user or replace(item, name="one person", cells=pd.Series("me", item.cells.index))
    roles = Roles(user, item, given.get("rating"), given.get("time"), given.get("event"))
    if "item" not in given:
        _check_title(roles, free(user, item))
        roles.rivals["item"] = items[1:]
    if "rating" not in given:
        roles.rating = _rating(layout, roles, free(user, item), reading)
    rest = free(user, item, roles.rating)
    if "time" not in given and (found := _times(roles, rest)):
        roles.time, *roles.rivals["time"] = found
    events = _events(roles, rest, reading)
    if roles.rating and roles.rating.is_worded and roles.rating.varies and reading.unrated is None:
        events.insert(0, roles.rating)  # the user will say which words are likes
        roles.rating = None
    if "event" not in given and events:
        roles.event, *roles.rivals["event"] = events
    for role in (role for role in ROLES if role not in given and getattr(roles, role)):
        name = getattr(roles, role).name
        if name and len(twins := [column for column in free() if column.name == name]) > 1:
            doubt = f"{layout.table.name} has two columns {name!r}."
            raise question(doubt, *choices(f"{role}_column", twins))
    return roles


def _usual_ids(
    layout: Layout, free: list[Column], given: Given
) -> tuple[Column | None, list[Column]]:
    """The users' column and those of the items, by their names or else by their places."""
    ids = [column for column in free if column.could_be_ids]
    if not layout.has_header and not given.keys() & {"user", "item"}:
        ids = _in_order(layout, ids)
    user = given.get("user", first(named(ids, names.USERS) if layout.has_header else ids))
    ids = [column for column in ids if column is not user]
    items = named(ids, names.ITEMS) if layout.has_header else ids[:1]
    if name := first(named(ids, ["name"])):  # it may be a person's, and not an item's
        is_sheet = wide.is_sheet(name, [column for column in free if column is not name])
        if is_sheet or (user and name.follows(user)):
            user, items = user or name, [column for column in items if column is not name]
    return user, list(filter(None, [given.get("item")])) or items


def _in_order(layout: Layout, ids: list[Column]) -> list[Column]:
    """Without a header, a table should start with users and items. Ask if it does not look so."""
    down, *rest = layout.columns
    if wide.share_a_scale(rest) or wide.is_sheet(down, rest):
        answers: list[Answer] = []
        if rest[0].could_be_ids:
            if len({str(column.cells.iloc[0]) for column in rest}) == len(rest):
                answers += SHEETS
            answers.append(("If a row is one rating, of the item in column 2", "item_column", 2))
        raise question(
            f"{layout.table.name} looks like a sheet with a row for each user and a column for "
            f"each item: it has {len(layout.columns)} columns of numbers on one scale. Remove any "
            "column that holds neither ratings nor the users' ids, such as a count. Then add a "
            "first row that names the items, and use --item-column header.",
            *answers,
        )
    if len(ids) > 2 and ids[2].kind != "epochs" and not ids[2].looks_rated:
        if timed := first(c for c in ids[:2] if c.kind == "epochs" and c.distinct_share > 0.9):
            raise question(
                f"Cannot tell whether {timed.label} of {layout.table.name} holds times or ids.",
                ("If it holds times", "time_column", timed.place),
                ("If it holds ids", "item_column", ids[1].place),
            )
        if ids[0].distinct_share == 1 and any(column.looks_rated for column in rest[2:3]):
            return ids[1:]  # the first numbers the rows
    if len(ids) == 2 and ids[1].place > 2 and ids[1].looks_rated:
        doubt = (
            f"{layout.table.name} has no items in column 2, and {ids[1].label} looks like ratings."
        )
        raise question(doubt, ("If it holds the items", "item_column", ids[1].place))
    return ids


def _sheet(
    down: Column | None, free: list[Column], given: Given, reading: Reading, rows_are_users: bool
) -> Roles:
    """The roles in a wide sheet. The column ``down`` says whose each row is, if that is known."""
    time = given.get("time", first(c for c in free if c.kind in ("dates", "epochs")))
    heading, rating, down, time, melted = wide.melt(free, down, time)
    user, item = (down, heading) if rows_are_users else (heading, down)
    if rating.is_worded and reading.unrated is None:
        return Roles(user, item, None, time, given.get("event", rating), melted=melted)
    return Roles(user, item, given.get("rating", rating), time, melted=melted)


def _last_ids(layout: Layout, role: str, free: list[Column], other: Column | None) -> Column:
    """The one column that is left to hold the users or the items, beside the ``other`` of them."""
    found = [c for c in free if c.could_be_ids and c.topic in ("", "fact", "event")]
    found = [c for c in found if c.key not in names.TIMES and not (other and c.follows(other))]
    # In a table of some size, ids recur, while a review's own number or text does not.
    found = [c for c in found if c.varies and (c.distinct_share < 1 or len(c.cells) < 100)] or found
    called = [column for column in found if column.key.endswith(("id", "name"))]
    found = called + [c for c in found if c not in called and not (called and c.looks_rated)]
    # Any table has items, but one person's own list has no users, so a name must speak for those.
    if other and len(found) == 1 and (role == "item" or (called and found[0].distinct_share < 1)):
        return found[0]
    answers = choices(f"{role}_column", found)
    if len(free) > 1 and (not other or other.distinct_share > 0.8):
        answers += SHEETS
    if role == "user":
        answers.append(("If all the rows are one person's", "user_column", NONE))
    doubt = f"Cannot tell which column of {layout.table.name} ({layout.table.form})"
    advice = f"{layout.listing()} Name it with --{role}-column."
    raise question(f"{doubt} holds the {role}s. {advice}", *answers)


def _check_title(roles: Roles, free: list[Column]) -> None:
    """A title is a poor id: it may be a review's, and two items may share one."""
    user, item, rivals = roles.user, roles.item, []
    if item.key in ("title", "name"):
        ids = [c for c in free if c.key.endswith("id") and c.varies and c.distinct_share < 1]
        rivals = [column for column in ids if roles.is_of_pair(column) and not user.follows(column)]
    if item.key in names.TITLES and item.kind == "words":
        for detail in named(free, names.NAMESAKES):
            clashes = pd.Series(detail.factors[0]).groupby(item.factors[0]).nunique() > 1
            rivals += [item + detail] if 0 < clashes.mean() <= 0.5 else []
    if rivals:
        doubt = f"{item.label} alone may not tell the items of {item.table.name} apart."
        raise question(f"{doubt} What names an item?", *choices("item_column", [*rivals, item]))


def _rating(layout: Layout, roles: Roles, free: list[Column], reading: Reading) -> Column | None:
    """The column of ratings, if one alone could be it. None makes every row a like."""
    graded = [c for c in free if c.is_graded and c.topic not in ("fact", "life", "event")]
    if layout.has_header:
        likely = _named_as_ratings(roles, free)
    else:
        likely = [c for c in graded if c.looks_rated or not c.follows(roles.item)][:1]
    unknown = [c for c in graded if c.topic in ("", "summary") and c.varies and c not in likely]
    personal = list(filter(roles.is_of_pair, unknown))
    found = list(filter(roles.is_of_pair, likely))
    found = [c for c in found if names.words(c.name) & {"my", "your"}] or found
    if not found:
        found = likely + personal or [c for c in unknown if c.looks_rated and not c.topic]
    elif found[0].topic != "rating":  # a count or a vote may stand beside the real rating
        found += [c for c in personal if c.looks_rated and c.distinct_share <= 0.5]
    if not found:
        return None
    best = found[0]
    is_usual = best.key in names.USUAL.get(best.topic, ()) or not layout.has_header
    fits = best in likely or best.looks_rated or reading.like_from is not None
    is_plausible = fits and best.topic != "summary" and roles.is_of_pair(best)
    if len(found) == 1 and (is_usual or is_plausible):
        return best
    doubt = f"Cannot tell which column of {layout.table.name} holds the ratings, if any"
    every = ("If every row is a like", "rating_column", NONE)
    raise question(f"{doubt}: {labels(found)}.", *choices("rating_column", found), every)


def _named_as_ratings(roles: Roles, free: list[Column]) -> list[Column]:
    """The columns called ratings; failing those, votes; and failing those, counts."""
    ratings, votes, counts = (
        [column for column in free if column.topic == topic and column.is_graded]
        for topic in ("rating", "vote", "count")
    )
    # One that has the name, but holds something else, is taken so that its fault will be named.
    faulty = [c for c in free if c.topic == "rating" and c.kind in ("words", "empty") and c.is_few]
    faulty += named(free, names.USUAL["rating"] + names.USUAL["count"])
    faulty = [column for column in faulty if not column.is_graded and roles.is_of_pair(column)]
    return ratings or votes or faulty[:1] or named(counts, names.USUAL["count"]) or counts


def _times(roles: Roles, free: list[Column]) -> list[Column]:
    """The columns that may say when a row was rated. There is seldom more than one."""
    clock = first(column for column in named(free, names.TIMES) if column.kind == "clocks")
    usual = [column for column in named(free, names.TIMES) if column is not clock]
    dated = [c for c in free if c.kind in ("dates", "epochs") and c.topic != "life"]
    dated = [c for c in dated if c.key not in names.ITEMS and not c.key.endswith(("id", "no"))]
    found = [column for column in usual if column in dated][:1]
    found = found or usual[:1] + [column for column in dated if not column.follows(roles.item)]
    if not found and roles.rating and not roles.item.name:  # with no header, the next numbers
        found = [c for c in free if c.place == roles.rating.place + 1 and c.is_graded and c.varies]
    return [found[0] + clock] if clock and len(found) == 1 else found


def _events(roles: Roles, free: list[Column], reading: Reading) -> list[Column]:
    """The columns that may say what happened: by their name, or by words such as "purchase".

    Where no column gives a rating, any few short labels may.
    """
    is_bare = reading.events is not None or not (roles.rating or reading.rating_column)
    found = [c for c in free if c.topic == "event" and (c.is_graded or c.kind == "words")]
    found = [column for column in found if column.is_few or column.distinct_share < 0.5]
    for column in (c for c in free if c.kind == "words" and c.is_few and c not in found):
        said = [names.key(line) for line in column.sample if line]
        needed = len(said) / 2 if roles.rating and roles.rating.topic == "rating" else 1
        if sum(event in names.EVENTS for event in said) >= needed:
            found += [column] * (not column.follows(roles.item))
        elif is_bare and column.topic != "fact":
            is_short = all(len(line.split()) <= 4 for line in column.sample)
            found += [column] * (is_short and roles.is_of_pair(column))
    if reading.events is None:
        return [column for column in found if column.varies]
    wanted = set(cells.spelt(reading.events))
    return sorted(found, key=lambda column: wanted.isdisjoint(cells.spelt(column.sample)))
