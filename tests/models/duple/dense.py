"""DUPLE the slow way: one user at a time, with every |A| x |A| matrix built."""

import numpy as np
import torch
from torch.distributions import MultivariateNormal
from torch.nn.functional import cosine_similarity, logsigmoid, normalize


class Dense:
    """Computes from the parameters of ``network`` with none of its methods."""

    def __init__(self, name, network, likes):
        self.name, self.settings = name, network.settings
        self.weights = dict(network.named_parameters())
        self.W = self.weights["to_attributes"]
        binary = torch.tensor(likes.attributes.matrix.toarray(), dtype=torch.float64)
        # The library holds these constants in single precision, whatever the weights' type.
        self.t = normalize(binary, dim=1).float().to(self.W.dtype)

    def linear(self, layer, x):
        return x @ self.weights[f"{layer}.weight"].T + self.weights[f"{layer}.bias"]

    def f(self, side, rows):
        raw = self.weights[f"{side}.embedding.weight"][rows]
        hidden = self.linear(f"{side}.perceptron.0", raw).relu()
        return normalize(self.linear(f"{side}.perceptron.2", hidden), dim=-1)

    def gaussians(self, user):
        """The general and the specific (mean, matrix)."""
        f, W = self.f("users", user), self.W
        mean, V = self.linear("to_mean", f), self.linear("to_factor", f).view(len(f), -1)
        small, large = (torch.eye(size, dtype=W.dtype) for size in (W.shape[1], W.shape[0]))
        if self.name == "duple-covariance":
            floor = self.settings.floor
            return (mean, V @ V.T + floor * small), (W @ mean, W @ V @ V.T @ W.T + floor * large)
        general = V.relu() @ V.relu().T
        specific = W @ general @ W.T
        if self.name == "duple-diag":
            general = general * small
            specific = (W @ general @ W.T) * large
        if self.name == "duple-iden":
            general, specific = small, large
        return (normalize(mean, dim=0), general), (normalize(W @ mean, dim=0), specific)

    def terms(self, user, items):
        """The general and the specific log preference."""
        f, (general, specific) = self.f("items", items), self.gaussians(user)
        if self.name == "duple-covariance":
            return [self.log_density(f, *general), self.log_density(f @ self.W.T, *specific)]
        return [
            -torch.einsum("ia,ab,ib->i", x - mean, precision, x - mean)
            for x, (mean, precision) in [(f, general), (self.t[items], specific)]
        ]

    def log_density(self, x, mean, covariance):
        constant = -len(mean) / 2 * np.log(2 * np.pi * self.settings.floor)
        return MultivariateNormal(mean, covariance).log_prob(x) - constant

    def scores(self, user, blend):
        """Eq. 1 for the whole catalogue."""
        general, specific = self.terms(user, slice(None))
        if self.name == "duple-covariance":
            return (blend * general.exp() + (1 - blend) * specific.exp()).log()
        return blend * general / -general.mean() + (1 - blend) * specific / -specific.mean()

    def loss(self, user, liked, other):
        predicted = self.W @ self.f("items", liked)
        rankings = [cosine_similarity(predicted[None], self.t[[liked, other]])]
        if self.name == "duple-covariance":
            rankings.append(self.scores(user, self.settings.blend)[[liked, other]])
        else:
            rankings += self.terms(user, [liked, other])
        return sum(-logsigmoid(first - second) for first, second in rankings)
