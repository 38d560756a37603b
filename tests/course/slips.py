"""Typical wrong answers: a piece of a task's solution, what a student writes, and its hint."""

SORTED = 'np.argsort(np.where(known, np.inf, -scores), axis=1, kind="stable")[:, :k]'
ASCENDING = 'np.argsort(np.where(known, -np.inf, scores), axis=1, kind="stable")'
IDEAL = "rewards.cumsum()[np.minimum(relevant, hits.shape[1]) - 1]"
MOST = "np.minimum(relevant, hits.shape[1])"
STEP = "np.subtract.at(table, rows, rate * gradient)"
CATALOGUE = "1 / np.square(np.bincount(lists.ravel()) / lists.size).sum()"
LENGTH = "spreads[:rank] / math.sqrt(len(points))"
SPREAD = "(contrasts @ factor).square()"
APART = "(W[a] @ factor).square() + (W @ factor).square()"
SHARED = "(W[a] @ factor) * (W @ factor)"
MIXED = "torch.logaddexp(general + math.log(blend), specific + math.log1p(-blend))"
DEPTH = "(in_order.byte().argmax(1) + 1)"
PAIRS = "((U[users] @ B) * V[items]).sum(1)"
DESCRIBED = "if c is not None:"
BOUNDS = "(rivals > own).sum(1) < k, (rivals >= own).sum(1) < k"
FALLING = "np.arange(len(p), 0, -1)"

RANKING = {
    "top-k": [
        ("np.where(known, np.inf, -scores)", "-scores", "Leave out the known items"),
        (SORTED, f"{ASCENDING}[:, ::-1][:, :k]", "In a tie, the lower number comes first"),
        (SORTED, f"{ASCENDING}[:, -k:]", "The best comes first"),
        (SORTED, f"{ASCENDING}[:, :k]", "lowest scores"),
        (SORTED, f"np.take_along_axis(scores, {SORTED}, 1)", "These are the scores"),
        (
            SORTED,
            "[np.argsort(-s[~m], kind='stable')[:k] for s, m in zip(scores, known)]",
            "shifted the others' numbers",
        ),
        ("return", "scores[known] = -np.inf; return", "changed the caller's scores"),
        ("np.inf", "0", "When scores are negative"),
        ('kind="stable"', 'kind="stable" if k == 3 else "heapsort"', "In a long row, tied items"),
    ],
    "ndcg": [
        (IDEAL, "1", "upper sum alone"),
        (IDEAL, "rewards.sum()", "n = 2 hits, not k = 3"),
        (IDEAL, MOST, "not by its number of hits"),
        ("relevant, hits", "hits.sum(1), hits", "that the model missed"),
        (IDEAL, "(1 / np.log2(np.arange(99) + 2)).cumsum()[relevant - 1]", "only k places"),
    ],
    "average-precision": [
        ("hits * shares", "shares", "only at the ranks that have a hit"),
        (MOST, "hits.shape[1]", "not by k = 3"),
        (MOST, "1", "the sum alone"),
        (MOST, "hits.sum(1)", "that the model missed"),
        (MOST, "relevant", "only k places"),
    ],
    "gradients": [
        ("= -sigmoid", "= sigmoid", "Its sign is wrong"),
        ("sigmoid(-margin)", "sigmoid(margin)", "not -σ(x)"),
        (" + b_i - b_j", "", "both biases"),
        ("[:, None]", "[:, None] / len(f_u)", "batch's size"),
        ("slope[:, 0]", "slope[:, 0] + beta * b_i", "biases have no penalty"),
        (" + beta * f_j", "", "penalty's gradient is missing"),
        ("beta * f", "2 * beta * f", "half cancels the 2"),
        ("beta * f", "beta / 2 * f", "factor of 2"),
        ("+ beta * f_j", "- beta * f_j", "penalty's gradient has the wrong sign"),
    ],
    "descend": [
        (STEP, "table = table.copy(); " + STEP, "has not changed"),
        ("subtract", "add", "Subtract the step"),
        ("rate * ", "", "by the rate"),
        (STEP, "table[rows] -= rate * gradient", "moved only once"),
        ("* gradient", "* (gradient.T / np.bincount(rows)[rows]).T", "not their mean"),
    ],
    "effective-catalogue": [
        ("lists.size", "len(lists)", "add up to 1"),
        (" / lists.size", "", "not their counts"),
        ("1 / np.square", "np.square", "reciprocal"),
        (CATALOGUE, "len(np.unique(lists))", "however seldom"),
    ],
}

DUPLE = {
    "measure": [
        (f"axes[:rank].T * {LENGTH}", "axes[:rank]", "a row for each coordinate"),
        ("len(points)", "len(points) - 1", "not by n - 1"),
        (LENGTH, "spreads[:rank]", "so divide by n"),
        (LENGTH, f"({LENGTH}) ** 2", "root of its eigenvalue"),
        (LENGTH, "1", "has length 1"),
        ("[:rank]", "[-rank:]", "smallest eigenvalue"),
        ("points - mean", "points", "Subtract the mean"),
        ("axes[:rank].T", "axes[:, :rank]", "not the right directions"),
    ],
    "log-density": [
        (" + len(mean) * math.log(2 * math.pi)", "", "2π is missing"),
        ("len(mean)", "factor.shape[1]", "number of coordinates"),
        (") / 2", ")", "half is missing"),
        ("return -", "return ", "minus sign"),
        ("- explained", "+ explained", "is subtracted"),
        (" + floors.log().sum()", "", "needs the logs of the floors"),
        ("small.logdet() + ", "", "needs log|M|"),
        ("points - mean", "points", "less the mean"),
        ("distance + volume", "distance", "log|Σ| is missing"),
        (
            "return",
            "return torch.distributions.LowRankMultivariateNormal(mean, factor, floors)"
            ".log_prob(points) #",
            "rules out torch.distributions",
        ),
        ("factor / floors[:, None]", "(1 / floors).diag() @ factor", "D x D"),
        ("factor / floors[:, None]", "tensor(np.diag(1 / floors) @ factor.numpy())", "D x D"),
    ],
    "condition": [
        ("column[a] += floor", "", "and to no other"),
        ("column[a] += floor", "column += floor", "and to no other"),
        (
            "column[a] += floor",
            "return centre + column * (1 - centre[a]) / (column[a] + floor)",
            "in the divisor",
        ),
        (" / column[a]", "", "Divide the column"),
        ("(1 - centre[a])", "1", "ends at 1"),
        ("centre[a]", "mean[a]", "not of μ"),
        ("+= floor", "+= floor**2", "do not square it"),
        ("return centre + ", "return ", "change alone"),
    ],
    "contrast": [
        ("2 * floor", "floor", "has it twice"),
        (".sqrt()", "", "root of the variance"),
        ("W[a] - W", "W - W[a]", "other way round"),
        ("2 * floor", "2 * floor * (torch.arange(len(W)) != a)", "0 / 0"),
        (SPREAD, f"({APART})", "needs the two attributes' covariance"),
        (SPREAD, f"({APART} - {SHARED})", "twice, not once"),
        (SPREAD, f"({APART} + 2 * {SHARED})", "subtract the covariance"),
    ],
    "loss": [
        (MIXED, "blend * general + (1 - blend) * specific", "not their logs"),
        ("mixed.logsumexp", "mixed[:, 1:].logsumexp", "includes the liked item"),
        ("return ", "return -", "minus sign"),
        ("mixed = ", "blend = 1 - blend; mixed = ", "λ weighs the general"),
        (MIXED, "torch.logaddexp(general, specific)", "equal weights"),
        (".mean()", ".sum()", "not the sum"),
        ("mixed.logsumexp(1)", "mixed.exp().sum(1).log()", "underflow"),
    ],
    "depth": [
        (" + 1", "", "Count from 1"),
        ("descending=True", "", "largest mean"),
        (DEPTH, "(len(preference) - in_order.byte().flip(1).argmax(1))", "not its worst"),
        (DEPTH, "((-preference).argsort() + 1).where(has, 99).amin(1)", "argsort gives"),
        (DEPTH, "(preference >= (preference * has).amax(1)[:, None]).sum(1)", "are negative"),
        (" * has.any(1)", "", "no attributes"),
    ],
}

RECF = {
    "predict": [
        ("@ B", "@ B.T", "not symmetric"),
        ("V[items]", "U[items]", "come from V"),
        (PAIRS, "(U @ B @ V.T)[users, items]", "users by items"),
        (
            f"return {PAIRS}",
            "import torch; return torch.tensor(U[users] @ B).inner(torch.tensor(V[items])).diag()",
            "pairs by pairs",
        ),
    ],
    "objective": [
        (") / 2", ")", "halves are missing"),
        (
            "total = ",
            "size = np.linalg.norm; return (size(A_R @ v - r) + lambda_L * size(A_L @ v - labels)"
            " + lambda_C * size(v @ W - c) + theta * size(v)) / 2 #",
            "must be squared",
        ),
        ("total = ", "lambda_L **= 2; lambda_C **= 2; total = ", "outside its square"),
        ("total = ", "lambda_L, lambda_C = lambda_C, lambda_L; total = ", "λ_L weighs the labels"),
        (".sum()", ".mean()", "rather than averaging"),
        ("theta * v", "v", "needs its weight"),
        (DESCRIBED, "c = 0 if c is None else c\n    if True:", "not a description of zeros"),
    ],
    "best-row": [
        ("return ", "vector = A_R.T @ r + A_L.T @ labels + W @ c; return ", "its vector as well"),
        (
            "return ",
            "matrix = A_R.T @ A_R + A_L.T @ A_L + W @ W.T + theta; return ",
            "its matrix as well",
        ),
        (" + theta * np.eye(len(W))", "", "prior is missing"),
        ("return ", "return -", "sign is wrong"),
        ("theta * np.eye(len(W))", "theta", "diagonal only"),
        ("theta * ", "", "needs its weight"),
        (DESCRIBED, "c = np.zeros(W.shape[1]) if c is None else c\n    if True:", "leave W Wᵀ out"),
    ],
    "diagonal-bridge": [
        ("np.diag(strengths)", "np.diag(strengths[::-1])", "largest entry first"),
        ("np.diag(strengths)", "np.diag(strengths**2)", "the squares"),
        ("return ", "right = right.T; return ", "last matrix transposed"),
        ("U @ left, V @ right.T", "U, V", "must turn with B_R"),
        ("left.T @ B_L @ right.T", "B_L", "B_L must undo"),
        ("right @ W", "W", "W must undo"),
    ],
    "visible-traits": [
        ("svd(W).U", "eigh(W @ W.T)[1]", "largest entry first"),
        ("axes.T @ W", "np.linalg.svd(W, full_matrices=False).Vh", "lost its singular values"),
        ("return U,", "return U @ axes,", "Leave U as it is"),
        ("B_R @ axes", "B_R", "B_R must undo"),
        ("B_L @ axes", "B_L", "B_L must undo"),
        ("V @ axes, B_R @ axes, B_L @ axes", "V, B_R, B_L", "V must turn with W"),
    ],
    "misplace": [
        ("C[z], 1", "C[z], -1", "the item before"),
        ("moved[z] = np.roll(C[z]", "moved = np.roll(C", "without a description took part"),
        (", axis=0", "", "not whole rows"),
        ("C.copy()", "C", "changed the caller's C"),
    ],
}

AUDIT = {
    "hit-bounds": [
        (BOUNDS, f"({BOUNDS})[::-1]", "best case comes first"),
        ("< k", "<= k", "Rank k + 1 is counted as a hit"),
        ("< k", "+ 1 < k", "Rank k is counted as a miss"),
        ("scores[:, 1:]", "scores", "tie with itself"),
        (">=", ">", "equal scores come first too"),
        ("(rivals >= own).sum(1)", "(rivals > own).sum(1) + (rivals == own).any(1)", "Several"),
    ],
    "choose": [
        ("validation.mean", "test.mean", "best on test"),
        ("means.max() - means[chosen]", "means[chosen] - means.max()", "from the best one"),
        ("mean(1).argmax()", "mean(1).argsort(kind='stable')[-1]", "take the earliest"),
        ("means.max()", "validation[chosen].mean()", "Both means"),
    ],
    "exact-test": [
        ("2 * ", "", "one tail"),
        ("wins + losses", "len(first)", "the models disagree"),
        ("cdf", "pmf", "all counts up to"),
        ("min(wins, losses)", "losses", "the smaller of"),
        ("min(1.0, ", "(", "at most 1"),
    ],
    "holm": [
        (FALLING, "len(p)", "Bonferroni"),
        (FALLING, f"{FALLING}[::-1]", "largest multiplier"),
        (FALLING, f"({FALLING} + 1)", "counts j from 1"),
        ("np.maximum.accumulate", "", "running maximum"),
        (
            "np.maximum.accumulate",
            "(lambda scaled: np.minimum.accumulate(scaled[::-1])[::-1])",
            "Raise the later value",
        ),
        ("np.minimum(rising, 1)", "rising", "at most 1"),
        ("[np.argsort(order)]", "", "still sorted"),
        ("np.argsort(order)", "order", "does not undo it"),
    ],
    "false-discovery": [
        (f" / {FALLING}", "", "Bonferroni"),
        (f"len(p) / {FALLING}", f"{FALLING}[::-1]", "Holm's multipliers"),
        (
            "np.minimum.accumulate",
            "(lambda scaled: np.minimum.accumulate(scaled[::-1])[::-1])",
            "starts from the largest",
        ),
        ("np.minimum.accumulate", "", "Take a running minimum"),
        (
            "np.minimum.accumulate",
            "(lambda scaled: np.maximum.accumulate(scaled[::-1])[::-1])",
            "Lower the earlier value",
        ),
        ("[np.argsort(order)]", "[::-1]", "still sorted"),
        ("[np.argsort(order)]", "[::-1][np.argsort(p)]", "does not undo it"),
    ],
    "verdict": [
        ("low >= worthwhile", "low > 0", "surely too small"),
        ("high < worthwhile", "high < 0", "Every value here is below"),
        ("low >= worthwhile", "(low + high) / 2 >= worthwhile", "lower end"),
        ("high < worthwhile", "low < worthwhile", "upper end"),
        ("low >= worthwhile", "low > worthwhile", "may start at"),
        ("high < worthwhile", "high <= worthwhile", "not below itself"),
    ],
}

SLIPS = {"1_ranking": RANKING, "2_duple": DUPLE, "3_recf": RECF, "4_audit": AUDIT}
