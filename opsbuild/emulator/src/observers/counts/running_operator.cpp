#include "observers/counts/running_operator.h"

#include <inttypes.h>

#include "machine/findings.h"
#include "machine/journal.h"
#include "observers/counts/json_list.h"

namespace opsbuild::emu {
namespace {

const RunningOperator* running = nullptr;

std::string ParamsJson(Items<ParamDescription> params, Items<Items<KernelTensor>> given, size_t combination) {
    return JsonList(params, [&](const ParamDescription& param) {
        const std::string shapes = JsonList(given[&param - params.data], [](const KernelTensor& tensor) {
            return JsonList(tensor.shape, [](int64_t size) { return std::to_string(size); });
        });
        return Format(R"({"name":%s,"dtype":%d,"format":%d,"shapes":%s})", JsonText(param.name).c_str(),
                      param.dtypes[combination], param.formats[combination], shapes.c_str());
    });
}

}  // namespace

RunningOperator::RunningOperator(const OperatorDescription& description, const OperatorLaunch& launch)
    : description_(description), launch_(launch) {
    running = this;
}

RunningOperator::~RunningOperator() { running = nullptr; }

std::string RunningOperator::Json() {
    if (running == nullptr) return "null";
    const OperatorLaunch& launch = running->launch_;
    return Format(R"({"tiling_key":%)" PRIu64 R"(,"inputs":%s,"outputs":%s})", launch.tilingKey,
                  ParamsJson(running->description_.inputs, launch.inputs, launch.combination).c_str(),
                  ParamsJson(running->description_.outputs, launch.outputs, launch.combination).c_str());
}

}  // namespace opsbuild::emu
