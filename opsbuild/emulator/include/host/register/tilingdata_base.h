// Tiling data declared with macros. The build reads the layout from the tiling library and gives kernels a plain
// struct.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "graph/ascend_string.h"
#include "opsbuild_emu/device.h"
#include "securec.h"

namespace optiling {

// Each field is aligned to its own size; nested structs, and the end, to 8 bytes.
class OPSBUILD_EMU_API TilingDef {
public:
    TilingDef(const TilingDef& other);
    // As on CANN, a copy of a nested struct, or of one after SetDataPtr, shares its data from then on.
    TilingDef& operator=(const TilingDef& other);
    ~TilingDef();

    void SaveToBuffer(void* buffer, size_t capacity) const;
    size_t GetDataSize() const;
    // From now on the fields live at `data`.
    void SetDataPtr(void* data);
    const char* GetTilingClassName() const { return name_; }
    void WriteLayout(FILE* file) const;

protected:
    TilingDef(const char* name, const char* file);

    // Each returns the field's offset. `count` is 0 unless the field is an array.
    size_t AddField(const char* type, const char* name, size_t elementBytes, size_t count);
    size_t AddStruct(const char* name, const TilingDef& member);
    uint8_t* FieldAt(size_t offset) const;
    // Once all fields are added: the nested structs get their places in this one's data.
    void PlaceStructs();

private:
    struct Field {
        const char* type;
        const char* name;
        size_t offset;
        size_t count;
        ptrdiff_t member;  // From this object to a nested struct, so that it holds for copies. 0 for other fields.
    };

    TilingDef& Member(const Field& field) const;

    const char* name_;
    const char* file_;
    std::vector<Field> fields_;
    mutable std::vector<uint8_t> own_;
    uint8_t* external_ = nullptr;
    size_t end_ = 0;
};

}  // namespace optiling

namespace opsbuild {
namespace emu {

OPSBUILD_EMU_API int AddTilingLayout(const char* owner, void (*write)(FILE* file));
OPSBUILD_EMU_API void WriteTilingLayouts(FILE* file);

template <typename T>
static void WriteLayoutOf(FILE* file) {
    T().WriteLayout(file);
}

}  // namespace emu
}  // namespace opsbuild

// Two operators in one library may give different classes one name. The linker would keep one of each member
// function, so none may be left for it.
#define OPSBUILD_NO_SYMBOL __attribute__((always_inline))

// Tiling code takes the sizeof of such a class, so each `_room_` pads it to what it has on CANN: 216 bytes, 32 for a
// field or an array, and 24 more than its own for a nested struct.
#define BEGIN_TILING_DATA_DEF(className)                                                                 \
    class className : public ::optiling::TilingDef {                                                     \
    public:                                                                                              \
        OPSBUILD_NO_SYMBOL className() : ::optiling::TilingDef(#className, __FILE__) { PlaceStructs(); } \
        OPSBUILD_NO_SYMBOL explicit className(void* data) : className() { SetDataPtr(data); }            \
        OPSBUILD_NO_SYMBOL className(const className& other) : className() { *this = other; }            \
        OPSBUILD_NO_SYMBOL className& operator=(const className& other) {                                \
            ::optiling::TilingDef::operator=(other);                                                     \
            return *this;                                                                                \
        }                                                                                                \
        OPSBUILD_NO_SYMBOL ~className() = default;                                                       \
        uint8_t className##_room_[216 - sizeof(::optiling::TilingDef)];

#define TILING_DATA_FIELD_DEF(type, name)                                                                          \
public:                                                                                                            \
    OPSBUILD_NO_SYMBOL void set_##name(type value) { std::memcpy(FieldAt(name##_offset_), &value, sizeof(type)); } \
    OPSBUILD_NO_SYMBOL type get_##name() const { return *reinterpret_cast<type*>(FieldAt(name##_offset_)); }       \
    size_t name##_offset_ = AddField(#type, #name, sizeof(type), 0);                                               \
    uint8_t name##_room_[24];

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                                         \
public:                                                                                                      \
    OPSBUILD_NO_SYMBOL void set_##name(const type* values) {                                                 \
        std::memmove(FieldAt(name##_offset_), values, sizeof(type) * (count));                               \
    }                                                                                                        \
    OPSBUILD_NO_SYMBOL type* get_##name() const { return reinterpret_cast<type*>(FieldAt(name##_offset_)); } \
    size_t name##_offset_ = AddField(#type, #name, sizeof(type), count);                                     \
    uint8_t name##_room_[24];

#define TILING_DATA_FIELD_DEF_STRUCT(type, name)    \
public:                                             \
    type name;                                      \
    size_t name##_offset_ = AddStruct(#name, name); \
    uint8_t name##_room_[16];

#define END_TILING_DATA_DEF \
    }                       \
    ;

#define REGISTER_TILING_DATA_CLASS(owner, className)                            \
    static const int opsbuildTiling##owner##className __attribute__((unused)) = \
        ::opsbuild::emu::AddTilingLayout(#owner, ::opsbuild::emu::WriteLayoutOf<className>);
