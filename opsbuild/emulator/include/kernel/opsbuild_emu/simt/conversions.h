// Writes out SIMT's conversions, whose names end in a rounding mode.
#pragma once

#include "opsbuild_emu/simt/library.h"

#define OPSBUILD_CONVERSION(name, To, From, convert, rounding, saturates)                             \
    inline auto name(From x) {                                                                        \
        return ::opsbuild::emu::simt::convert<To>(x, ::opsbuild::emu::Rounding::rounding, saturates); \
    }

#define OPSBUILD_EACH_ROUNDING(stem, suffix, To, From, convert, saturates)             \
    OPSBUILD_CONVERSION(stem##_rn##suffix, To, From, convert, kNearestEven, saturates) \
    OPSBUILD_CONVERSION(stem##_rz##suffix, To, From, convert, kTruncate, saturates)    \
    OPSBUILD_CONVERSION(stem##_rd##suffix, To, From, convert, kFloor, saturates)       \
    OPSBUILD_CONVERSION(stem##_ru##suffix, To, From, convert, kCeil, saturates)        \
    OPSBUILD_CONVERSION(stem##_rna##suffix, To, From, convert, kNearestAway, saturates)

#define OPSBUILD_CONVERSIONS(stem, To, From) OPSBUILD_EACH_ROUNDING(stem, , To, From, Converted, false)

// Also with _sat after each name. `convert` is Converted or ConvertedPair.
#define OPSBUILD_NARROWINGS(stem, To, From, convert)         \
    OPSBUILD_EACH_ROUNDING(stem, , To, From, convert, false) \
    OPSBUILD_EACH_ROUNDING(stem, _sat, To, From, convert, true)

#define OPSBUILD_NARROWING(name, To, From, convert, rounding)     \
    OPSBUILD_CONVERSION(name, To, From, convert, rounding, false) \
    OPSBUILD_CONVERSION(name##_sat, To, From, convert, rounding, true)

// Between a floating type, which names call `word`, and each integer.
#define OPSBUILD_INTEGER_CONVERSIONS(word, T)                   \
    OPSBUILD_CONVERSIONS(__##word##2##word, T, T)               \
    OPSBUILD_CONVERSIONS(__##word##2int, int, T)                \
    OPSBUILD_CONVERSIONS(__##word##2uint, unsigned int, T)      \
    OPSBUILD_CONVERSIONS(__##word##2ll, long long, T)           \
    OPSBUILD_CONVERSIONS(__##word##2ull, unsigned long long, T) \
    OPSBUILD_CONVERSIONS(__int2##word, T, int)                  \
    OPSBUILD_CONVERSIONS(__uint2##word, T, unsigned int)        \
    OPSBUILD_CONVERSIONS(__ll2##word, T, long long)             \
    OPSBUILD_CONVERSIONS(__ull2##word, T, unsigned long long)
