"""Particle swarm optimisation with a falling inertia weight."""

from fastswarm.kernels.swarm import keep_better, move_particles
from fastswarm.search.optimiser import Optimiser


class ParticleSwarm(Optimiser):
    def start(self) -> None:
        self.speed_limit = self.settings.max_velocity * self.span
        self.velocities = self.rng.uniform(-1, 1, self.positions.shape) * self.speed_limit
        self.personal_best = self.positions.copy()
        self.personal_fitness = self.fitness.copy()

    def step(self) -> None:
        self._remember()
        pulls = self.between(*self.settings.inertia), self.settings.c1, self.settings.c2
        draws = self.rng.random((2, *self.positions.shape))
        move_particles(self.positions, self.velocities, self.personal_best, self.best, draws, pulls, self.speed_limit)
        self.move_to(self.positions)

    def rescore(self) -> None:
        self._remember()
        self.personal_fitness = self.evaluate(self.personal_best)
        self.fitness[:] = float("inf")

    def _remember(self) -> None:
        keep_better(self.personal_best, self.personal_fitness, self.everyone, self.positions, self.fitness)
