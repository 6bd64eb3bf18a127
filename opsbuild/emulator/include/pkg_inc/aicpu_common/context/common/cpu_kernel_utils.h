// Splits an AI CPU kernel's work between cores, and makes the parts of a node.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "../utils/status.h"
#include "cpu_context.h"

namespace aicpu {

class CpuKernelUtils {
public:
    static std::shared_ptr<NodeDef> CreateNodeDef() { return std::make_shared<NodeDef>(); }
    static std::shared_ptr<AttrValue> CreateAttrValue() { return std::make_shared<AttrValue>(); }
    static std::shared_ptr<Tensor> CreateTensor() { return std::make_shared<Tensor>(); }
    static std::shared_ptr<TensorShape> CreateTensorShape() { return std::make_shared<TensorShape>(); }

    static void SetTensorName(const std::string& name, std::shared_ptr<Tensor>& tensor) {
        tensor->name_ = name;
        tensor->knowsName_ = true;
    }
    static std::string GetTensorName(const Tensor* tensor) {
        if (!tensor->knowsName_) {
            std::fputs("error: opsbuild-unsupported: CpuKernelUtils::GetTensorName outside unit tests\n", stderr);
            std::abort();
        }
        return tensor->name_;
    }

    static uint32_t GetCPUNum(const CpuKernelContext& ctx) { return ctx.device_ != nullptr ? kCores : 0; }

    // The parts run one after another, so results are the same each time.
    static uint32_t ParallelFor(const CpuKernelContext& ctx, int64_t total, int64_t perPart,
                                const std::function<void(int64_t, int64_t)>& work) {
        if (ctx.device_ == nullptr) return KERNEL_STATUS_INNER_ERROR;
        const int64_t step = std::max({perPart, (total + kCores - 1) / kCores, int64_t{1}});
        for (int64_t start = 0; start < total; start += step) work(start, std::min(start + step, total));
        return KERNEL_STATUS_OK;
    }

private:
    static constexpr uint32_t kCores = 6;
};

}  // namespace aicpu
