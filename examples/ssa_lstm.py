"""SSA-LSTM: sparrow search tunes a PyTorch LSTM on a synthetic series. Needs `pip install torch`."""

import numpy as np
import torch
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import TimeSeriesSplit

from fastswarm import SwarmSearchCV


class LSTMRegressor(RegressorMixin, BaseEstimator):
    def __init__(self, units=16, learning_rate=0.01, epochs=40):
        self.units, self.learning_rate, self.epochs = units, learning_rate, epochs

    def fit(self, X, y):
        torch.manual_seed(0)
        self.lstm_, self.head_ = torch.nn.LSTM(1, self.units, batch_first=True), torch.nn.Linear(self.units, 1)
        adam = torch.optim.Adam([*self.lstm_.parameters(), *self.head_.parameters()], self.learning_rate)
        for _ in range(self.epochs):
            adam.zero_grad()
            torch.nn.functional.mse_loss(self._forward(X), torch.tensor(y).float()).backward()
            adam.step()
        return self

    def predict(self, X):
        return self._forward(X).detach().numpy()

    def _forward(self, X):
        states, _ = self.lstm_(torch.tensor(X).float()[..., None])
        return self.head_(states[:, -1])[:, 0]


steps = np.arange(500)
series = np.sin(steps / 5) * np.cos(steps / 17) + 0.05 * np.random.default_rng(0).standard_normal(500)
windows = np.lib.stride_tricks.sliding_window_view(series, 13)
X, y = windows[:, :-1], windows[:, -1]

space = {"units": (4, 32), "learning_rate": (1e-3, 0.1, "log"), "epochs": (20, 60)}
search = SwarmSearchCV(LSTMRegressor(), space, "ssa", n_iter=15, population=5, cv=TimeSeriesSplit(2), random_state=0)
search.fit(X[:400], y[:400])
print(search.best_params_)
print("test R2", search.score(X[400:], y[400:]))
