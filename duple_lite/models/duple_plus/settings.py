"""The terms of ``duple-plus``'s score, and its settings."""

from dataclasses import dataclass

from duple_lite.settings import HORIZONS, Settings, choice, number

TERMS = {"general": 1.0, "specific": 0.5, "covariance": 0.3, "fans": 0.3}
"""The terms of a score, each with the weight that it has until one is learned."""
TIME_TERMS = {"recent general": 0.5, "recent specific": 0.3, "follows": 1.0, "trend": 0.5}
"""The terms that join them where the likes have times. The last is the same for every user."""


@dataclass(frozen=True)
class PlusSettings(Settings):
    """The settings of ``duple-plus``. The first four switch the terms of its score."""

    general: bool = choice(True, False)
    """The mean of the liked items, in the space of who likes what."""
    specific: bool = choice(True, False)
    """Their mean in the space of attributes."""
    covariance: bool = choice(True, False)
    """Their spread in the space of attributes, which favours an item close to any one of them."""
    fans: bool = choice(True, False)
    """The specific mean again, against the attributes that an item's fans like."""
    general_rank: int = number(512)
    """How many directions of the shared covariance are found. With 0 it is the identity."""
    specific_rank: int = number(128)
    """The same, in the space of attributes."""
    general_ridge: float = number(0.7, low=0.001)
    """The ridge of the general space is this times the square root of the number of likes."""
    specific_ridge: float = number(5.0, low=0.001)
    """The ridge of the space of attributes."""
    phrases: bool = choice(True, False)
    """Keep phrases whole. Only this needs gensim, and only to learn."""
    holdout: int = number(2000)
    """How many training likes are hidden to learn the terms' weights. With 0 they stay fixed."""
    by_popularity: bool = choice(True, False)
    """Let a term's weight depend on how many likes the scored item has."""
    predicted_fans: bool = choice(True, False)
    """Give a new item a general term, from the fans of the items that share its attributes."""
    chance_words: bool = choice(False, True)
    """Keep even the words that two titles share by chance, such as "hill"."""
    horizon: str = choice("auto", *HORIZONS)
    """Which likes of a known user to predict, where the likes have times.

    ``later`` is what they will like when they come back, and ``next`` is the very next like of the
    same visit. ``any`` is a like from any time, and ignores the times. ``auto`` is ``later``,
    except in a test, where it is whichever of the three the split hides.
    """
    drift: bool = choice(True, False)
    """The two means again, with more weight on the user's recent likes."""
    follows: bool = choice(True, False)
    """What other users liked soon after this user's recent likes."""
    trend: bool = choice(True, False)
    """What everyone has liked lately, as a term and as a factor in the other terms' weights."""

    @property
    def switches(self) -> list[bool]:
        """Whether each of ``TERMS``, and then each of ``TIME_TERMS``, is on."""
        drifting = [self.drift and self.general, self.drift and self.specific]
        return [*(getattr(self, term) for term in TERMS), *drifting, self.follows, self.trend]
