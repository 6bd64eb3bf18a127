// torch's operators in a captured graph, and the captures of torch.npu.NPUGraph.
#include <map>
#include <mutex>

#include "backend.h"

namespace opsbuild::npu {
namespace {

struct CapturedWork {
    std::string name;
    std::vector<const void*> addresses;
    std::function<void()> work;
};

bool ReplayWork(void* context) {
    const CapturedWork& captured = *static_cast<CapturedWork*>(context);
    if (!std::ranges::all_of(captured.addresses, emu::IsTensorStillAllocated)) return false;
    try {
        AsDevice(captured.work);
        return true;
    } catch (const std::exception& error) {
        const auto* const torchs = dynamic_cast<const c10::Error*>(&error);
        const std::string message =
            "in a graph, " + captured.name + " failed: " + (torchs != nullptr ? torchs->msg() : error.what());
        emu::ReportHostError("replay-failed", message.c_str(), "Check the values in its inputs at this replay.");
        return false;
    }
}

std::mutex poolsLock;
std::map<aclmdlRI, int64_t> poolsOfGraphs;

aclrtStream CurrentHandle() { return c10_npu::getCurrentNPUStream().stream(); }

void LeavePool(aclmdlRI graph) {
    std::unique_lock guard(poolsLock);
    const int64_t pool = poolsOfGraphs.extract(graph).mapped();
    const bool isShared = std::ranges::any_of(poolsOfGraphs, [&](const auto& each) { return each.second == pool; });
    guard.unlock();
    if (!isShared) ReleasePool(pool);
}

}  // namespace

at::Tensor Places::Of(const at::Tensor& tensor) {
    at::Tensor& place = tensors_[tensor.unsafeGetTensorImpl()];
    if (place.defined()) return place;
    c10::Storage& storage = storages_[tensor.storage().unsafeGetStorageImpl()];
    if (!storage) {
        const size_t bytes = tensor.storage().nbytes();
        c10::DataPtr data(const_cast<void*>(tensor.storage().data()), tensor.device());
        if (data) addresses.push_back(data.get());
        storage = tensor.is_cpu() ? c10::Storage({}, bytes, std::move(data)) : NewStorage(bytes, std::move(data));
        if (const auto* const blocks = BlocksOf(tensor.storage()))
            static_cast<torch_npu::NPUStorageImpl*>(storage.unsafeGetStorageImpl())->npu_desc_ = *blocks;
    }
    return place = ViewLike(tensor, storage);
}

void Capture(const std::string& name, std::vector<const void*> addresses, std::function<void()> work) {
    const aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
    const Queued queued;
    const auto release = [](void* context) { delete static_cast<CapturedWork*>(context); };
    Check(emu::CaptureOnStream(stream, name.c_str(), ReplayWork, release,
                               new CapturedWork{name, std::move(addresses), std::move(work)}),
          name);
}

Capturing CaptureOf(aclrtStream stream) {
    aclmdlRI graph = nullptr;
    if (!emu::DefersWork(stream) || aclmdlRICaptureGetInfo(stream, nullptr, &graph) != ACL_SUCCESS) return {};
    const std::lock_guard guard(poolsLock);
    const auto found = poolsOfGraphs.find(graph);
    return {graph, found != poolsOfGraphs.end() ? found->second : 0};
}

aclmdlRI BeginGraph(int64_t pool, aclmdlRICaptureMode mode) {
    const aclrtStream stream = CurrentHandle();
    RaiseFaults();
    Check(aclmdlRICaptureBegin(stream, mode), "aclmdlRICaptureBegin");
    const aclmdlRI graph = CaptureOf(stream).graph;
    const std::lock_guard guard(poolsLock);
    poolsOfGraphs[graph] = pool;
    return graph;
}

void EndGraph(aclmdlRI graph) {
    aclmdlRI ended = nullptr;
    const aclError status = aclmdlRICaptureEnd(CurrentHandle(), &ended);
    if (status == ACL_SUCCESS) return;
    LeavePool(graph);
    Check(status, "aclmdlRICaptureEnd");
}

void DestroyGraph(aclmdlRI graph) {
    // A forked child has the parent's Python objects, but not its device.
    if (IsAttached() && aclmdlRIDestroy(graph) == ACL_SUCCESS) LeavePool(graph);
}

}  // namespace opsbuild::npu
