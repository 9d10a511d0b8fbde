"""Carry a searched network into PyTorch, and train it further there. Needs `pip install torch`."""

import torch
from sklearn.datasets import make_friedman1
from sklearn.metrics import r2_score

from fastswarm import SwarmRegressor

X, y = make_friedman1(500, random_state=0)
model = SwarmRegressor.from_recipe("tent-ssa-bp", generations=10, random_state=0).fit(X, y)
searched = model.members_[0]  # or model.start_, for the weights before any training

network = torch.nn.Sequential(torch.nn.Linear(10, 10), torch.nn.Tanh(), torch.nn.Linear(10, 1))
for layer, weights, biases in zip(network[::2], searched.coefs, searched.intercepts, strict=True):
    layer.load_state_dict({"weight": torch.tensor(weights.T), "bias": torch.tensor(biases)})

centre, spread = model.target_scale_[:, 0]
inputs, targets = torch.tensor(model.scaled_inputs(X)), torch.tensor((y - centre) / spread).float()
torch.testing.assert_close(network(inputs)[:, 0], torch.tensor((model.predict(X) - centre) / spread).float())

adam = torch.optim.Adam(network.parameters(), 0.01)
for _ in range(200):
    adam.zero_grad()
    torch.nn.functional.mse_loss(network(inputs)[:, 0], targets).backward()
    adam.step()
print("training R2", r2_score(targets, network(inputs)[:, 0].detach()))
