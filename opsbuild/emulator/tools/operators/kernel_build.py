"""Building one operator's kernels for one SoC, with the index that LaunchOperator reads."""

import fcntl
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from opsbuild.emulator.tools.operators.definition import DT_FLOAT
from opsbuild.emulator.tools.operators.kernel_compiler import KernelCompiler
from opsbuild.emulator.tools.operators.kernel_source import tiling_structs
from opsbuild.emulator.tools.operators.support import (
    Json,
    default_jobs,
    inspect_library,
    read_settings,
    read_state,
    toolkit_home,
    write_depfile,
    write_json,
)
from opsbuild.emulator.tools.operators.variants import Variant, Variants
from opsbuild.errors import OpsbuildError

INDEX_FORMAT = 1


class KernelBuild:
    def __init__(self, settings_file: Path) -> None:
        self._file, self._work = settings_file, settings_file.parent
        self._settings = settings = read_settings(settings_file)
        self._description = description = json.loads(Path(settings["description"][0]).read_bytes())
        if description["communicates"]:
            raise OpsbuildError(
                f"opsbuild-unsupported: MC2 ({description['type']} communicates between devices)"
            )
        self._on_demand = "on_demand" in settings
        self._compiler = KernelCompiler(
            self._entry_file(),
            description["soc"],
            settings.get("option", []),
            settings.get("launcher", []),
            self._work,
        )
        self._variants = Variants(description, self._compiler, cache(self._host_structs))
        self._lock = (self._work / "lock").open("a")
        fcntl.flock(self._lock, fcntl.LOCK_EX)

    def build(self) -> None:
        """Fills the folder that is installed. After a failure it is empty."""
        output = Path(self._settings["output"][0])
        shutil.rmtree(output, ignore_errors=True)
        folder = output / self._description["file"]
        wanted = self._likely() if self._on_demand else self._all()
        index = self._index(wanted)
        folder.mkdir(parents=True)
        for variant in index["variants"]:
            for core, built in variant["objects"].items():
                name = f"{self._description['type']}_{Path(built).stem}.o"
                shutil.copyfile(built, folder / name)
                variant["objects"][core] = name
        if self._on_demand:
            index["build"] = [str(toolkit_home() / "bin/npu_op"), "kernel-for", str(self._file)]
        if self._compiler.counts_lines:
            index["coverage"] = {"entry": str(self._entry_file()), "keys": self._variants.all_keys()}
        write_json(folder / f"{self._description['type']}.json", index)
        stamp = self._work / "built"
        write_depfile(self._work / "built.d", stamp, sorted(self._compiler.inputs))
        stamp.touch()

    def build_for(self, combination: int, key: str) -> Json:
        """An index of what one launch needs. The next build starts with it."""
        record = self._work / "launched.json"
        launched = read_state(record).get("launched", [])
        if [combination, key] not in launched:
            write_json(record, {"launched": [*launched, [combination, key]]})
        return self._index(
            {variant: [combination] for variant in self._variants.for_launch(combination, key)}
        )

    def _all(self) -> dict[Variant, list[int]]:
        wanted: dict[Variant, list[int]] = {}
        for combination in range(self._description["combinations"]):
            for variant in self._variants.of(combination):
                wanted.setdefault(variant, []).append(combination)
        return wanted

    def _likely(self) -> dict[Variant, list[int]]:
        """What was launched before, or else a cheap variant, so that a mistake fails the build."""
        wanted: dict[Variant, list[int]] = {}
        for combination, key in read_state(self._work / "launched.json").get("launched", [])[-4:]:
            if combination < self._description["combinations"]:
                for variant in self._variants.for_launch(combination, key):
                    wanted.setdefault(variant, []).append(combination)
        if wanted:
            return wanted
        dtypes: list[int] = next((param["dtypes"] for param in self._description["inputs"]), [])
        combination = dtypes.index(DT_FLOAT) if DT_FLOAT in dtypes else 0
        return {variant: [combination] for variant in self._variants.cheap_sample(combination)}

    def _index(self, wanted: dict[Variant, list[int]]) -> Json:
        variants = list(wanted)
        # Alone first: a mistake that all variants share is then reported once.
        built = [self._variants.build(variant) for variant in variants[:1]] if len(variants) > 2 else []
        pool = ThreadPoolExecutor(default_jobs())
        try:
            built += pool.map(self._variants.build, variants[len(built) :])
        finally:
            pool.shutdown(cancel_futures=True)
        first: dict[str, Path] = {}  # A package holds one of the libraries that are the same.
        described = [
            {
                "combinations": wanted[v],
                "keys": v.keys,
                "objects": {core: str(first.setdefault(b.text, b.library)) for core, b in objects.items()},
            }
            for v, objects in zip(variants, built, strict=True)
        ]
        return {"format": INDEX_FORMAT, "variants": described}

    def _entry_file(self) -> Path:
        base = Path(self._settings["base"][0])
        name = f"{self._description['file']}.cpp"
        candidates = [base / file for file in self._settings.get("entry", [])[-1:]] or [
            base / folder / name for folder in (*self._settings.get("folder", []), ".")
        ]
        for candidate in candidates:
            if candidate.is_file():
                return candidate
        raise OpsbuildError(
            f"{self._description['type']} has no kernel: {candidates[0]} does not exist",
            "Name the entry file with npu_op_kernel_sources, or with the OpDef's opFile.value.",
        )

    def _host_structs(self) -> tuple[str, str]:
        library = Path(self._settings["tiling_library"][0])
        layouts = inspect_library(library, self._settings.get("emulator", []))["tiling"]
        return tiling_structs(layouts, self._description["type"], toolkit_home())
