"""Tables for the demo that need no download."""

import numpy as np
import pandas as pd


def condition_monitoring(rows: int = 1200, seed: int = 0) -> pd.DataFrame:
    """Synthetic: 12 sensor readings of an imaginary machine, and its bearing wear. It is not measured data."""
    rng = np.random.default_rng(seed)
    speed, load, age, oil, imbalance, ambient = rng.random((6, rows))
    heat = load * speed + 0.4 * (1 - oil) ** 2
    wear = age * (0.3 + heat) + 0.5 * np.sin(3 * imbalance * speed) * load

    def sensor(offset: float, scale: float, signal: np.ndarray) -> np.ndarray:
        return (offset + scale * (signal + 0.02 * rng.standard_normal(rows))).round(3)

    return pd.DataFrame(
        {
            "speed_rpm": sensor(900, 2100, speed),
            "load_kn": sensor(2, 18, load),
            "running_hours": sensor(500, 8000, age),
            "oil_pressure_bar": sensor(1.5, 3, oil),
            "ambient_c": sensor(5, 30, ambient),
            "bearing_c": sensor(30, 45, heat + 0.3 * ambient),
            "oil_c": sensor(28, 30, 0.6 * heat + 0.5 * ambient),
            "current_a": sensor(8, 40, load * (0.5 + speed)),
            "radial_vibration": sensor(0.5, 6, imbalance * speed**2),
            "axial_vibration": sensor(0.3, 2, imbalance * load),
            "noise_db": sensor(60, 25, 0.6 * speed + 0.3 * imbalance),
            "humidity": sensor(30, 50, rng.random(rows)),
            "wear_um": sensor(10, 100, wear),
        }
    )


def wine() -> pd.DataFrame:
    """The UCI wine cultivars, as bundled with scikit-learn."""
    from sklearn.datasets import load_wine  # noqa: PLC0415 (slow to import)

    return load_wine(as_frame=True).frame.rename(columns={"target": "cultivar"})
