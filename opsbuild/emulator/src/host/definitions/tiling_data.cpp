#include <cinttypes>

#include "opsbuild_emu/declaration.h"
#include "register/tilingdata_base.h"
#include "tiling/template_argument.h"

namespace optiling {
namespace {

constexpr size_t kStructAlignment = 8;

size_t AlignUp(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

}  // namespace

TilingDef::TilingDef(const char* name, const char* file) : name_(name), file_(file) {}
TilingDef::TilingDef(const TilingDef& other) = default;
TilingDef::~TilingDef() = default;

TilingDef& TilingDef::operator=(const TilingDef& other) {
    if (other.external_ != nullptr) {
        SetDataPtr(other.external_);
    } else if (end_ != 0) {
        std::memmove(FieldAt(0), other.FieldAt(0), std::min(GetDataSize(), other.GetDataSize()));
    }
    return *this;
}

size_t TilingDef::GetDataSize() const { return AlignUp(end_, kStructAlignment); }

size_t TilingDef::AddField(const char* type, const char* name, size_t elementBytes, size_t count) {
    const size_t offset = AlignUp(end_, elementBytes);
    fields_.push_back({type, name, offset, count, 0});
    end_ = offset + elementBytes * std::max<size_t>(count, 1);
    return offset;
}

size_t TilingDef::AddStruct(const char* name, const TilingDef& member) {
    const size_t offset = AlignUp(end_, kStructAlignment);
    const ptrdiff_t distance = reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(this);
    fields_.push_back({member.name_, name, offset, 0, distance});
    end_ = offset + member.GetDataSize();
    return offset;
}

uint8_t* TilingDef::FieldAt(size_t offset) const {
    if (external_ != nullptr) return external_ + offset;
    own_.resize(GetDataSize());
    return own_.data() + offset;
}

TilingDef& TilingDef::Member(const Field& field) const {
    return *reinterpret_cast<TilingDef*>(reinterpret_cast<uintptr_t>(this) + field.member);
}

void TilingDef::SetDataPtr(void* data) {
    if (data == nullptr) return;
    external_ = static_cast<uint8_t*>(data);
    PlaceStructs();
}

void TilingDef::PlaceStructs() {
    for (const Field& field : fields_) {
        if (field.member != 0) Member(field).SetDataPtr(FieldAt(field.offset));
    }
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
    if (external_ != nullptr || end_ == 0) return;
    if (buffer == nullptr || capacity < GetDataSize()) {
        char message[256];
        std::snprintf(message, sizeof message, "%s has %zu bytes, and SaveToBuffer was given room for %zu", name_,
                      GetDataSize(), buffer == nullptr ? 0 : capacity);
        opsbuild::emu::ReportHostError("tiling-data", message, "Pass GetRawTilingData()'s data and capacity.");
        return;
    }
    std::memcpy(buffer, FieldAt(0), GetDataSize());
    for (const Field& field : fields_) {
        if (field.member == 0) continue;
        Member(field).SaveToBuffer(static_cast<uint8_t*>(buffer) + field.offset, capacity - field.offset);
    }
}

void TilingDef::WriteLayout(FILE* file) const {
    opsbuild::emu::Declaration origin;
    origin.SetText("name", name_);
    origin.SetText("file", file_);
    std::fputs("{\"struct\":", file);
    origin.WriteJson(file);
    std::fputs(",\"fields\":[", file);
    for (const Field& field : fields_) {
        std::fprintf(file, "%s{\"type\":\"%s\",\"name\":\"%s\",\"offset\":%zu,\"count\":%zu",
                     &field == fields_.data() ? "" : ",", field.type, field.name, field.offset, field.count);
        if (field.member != 0) {
            std::fputs(",\"nested\":", file);
            Member(field).WriteLayout(file);
        }
        std::fputs("}", file);
    }
    std::fputs("]}", file);
}

}  // namespace optiling

namespace opsbuild::emu {
namespace {

struct Layout {
    const char* owner;
    void (*write)(FILE* file);
};

std::vector<Layout> layouts;

// The place of `value` among an ASCENDC_TPL_UINT_DECL's values, or -1.
int64_t PlaceOf(const std::vector<uint64_t>& declared, uint64_t value) {
    size_t next = 1;
    int64_t place = 0;
    if (declared.size() > 1 && declared[0] != ASCENDC_TPL_UI_LIST) {
        next = 2;
        for (uint64_t range = 0; range < declared[1] && next + 1 < declared.size(); ++range, next += 2) {
            if (declared[next] <= value && value <= declared[next + 1]) return place + value - declared[next];
            place += declared[next + 1] - declared[next] + 1;
        }
        if (declared[0] == ASCENDC_TPL_UI_RANGE) return -1;
    }
    for (; next < declared.size(); ++next, ++place) {
        if (declared[next] == value) return place;
    }
    return -1;
}

}  // namespace

// As on CANN, the first class that an owner registers stays.
int AddTilingLayout(const char* owner, void (*write)(FILE* file)) {
    for (const Layout& layout : layouts) {
        if (std::strcmp(layout.owner, owner) == 0) return 0;
    }
    layouts.push_back({owner, write});
    return 0;
}

void WriteTilingLayouts(FILE* file) {
    std::fputs("{", file);
    for (const Layout& layout : layouts) {
        std::fprintf(file, "%s\"%s\":", &layout == layouts.data() ? "" : ",", layout.owner);
        layout.write(file);
    }
    std::fputs("}", file);
}

uint64_t EncodeTilingKey(const TemplateParameter* parameters, size_t count,
                         std::initializer_list<TemplateArgument> arguments) {
    uint64_t key = 0;
    unsigned used = 0;
    for (size_t index = 0; index < count && index < arguments.size(); ++index) {
        const TemplateParameter& parameter = parameters[index];
        const uint64_t value = arguments.begin()[index].value;
        const int64_t code = parameter.byIndex ? PlaceOf(parameter.declared, value) : static_cast<int64_t>(value);
        if (code < 0 || used + parameter.bits > 64) {
            std::fprintf(stderr, "[ERROR] GET_TPL_TILING_KEY: %s = %" PRIu64 " %s\n", parameter.name, value,
                         code < 0 ? "is not in its ASCENDC_TPL_UINT_DECL" : "does not fit in a key of 64 bits");
            return INVALID_TILING_KEY;
        }
        key |= static_cast<uint64_t>(code) << used;
        used += parameter.bits;
    }
    return key;
}

}  // namespace opsbuild::emu
