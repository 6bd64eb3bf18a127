// The device's random numbers come from a generator of the CPU that it has to itself.
#include <ATen/CPUGeneratorImpl.h>

#include "backend.h"

namespace opsbuild::npu {
namespace {

// One seed gives other numbers on a device than on the CPU, so a test must not get the same here.
constexpr uint64_t kSeedTwist = 0x9e3779b9;

struct DeviceGenerator final : c10::GeneratorImpl {
    DeviceGenerator() : c10::GeneratorImpl(kDevice, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)) {}

    void set_current_seed(uint64_t seed) override { cpu.set_current_seed(seed ^ kSeedTwist); }
    uint64_t current_seed() const override { return cpu.current_seed() ^ kSeedTwist; }
    uint64_t seed() override { return cpu.seed() ^ kSeedTwist; }
    void set_offset(uint64_t) override { get_offset(); }
    uint64_t get_offset() const override { Lacks("the offset of a generator", "Use get_state and set_state."); }
    void set_state(const c10::TensorImpl& state) override { cpu.unsafeGetGeneratorImpl()->set_state(state); }
    c10::intrusive_ptr<c10::TensorImpl> get_state() const override { return cpu.unsafeGetGeneratorImpl()->get_state(); }
    DeviceGenerator* clone_impl() const override {
        auto* const copy = new DeviceGenerator;
        copy->cpu = cpu.clone();
        return copy;
    }

    at::Generator cpu = at::detail::createCPUGenerator(c10::default_rng_seed_val ^ kSeedTwist);
};

}  // namespace

at::Generator CpuGeneratorOf(const at::Generator& generator) {
    TORCH_CHECK(generator.device().type() == kDeviceType, "Expected a 'npu' device type for generator but found '",
                generator.device().type(), "'");
    return generator.get<DeviceGenerator>()->cpu;
}

}  // namespace opsbuild::npu

at::Generator at_npu::detail::createNPUGenerator(c10::DeviceIndex index) {
    opsbuild::npu::RequireDevice({c10_npu::kDeviceType, index});
    return at::make_generator<opsbuild::npu::DeviceGenerator>();
}

const at::Generator& at_npu::detail::getDefaultNPUGenerator(c10::DeviceIndex index) {
    opsbuild::npu::RequireDevice({c10_npu::kDeviceType, index});
    static const at::Generator& generator = *new at::Generator([] {
        at::Generator fresh = createNPUGenerator();
        fresh.seed();
        return fresh;
    }());
    return generator;
}
