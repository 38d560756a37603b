"""The names that columns usually go by. A list has its likeliest first, as ``key`` spells them."""

import re
import unicodedata


def _list(words: str, endings: tuple[str, ...] = ("",)) -> list[str]:
    return [word + ending for ending in endings for word in words.split()]


_PEOPLE = "user customer reviewer member reader visitor student person"
_THINGS = "item movie film book product song track game anime business recipe article course"
USERS = _list(_PEOPLE, ("id", "", "name")) + _list(
    "uid 用户 respondent email emailaddress yourname"
)
TITLES = ["title", "name", *_list(_THINGS, ("title", "name", "")), "primarytitle", "标题"]
ITEMS = _list(_THINGS, ("id", "", "name")) + _list("iid asin parentasin isbn sku 物品") + TITLES
ITEMS += _list("artistid artist artistname stockcode const tconst appid videoid jokeid")
TIMES = _list("timestamp time date datetime ts unixreviewtime ratedat createdat updatedat")
TIMES += _list("ratingdate daterated 时间")
TAGS = _list("tags tag 标签")
LISTS = _list("genres genre categories category keywords attributes features class 类型")
PROSE = _list("description overview summary synopsis plot abstract author authors bookauthor")
PROSE += _list("artist director brand 简介")
NAMESAKES = _list("year releaseyear artist artistname author")
"""What tells apart two items with one title."""
TOTALS = _list("total totals grandtotal sum average")
KEEN_EVENTS = _list("purchase purchased buy bought transaction order sale like play listen")
EVENTS = KEEN_EVENTS + _list("view viewed pv click clicked impression cart addtocart wishlist")
EVENTS += _list("removefromcart skip skipped return returned refund refunded cancelled")

USUAL = {
    "rating": _list("rating ratings score stars star rate overall grade 评分")
    + _list("user book star", ("rating",)),
    "vote": _list("vote liked like thumbs thumb label value recommended isrecommended votedup"),
    "count": _list("plays playcount playcounts count counts listens listencount clicks views")
    + _list("purchases quantity qty hours playtime weight"),
    "fact": USERS + ITEMS + TIMES + LISTS + PROSE,
}
"""The topic of a whole name. A fact, such as a price, says nothing of how much a user liked."""
WORDS = {
    "rating": _list("rating ratings score stars"),
    "count": USUAL["count"] + _list("times played visits units amount minutes seconds duration"),
    "summary": _list("avg average mean total num number n rank position"),
    "event": _list("event action behavior behaviour interaction activity"),
    "life": _list("release released published publication birth signup joined"),
    "fact": _list("index row no price cost discount year month day weekday hour age zip lat lon")
    + _list("latitude longitude invoice order session country city region gender"),
}
"""The topic of any other name, by a word in it. A date in an item's life is not a rating's."""


def key(name: object) -> str:
    """A name without its case, spaces and punctuation, or a suffix such as ``(1-5)``."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"\(.*\)|:(token|float)(_seq)?$|[\W_]", "", plain)


def words(name: str) -> set[str]:
    """A name's words in lower case: ``myRating`` and ``My rating`` have the same two."""
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name).casefold()))


def topic(name: str) -> str:
    """What a column with this name is about: a key of ``USUAL`` or ``WORDS``, or ``""``."""
    whole = [about for about, usual in USUAL.items() if key(name) in usual]
    if whole or key(name).endswith("id"):
        return [*whole, "fact"][0]
    found = [about for about, usual in WORDS.items() if words(name).intersection(usual)]
    if "rating" in found and ("summary" in found or "count" in words(name)):
        return "summary"  # an average of ratings, or their number
    return [*found, ""][0]
