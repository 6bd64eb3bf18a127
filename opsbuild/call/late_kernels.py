"""A child program: compiles a kernel that a snapshot lacks, unless the build has moved on since.

The emulator runs it with a combination and a tiling key, and reads an index from its output.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path


def digest(file: str) -> str:
    try:
        return hashlib.sha256(Path(file).read_bytes()).hexdigest()
    except OSError:
        return ""


def main(recipe_file: str, *variant: str) -> None:
    recipe = json.loads(Path(recipe_file).read_bytes())

    def require_same_sources() -> None:
        if changed := next(
            (file for file, known in recipe["sources"].items() if digest(file) != known), None
        ):
            sys.exit(
                f"This call needs a kernel that is not compiled yet, and {changed} has changed since the "
                "operator was loaded. Call opsbuild.load again."
            )

    require_same_sources()
    environment = {**os.environ, **recipe["variables"]}
    built = subprocess.run(
        [*recipe["command"], *variant], env=environment, stdout=subprocess.PIPE, check=False
    )
    if built.returncode:
        sys.exit(built.returncode)
    index = json.loads(built.stdout)
    for objects in (each["objects"] for each in index["variants"]):
        for core, file in objects.items():
            objects[core] = f"{digest(file)[:16]}.o"
            if not (copy := Path(recipe_file).with_name(objects[core])).exists():
                shutil.copyfile(file, copy)
    require_same_sources()
    print(json.dumps(index))


if __name__ == "__main__":
    main(*sys.argv[1:])
