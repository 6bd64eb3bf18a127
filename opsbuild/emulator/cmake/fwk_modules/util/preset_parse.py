"""Prints the variables of a CMakePresets.json as -D options. An msopgen project's build.sh runs this."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    file = Path(sys.argv[1]).absolute()
    for preset in json.loads(file.read_bytes()).get("configurePresets", ()):
        for name, given in preset.get("cacheVariables", {}).items():
            value = given["value"] if isinstance(given, dict) else given
            sys.stdout.write(f"-D{name}={value} ".replace("${sourceDir}", str(file.parent)))
