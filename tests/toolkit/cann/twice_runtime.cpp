// Stands in for CANN's runtime and for one generated API, aclnnTwice, in host memory.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

struct Tensor {
    std::vector<int64_t> shape;
    float* data;
};

struct Executor {
    Tensor *x, *y;
    struct {
        uint32_t length;
        float factor;
    } tiling;
};

#define SUCCEEDS(name) \
    int name() { return 0; }

extern "C" {

SUCCEEDS(aclInit)
SUCCEEDS(aclFinalize)
SUCCEEDS(aclrtSetDevice)
SUCCEEDS(aclrtResetDevice)
SUCCEEDS(aclrtCreateStream)
SUCCEEDS(aclrtDestroyStream)
SUCCEEDS(aclrtSynchronizeStream)
SUCCEEDS(aclrtFree)
SUCCEEDS(aclDestroyTensor)

const char* aclGetRecentErrMsg() { return "too long to tile"; }

int aclrtMalloc(void** memory, size_t bytes) { return (*memory = std::malloc(bytes)) == nullptr; }

int aclrtMemcpy(void* target, size_t, const void* source, size_t bytes) {
    return std::memcpy(target, source, bytes) == nullptr;
}

Tensor* aclCreateTensor(const int64_t* shape, uint64_t rank, int, const int64_t*, int64_t, int, const int64_t*,
                        uint64_t, float* data) {
    return new Tensor{{shape, shape + rank}, data};
}

int aclGetViewShape(Tensor* tensor, int64_t** shape, uint64_t* rank) {
    *rank = tensor->shape.size();
    *shape = new int64_t[*rank];
    std::copy(tensor->shape.begin(), tensor->shape.end(), *shape);
    return 0;
}

int aclnnTwiceGetWorkspaceSize(Tensor* x, Tensor* y, uint64_t* size, Executor** executor) {
    uint32_t length = 1;
    for (const int64_t axis : x->shape) length *= axis;
    if (length > 100) return 561002;
    const char* level = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    if (level != nullptr && *level == '1' && std::getenv("ASCEND_SLOG_PRINT_TO_STDOUT") != nullptr) {
        std::puts("[INFO] lookup failed, so the default is used");
        std::printf("[INFO] Tiling outputs of Twice are [tilingKey: 3, numBlocks: %u, scheMode: 0].\n", length / 2);
    }
    *executor = new Executor{x, y, {length, 2}};
    *size = 512;
    return 0;
}

void NnopbaseGetTilingData(Executor* executor, void** data, uint64_t* bytes) {
    *data = &executor->tiling;
    *bytes = sizeof executor->tiling;
}

int aclnnTwice(void*, uint64_t, Executor* executor, void*) {
    std::puts("launched");
    for (uint32_t index = 0; index < executor->tiling.length; ++index) {
        executor->y->data[index] = executor->tiling.factor * executor->x->data[index];
    }
    if (std::getenv("SPOILS_INPUT") != nullptr) executor->x->data[0] = 9;
    return 0;
}
}
