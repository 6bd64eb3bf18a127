"""One CMake project with a program in each of several subfolders."""

import json

import pytest
from support.cli import opsbuild, write_files

TOP = """\
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(gallery LANGUAGES ASC CXX)
macro(gallery_add_executable name)
  add_executable(${name} ${ARGN})
endmacro()
include_directories(include)
foreach(name doubling broken optional)
  add_subdirectory(demos/${name})
endforeach()
"""
DOUBLING = """\
#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
#include "factor.h"
#include "kernel_operator.h"
__global__ __vector__ void Scale(GM_ADDR data) {
    AscendC::GlobalTensor<int32_t> values;
    values.SetGlobalBuffer((__gm__ int32_t*)data);
    values.SetValue(0, kFactor * values.GetValue(0));
    AscendC::DataCacheCleanAndInvalid<int32_t, AscendC::CacheLine::SINGLE_CACHE_LINE>(values);
}
int main(int, char** argv) {
    int32_t value = std::atoi(argv[1]), expected = 0;
    FILE* golden = std::fopen("data/golden.txt", "r");
    if (golden == nullptr || std::fscanf(golden, "%d", &expected) != 1) return 2;
    uint8_t* data;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&data, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(data, 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE);
    Scale<<<1, nullptr, nullptr>>>(data);
    aclrtSynchronizeDevice();
    aclrtMemcpy(&value, 4, data, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    std::puts(value == expected ? "Compare success." : "Compare failed.");
}
"""
README = """\
```text
demos/doubling
```
```bash
size=21  # Any number.
rm -rf ../../include
python3 make_data.py $size
cd ../../out/bin
cp -r ../../demos/doubling/data .
./doubling $size
```
```bash
./doubling 1000
```
"""
OPTIONAL = 'option(SLOW "Slow" OFF)\nif(SLOW)\nadd_executable(slow x.cpp)\nendif()\n'
MAKE_DATA = """\
import pathlib, sys
data = pathlib.Path(__file__).resolve().parent / "data"
data.mkdir(exist_ok=True)
(data / "golden.txt").write_text(str(2 * int(sys.argv[1])))
"""


@pytest.fixture
def gallery(tmp_path):
    files = {
        "CMakeLists.txt": TOP,
        "include/factor.h": "constexpr int kFactor = 2;\n",
        "demos/doubling/CMakeLists.txt": "gallery_add_executable(doubling doubling.asc)\n",
        "demos/doubling/doubling.asc": DOUBLING,
        "demos/doubling/README.md": README,
        "demos/doubling/make_data.py": MAKE_DATA,
        "demos/broken/CMakeLists.txt": "add_executable(broken broken.cpp)\n",
        "demos/broken/broken.cpp": "#error never built with another\n",
        "demos/broken/README.md": "```\n./broken\n```\n",
        "demos/optional/CMakeLists.txt": OPTIONAL,
        "demos/optional/README.md": "```\ncd out && ./slow\n```\n",
    }
    return write_files(tmp_path / "gallery", files)


def names(root):
    return [item["name"] for item in json.loads(opsbuild("list", "--json", cwd=root).stdout)["items"]]


def test_each_program_is_built_and_run_by_itself_as_its_readme_says(gallery):
    assert names(gallery) == ["broken", "doubling", "optional"]
    assert "Compare success." in opsbuild("run", "demos/doubling", cwd=gallery).stdout
    assert not (gallery / "demos/doubling/data").exists()
    (gallery / "include/factor.h").write_text("constexpr int kFactor = 3;\n")
    assert "Compare failed." in opsbuild("run", "doubling", cwd=gallery, status=1).stdout


def test_a_program_that_is_left_out_names_its_option(gallery):
    assert "-DSLOW=ON" in opsbuild("run", "optional", cwd=gallery, status=2).stderr


def test_a_project_with_one_program_stays_whole(gallery):
    for name in ("broken", "optional"):
        (gallery / "demos" / name / "README.md").unlink()
    assert names(gallery) == ["gallery"]
