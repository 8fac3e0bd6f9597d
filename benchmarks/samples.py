"""Seeded samples in memory, with a linear concept and some noise."""

import numpy as np
from scipy import sparse

NOISE = 0.05


def dense(rows, features, classes=2, seed=0):
    """Columns on scales from 0.1 to 100. Returns X and y."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    if classes == 2:
        y = (X @ random.normal(size=features) > 0) ^ (random.random(rows) < NOISE)
    else:
        y = (X @ random.normal(size=(features, classes))).argmax(axis=1)
    return (X + 1) * 10 ** random.uniform(-1, 2, features), y


def curved(rows, features, seed=0):
    """The same, with a concept of waves, products and squares of five of the columns."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    score = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3] ** 2 + X[:, 4]
    y = (score > np.median(score)) ^ (random.random(rows) < NOISE)
    return (X + 1) * 10 ** random.uniform(-1, 2, features), y


def words(rows, per_row=60, vocabulary=50_000, seed=0):
    """A sparse matrix of word indicators with Zipf's frequencies, and y."""
    random = np.random.default_rng(seed)
    frequency = 1 / np.arange(10, vocabulary + 10)
    columns = random.choice(vocabulary, (rows, per_row), p=frequency / frequency.sum())
    starts = np.arange(rows + 1, dtype=np.int32) * per_row
    entries = (np.ones(columns.size), columns.ravel().astype(np.int32), starts)
    X = sparse.csr_matrix(entries, shape=(rows, vocabulary))
    X.sum_duplicates()
    X.data[:] = 1
    score = X @ random.normal(size=vocabulary)
    return X, (score > np.median(score)) ^ (random.random(rows) < NOISE)


def pairs(X, y):
    """The same samples as river's (x, y)."""
    names = [f"f{j}" for j in range(X.shape[1])]
    if sparse.issparse(X):
        rows = np.split(X.indices, X.indptr[1:-1])
        xs = [{names[j]: 1.0 for j in row.tolist()} for row in rows]
    else:
        xs = [dict(zip(names, row, strict=True)) for row in X.tolist()]
    return list(zip(xs, y.tolist(), strict=True))
