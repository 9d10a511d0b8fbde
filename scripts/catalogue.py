"""Bring the message catalogues up to date with the source, and compile them: python scripts/catalogue.py

Then fill in each empty msgstr of fastswarm/locale/*/LC_MESSAGES/fastswarm.po, and run it again.
"""

import ast
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

PACKAGE = Path(__file__).parents[1] / "fastswarm"
FORMS = {"tr": 1, "marked": 1, "tr_count": 2}  # of a message, that each function takes


def messages_in_source() -> Catalog:
    """Babel's own extractor misses some calls within calls."""
    found = Catalog()
    for path in sorted(PACKAGE.rglob("*.py")):
        for call in ast.walk(ast.parse(path.read_bytes())):
            count = FORMS.get(getattr(call.func, "id", "")) if isinstance(call, ast.Call) else None
            if count and isinstance(call.args[0], ast.Constant):
                forms = tuple(argument.value for argument in call.args[:count])
                found.add(forms if count > 1 else forms[0])
    return found


if __name__ == "__main__":
    for path in PACKAGE.glob("locale/*/LC_MESSAGES/fastswarm.po"):
        with path.open("rb") as file:
            catalogue = pofile.read_po(file)
        catalogue.update(messages_in_source(), no_fuzzy_matching=True, update_creation_date=False)
        for message in catalogue:
            message.flags.discard("python-format")  # Babel takes "90% intervals" for one
        with path.open("wb") as file:
            pofile.write_po(file, catalogue, width=120, ignore_obsolete=True, no_location=True)
        with path.with_suffix(".mo").open("wb") as file:
            mofile.write_mo(file, catalogue)
