"""Small projects in the layouts that others' tools and samples have made usual."""

import json

_HOST = """#include "register/op_def_registry.h"
#include "count.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    context->GetTilingData<Count>()->n = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}
namespace ops {
struct TYPE : OpDef {
    explicit TYPE(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend310p");
    }
};
OP_ADD(TYPE);
}
"""
_KERNEL = """#include "kernel_operator.h"
#include "count.h"
extern "C" __global__ __aicore__ void NAME(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(Count);
    GET_TILING_DATA(count, tiling);
    for (uint32_t i = 0; i < count.n; i++) ((__gm__ float*)y)[i] = FACTOR * ((__gm__ float*)x)[i];
}
"""


def presets(**variables: str) -> str:
    variables = {
        "vendor_name": "customize",
        "ASCEND_COMPUTE_UNIT": "ascend310p;ascend910b",
        "ASCEND_CANN_PACKAGE_PATH": "/usr/local/Ascend/cann",
        **variables,
    }
    cached = {name: {"type": "STRING", "value": value} for name, value in variables.items()}
    preset = {"name": "default", "generator": "Unix Makefiles", "binaryDir": "out", "cacheVariables": cached}
    return json.dumps({"version": 1, "configurePresets": [preset]})


def operator(op_type: str, factor: int) -> dict[str, str]:
    """y = factor * x."""
    name = op_type.lower()
    return {
        f"op_host/{name}.cpp": _HOST.replace("TYPE", op_type),
        f"op_kernel/{name}.cpp": _KERNEL.replace("NAME", name).replace("FACTOR", str(factor)),
        "op_kernel/count.h": "#pragma once\n#include <cstdint>\nstruct Count { uint32_t n; };\n",
    }


def inside(folder: str, files: dict[str, str]) -> dict[str, str]:
    return {f"{folder}/{name}": text for name, text in files.items()}


NEWER_MSOPGEN = {
    "CMakePresets.json": presets(),
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(scaling)
find_package(ASC REQUIRED)
npu_op_package(${vendor_name} TYPE RUN CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})
file(GLOB host op_host/*.cpp)
set(shared -I${CMAKE_SOURCE_DIR}/op_kernel)
npu_op_code_gen(SRC ${host} PACKAGE ${vendor_name} OUT_DIR ${ASCEND_AUTOGEN_PATH} COMPILE_OPTIONS ${shared})
file(GLOB generated ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
npu_op_library(api ACLNN ${generated})
npu_op_library(tiling TILING ${host})
target_compile_options(tiling PRIVATE ${shared})
npu_op_kernel_library(kernels SRC_BASE ${CMAKE_SOURCE_DIR}/op_kernel TILING_LIBRARY tiling)
npu_op_package_add(${vendor_name} LIBRARY api tiling kernels)
""",
}
OLDER_MSOPGEN = {
    "CMakePresets.json": presets(ENABLE_SOURCE_PACKAGE="False"),
    "CMakeLists.txt": "project(scaling)\ninclude(cmake/rules.cmake)\nadd_subdirectory(op_host)\n",
    "cmake/rules.cmake": 'message(FATAL_ERROR "these rules need the scripts of CANN")\n',
    "build.sh": "",
}


def _data_scripts(factor: int) -> dict[str, str]:
    return {
        "scripts/gen_data.py": f"""import numpy as np
x = np.random.default_rng(1).random(8, np.float32)
x.tofile("input/x.bin")
({factor} * x).tofile("output/golden.bin")
""",
        "scripts/verify_result.py": """import sys
import numpy as np
got, expected = (np.fromfile(name, np.float32) for name in sys.argv[1:])
sys.exit(not np.array_equal(got, expected))
""",
    }


def _main(header: str, top: str, call: str) -> str:
    return f"""#include <fstream>
#include "acl/acl.h"
#include "{header}"
int main() {{
    float values[8];
    aclrtStream stream;
    void *x, *y;
    if (!std::ifstream("{top}input/x.bin").read((char*)values, 32)) return 1;
    aclInit(nullptr); aclrtSetDevice(0); aclrtCreateStream(&stream);
    aclrtMalloc(&x, 32, ACL_MEM_MALLOC_HUGE_FIRST); aclrtMalloc(&y, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, 32, values, 32, ACL_MEMCPY_HOST_TO_DEVICE);
    {call}
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(values, 32, y, 32, ACL_MEMCPY_DEVICE_TO_HOST);
    std::ofstream("{top}output/y.bin").write((char*)values, 32);
}}
"""


CALLER = {
    **_data_scripts(2),
    "input/.keep": "",
    "output/.keep": "",
    "src/main.cpp": _main(
        "aclnn_twice.h",
        "../",
        """int64_t shape = 8, stride = 1;
    auto tensor = [&](void* data) {
        return aclCreateTensor(&shape, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &shape, 1, data);
    };
    uint64_t size;
    aclOpExecutor* executor;
    if (aclnnTwiceGetWorkspaceSize(tensor(x), tensor(y), &size, &executor)) return 2;
    void* workspace = nullptr;
    if (size) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    if (aclnnTwice(workspace, size, executor, stream)) return 3;""",
    ),
    "src/CMakeLists.txt": """cmake_minimum_required(VERSION 3.5.1)
project(caller CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ../output)
set(api $ENV{DDK_PATH}/opp/vendors/customize/op_api)
include_directories($ENV{DDK_PATH}/runtime/include ${api}/include)
link_directories($ENV{NPU_HOST_LIB} ${api}/lib)
add_executable(call_twice main.cpp)
target_link_libraries(call_twice ascendcl cust_opapi nnopbase)
""",
    "run.sh": """set -e
HERE=$(
    cd $(dirname ${BASH_SOURCE:-$0})
    pwd
)
source $ASCEND_HOME_PATH/bin/setenv.bash
export DDK_PATH=$ASCEND_HOME_PATH NPU_HOST_LIB=$ASCEND_HOME_PATH/$(uname -m)-linux/devlib
function main {
    cd $HERE
    python3 scripts/gen_data.py
    mkdir -p build && cd build
    cmake ../src -DCMAKE_SKIP_RPATH=TRUE && make
    cd "$HERE/output"
    ./call_twice
    cd ..
    python3 scripts/verify_result.py output/y.bin output/golden.bin
}
main
""",
}

LAUNCHED_KERNEL = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) ((__gm__ float*)y)[i] = FACTOR * ((__gm__ float*)x)[i];
}
"""
KERNEL_LAUNCH = {
    **_data_scripts(3),
    "scale.cpp": LAUNCHED_KERNEL,
    "main.cpp": _main("aclrtlaunch_scale.h", "./", "ACLRT_LAUNCH_KERNEL(scale)(1, stream, x, y, 8);"),
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(launch CXX)
set(RUN_MODE cpu CACHE STRING "")
set(SOC_VERSION Ascend310P3 CACHE STRING "")
set(ASCEND_CANN_PACKAGE_PATH /usr/local/Ascend/ascend-toolkit/latest)
include(cmake/${RUN_MODE}.cmake)
add_executable(launch main.cpp)
target_link_libraries(launch PRIVATE host_intf_pub kernels)
""",
    "cmake/cpu.cmake": "find_package(tikicpulib REQUIRED)\n",
    "cmake/npu.cmake": """include(${ASCEND_CANN_PACKAGE_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels SHARED scale.cpp)
ascendc_compile_definitions(kernels PRIVATE FACTOR=${FACTOR})
""",
    "run.sh": """RUN_MODE=cpu FACTOR=3
rm -rf input output && mkdir -p input output
cmake -B build -DRUN_MODE=$RUN_MODE -DFACTOR=${FACTOR} && cmake --build build && cp build/launch .
python3 scripts/gen_data.py
(
    if [ -n "$PROFILE" ]; then msprof op --application=./launch; else ./launch; fi
)
python3 scripts/verify_result.py output/y.bin output/golden.bin
""",
}

LIBRARY_USER = _main(
    "scaling/aclrtlaunch_scale.h",
    "./",
    "Start(stream, x, (float*)y); aclrtlaunch_scale(1, stream, (float*)x + 4, (float*)y + 4, Count());",
).replace("int main", "void Start(void*, void*, float*);\nuint32_t Count();\nint main")
