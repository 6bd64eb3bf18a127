"""Finds the user's own gtest, nlohmann's JSON and Eigen, which unit tests need."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opsbuild.errors import OpsbuildError

SYSTEM_PREFIXES = (Path("/usr/local"), Path("/usr"))


@dataclass(frozen=True)
class Package:
    title: str
    header: str
    folders: tuple[str, ...]
    """Patterns for the folder that holds `header`, below a prefix or a folder of unpacked sources."""
    debian: str
    fedora: str

    @property
    def install_hint(self) -> str:
        return (
            f"Install it (`apt install {self.debian}`, `dnf install {self.fedora}`), "
            "or unpack its sources in the folder that --cann_3rd_lib_path names."
        )


GTEST = Package(
    "gtest",
    "gtest/gtest.h",
    ("include", "g*test*/googletest/include", "g*test*/include"),
    "libgtest-dev libgmock-dev",
    "gtest-devel gmock-devel",
)
JSON = Package(
    "nlohmann's JSON",
    "nlohmann/json.hpp",
    ("include", "*json*/include", "*json*/single_include"),
    "nlohmann-json3-dev",
    "json-devel",
)
EIGEN = Package(
    "Eigen",
    "Eigen/Core",
    ("include/eigen3", "eigen*", "eigen*/include/eigen3"),
    "libeigen3-dev",
    "eigen3-devel",
)
PACKAGES = (GTEST, JSON, EIGEN)


@dataclass(frozen=True)
class ThirdParty:
    folder: Path | None = None
    """--cann_3rd_lib_path, or the project's third_party/. It wins over the system."""

    def find(self, package: Package) -> Path | None:
        """The folder that holds the package's header."""
        folders = (
            folder
            for place in self._places()
            for pattern in package.folders
            for folder in sorted(place.glob(pattern), reverse=True)
        )
        return next((folder for folder in folders if (folder / package.header).is_file()), None)

    def require(self, package: Package) -> Path:
        if found := self.find(package):
            return found
        raise OpsbuildError(
            f"these unit tests need {package.title}, which is not installed", package.install_hint
        )

    def flags(self, package: Package) -> list[str]:
        """The compiler's flags that find it. Raises OpsbuildError if it is missing."""
        folder = self.require(package)
        # Naming /usr/include again breaks the C++ library's #include_next.
        if folder in (prefix / "include" for prefix in SYSTEM_PREFIXES):
            return []
        gmock = folder.parent.with_name("googlemock") / "include"
        return [f"-isystem{each}" for each in (folder, gmock) if each.is_dir()]

    def _places(self) -> Iterator[Path]:
        if self.folder:
            yield self.folder
        yield from map(Path, filter(None, [sys.prefix, os.environ.get("CONDA_PREFIX")]))
        yield from SYSTEM_PREFIXES
