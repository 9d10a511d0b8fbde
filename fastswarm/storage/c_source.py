"""A model as one C99 file that needs only <math.h> and <string.h>."""

from collections.abc import Iterable

import jinja2

from fastswarm.kernels import records
from fastswarm.storage.trained import Trained
from fastswarm.tables.cells import label_text

_ACTIVATIONS = {
    "tanh": "tanhf(z)",
    "logistic": "0.5f + 0.5f * tanhf(0.5f * z)",
    "relu": "z < 0 ? 0 : z",
    "silu": "z * (0.5f + 0.5f * tanhf(0.5f * z))",
}


def _string(text: str) -> str:
    """A C string literal in which nothing can end the string, or start a comment or a trigraph."""
    safe = (chr(b) if chr(b) in " _-.()" or (b < 128 and chr(b).isalnum()) else f"\\{b:03o}" for b in text.encode())
    return f'"{"".join(safe)}"'


def _floats(values: Iterable[float]) -> str:
    texts = [f"{value:.8e}f" for value in values]
    return ",\n    ".join(", ".join(texts[at : at + 6]) for at in range(0, len(texts), 6))


def c_source(trained: Trained) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("fastswarm.storage", "."), trim_blocks=True)
    templates.filters |= {"string": _string, "floats": _floats}
    committee = trained.committee
    names = [label_text(label) for label in trained.classes] or trained.target_names
    return templates.get_template("model.c.jinja").render(
        features=trained.encoder.used,
        output_names=names,
        inputs=committee.inputs.tolist(),
        shapes=records,
        members=committee.members,
        activations={
            member.architecture.activation: _ACTIVATIONS[member.architecture.activation] for member in committee.members
        },
        widest=max(max(member.architecture.sizes) for member in committee.members),
        classifies=committee.classifies,
        target_scale=committee.target_scale.tolist(),
    )
