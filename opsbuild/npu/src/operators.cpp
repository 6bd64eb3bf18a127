// Gives each of torch's operators a kernel for the device.
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/_lazy_clone_native.h>
#include <ATen/ops/_to_copy_native.h>
#include <ATen/ops/clone_native.h>
#include <ATen/ops/empty_like_native.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <torch/library.h>

#include <mutex>
#include <set>

#include "backend.h"

namespace opsbuild::npu {
namespace {

using torch::jit::Stack;
using Key = c10::DispatchKey;

// Every kernel here is boxed, which compiles in a fraction of the time and fits any release's C++ signatures.
template <void (*kernel)(const c10::OperatorHandle&, Stack*)>
torch::CppFunction Boxed() {
    return torch::CppFunction::makeFromBoxedFunction<kernel>();
}

// For a kernel that is given the operator's arguments, and returns its one result.
template <c10::IValue (*kernel)(const Stack&)>
void OnArguments(const c10::OperatorHandle& op, Stack* stack) {
    c10::IValue result = kernel(torch::jit::pop(*stack, op.schema().arguments().size()));
    if (!op.schema().returns().empty()) stack->push_back(std::move(result));
}

template <c10::IValue (*kernel)(const Stack&)>
torch::CppFunction Kernel() {
    return Boxed<OnArguments<kernel>>();
}

void ApplyMemoryFormat(const at::Tensor& tensor, const c10::IValue& format) {
    const auto chosen = format.toOptional<c10::MemoryFormat>();
    if (chosen) tensor.unsafeGetTensorImpl()->empty_tensor_restride(*chosen);
}

// `options` are the dtype, the layout, the device and pin_memory.
at::Tensor EmptyWith(c10::IntArrayRef sizes, c10::IntArrayRef strides, const c10::IValue* options) {
    RequireDevice(options[2].toOptional<c10::Device>().value_or(kDevice));
    TORCH_CHECK(!options[3].toOptional<bool>().value_or(false), "Only dense CPU tensors can be pinned");
    return Empty(sizes, strides, c10::dtype_or_default(options[0].toOptional<at::ScalarType>()));
}

c10::IValue EmptyInFormat(const Stack& arguments) {
    const c10::DimVector sizes = arguments[0].toDimVector();
    const at::Tensor tensor = EmptyWith(sizes, c10::contiguous_strides(sizes), &arguments[1]);
    ApplyMemoryFormat(tensor, arguments[5]);
    return tensor;
}

c10::IValue EmptyStrided(const Stack& arguments) {
    return EmptyWith(arguments[0].toDimVector(), arguments[1].toDimVector(), &arguments[2]);
}

// As in torch_npu, this keeps FRACTAL_NZ, and a clone does not.
c10::IValue EmptyLike(const Stack& arguments) {
    const at::Tensor& like = arguments[0].toTensor();
    const auto type = arguments[1].toOptional<at::ScalarType>();
    const auto device = arguments[3].toOptional<c10::Device>();
    if (BlocksOf(like.storage()) != nullptr && device.value_or(kDevice).is_privateuseone()) {
        const auto options = like.options().dtype(type.value_or(like.scalar_type())).device(device.value_or(kDevice));
        return at_npu::native::empty_with_format(like.sizes(), options, ACL_FORMAT_FRACTAL_NZ);
    }
    return at::native::empty_like(like, type, arguments[2].toOptional<c10::Layout>(), device,
                                  arguments[4].toOptional<bool>(), arguments[5].toOptional<c10::MemoryFormat>());
}

c10::IValue Clone(const Stack& arguments) {
    const at::Tensor& tensor = arguments[0].toTensor();
    const auto order = arguments[1].toOptional<c10::MemoryFormat>();
    if (BlocksOf(tensor.storage()) == nullptr ||
        order.value_or(c10::MemoryFormat::Preserve) == c10::MemoryFormat::Preserve)
        return at::native::clone(tensor, order);
    const at::Tensor copy = Empty(tensor.sizes(), c10::contiguous_strides(tensor.sizes()), tensor.scalar_type());
    ApplyMemoryFormat(copy, arguments[1]);
    return copy.copy_(tensor);
}

// A storage that shared the blocks would not know its format.
c10::IValue LazyClone(const Stack& arguments) {
    const at::Tensor& tensor = arguments[0].toTensor();
    return BlocksOf(tensor.storage()) != nullptr ? tensor.clone() : at::native::_lazy_clone(tensor);
}

c10::IValue Resize(const Stack& arguments) {
    const at::Tensor& tensor = arguments[0].toTensor();
    const c10::DimVector sizes = arguments[1].toDimVector();
    if (tensor.sizes() != sizes) {
        RefuseResizingBlocks(tensor.storage());
        Reshape(tensor, sizes, c10::contiguous_strides(sizes), tensor.storage_offset());
    }
    ApplyMemoryFormat(tensor, arguments[2]);
    return tensor;
}

c10::IValue SetStorage(const Stack& arguments) {
    const at::Tensor& tensor = arguments[0].toTensor();
    const c10::Storage storage = arguments[1].toStorage();
    RequireDevice(storage.device());
    TORCH_CHECK(arguments[2].toInt() >= 0, "Tensor: invalid storage offset ", arguments[2].toInt());
    const c10::DimVector sizes = arguments[3].toDimVector(), strides = arguments[4].toDimVector();
    tensor.unsafeGetTensorImpl()->set_storage_keep_dtype(storage);
    Reshape(tensor, sizes, strides.empty() ? c10::contiguous_strides(sizes) : strides, arguments[2].toInt());
    return tensor;
}

c10::IValue SetEmpty(const Stack& arguments) { return arguments[0].toTensor().set_(NewStorage(0), 0, {0}, {1}); }

// As in torch_npu, the host goes on only if the stream can copy straight to or from pinned memory.
c10::IValue CopyFrom(const Stack& arguments) {
    const at::Tensor& to = arguments[1].toTensor();
    at::Tensor from = arguments[0].toTensor();
    if (from.is_cpu()) from = from.to(to.scalar_type()).expand_as(to).contiguous();
    const at::Tensor& host = from.is_cpu() ? from : to;
    const bool goesOn = arguments[2].toBool() && host.is_cpu() && host.is_contiguous() && from.dtype() == to.dtype() &&
                        emu::IsPinnedMemory(host.const_data_ptr());
    const auto copy = [](const at::Tensor& target, const at::Tensor& source) {
        if (source.is_cpu()) NotePinnedUse(source, emu::TensorUse::kSelects);
        if (target.is_cpu()) NotePinnedUse(target, emu::TensorUse::kWrites);
        CopyOnCpu(target, source);
    };
    const bool waits = host.is_cpu() && !goesOn;
    if (waits || !IsCapturing()) return OnStream("aten::copy_", waits, [&] { copy(to, from); }), to;
    Places places;
    const at::Tensor target = places.Of(to), source = places.Of(from).expand_as(target);
    Capture("aten::copy_", places.addresses, [=] { copy(target, source); });
    return to;
}

c10::IValue CopyFromAndResize(const Stack& arguments) {
    return arguments[1].toTensor().resize_as_(arguments[0].toTensor()).copy_(arguments[0].toTensor());
}

c10::IValue ToCopy(const Stack& arguments) {
    const at::Tensor& tensor = arguments[0].toTensor();
    auto type = arguments[1].toOptional<at::ScalarType>();
    if (type == at::kDouble && tensor.scalar_type() != at::kDouble && arguments[2].isNone() && arguments[3].isNone()) {
        TORCH_WARN_ONCE("as with torch_npu, a cast to float64 on the npu device gives float32");
        type = at::kFloat;
    }
    return at::native::_to_copy(tensor, type, arguments[2].toOptional<c10::Layout>(),
                                arguments[3].toOptional<c10::Device>(), arguments[4].toOptional<bool>(),
                                arguments[5].toBool(), arguments[6].toOptional<c10::MemoryFormat>());
}

c10::IValue RecordStream(const Stack& arguments) {
    c10::getDeviceAllocator(kDeviceType)
        ->recordStream(arguments[0].toTensor().storage().data_ptr(), arguments[1].toStream());
    return {};
}

// So that module.npu() and module.cpu() keep their parameters, which an optimizer may hold.
c10::IValue CanShareShell(const Stack& arguments) {
    return std::all_of(arguments.begin(), arguments.end(), [](const c10::IValue& value) {
        const at::Tensor& tensor = value.toTensor();
        return tensor.layout() == c10::kStrided && !tensor.is_quantized() &&
               (tensor.is_cpu() || tensor.is_privateuseone());
    });
}

// The CPU's kernel for a view touches no element, so it serves any device.
void RunAsItIs(const c10::OperatorHandle& op, Stack* stack) {
    op.redispatchBoxed(c10::DispatchKeySet(Key::CPU), stack);
}

bool MakesView(const c10::FunctionSchema& schema) {
    return std::any_of(schema.returns().begin(), schema.returns().end(), [](const c10::Argument& result) {
        return result.alias_info() != nullptr && !result.alias_info()->isWrite();
    });
}

bool IsFirstMention(const std::string& name) {
    static std::mutex lock;
    static std::set<std::string> mentioned;
    const std::lock_guard guard(lock);
    return mentioned.insert(name).second;
}

void Fallback(const c10::OperatorHandle& op, Stack* stack) {
    const std::string& name = op.schema().name();
    const bool isTorchs = name.rfind("aten::", 0) == 0;
    if (!op.hasKernelForDispatchKey(Key::CPU)) {
        if (isTorchs) Lacks(name + ", which has no kernel for the CPU", "Run this on a device.");
        TORCH_CHECK_NOT_IMPLEMENTED(false, name, " has no kernel for the npu device. Register one for PrivateUse1.");
    }
    if (MakesView(op.schema())) return RunAsItIs(op, stack);
    if (isTorchs) return ComputeOnCpu(op, stack);
    // As torch_npu does. It gets copies, since it may keep its arguments or call into Python.
    if (IsFirstMention(name)) TORCH_WARN(name, " has no kernel for the npu device, so its kernel for the CPU runs");
    at::native::cpu_fallback(op, stack);
}

void RefuseAutocast(const c10::OperatorHandle&, Stack*) {
    Lacks("autocast on the npu device", "Cast the tensors yourself, or run this on a device.");
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) { library.fallback(Boxed<Fallback>()); }
TORCH_LIBRARY_IMPL(_, AutocastPrivateUse1, library) { library.fallback(Boxed<RefuseAutocast>()); }

// Their fallbacks would resolve a lazy conjugate or negation by copying it, without end.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) { library.impl("_copy_from", torch::CppFunction::makeFallthrough()); }
TORCH_LIBRARY_IMPL(aten, Negative, library) { library.impl("_copy_from", torch::CppFunction::makeFallthrough()); }

TORCH_LIBRARY_IMPL(aten, AutogradPrivateUse1, library) {
    library.impl("_has_compatible_shallow_copy_type", Kernel<CanShareShell>());
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
    library.impl("empty.memory_format", Kernel<EmptyInFormat>());
    library.impl("empty_strided", Kernel<EmptyStrided>());
    library.impl("empty_like", Kernel<EmptyLike>());
    library.impl("clone", Kernel<Clone>());
    library.impl("_lazy_clone", Kernel<LazyClone>());
    library.impl("resize_", Kernel<Resize>());
    library.impl("set_", Kernel<SetEmpty>());
    library.impl("set_.source_Storage_storage_offset", Kernel<SetStorage>());
    library.impl("_copy_from", Kernel<CopyFrom>());
    library.impl("_copy_from_and_resize", Kernel<CopyFromAndResize>());
    library.impl("_to_copy", Kernel<ToCopy>());
    library.impl("record_stream", Kernel<RecordStream>());
    library.impl("_has_compatible_shallow_copy_type", Kernel<CanShareShell>());
    for (const char* name : {"set_.source_Storage", "set_.source_Tensor", "is_set_to"})
        library.impl(name, Boxed<RunAsItIs>());
    // For other devices than torch's own, these only ask for a kernel.
    for (const char* name : {"_convolution", "convolution_backward"}) library.impl(name, Boxed<ComputeOnCpu>());

    // A generic kernel wins over the fallback, and would round otherwise than the CPU's own.
    c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
    for (const c10::OperatorName& name : dispatcher.getRegistrationsForDispatchKey(Key::CPU)) {
        const auto op = dispatcher.findSchema(name);
        if (!op || name.name.rfind("aten::", 0) != 0 || op->hasKernelForDispatchKey(Key::PrivateUse1)) continue;
        if (op->hasKernelForDispatchKey(Key::CompositeExplicitAutograd) ||
            op->hasKernelForDispatchKey(Key::CompositeExplicitAutogradNonFunctional)) {
            library.impl(c10::toString(name).c_str(), Boxed<Fallback>());
        }
    }
}

// What the Python side of torch_npu asks of this library.
c10::IValue DefaultGenerator(const Stack&) { return at_npu::detail::getDefaultNPUGenerator(); }
c10::IValue DeviceCount(const Stack&) { return int64_t{c10_npu::device_count()}; }
c10::IValue Synchronize(const Stack&) { return c10_npu::device_synchronize(), c10::IValue(); }
c10::IValue Attached(const Stack&) { return IsAttached(); }
c10::IValue Handle(const Stack& arguments) {
    const c10::Stream stream(c10::Stream::UNSAFE, kDevice, arguments[0].toInt());
    return reinterpret_cast<int64_t>(c10_npu::NPUStream(stream).stream());
}
c10::IValue FormatOf(const Stack& arguments) { return at_npu::native::get_npu_format(arguments[0].toTensor()); }
c10::IValue FormatCast(const Stack& arguments) {
    return at_npu::native::npu_format_cast(arguments[0].toTensor(), arguments[1].toInt());
}
c10::IValue EmptyWithFormat(const Stack& arguments) {
    const auto options = at::TensorOptions(arguments[2].toDevice()).dtype(arguments[1].toScalarType());
    return at_npu::native::empty_with_format(arguments[0].toDimVector(), options, arguments[3].toInt(), true);
}
c10::IValue Base(const Stack& arguments) { return BaseOf(arguments[0].toStorage()); }
c10::IValue IsBlocked(const Stack& arguments) { return BlocksOf(arguments[0].toStorage()) != nullptr; }
c10::IValue StoredSizes(const Stack& arguments) {
    return at_npu::native::get_npu_storage_sizes(arguments[0].toTensor());
}
c10::IValue AllowPrivateFormats(const Stack& arguments) { return allowsPrivateFormats = arguments[0].toBool(); }
c10::IValue ChipFacts(const Stack&) {
    const emu::Chip& chip = emu::CurrentChip();
    return c10::ivalue::Tuple::create({std::string(chip.name), static_cast<int64_t>(chip.globalBytes),
                                       int64_t{chip.cubeCores}, int64_t{chip.vectorCores},
                                       static_cast<int64_t>(chip.l2Bytes)});
}
c10::IValue FreeBytes(const Stack&) {
    Attach();
    size_t free = 0, total = 0;
    Check(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total), "aclrtGetMemInfo");
    return static_cast<int64_t>(free);
}

aclmdlRI GraphIn(const Stack& arguments) { return reinterpret_cast<aclmdlRI>(arguments[0].toInt()); }
c10::IValue InCapture(const Stack&) { return IsAttached() && IsCapturing(); }
c10::IValue Begin(const Stack& arguments) {
    const auto mode = static_cast<aclmdlRICaptureMode>(arguments[1].toInt());
    return reinterpret_cast<int64_t>(BeginGraph(arguments[0].toInt(), mode));
}
c10::IValue End(const Stack& arguments) { return EndGraph(GraphIn(arguments)), c10::IValue(); }
c10::IValue Destroy(const Stack& arguments) { return DestroyGraph(GraphIn(arguments)), c10::IValue(); }
c10::IValue Replay(const Stack& arguments) {
    Check(aclmdlRIExecuteAsync(GraphIn(arguments), c10_npu::getCurrentNPUStream().stream()), "aclmdlRIExecuteAsync");
    return {};
}
c10::IValue Dump(const Stack& arguments) {
    const char* const path = arguments[1].toStringRef().c_str();
    Check(aclmdlRIDebugJsonPrint(GraphIn(arguments), path, ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE),
          "aclmdlRIDebugJsonPrint");
    return {};
}

TORCH_LIBRARY_FRAGMENT(opsbuild_npu, library) {
    library.def("default_generator() -> Generator", Kernel<DefaultGenerator>());
    library.def("device_count() -> int", Kernel<DeviceCount>());
    library.def("synchronize() -> ()", Kernel<Synchronize>());
    library.def("is_attached() -> bool", Kernel<Attached>());
    library.def("stream_handle(int stream_id) -> int", Kernel<Handle>());
    library.def("format_of(Tensor tensor) -> int", Kernel<FormatOf>());
    library.def("format_cast(Tensor tensor, int format) -> Tensor", Kernel<FormatCast>());
    library.def("empty_with_format(int[] size, ScalarType dtype, Device device, int format) -> Tensor",
                Kernel<EmptyWithFormat>());
    library.def("base_of(Storage storage) -> Tensor", Kernel<Base>());
    library.def("is_blocked(Storage storage) -> bool", Kernel<IsBlocked>());
    library.def("storage_sizes(Tensor tensor) -> int[]", Kernel<StoredSizes>());
    library.def("allow_private_formats(bool allows) -> ()", Kernel<AllowPrivateFormats>());
    library.def("chip() -> ((str, int, int, int, int))", Kernel<ChipFacts>());
    library.def("free_bytes() -> int", Kernel<FreeBytes>());
    library.def("is_capturing() -> bool", Kernel<InCapture>());
    library.def("begin_graph(int pool, int mode) -> int", Kernel<Begin>());
    library.def("end_graph(int graph) -> ()", Kernel<End>());
    library.def("destroy_graph(int graph) -> ()", Kernel<Destroy>());
    library.def("replay_graph(int graph) -> ()", Kernel<Replay>());
    library.def("dump_graph(int graph, str path) -> ()", Kernel<Dump>());
}

}  // namespace
}  // namespace opsbuild::npu
