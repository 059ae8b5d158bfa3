"""Write the glTF models: `python models/make.py [FOLDER]`. Needs pygltflib."""

import sys
from pathlib import Path

from design import bicycles, european, furniture, people, signs, trees, vehicles
from design.export import glb


def main(folder: Path) -> None:
    for family in (vehicles, bicycles, people, trees, signs, european, furniture):
        for name, design in family.MODELS.items():
            path = folder / f"{name}.glb"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(glb(design()))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
