// torch's kernels for the CPU stand in for the device's. They work on its memory in place, through CPU tensors that
// alias it, and the checker is told which bytes they use.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/LocalDispatchKeySet.h>
#include <c10/util/ScopeExit.h>

#include <cstring>
#include <deque>
#include <map>
#include <set>

#include "backend.h"

namespace opsbuild::npu {
namespace {

using emu::TensorUse;

thread_local bool isDevice = false;

// A tensor in more pieces than this counts as the whole range that it spans, if that hides no unwritten data.
constexpr int64_t kMostRuns = 1 << 16;

// What these make of an element that nothing has written may well be thrown away, unless it is what they choose by.
bool SelectsElementsOf(std::string name, const std::string& parameter) {
    static const std::set<std::string> choosing = {"condition", "index", "indices", "mask"};
    if (choosing.count(parameter) != 0) return false;
    static const std::set<std::string> selecting = {
        "_index_put_impl", "embedding",    "fill",        "gather",         "index",         "index_add", "index_copy",
        "index_fill",      "index_select", "masked_fill", "masked_scatter", "masked_select", "put",       "scatter",
        "scatter_add",     "take",         "tril",        "triu",           "where",         "zero"};
    if (name.back() == '_') name.pop_back();
    return selecting.count(name.substr(name.rfind(':') + 1)) != 0;
}

void SpoilUnwritten(const char* first, size_t bytes, at::ScalarType type) {
    if (type == at::kBool || !c10::isIntegralType(type, true))
        emu::OpsbuildSpoilUnwritten(const_cast<char*>(first), first, bytes, c10::elementSize(type), type == at::kBool);
}

at::Tensor CpuTensorOver(c10::Storage storage, caffe2::TypeMeta type) {
    return at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKey::CPU, type);
}

at::Tensor BytesOf(const c10::Storage& storage) {
    const at::Tensor bytes = CpuTensorOver(storage, caffe2::TypeMeta::Make<uint8_t>());
    bytes.unsafeGetTensorImpl()->set_sizes_contiguous({static_cast<int64_t>(storage.nbytes())});
    return bytes;
}

at::Tensor ZeroBytes(size_t count) { return BytesOf(c10::Storage({}, count, c10::GetCPUAllocator(), true)).zero_(); }

bool HoldsUnwrittenResults(const c10::Storage& storage) {
    return emu::AlterUnwrittenResults(nullptr, storage.data(), storage.nbytes(), false) != 0;
}

// A tensor of the CPU that lies in a copy of the device's storage as this one does in the storage.
at::Tensor InCopyOfStorage(const at::Tensor& tensor) {
    const at::Tensor bytes = ZeroBytes(tensor.storage().nbytes());
    std::memcpy(bytes.mutable_data_ptr(), tensor.storage().data(), bytes.nbytes());
    return ViewLike(tensor, bytes.storage());
}

size_t PlainBytes(const torch_npu::NPUStorageDesc& blocks) {
    return c10::multiply_integers(blocks.base_sizes_) * blocks.data_type_.itemsize();
}

// Finds the bytes by marking them in the usual order, and cutting the marks into blocks.
void NoteUseOfBlocks(const torch_npu::NPUStorageDesc& blocks, const at::Tensor& tensor, TensorUse use) {
    const auto* const first = static_cast<const char*>(tensor.storage().data());
    const size_t bytes = tensor.storage().nbytes();
    // To write all of it is to write its padding too.
    const size_t all = use == TensorUse::kWrites ? PlainBytes(blocks) : bytes;
    if (tensor.is_non_overlapping_and_dense() && tensor.nbytes() == all) return emu::NoteTensorUse(first, bytes, use);
    const at::Tensor plain = ZeroBytes(bytes), marked = ZeroBytes(bytes);
    const int64_t item = tensor.itemsize();
    c10::DimVector sizes(tensor.sizes()), strides(tensor.strides());
    for (int64_t& stride : strides) stride *= item;
    sizes.push_back(item), strides.push_back(1);
    plain.as_strided(sizes, strides, tensor.storage_offset() * item).fill_(1);
    Block(blocks, marked, plain);
    const auto* const marks = static_cast<const char*>(marked.const_data_ptr());
    const auto next = [&](int mark, size_t from) -> size_t {
        const void* const found = std::memchr(marks + from, mark, bytes - from);
        return found != nullptr ? static_cast<const char*>(found) - marks : bytes;
    };
    for (size_t start = next(1, 0), end; start < bytes; start = next(1, end)) {
        end = next(0, start);
        emu::NoteTensorUse(first + start, end - start, use);
    }
}

void NoteUse(const at::Tensor& tensor, TensorUse use) {
    if (tensor.numel() == 0) return;
    if (const auto* const blocks = BlocksOf(tensor.storage())) return NoteUseOfBlocks(*blocks, tensor, use);
    std::multimap<int64_t, int64_t> sizesByStride;
    for (int64_t axis = 0; axis < tensor.dim(); ++axis) {
        if (tensor.size(axis) > 1 && tensor.stride(axis) != 0)
            sizesByStride.emplace(tensor.stride(axis), tensor.size(axis));
    }
    const auto* first = static_cast<const char*>(tensor.const_data_ptr());
    const int64_t mostRuns = HoldsUnwrittenResults(tensor.storage()) ? INT64_MAX : kMostRuns;
    std::vector<int64_t> starts{0};
    int64_t run = 1, span = 1;
    bool isExact = true;
    for (const auto& [stride, size] : sizesByStride) {
        span += (size - 1) * stride;
        const auto runs = static_cast<int64_t>(starts.size());
        if (runs == 1 && stride <= run) {
            run = span;
        } else if ((isExact = isExact && runs * size <= mostRuns)) {
            for (int64_t at = 0; at < runs * (size - 1); ++at) starts.push_back(starts[at] + stride);
        }
    }
    const int64_t item = tensor.itemsize();
    if (use == TensorUse::kReads) emu::NoteTensorUse(first, span * item, TensorUse::kExposes);
    if (use != TensorUse::kWrites) SpoilUnwritten(first, span * item, tensor.scalar_type());
    if (!isExact) return emu::NoteTensorUse(first, span * item, use == TensorUse::kReads ? TensorUse::kSelects : use);
    for (const int64_t start : starts) emu::NoteTensorUse(first + start * item, run * item, use);
}

// Tensors that share a storage get aliases that share one, so torch sees the same overlaps.
// For a storage in FRACTAL_NZ, they share a copy in the usual order.
class Aliases {
public:
    at::Tensor Of(const at::Tensor& tensor) {
        if (!tensor.is_privateuseone()) return tensor;
        at::Tensor& alias = tensors_[tensor.unsafeGetTensorImpl()];
        if (!alias.defined()) alias = ViewLike(tensor, StorageOf(tensor.storage()));
        return alias;
    }

    // Its alias has been written.
    void Written(const at::Tensor& tensor) {
        if (const auto* const blocks = BlocksOf(tensor.storage())) {
            const size_t reach = at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize(),
                                                                  tensor.storage_offset());
            if (reach > PlainBytes(*blocks))
                Lacks("a write to the padding of a tensor in FRACTAL_NZ", "Write through the tensor's own shape.");
            Block(*blocks, BytesOf(InPlace(tensor.storage())), BytesOf(StorageOf(tensor.storage())));
        }
        NoteUse(tensor, TensorUse::kWrites);
    }

private:
    c10::Storage StorageOf(const c10::Storage& storage) {
        c10::Storage& alias = storages_[storage.unsafeGetStorageImpl()];
        if (alias) return alias;
        alias = InPlace(storage);
        const auto* const blocks = BlocksOf(storage);
        if (blocks == nullptr) return alias;
        emu::NoteTensorUse(storage.data(), storage.nbytes(), TensorUse::kExposes);
        SpoilUnwritten(static_cast<const char*>(storage.data()), storage.nbytes(), blocks->data_type_.toScalarType());
        const at::Tensor plain = ZeroBytes(storage.nbytes());
        Unblock(*blocks, plain, BytesOf(alias));
        return alias = plain.storage();
    }

    static c10::Storage InPlace(const c10::Storage& storage) {
        void* const data = const_cast<void*>(storage.data());
        emu::NoteTensorUse(data, storage.nbytes(), TensorUse::kOpens);
        // A kernel that resizes its `out` moves this storage to the host's memory.
        return c10::Storage({}, storage.nbytes(), c10::DataPtr(data, c10::kCPU), c10::GetCPUAllocator(), true);
    }

    std::map<const c10::TensorImpl*, at::Tensor> tensors_;
    std::map<const c10::StorageImpl*, c10::Storage> storages_;
};

// The value, with each tensor in it replaced.
c10::IValue Mapped(const c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& map) {
    if (value.isTensor()) return value.toTensor().defined() ? map(value.toTensor()) : value;
    if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
    c10::impl::GenericList mapped(value.toList().elementType());
    for (const c10::IValue& element : value.toListRef()) mapped.push_back(Mapped(element, map));
    return mapped;
}

// Lends the device's state to the CPU's default generator, for an operator that cannot be given another.
class BorrowedGenerator {
public:
    BorrowedGenerator() { Swap(); }
    ~BorrowedGenerator() { Swap(); }

private:
    static void Swap() {
        at::Generator cpu = at::detail::getDefaultCPUGenerator();
        at::Generator device = CpuGeneratorOf(at_npu::detail::getDefaultNPUGenerator());
        const std::scoped_lock guard(cpu.mutex(), device.mutex());
        const at::Tensor state = cpu.get_state();
        cpu.set_state(device.get_state());
        device.set_state(state);
    }
};

void RefuseInCapture(const std::string& name) {
    TORCH_CHECK(false, name, " waits for the stream, which is not allowed while a graph is captured (error ",
                ACL_ERROR_RT_STREAM_CAPTURED, ")");
}

// A tensor of the CPU that lies as this one does, and holds only this value.
at::Tensor FilledLike(const at::Tensor& tensor, int value) {
    const at::Tensor bytes = ZeroBytes(tensor.storage().nbytes());
    const at::Tensor all = CpuTensorOver(bytes.storage(), tensor.dtype());
    all.unsafeGetTensorImpl()->set_sizes_contiguous({bytes.numel() / static_cast<int64_t>(tensor.itemsize())});
    if (value != 0) all.fill_(value);
    return ViewLike(tensor, bytes.storage());
}

// A device gets a scalar of the host's among a task's arguments.
at::Tensor CopyOfScalar(const at::Tensor& scalar) {
    const at::Tensor copy = scalar.clone();
    if (scalar.unsafeGetTensorImpl()->is_wrapped_number()) copy.unsafeGetTensorImpl()->set_wrapped_number(true);
    return copy;
}

bool IsGenerator(const c10::Argument& parameter) {
    return parameter.type()->isSubtypeOf(*c10::OptionalType::create(c10::GeneratorType::get()));
}

bool IsWritten(const c10::Argument& parameter) {
    return parameter.alias_info() != nullptr && parameter.alias_info()->isWrite();
}

// One call of an operator.
class Call {
public:
    // Its new tensors are `results`, if a capture has made them.
    explicit Call(const c10::OperatorHandle& op, std::deque<at::Tensor> results = {})
        : op_(op), schema_(op.schema()), results_(std::move(results)) {}

    // The host needs its result, or the size of it, to go on.
    bool Waits(const torch::jit::Stack& arguments) const {
        if (op_.hasTag(at::Tag::data_dependent_output)) return true;
        if (schema_.name() != "aten::index") return op_.hasTag(at::Tag::dynamic_output_shape);
        const auto indices = arguments[1].toListRef();
        return std::any_of(indices.begin(), indices.end(), [](const c10::IValue& index) {
            return index.isTensor() && index.toTensor().defined() && index.toTensor().scalar_type() == at::kBool;
        });
    }

    torch::jit::Stack Run(const torch::jit::Stack& arguments) {
        torch::jit::Stack values;
        for (size_t at = 0; at < arguments.size(); ++at)
            values.push_back(ForCpu(schema_.arguments()[at], arguments[at]));
        const torch::jit::Stack altered = RunAltered(arguments);
        {
            std::optional<BorrowedGenerator> borrowed;
            if (IsRandom() && !takesGenerator_) borrowed.emplace();
            op_.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &values);
        }
        for (const at::Tensor& tensor : written_) KeepChanges(tensor, aliases_.Of(tensor));
        MapResults(values, arguments, [&](const at::Tensor& result) { return ToDevice(result); });
        for (size_t at = 0; at < altered.size(); ++at) MarkChanged(values[at].toTensor(), altered[at].toTensor());
        return values;
    }

    // Gives the call to the graph that is being captured. Its results have no values until a replay.
    torch::jit::Stack Defer(const torch::jit::Stack& arguments) {
        for (size_t at = 0; at < arguments.size(); ++at) {
            Mapped(arguments[at], [&](const at::Tensor& tensor) {
                if (tensor.is_privateuseone()) return tensor;
                RequireHostMayHold(schema_.arguments()[at], arguments[at], tensor);
                if (tensor.dim() != 0) RefuseInCapture("the copy of indices for " + schema_.name());
                return tensor;
            });
        }
        torch::jit::Stack values, kept;
        AsDevice([&] { values = Rehearse(arguments); });
        for (const auto& [tensor, rehearsed] : resized_) {
            RefuseResizingBlocks(tensor.storage());
            Reshape(tensor, rehearsed.sizes(), rehearsed.strides(), rehearsed.storage_offset());
        }
        Places places;
        MapResults(values, arguments, [&](const at::Tensor& result) {
            const at::Tensor tensor = EmptyFor(result);
            return results_.push_back(places.Of(tensor)), tensor;
        });
        if (op_.hasTag(at::Tag::inplace_view)) return values;
        AsDevice([&] {
            for (const c10::IValue& argument : arguments) {
                kept.push_back(Mapped(argument, [&](const at::Tensor& tensor) {
                    return tensor.is_cpu() ? CopyOfScalar(tensor) : places.Of(tensor);
                }));
            }
        });
        Capture(schema_.name(), places.addresses,
                [op = op_, kept, results = results_] { Call(op, results).Run(kept); });
        return values;
    }

private:
    // Learns the results' shapes from made-up inputs. Zeros are valid indices, and ones are valid divisors.
    torch::jit::Stack Rehearse(const torch::jit::Stack& arguments) {
        try {
            return RehearseWith(0, arguments);
        } catch (const c10::Error&) {
            return RehearseWith(1, arguments);
        }
    }

    torch::jit::Stack RehearseWith(int filler, const torch::jit::Stack& arguments) {
        torch::jit::Stack values;
        std::vector<std::pair<at::Tensor, at::Tensor>> written;
        for (size_t at = 0; at < arguments.size(); ++at) {
            const c10::Argument& parameter = schema_.arguments()[at];
            values.push_back(Mapped(arguments[at], [&](const at::Tensor& tensor) {
                if (tensor.is_cpu()) return tensor;
                const at::Tensor filled = FilledLike(tensor, filler);
                if (IsWritten(parameter)) written.emplace_back(tensor, filled);
                return filled;
            }));
            if (values.back().isDevice()) values.back() = ForCpu(parameter, values.back());
            if (IsGenerator(parameter)) values.back() = ForCpu(parameter, values.back()).toGenerator().clone();
        }
        at::Generator cpu = at::detail::getDefaultCPUGenerator();
        const at::Tensor state = IsRandom() ? cpu.get_state() : at::Tensor();
        op_.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &values);
        if (state.defined()) cpu.set_state(state);
        std::ranges::copy_if(written, std::back_inserter(resized_), [](const auto& pair) {
            const auto& [tensor, filled] = pair;
            return tensor.sizes() != filled.sizes() || tensor.strides() != filled.strides() ||
                   tensor.storage_offset() != filled.storage_offset();
        });
        return values;
    }

    // Each becomes the argument that it stands for, or what `place` makes of it.
    void MapResults(torch::jit::Stack& values, const torch::jit::Stack& arguments,
                    const std::function<at::Tensor(const at::Tensor&)>& place) const {
        for (size_t at = 0; at < values.size(); ++at) {
            const c10::AliasInfo* const alias = schema_.returns()[at].alias_info();
            values[at] = alias != nullptr ? arguments[ArgumentThatIs(*alias)] : Mapped(values[at], place);
        }
    }

    // Only a scalar, or the indices in tensor[…], may stay on the host.
    void RequireHostMayHold(const c10::Argument& parameter, const c10::IValue& value, const at::Tensor& tensor) const {
        TORCH_CHECK(tensor.is_cpu() && !IsWritten(parameter) && (tensor.dim() == 0 || value.isOptionalTensorList()),
                    "Expected all tensors to be on the same device, but ", schema_.name(), " has its `",
                    parameter.name(), "` on ", tensor.device(), " and others on npu:0");
    }

    bool IsRandom() const { return op_.hasTag(at::Tag::nondeterministic_seeded); }

    c10::IValue ForCpu(const c10::Argument& parameter, const c10::IValue& value) {
        if (value.isDevice()) return RequireDevice(value.toDevice()), c10::Device(c10::kCPU);
        if (IsGenerator(parameter)) {
            takesGenerator_ = true;
            return CpuGeneratorOf(value.isNone() ? at_npu::detail::getDefaultNPUGenerator() : value.toGenerator());
        }
        const bool writes = IsWritten(parameter);
        return Mapped(value, [&](const at::Tensor& tensor) {
            if (!tensor.is_privateuseone()) {
                RequireHostMayHold(parameter, value, tensor);
                NotePinnedUse(tensor, TensorUse::kSelects);
                return tensor;
            }
            const at::Tensor alias = aliases_.Of(tensor);
            if (writes) written_.push_back(tensor);
            if (parameter.is_out() || (writes && IsRandom())) return alias;
            const bool selects = SelectsElementsOf(schema_.name(), parameter.name());
            NoteUse(tensor, selects ? TensorUse::kSelects : TensorUse::kReads);
            if (selects && HoldsUnwrittenResults(tensor.storage())) doubtful_.push_back(tensor);
            return alias;
        });
    }

    // The results, had the unwritten data been different. None if there is no such data.
    torch::jit::Stack RunAltered(const torch::jit::Stack& arguments) {
        const auto isBlocked = [](const at::Tensor& tensor) { return BlocksOf(tensor.storage()) != nullptr; };
        if (std::ranges::any_of(doubtful_, isBlocked) || std::ranges::any_of(written_, isBlocked)) {
            for (const at::Tensor& tensor : std::exchange(doubtful_, {})) NoteUse(tensor, TensorUse::kReads);
        }
        if (doubtful_.empty()) return {};
        torch::jit::Stack values;
        for (const c10::IValue& argument : arguments) {
            values.push_back(Mapped(argument, [&](const at::Tensor& tensor) {
                if (!tensor.is_privateuseone()) return tensor;
                if (isBlocked(tensor)) return aliases_.Of(tensor);
                const at::Tensor copy = InCopyOfStorage(tensor);
                if (std::ranges::any_of(doubtful_, [&](const at::Tensor& each) { return each.is_same(tensor); })) {
                    mark_ = emu::AlterUnwrittenResults(copy.storage().mutable_data(), tensor.storage().data(),
                                                       tensor.storage().nbytes(), tensor.dtype() == at::kBool);
                }
                return copy;
            }));
        }
        op_.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &values);
        return values;
    }

    void MarkChanged(const at::Tensor& result, const at::Tensor& altered) const {
        const at::Tensor other = InCopyOfStorage(result).copy_(altered);
        emu::MarkDifferences(result.storage().data(), other.storage().data(), result.storage().nbytes(),
                             result.itemsize(), mark_);
    }

    size_t ArgumentThatIs(const c10::AliasInfo& result) const {
        const auto isSame = [&](const c10::Argument& each) {
            return each.alias_info() != nullptr && *each.alias_info() == result;
        };
        const auto found = std::find_if(schema_.arguments().begin(), schema_.arguments().end(), isSame);
        TORCH_CHECK(found != schema_.arguments().end(), schema_.name(), " returns an alias of no argument");
        return found - schema_.arguments().begin();
    }

    void KeepChanges(const at::Tensor& tensor, const at::Tensor& alias) {
        if (BlocksOf(tensor.storage()) != nullptr) {
            if (alias.sizes() != tensor.sizes() || alias.strides() != tensor.strides())
                RefuseResizingBlocks(tensor.storage());
            return aliases_.Written(tensor);
        }
        const bool hasMoved = alias.storage().data() != tensor.storage().data();
        Reshape(tensor, alias.sizes(), alias.strides(), alias.storage_offset());
        hasMoved ? CopyOnCpu(tensor, alias) : NoteUse(tensor, TensorUse::kWrites);
    }

    at::Tensor EmptyFor(const at::Tensor& result) const {
        TORCH_CHECK_NOT_IMPLEMENTED(result.layout() == c10::kStrided && !result.is_quantized(),
                                    "the emulator does not model the sparse or quantized result of ", schema_.name());
        // On a device an element-wise result is contiguous, however its inputs lie.
        const bool keepsStrides = result.is_non_overlapping_and_dense() && !op_.hasTag(at::Tag::pointwise);
        const c10::DimVector contiguous = c10::contiguous_strides(result.sizes());
        return Empty(result.sizes(), keepsStrides ? result.strides() : contiguous, result.scalar_type());
    }

    at::Tensor ToDevice(const at::Tensor& result) {
        const at::Tensor tensor = results_.empty() ? EmptyFor(result) : results_.front();
        if (!results_.empty()) results_.pop_front();
        TORCH_CHECK(tensor.sizes() == result.sizes(), "the shape of its result depends on its inputs' values");
        CopyOnCpu(tensor, result);
        return tensor;
    }

    const c10::OperatorHandle& op_;
    const c10::FunctionSchema& schema_;
    std::deque<at::Tensor> results_;
    std::vector<std::pair<at::Tensor, at::Tensor>> resized_;  // Each with its stand-in from the rehearsal.
    Aliases aliases_;
    std::vector<at::Tensor> written_;
    std::vector<at::Tensor> doubtful_;  // Those whose unwritten data may or may not reach a result.
    uint32_t mark_ = 0;
    bool takesGenerator_ = false;
};

}  // namespace

at::Tensor ViewLike(const at::Tensor& tensor, c10::Storage storage) {
    const auto key = storage.device().is_cpu() ? c10::DispatchKey::CPU : c10::DispatchKey::PrivateUse1;
    const at::Tensor view = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), key, tensor.dtype());
    view.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(), tensor.storage_offset());
    view._set_conj(tensor.is_conj());
    view._set_neg(tensor.is_neg());
    return view;
}

void AsDevice(const std::function<void()>& work) {
    const c10::impl::ExcludeDispatchKeyGuard plain(c10::autograd_dispatch_keyset_with_ADInplaceOrView |
                                                   c10::autocast_dispatch_keyset | c10::python_ks);
    const auto restore = c10::make_scope_exit([was = std::exchange(isDevice, true)] { isDevice = was; });
    work();
}

bool IsCapturing() { return !isDevice && emu::DefersWork(c10_npu::getCurrentNPUStream().stream(false)); }

void OnStream(const std::string& name, bool waits, const std::function<void()>& work) {
    if (isDevice) return work();
    if (IsCapturing()) RefuseInCapture(name);
    const aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
    RaiseFaults();
    const Queued queued;
    std::exception_ptr thrown;
    auto guarded = [&] {
        try {
            AsDevice(work);
        } catch (...) {
            thrown = std::current_exception();
        }
    };
    emu::RunOnStream(
        stream, name.c_str(), waits, [](void* call) { (*static_cast<decltype(guarded)*>(call))(); }, &guarded);
    if (thrown) std::rethrow_exception(thrown);
    RaiseFaults();
}

void CopyOnCpu(const at::Tensor& to, const at::Tensor& from) {
    Aliases aliases;
    const at::Tensor source = aliases.Of(from);
    if (from.is_privateuseone()) NoteUse(from, TensorUse::kReads);
    aliases.Of(to).copy_(source);
    if (to.is_privateuseone()) aliases.Written(to);
}

void NotePinnedUse(const at::Tensor& tensor, TensorUse use) {
    if (tensor.numel() == 0 || !emu::IsPinnedMemory(tensor.const_data_ptr())) return;
    emu::NoteTensorUse(tensor.storage().data(), tensor.storage().nbytes(), TensorUse::kOpens);
    NoteUse(tensor, use);
}

void ComputeOnCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const torch::jit::Stack arguments = torch::jit::pop(*stack, op.schema().arguments().size());
    Call call(op);
    const bool waits = call.Waits(arguments);
    if (!waits && IsCapturing()) {
        for (c10::IValue& result : call.Defer(arguments)) stack->push_back(std::move(result));
        return;
    }
    OnStream(op.schema().name(), waits, [&] {
        for (c10::IValue& result : call.Run(arguments)) stack->push_back(std::move(result));
    });
}

}  // namespace opsbuild::npu
