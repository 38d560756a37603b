"""``duple-plus``: DUPLE with each user's Gaussians computed from the items that they like."""

from duple_lite.models.duple_plus.model import DuplePlus

__all__ = ["DuplePlus"]
