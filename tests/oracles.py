"""Dense, slow and obvious versions of the method, which share no code with the package."""

import numpy as np

import romgl_mini as rm


def simulated(n, p, seed=0, graph=rm.random_graph):
    return rm.sample_ggm(rm.precision_matrix(graph(p, 2 * p if p > 6 else p, seed)), n, seed)


def joint_loss(rho, sigma, S):
    keep = np.eye(len(S)) - rho * np.sqrt(sigma[None, :] / sigma[:, None])
    return np.trace(keep @ S @ keep.T) / 2


def dense_gradient(beta, sigma, S, tied):
    gradient = beta @ S - S
    if tied:
        gradient *= np.sqrt(sigma / sigma[:, None])
        gradient = gradient + gradient.T
    np.fill_diagonal(gradient, 0)
    return gradient


def optimality_gap(network, S):
    """The largest violation of an optimality condition over every pair of genes."""
    tied = network.method != "MB"
    x = (network.partial_correlations if tied else network.coefficients).toarray()
    beta = x * np.sqrt(network.sigma / network.sigma[:, None]) if tied else x
    gradient = dense_gradient(beta, network.sigma, S, tied)
    on_edges = np.abs(gradient + network.penalty * np.sign(x))
    return np.where(x != 0, on_edges, np.abs(gradient) - network.penalty).max()


def sorted_projection(v, radius):
    """Duchi et al. (2008)."""
    if np.abs(v).sum() <= radius:
        return v
    size = np.sort(np.abs(v))[::-1]
    threshold = ((size.cumsum() - radius) / np.arange(1, len(v) + 1)).max()
    return np.sign(v) * np.maximum(np.abs(v) - threshold, 0)


def smoothed_correlation(study, weight_of):
    centred = study.expression - study.expression.groupby(study.states).transform("mean")
    weights = study.states.map(weight_of).to_numpy(float)
    covariance = (centred.to_numpy().T * weights) @ centred.to_numpy()
    return covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
