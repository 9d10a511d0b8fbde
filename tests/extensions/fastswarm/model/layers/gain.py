"""Each value times a weight of its own."""

import numpy as np

from fastswarm.model.layer import Layer


class Gain(Layer):
    @property
    def n_weights(self):
        return self.inputs

    def penalised(self):
        return np.zeros(self.n_weights, bool)

    def starting_weights(self, draws, is_first):
        return np.ones_like(draws)

    def c_functions(self):
        return []

    def c_statement(self, weights, source, values):
        return f"for (int j = 0; j < {self.outputs}; j++) {values}[j] = ({weights})[j] * {source}[j];"

    def onnx_values(self, graph, weights, source):
        return graph.add("Mul", source, weights)


LAYER = Gain
