// OpDef and its parts. Each call is noted in a Declaration, which the operator tools read as JSON.
#include <cinttypes>
#include <cstring>
#include <string>

#include "register/op_def_registry.h"

namespace opsbuild::emu {
namespace {

std::string Quoted(const std::string& text) {
    std::string json = "\"";
    for (const unsigned char character : text) {
        char escape[8];
        std::snprintf(escape, sizeof escape, "\\u%04x", character);
        json += character < ' ' || character == '"' || character == '\\' ? escape : std::string(1, character);
    }
    return json + '"';
}

}  // namespace

struct Declaration::Values {
    struct Entry {
        std::string key;
        std::string json;
        std::string text;
    };

    Entry& At(const char* key) {
        for (Entry& entry : entries) {
            if (entry.key == key) return entry;
        }
        return entries.emplace_back(Entry{key, "", ""});
    }

    const Entry* Find(const char* key) const {
        for (const Entry& entry : entries) {
            if (entry.key == key) return &entry;
        }
        return nullptr;
    }

    std::string Json() const {
        std::string json;
        for (const Entry& entry : entries) json += (json.empty() ? "" : ",") + Quoted(entry.key) + ":" + entry.json;
        return "{" + json + "}";
    }

    std::vector<Entry> entries;
};

Declaration::Declaration() : values_(new Values) {}
Declaration::Declaration(const Declaration& other) : values_(new Values(*other.values_)) {}
Declaration::~Declaration() { delete values_; }

Declaration& Declaration::operator=(const Declaration& other) {
    *values_ = *other.values_;
    return *this;
}

void Declaration::SetInt(const char* key, int64_t value) { values_->At(key).json = std::to_string(value); }

void Declaration::SetText(const char* key, const char* value) {
    Values::Entry& entry = values_->At(key);
    entry.text = value == nullptr ? "" : value;
    entry.json = Quoted(entry.text);
}

void Declaration::SetInts(const char* key, const int64_t* values, size_t count) {
    std::string json;
    for (size_t index = 0; index < count; ++index) json += (index == 0 ? "" : ",") + std::to_string(values[index]);
    values_->At(key).json = "[" + json + "]";
}

// As their bits, since JSON has no infinity or NaN.
void Declaration::SetFloats(const char* key, const float* values, size_t count) {
    std::vector<int64_t> all;
    for (size_t index = 0; index < count; ++index) {
        uint32_t bits;
        std::memcpy(&bits, &values[index], sizeof bits);
        all.push_back(bits);
    }
    SetInts(key, all.data(), count);
}

void Declaration::Append(const char* group, const Declaration& member) {
    std::string& json = values_->At(group).json;
    json = (json.empty() ? "[" : json.substr(0, json.size() - 1) + ",") + member.values_->Json() + "]";
}

int64_t Declaration::Int(const char* key, int64_t otherwise) const {
    const Values::Entry* entry = values_->Find(key);
    return entry == nullptr ? otherwise : std::stoll(entry->json);
}

const char* Declaration::Text(const char* key) const {
    const Values::Entry* entry = values_->Find(key);
    return entry == nullptr ? "" : entry->text.c_str();
}

void Declaration::WriteJson(FILE* file) const { std::fputs(values_->Json().c_str(), file); }

template <typename Part>
NamedParts<Part>::NamedParts(const NamedParts& other) {
    for (const Part* part : other.parts_) parts_.push_back(new Part(*part));
}

template <typename Part>
NamedParts<Part>& NamedParts<Part>::operator=(const NamedParts& other) {
    NamedParts copy(other);
    parts_.swap(copy.parts_);
    return *this;
}

template <typename Part>
NamedParts<Part>::~NamedParts() {
    for (const Part* part : parts_) delete part;
}

template <typename Part>
Part& NamedParts<Part>::FindOrAdd(const char* name) {
    for (Part* part : parts_) {
        if (std::strcmp(part->Declared().Text("name"), name) == 0) return *part;
    }
    return *parts_.emplace_back(new Part(name));
}

template <typename Part>
void NamedParts<Part>::AppendTo(Declaration& parent, const char* group) const {
    for (const Part* part : parts_) parent.Append(group, part->Declared());
}

template class NamedParts<ops::OpParamDef>;
template class NamedParts<ops::OpAttrDef>;

namespace {

struct Configuration {
    const char* type;
    const char* soc;
    ops::OpAICoreConfig (*make)();
};

std::vector<DefinitionMaker> definitions;
std::vector<Configuration> configurations;

}  // namespace

int AddDefinition(DefinitionMaker make) {
    definitions.push_back(make);
    return 0;
}

int AddConfiguration(const char* type, const char* soc, ops::OpAICoreConfig (*make)()) {
    configurations.push_back({type, soc, make});
    return 0;
}

void WriteDefinitions(FILE* file) {
    const char* separator = "";
    std::fputs("[", file);
    for (const DefinitionMaker make : definitions) {
        ops::OpDef definition = make();
        for (const Configuration& extra : configurations) {
            if (definition.GetOpType() == extra.type) definition.AICore().AddConfig(extra.soc, extra.make());
        }
        std::fputs(separator, file);
        definition.Declared().WriteJson(file);
        separator = ",";
    }
    std::fputs("]", file);
}

bool OutputsFollow(const ops::OpDef& definition, ops::FollowType aspect) {
    const std::vector<int> inputs = definition.FollowedInputs(aspect);
    for (const int input : inputs) {
        if (input < 0) return false;
    }
    return !inputs.empty();
}

ge::graphStatus FollowShapes(const ops::OpDef& definition, gert::InferShapeContext* context) {
    size_t output = 0;
    for (const int input : definition.FollowedInputs(ops::FollowType::SHAPE)) {
        const gert::Shape* source = context->GetOptionalInputShape(input);
        gert::Shape* target = context->GetOutputShape(output++);
        if (source == nullptr || target == nullptr) return ge::GRAPH_FAILED;
        *target = *source;
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus FollowDataTypes(const ops::OpDef& definition, gert::InferDataTypeContext* context) {
    size_t output = 0;
    for (const int input : definition.FollowedInputs(ops::FollowType::DTYPE)) {
        const ge::graphStatus status = context->SetOutputDataType(output++, context->GetOptionalInputDataType(input));
        if (status != ge::GRAPH_SUCCESS) return status;
    }
    return ge::GRAPH_SUCCESS;
}

}  // namespace opsbuild::emu

namespace ops {
namespace {

using opsbuild::emu::Declaration;

template <typename Definition, typename Values>
Definition& SetList(Definition& owner, Declaration& declared, const char* key, const Values& values) {
    std::vector<int64_t> numbers;
    for (const auto value : values) numbers.push_back(value);
    declared.SetInts(key, numbers.data(), numbers.size());
    return owner;
}

template <typename Definition>
Definition& SetInt(Definition& owner, Declaration& declared, const char* key, int64_t value) {
    declared.SetInt(key, value);
    return owner;
}

template <typename Definition>
Definition& SetText(Definition& owner, Declaration& declared, const char* key, const char* value) {
    declared.SetText(key, value);
    return owner;
}

template <typename Definition, typename Function>
Definition& Keep(Definition& owner, Function& slot, Function function) {
    slot = function;
    return owner;
}

}  // namespace

using Param = OpParamDef;
using DataTypes = std::vector<ge::DataType>;
using Formats = std::vector<ge::Format>;

Param::OpParamDef(const char* name) { declared_.SetText("name", name); }
Param& Param::ParamType(Option type) { return SetInt(*this, declared_, "option", type); }
Param& Param::DataType(DataTypes types) { return SetList(*this, declared_, "dtypes", types); }
Param& Param::DataTypeList(DataTypes types) { return SetList(*this, declared_, "dtypes_list", types); }
Param& Param::DataTypeForBinQuery(DataTypes types) { return SetList(*this, declared_, "dtypes_binary", types); }
Param& Param::Format(Formats formats) { return SetList(*this, declared_, "formats", formats); }
Param& Param::FormatList(Formats formats) { return SetList(*this, declared_, "formats_list", formats); }
Param& Param::FormatForBinQuery(Formats formats) { return SetList(*this, declared_, "formats_binary", formats); }
Param& Param::UnknownShapeFormat(Formats formats) { return SetList(*this, declared_, "formats_unknown", formats); }
Param& Param::ValueDepend(Option option, DependScope) { return SetInt(*this, declared_, "value_depend", option); }
Param& Param::IgnoreContiguous() { return SetInt(*this, declared_, "ignore_contiguous", 1); }
Param& Param::AutoContiguous() { return SetInt(*this, declared_, "auto_contiguous", 1); }
Param& Param::Scalar() { return SetText(*this, declared_, "form", "scalar"); }
Param& Param::ScalarList() { return SetText(*this, declared_, "form", "scalar_list"); }
Param& Param::To(ge::DataType type) { return SetInt(*this, declared_, "to_dtype", type); }
Param& Param::To(const char* input) { return SetText(*this, declared_, "to_input", input); }
Param& Param::Version(uint32_t version) { return SetInt(*this, declared_, "version", version); }
Param& Param::InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::INVALID_DTYPE, value)); }
Param& Param::InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>(1, value)); }
Param& Param::OutputShapeDependOnCompute() { return SetInt(*this, declared_, "shape_depends_on_compute", 1); }
Param& Param::Comment(const char* comment) { return SetText(*this, declared_, "comment", comment); }
ge::AscendString Param::GetParamName() const { return declared_.Text("name"); }
Option Param::GetParamType() const { return static_cast<Option>(declared_.Int("option", REQUIRED)); }

Param& Param::InitValue(const std::vector<ScalarVar>& values) {
    std::vector<int64_t> pairs;
    for (const ScalarVar& value : values) {
        pairs.push_back(static_cast<int64_t>(value.scalar_type));
        pairs.push_back(value.scalar_num.value_i64);
    }
    return SetList(*this, declared_, "initial", pairs);
}

Param& Param::Follow(const char* input, FollowType type) {
    if (type == FollowType::ALL || type == FollowType::DTYPE) declared_.SetText("dtypes_follow", input);
    if (type == FollowType::ALL || type == FollowType::FORMAT) declared_.SetText("formats_follow", input);
    if (type == FollowType::ALL || type == FollowType::SHAPE) declared_.SetText("shape_follow", input);
    return *this;
}

OpAttrDef::OpAttrDef(const char* name) : name_(name) { declared_.SetText("name", name); }
OpAttrDef& OpAttrDef::AttrType(Option type) { return SetInt(*this, declared_, "option", type); }
OpAttrDef& OpAttrDef::Version(uint32_t version) { return SetInt(*this, declared_, "version", version); }
OpAttrDef& OpAttrDef::Comment(const char* comment) { return SetText(*this, declared_, "comment", comment); }
OpAttrDef& OpAttrDef::Bool(bool value) { return SetText(ListInt({value}), declared_, "kind", "bool"); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return SetText(ListInt({value}), declared_, "kind", "int"); }
OpAttrDef& OpAttrDef::Float(float value) { return SetText(ListFloat({value}), declared_, "kind", "float"); }
bool OpAttrDef::IsRequired() const { return declared_.Int("option", REQUIRED) == REQUIRED; }

OpAttrDef& OpAttrDef::String(const char* value) {
    declared_.SetText("kind", "string");
    return SetText(*this, declared_, "text", value);
}

OpAttrDef& OpAttrDef::ListBool(std::vector<bool> values) {
    declared_.SetText("kind", "list_bool");
    return SetList(*this, declared_, "ints", values);
}

OpAttrDef& OpAttrDef::ListInt(std::vector<int64_t> values) {
    declared_.SetText("kind", "list_int");
    return SetList(*this, declared_, "ints", values);
}

OpAttrDef& OpAttrDef::ListFloat(std::vector<float> values) {
    declared_.SetFloats("float_bits", values.data(), values.size());
    return SetText(*this, declared_, "kind", "list_float");
}

OpAttrDef& OpAttrDef::ListListInt(std::vector<std::vector<int64_t>> rows) {
    std::vector<int64_t> values;
    std::vector<int64_t> lengths;
    for (const auto& row : rows) {
        for (const int64_t value : row) values.push_back(value);
        lengths.push_back(static_cast<int64_t>(row.size()));
    }
    SetList(ListInt(values), declared_, "row_lengths", lengths);
    return SetText(*this, declared_, "kind", "list_list_int");
}

using Config = OpAICoreConfig;

Config::OpAICoreConfig() = default;

Config::OpAICoreConfig(const char*) {
    DynamicCompileStaticFlag(true).DynamicFormatFlag(true).DynamicRankSupportFlag(true);
    DynamicShapeSupportFlag(true).NeedCheckSupportFlag(false).PrecisionReduceFlag(true);
}

static const char* Flag(bool flag) { return flag ? "true" : "false"; }

Param& Config::Input(const char* name) { return inputs_.FindOrAdd(name); }
Param& Config::Output(const char* name) { return outputs_.FindOrAdd(name); }
Config& Config::DynamicCompileStaticFlag(bool flag) { return ExtendCfgInfo("dynamicCompileStatic.flag", Flag(flag)); }
Config& Config::DynamicFormatFlag(bool flag) { return ExtendCfgInfo("dynamicFormat.flag", Flag(flag)); }
Config& Config::DynamicRankSupportFlag(bool flag) { return ExtendCfgInfo("dynamicRankSupport.flag", Flag(flag)); }
Config& Config::DynamicShapeSupportFlag(bool flag) { return ExtendCfgInfo("dynamicShapeSupport.flag", Flag(flag)); }
Config& Config::NeedCheckSupportFlag(bool flag) { return ExtendCfgInfo("needCheckSupport.flag", Flag(flag)); }
Config& Config::PrecisionReduceFlag(bool flag) { return ExtendCfgInfo("precision_reduce.flag", Flag(flag)); }
Config& Config::ExtendCfgInfo(const char* key, const char* value) { return SetText(*this, settings_, key, value); }

Declaration Config::Declared() const {
    Declaration declared;
    inputs_.AppendTo(declared, "inputs");
    outputs_.AppendTo(declared, "outputs");
    declared.Append("settings", settings_);
    return declared;
}

using Core = OpAICoreDef;
using Functions = gert::OpImplRegisterV2;

Core& Core::SetTiling(Functions::TilingKernelFunc function) { return Keep(*this, tiling_, function); }
Core& Core::SetCheckSupport(optiling::OP_CHECK_FUNC function) { return Keep(*this, checkSupport_, function); }
Core& Core::SetOpSelectFormat(optiling::OP_CHECK_FUNC function) { return Keep(*this, selectFormat_, function); }
Core& Core::SetOpSupportInfo(optiling::OP_CHECK_FUNC function) { return Keep(*this, supportInfo_, function); }
Core& Core::SetOpSpecInfo(optiling::OP_CHECK_FUNC function) { return Keep(*this, specInfo_, function); }
Core& Core::SetParamGeneralize(optiling::PARAM_GENERALIZE_FUNC function) { return Keep(*this, generalize_, function); }
Core& Core::LaunchWithZeroEleOutputTensors(bool flag) { return SetInt(*this, declared_, "launch_empty", flag); }
Core& Core::AddConfig(const char* soc) { return AddConfig(soc, Config(soc)); }

Core& Core::AddConfig(const char* soc, const Config& config) {
    Declaration declared = config.Declared();
    declared.SetText("soc", soc);
    declared_.Append("configs", declared);
    return *this;
}

using Cpu = OpAICPUDef;

Cpu& Cpu::Engine(const char* value) { return ExtendCfgInfo("opInfo.engine", value); }
Cpu& Cpu::FlagPartial(bool flag) { return ExtendCfgInfo("opInfo.flagPartial", flag ? "True" : "False"); }
Cpu& Cpu::ComputeCost(const char* value) { return ExtendCfgInfo("opInfo.computeCost", value); }
Cpu& Cpu::FlagAsync(bool flag) { return ExtendCfgInfo("opInfo.flagAsync", flag ? "True" : "False"); }
Cpu& Cpu::OpKernelLib(const char* value) { return ExtendCfgInfo("opInfo.opKernelLib", value); }
Cpu& Cpu::KernelSo(const char* value) { return ExtendCfgInfo("opInfo.kernelSo", value); }
Cpu& Cpu::FunctionName(const char* value) { return ExtendCfgInfo("opInfo.functionName", value); }
Cpu& Cpu::UserDefined(bool flag) { return ExtendCfgInfo("opInfo.userDefined", flag ? "True" : "False"); }
Cpu& Cpu::ExtendCfgInfo(const char* key, const char* value) { return SetText(*this, settings_, key, value); }

OpMC2Def& OpMC2Def::HcclGroup(const char* attribute) { return SetText(*this, declared_, "group", attribute); }

OpMC2Def& OpMC2Def::HcclGroup(std::vector<const char*> attributes) {
    for (const char* attribute : attributes) HcclGroup(attribute);
    return *this;
}

void OpMC2Def::HcclServerType(enum HcclServerType type, const char*) { declared_.SetInt("server", type); }

OpDef::OpDef(const char* type) : type_(type) { declared_.SetText("type", type); }
OpDef::OpDef(const OpDef& other) = default;
OpDef& OpDef::operator=(const OpDef& other) = default;
OpDef::~OpDef() = default;

Param& OpDef::Input(const char* name) { return inputs_.FindOrAdd(name); }
Param& OpDef::Output(const char* name) { return outputs_.FindOrAdd(name); }
OpAttrDef& OpDef::Attr(const char* name) { return attrs_.FindOrAdd(name); }
OpDef& OpDef::SetInferShape(Functions::InferShapeKernelFunc function) { return Keep(*this, inferShape_, function); }
OpDef& OpDef::EnableFallBack() { return SetInt(*this, declared_, "fallback", 1); }
Core& OpDef::AICore() { return aiCore_; }
OpMC2Def& OpDef::MC2() { return mc2_; }
Cpu& OpDef::AICPU() { return SetInt(aiCpu_, declared_, "uses_cpu", 1); }
Cpu& OpDef::HostCPU() { return SetInt(hostCpu_, declared_, "uses_host_cpu", 1); }

OpDef& OpDef::Comment(CommentSection section, const char* comment) {
    return section == CommentSection::BRIEF ? SetText(*this, declared_, "comment", comment) : *this;
}

OpDef& OpDef::SetInferShapeRange(Functions::InferShapeRangeKernelFunc function) {
    return Keep(*this, inferShapeRange_, function);
}

OpDef& OpDef::SetInferDataType(Functions::InferDataTypeKernelFunc function) {
    return Keep(*this, inferDataType_, function);
}

OpDef& OpDef::FormatMatchMode(FormatCheckOption option) {
    return SetInt(*this, declared_, "strict_formats", option == FormatCheckOption::STRICT);
}

std::vector<int> OpDef::FollowedInputs(FollowType aspect) const {
    const char* key = aspect == FollowType::SHAPE ? "shape_follow" : "dtypes_follow";
    std::vector<int> followed;
    for (const Param* output : outputs_.All()) {
        const char* name = output->Declared().Text(key);
        int found = -1;
        // An input follows only an earlier one, so one pass backwards reaches the head of a chain.
        for (int index = static_cast<int>(inputs_.All().size()) - 1; index >= 0; --index) {
            const Declaration& input = inputs_.All()[index]->Declared();
            if (std::strcmp(input.Text("name"), name) != 0) continue;
            found = index;
            name = input.Text(key);
        }
        followed.push_back(found);
    }
    return followed;
}

Declaration OpDef::Declared() const {
    Declaration declared = declared_;
    inputs_.AppendTo(declared, "inputs");
    outputs_.AppendTo(declared, "outputs");
    attrs_.AppendTo(declared, "attrs");
    declared.Append("core", aiCore_.Declared());
    declared.Append("cpu", aiCpu_.Declared());
    declared.Append("mc2", mc2_.Declared());
    return declared;
}

}  // namespace ops
