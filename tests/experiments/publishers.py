"""Small generated files in the publishers' layouts, for ``reproduce`` to run on."""

import gzip

from duple_lite.experiments import performing


def forget_data():
    performing._load.cache_clear()
    performing.fingerprint.cache_clear()


def publish(folder, ratings, items):
    """Amazon's ratings CSV and nested categories, and MovieLens 10M's three files."""
    amazon, movielens = folder / "amazon-2014", folder / "ml-10M100K"
    amazon.mkdir(parents=True, exist_ok=True)
    movielens.mkdir(exist_ok=True)
    paths = [["Clothing, Shoes & Jewelry", who, "Hats"] for who in ("Men", "Women")]
    meta = [{"asin": i.item, "title": i.text, "categories": paths} for i in items.itertuples()]
    for category in ("Clothing_Shoes_and_Jewelry", "Cell_Phones_and_Accessories"):
        ratings.assign(time=1).to_csv(amazon / f"ratings_{category}.csv", header=False, index=False)
        lines = "".join(f"{product}\n" for product in meta)
        (amazon / f"meta_{category}.json.gz").write_bytes(gzip.compress(lines.encode()))
    tables = {
        "ratings": [f"{u[1:]}::{i[1:]}::{r}::1" for u, i, r in ratings.to_numpy()],
        "movies": [f"{i.item[1:]}::{i.text} (1999)::Drama" for i in items.itertuples()],
        "tags": ["1::1::slow burn::1", "1::2::slow burn::1"],
    }
    for name, lines in tables.items():
        (movielens / f"{name}.dat").write_text("\n".join(lines) + "\n")
    forget_data()
