"""duple-plus against dense formulas, and its explanations against removing what they name."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import Ridge

import duple_lite as dl
from duple_lite.data.split import leave_one_out
from duple_lite.evaluation.ranking import measure
from duple_lite.models.base import build
from duple_lite.models.duple_plus import DuplePlus
from duple_lite.models.duple_plus.blend import learn_blend, smooth_ndcg
from duple_lite.models.duple_plus.settings import TERMS
from duple_lite.models.duple_plus.shares import NONE, Pairs, explain, strongest
from duple_lite.models.duple_plus.space import Space
from duple_lite.models.duple_plus.spread import Spread
from tests.planted import GENRES, frames, genre, liking, same_weights


def solved(likes, seed=0, **changes):
    settings = DuplePlus.defaults.change(phrases=False, horizon="any", **changes)
    network = build(DuplePlus, likes, settings, seed)
    network.solve(likes)
    return network


@pytest.fixture(scope="module")
def likes(data):
    """The planted likes, with a year in each text that is the same throughout a genre."""
    items = data.likes.items
    years = [f" ({1990 + GENRES.index(genre(item))})" for item in items.index]
    return replace(data.likes, items=items.assign(text=items["text"] + years))


@pytest.fixture(scope="module")
def network(likes):
    return solved(likes)


def assert_close(ours, expected):
    np.testing.assert_allclose(ours, expected, atol=2e-4 * np.abs(expected).max(), rtol=0)


def assert_proportional(ours, expected):
    ours = np.asarray(ours)
    assert_close(ours / np.linalg.norm(ours), expected / np.linalg.norm(expected))


def test_the_general_term_at_full_rank_is_ease(likes, network):
    X = likes.matrix.toarray().astype(float)
    P = np.linalg.inv(X.T @ X + 0.7 * np.sqrt(X.sum()) * np.eye(X.shape[1]))
    ease = X @ (np.eye(len(P)) - P / P.diagonal())
    assert_proportional(network.terms(likes.matrix)[0][0].T.numpy()[X == 0], ease[X == 0])


def test_the_specific_term_is_a_log_ratio_of_gaussians(likes, network):
    T = TfidfVectorizer(binary=True).fit_transform(likes.items["text"]).toarray()
    shared = T.T @ T + 5 * np.eye(T.shape[1])
    user = multivariate_normal(T[[0, 4, 9]].mean(0), shared)
    ratio = user.logpdf(T) - multivariate_normal(cov=shared).logpdf(T)
    ours = network.terms(network.history([0, 4, 9]))[0][1, :, 0]
    assert_proportional(ours - ours.mean(), ratio - ratio.mean())


def test_the_scores_follow_the_dense_formulas(likes, network):
    X = likes.matrix.toarray().astype(float)
    T = TfidfVectorizer(binary=True).fit_transform(likes.items["text"]).toarray()
    P = np.linalg.inv(X.T @ X + 0.7 * np.sqrt(X.sum()) * np.eye(X.shape[1]))
    means = X @ T @ np.linalg.inv(T.T @ T + 5 * np.eye(T.shape[1]))
    scatter = np.einsum("ui,ia,ib->uab", X, T, T)
    tastes = X @ T / np.sqrt(X.sum(1, keepdims=True))
    terms = [
        -X @ P / P.diagonal(),
        means @ T.T,
        np.einsum("ja,uab,jb->uj", T, scatter, T, optimize=True),
        means @ (tastes - tastes.mean(0)).T @ X,
    ]
    counts = X.sum(0).clip(min=1)
    n = counts / np.exp(np.log(counts)[X.nonzero()[1]].mean())
    expected = sum(
        np.exp(log_w) * n**b * term / np.sqrt((term**2 * (1 - X)).mean(1, keepdims=True))
        for term, (log_w, b) in zip(terms, network.blend.tolist(), strict=True)
    )
    ours = network.scores(torch.arange(len(X))).numpy()
    np.testing.assert_allclose(
        ours[X == 0], expected[X == 0], atol=2e-3 * expected.std(), rtol=0.01
    )


def test_a_low_rank_flattens_the_smaller_eigenvalues():
    random = np.random.default_rng(0)
    left, right = (np.linalg.qr(random.normal(size=(n, 12)))[0] for n in (40, 12))
    values = np.array([900, 400, 100, *[0.1] * 9])
    space = Space(sparse.csr_array(left * np.sqrt(values) @ right.T), rank=3)
    space.solve(2.0, random)
    precision = right / (values.clip(min=100) + 2) @ right.T
    assert_proportional(space.whiten(torch.eye(12)), precision)


def test_with_few_items_the_inverse_is_exact():
    Z = np.random.default_rng(0).normal(size=(5, 12))
    space = Space(sparse.csr_array(Z), rank=8)
    space.solve(2.0, None)
    precision = np.linalg.inv(Z.T @ Z + 2 * np.eye(12))
    assert_proportional(space.whiten(torch.eye(12)), precision)
    assert_close(space.unexplained, (1 - np.diag(Z @ precision @ Z.T)).clip(min=0.05))


@pytest.mark.parametrize("most_pairs", [0, 64])
def test_the_spread_is_the_sum_of_squared_cosines_for_long_and_short_texts(monkeypatch, most_pairs):
    monkeypatch.setattr("duple_lite.models.duple_plus.spread.MOST_PAIRS", most_pairs)
    T = sparse.random_array((30, 12), density=0.3, format="csr", dtype="f4", random_state=0)
    liked = sparse.random_array((4, 30), density=0.2, format="csr", dtype="f4", random_state=1)
    assert Spread(T).by_pairs == bool(most_pairs)
    assert_close(Spread(T)(liked), (T @ T.T).toarray() ** 2 @ liked.T)


def test_it_learns_a_blend_and_finds_the_planted_tastes(likes):
    split = leave_one_out(likes)
    learned, fixed = solved(split.train), solved(split.train, holdout=0)
    assert not torch.equal(learned.blend, fixed.blend)
    assert measure(learned, split.test)["auc"].mean() > 0.8


def test_the_blend_goes_to_the_term_that_knows_the_hidden_item():
    terms = torch.randn(2, 300, 30, generator=torch.Generator().manual_seed(0))
    terms[1, :, 0] += 2
    blend = learn_blend(terms, torch.zeros(1, 300, 30), torch.zeros(2, 2))
    assert blend[1, 0] > blend[0, 0] + 1


def test_smooth_ndcg_is_one_for_a_clear_winner_and_falls_with_the_rank():
    scores = torch.zeros(3, 100)
    scores[:, 0], scores[1, 1], scores[2, 1:30] = 1, 2, 2
    first, second, thirtieth = smooth_ndcg(scores).tolist()
    assert (first, second) == pytest.approx((1, 1 / np.log2(3)), abs=0.01)
    assert thirtieth < 0.05


def test_a_new_user_gets_the_genre_of_a_few_likes(likes, network):
    liked = [2, 6, 10]
    scores = network.score_histories(network.history(liked))[0]
    scores[liked] = -torch.inf
    assert set(likes.items.index[scores.topk(10).indices.numpy()].map(genre)) == {"horror"}


def test_without_predicted_fans_a_new_text_scores_as_an_item_without_likes_does(likes):
    matrix = sparse.csr_array(likes.matrix * (np.arange(len(likes.items)) >= 8), dtype=bool)
    matrix.eliminate_zeros()
    network = solved(replace(likes, matrix=matrix), predicted_fans=False)
    scores = network.score_texts(matrix, likes.items["text"][:8])
    assert_close(scores, network.score_histories(matrix)[:, :8].numpy())
    best = likes.items.index[scores.argmax(1).numpy()]
    assert list(best.map(genre)) == list(likes.users.map(genre))


def test_predicted_fans_add_a_ridge_regression_of_the_general_term_on_the_words(likes, network):
    X, texts = likes.matrix.toarray(), ["wry western", "horror 1991 unheard", ""]
    words = CountVectorizer(binary=True).fit(likes.items["text"])
    old, new = (words.transform(each).toarray() for each in (likes.items["text"], texts))
    fit = Ridge(40, fit_intercept=False).fit(old, network.terms(likes.matrix)[0][0].numpy())
    scale = np.sqrt((fit.predict(old).T ** 2 * (1 - 0.9999 * X)).mean(1, keepdims=True))
    log_w, b = network.blend[0].tolist()
    weight = np.exp(log_w - b * np.log(X.sum(0))[X.nonzero()[1]].mean())
    without = solved(likes, predicted_fans=False).score_texts(likes.matrix, texts)
    gain = network.score_texts(likes.matrix, texts) - without
    assert_close(gain, weight * fit.predict(new).T / scale)


@pytest.mark.parametrize("off", [None, *TERMS, "predicted_fans"])
def test_the_parts_add_up_to_the_score(likes, off):
    network = solved(likes, general_rank=20, specific_rank=6, **({off: False} if off else {}))
    liked, items, texts = [1, 5, 6, 13], [0, 9, 17, 159], ["wry musical unheard", ""]
    history = network.history(liked)
    scores = [*network.score_histories(history)[0, items], *network.score_texts(history, texts)[0]]
    explanations = explain(network, liked, network.targets()[items])
    explanations += explain(network, liked, network.targets(texts))
    assert_close([why.score for why in explanations], np.array(scores))
    for place, why in enumerate(explanations):
        of_text = why.liked[["specific", "covariance"]].to_numpy().sum()
        expected = of_text if place < len(items) else why.score
        assert why.attributes.sum() == pytest.approx(expected, abs=1e-4)
        assert off not in TERMS or not why.liked[off].any()


def recommendations(likes, network):
    """Some users' liked items, with their best new item and its explanation."""
    for user in range(0, len(likes.users), 4):
        liked = likes.matrix[[user]].indices
        scores = network.scores(torch.tensor([user]))[0]
        scores[liked] = -torch.inf
        item = int(scores.argmax())
        yield liked, item, explain(network, liked, network.targets()[[item]])[0]


def test_removing_the_liked_item_named_first_costs_more_than_removing_another(likes, network):
    for liked, item, why in recommendations(likes, network):
        rests = sparse.vstack([network.history(liked[liked != gone]) for gone in why.liked.index])
        without = network.score_histories(sparse.csr_array(rests))[:, item]
        assert without[0] < why.score
        assert without[0] < without[1:].median()
        assert np.corrcoef(why.liked.sum(axis=1), without)[0, 1] < -0.8


def test_removing_the_attribute_named_first_costs_the_most(likes, network):
    hits = []
    for liked, item, why in recommendations(likes, network):
        words = network.attributes.of(item)
        # An unknown word takes the place, so that the others do not grow to fill the length.
        texts = [" ".join(w if w != gone else "unheard" for w in words) for gone in why.reasons]
        hits.append(network.score_texts(network.history(liked), texts)[0].argmin() == 0)
    assert np.mean(hits) > 0.8


def test_removing_the_word_named_first_for_a_new_item_costs_the_most(likes, network):
    hits = []
    for liked, item, _ in recommendations(likes, network):
        words = network.attributes.of(item)
        (why,) = explain(network, liked, network.targets([" ".join(words)]))
        texts = [" ".join(w if w != gone else "unheard" for w in words) for gone in why.reasons]
        hits.append(network.score_texts(network.history(liked), texts)[0].argmin() == 0)
    assert np.mean(hits) > 0.8


def test_a_year_counts_but_is_never_a_reason(likes, network):
    for liked, item, why in recommendations(likes, network):
        assert why.attributes.filter(regex=r"^199\d$").item() > 0
        assert genre(likes.items.index[item]) in why.reasons
        for name, behind in why.reasons.items():
            assert name.isalpha()
            assert set(behind) == {i for i in liked if name in network.attributes.of(i)}


def test_many_pairs_in_small_batches_give_the_heads_of_their_explanations(
    likes, network, monkeypatch
):
    owners = np.arange(40).repeat(3)
    chosen, targets = np.random.default_rng(0).integers(160, size=120), network.targets()
    expected = []
    for user, item in zip(owners[::5], chosen[::5], strict=True):
        (why,) = explain(network, likes.matrix[[user]].indices, targets[[item]])
        totals = why.liked.sum(axis=1)
        lists = [
            totals.index[totals > max(0, totals.max() / 10)],
            network.attributes.names.get_indexer(list(why.reasons)),
            [behind[0] for behind in why.reasons.values()],
        ]
        expected.append([[*each, NONE, NONE][:2] for each in lists])
    for module in ("shares", "tastes"):
        monkeypatch.setattr(f"duple_lite.models.duple_plus.{module}._CELLS_AT_ONCE", 1)
    heads = strongest(network, Pairs(likes.matrix, owners, targets, chosen), 2)
    assert np.stack([heads.liked, heads.attributes, heads.behind], 1)[::5].tolist() == expected


def test_a_seed_gives_one_model(likes, network):
    assert same_weights(solved(likes), network)
    assert not same_weights(solved(likes, seed=1), network)


def test_the_weights_alone_restore_a_model_that_has_no_texts(likes, network):
    restored = build(DuplePlus, replace(likes, items=likes.items[["title"]]), network.settings)
    restored.load_state_dict(network.state_dict())
    assert torch.equal(*(model.scores(torch.arange(9)) for model in (restored, network)))
    first, second = (
        explain(model, [0, 4], model.targets(["wry western"]))[0] for model in (restored, network)
    )
    assert first.reasons == second.reasons != {}


def test_scoring_makes_every_tensor_on_the_models_device(likes):
    network = solved(likes, holdout=0).to("meta")
    assert network.score_histories(likes.matrix[:3]).is_meta
    assert network.score_texts(likes.matrix[:3], ["western"]).is_meta


@pytest.mark.parametrize(
    "people",
    [{"ann": "a", "bo": "b"}, {"ann": "ab", "bo": "ab"}, {"ann": "abcd", "bo": "bcde", "cy": "z"}],
)
def test_tiny_data_and_an_empty_history(people):
    likes = liking(people).likes
    network = solved(likes)
    assert network.scores(torch.arange(len(people))).isfinite().all()
    assert not network.score_histories(network.history([])).any()
    assert explain(network, [0], network.targets()[[1]])[0].reasons == {}


def test_data_without_text():
    likes = dl.load(frames()[0]).likes
    split = leave_one_out(likes)
    assert measure(solved(split.train), split.test)["auc"].mean() > 0.8


def test_a_model_with_no_terms_is_refused(likes):
    with pytest.raises(dl.InputError, match="at least one of its terms"):
        solved(likes, **dict.fromkeys(TERMS, False))
