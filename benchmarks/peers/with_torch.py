"""Fitness evaluation in PyTorch: batched by hand, with hand-written gradients and fused Adam."""

import torch

from benchmarks.peers.workload import LEARNING_RATE


def evaluator(work):
    x, y, valid_x, valid_y = map(torch.from_numpy, work.matrices())
    starts = work.starts()

    def forward(layers, rows):
        w, b = layers[0]
        values = [rows, torch.addmm(b.flatten(0, 1), w.flatten(0, 1), rows).unflatten(0, w.shape[:2])]
        for w, b in layers[1:]:
            values.append(torch.baddbmm(b, w, values[-1].tanh_()))
        return values

    @torch.no_grad()
    def evaluate():
        layers = [[torch.tensor(part) for part in layer] for layer in starts]
        adam = torch.optim.Adam([part for layer in layers for part in layer], LEARNING_RATE, fused=True)
        for _ in range(work.epochs):
            *values, out = forward(layers, x)
            delta = (out.softmax(1) if work.classifies else out).sub_(y).div_(work.rows)
            for (w, b), below in zip(layers[::-1], values[::-1], strict=True):
                w.grad, b.grad = delta @ below.mT, delta.sum(2, keepdim=True)
                if below is not x:
                    delta = torch.ops.aten.tanh_backward(w.mT @ delta, below)
            adam.step()
        out = forward(layers, valid_x)[-1]
        losses = -(valid_y * out.log_softmax(1)) if work.classifies else 0.5 * (out - valid_y) ** 2
        return losses.sum(1).mean(1).numpy()

    return evaluate
