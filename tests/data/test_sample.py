"""The sample files that the chapter on a reader's own data uses."""

import duple_lite as dl
from duple_lite.cli import main


def test_the_parts_are_the_whole_sample_in_each_users_order_of_time(tmp_path):
    assert main(["sample", str(tmp_path)]) == 0
    whole, films, train, valid, test = (
        tmp_path / f"{name}.csv" for name in ["ratings", "films", "train", "valid", "test"]
    )
    data, parts = dl.load(whole, films), dl.load(train, films, validation=valid, test=test)
    assert (len(data.users), len(data.items)) == (200, 600)
    assert parts.ratings.drop(columns="part").equals(data.ratings)
    in_order = parts.ratings.sort_values(["user", "time", "part"])
    assert in_order.groupby("user")["part"].is_monotonic_increasing.all()
    assert round((parts.ratings["part"] == 0).mean(), 1) == 0.8


def test_a_file_of_the_users_is_not_replaced(tmp_path, capsys):
    (tmp_path / "test.csv").write_text("mine")
    assert main(["sample", str(tmp_path)]) == 2
    assert "test.csv is there already" in capsys.readouterr().err
    assert {path.read_text() for path in tmp_path.iterdir()} == {"mine"}
