"""The speed tricks, behind plain calls. The models read the same without opening this folder."""
