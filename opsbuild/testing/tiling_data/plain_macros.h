// Makes the tiling macros declare the plain struct that a kernel sees, so that debug information has its layout.
// The code is compiled and never linked, so the functions need no bodies.
#pragma once

#if __has_include("register/tilingdata_base.h")
#include "register/tilingdata_base.h"
#endif

#undef BEGIN_TILING_DATA_DEF
#undef TILING_DATA_FIELD_DEF
#undef TILING_DATA_FIELD_DEF_ARR
#undef TILING_DATA_FIELD_DEF_STRUCT
#undef REGISTER_TILING_DATA_CLASS

#define BEGIN_TILING_DATA_DEF(name)                    \
    struct alignas(8) name {                           \
        name() = default;                              \
        explicit name(void*);                          \
        void SaveToBuffer(void*, __SIZE_TYPE__) const; \
        __SIZE_TYPE__ GetDataSize() const;             \
        void SetDataPtr(void*);                        \
        const char* GetTilingClassName() const;        \
        unsigned char* FieldAt(__SIZE_TYPE__) const;

#define TILING_DATA_FIELD_DEF(type, name) \
public:                                   \
    void set_##name(type);                \
    type get_##name() const;              \
    type name;

#define TILING_DATA_FIELD_DEF_ARR(type, count, name) \
public:                                              \
    void set_##name(const type*);                    \
    type* get_##name() const;                        \
    type name[count];

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
public:                                          \
    alignas(8) type name;

#define REGISTER_TILING_DATA_CLASS(owner, name) \
    __attribute__((used)) static name opsbuild_owner_##owner##_opsbuild_##name;
