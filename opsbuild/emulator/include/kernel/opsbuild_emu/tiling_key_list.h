// TILING_KEY_LIST, in terms of TILING_KEY_IS.
#pragma once

#undef TILING_KEY_LIST

// Up to eight keys.
#define TILING_KEY_LIST(key, ...) (TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_7(__VA_ARGS__)))
#define OPSBUILD_KEYS_7(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_6(__VA_ARGS__))
#define OPSBUILD_KEYS_6(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_5(__VA_ARGS__))
#define OPSBUILD_KEYS_5(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_4(__VA_ARGS__))
#define OPSBUILD_KEYS_4(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_3(__VA_ARGS__))
#define OPSBUILD_KEYS_3(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_2(__VA_ARGS__))
#define OPSBUILD_KEYS_2(key, ...) TILING_KEY_IS(key) __VA_OPT__(|| OPSBUILD_KEYS_1(__VA_ARGS__))
#define OPSBUILD_KEYS_1(key) TILING_KEY_IS(key)
