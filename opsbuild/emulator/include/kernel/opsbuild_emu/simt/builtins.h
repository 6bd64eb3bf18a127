// What the device's compiler knows of SIMT without any header: the threads' indices, and the short vector types.
#pragma once

#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/machine.h"
#include "opsbuild_emu/small_types.h"

#define LAUNCH_BOUND(threads) __launch_bounds__(threads)

namespace cce {

struct dim3 {
    unsigned int x, y, z;

    constexpr dim3(unsigned int alongX = 1, unsigned int alongY = 1, unsigned int alongZ = 1)
        : x(alongX), y(alongY), z(alongZ) {}
};

}  // namespace cce

namespace opsbuild::emu::simt {

using cce::dim3;

constexpr uint32_t kWarpThreads = 32;
constexpr uint32_t kMostThreads = 2048;

#define OPSBUILD_PER_CORE OPSBUILD_EMU_API __attribute__((tls_model("initial-exec"))) __thread
extern OPSBUILD_PER_CORE dim3 threadIdx, blockIdx, blockDim, gridDim;
extern OPSBUILD_PER_CORE uint32_t blockThreads;  // 0 while the core runs no threads.

using ThreadBody = void (*)(void* context);

// Runs the body once for each thread of a block on this core, and returns when all have finished.
OPSBUILD_EMU_API void RunThreads(dim3 threads, ThreadBody body, void* context);
[[noreturn]] OPSBUILD_EMU_API void FailToEnter(const CoreState& core, const char* function, uint32_t bound);

// The driver (simt.py) starts each entry of a thread with this. Naming the core also lets gdb know its type.
template <long long bound>
__attribute__((always_inline)) inline void Enter(const char* function) {
    static_assert(bound >= 1 && bound <= kMostThreads, "a launch bound is from 1 to 2048 threads");
    if (blockThreads - 1 >= bound) FailToEnter(ThisCore(), function, bound);
}

template <int registers>
constexpr int BoundOfRegisters() {
    static_assert(registers >= 1 && registers <= 128, "__maxnreg__ takes 1 to 128 registers");
    return registers <= 16 ? 2048 : registers <= 32 ? 1024 : registers <= 64 ? 512 : 256;
}

// Lanes that wait in different calls go on in the order of their addresses, which must therefore be that of the source.
// The driver gives these attributes to each function that may reach such a call.
#ifdef __clang__
__attribute__((noinline, optnone)) void InSourceOrder();
#else
__attribute__((noinline, optimize("O0", "no-omit-frame-pointer", "no-strict-aliasing", "wrapv"))) void InSourceOrder();
#endif

// A warp's lanes meet again after each turn of a loop. The driver puts one in the body of each loop with such a call.
struct LoopTurn {
    OPSBUILD_EMU_API ~LoopTurn();
};

// The driver puts one after each array of a thread.
OPSBUILD_EMU_API void NoteStackArray(ptrdiff_t bytes);
struct StackArray {
    explicit StackArray(ptrdiff_t bytes) : bytes(bytes) { NoteStackArray(bytes); }
    ~StackArray() { NoteStackArray(-bytes); }

    const ptrdiff_t bytes;
};

// The driver lists these at the end of a file. thread_lines.py explains the kinds.
struct MarkedLine {
    const char* file;
    int line;
    char kind;
};
OPSBUILD_EMU_API bool MarkLines(const MarkedLine* lines, size_t count);

// The scalar unit reads an argument that is a number or a pointer, wherever it is kept.
template <typename T>
constexpr std::conditional_t<std::is_scalar_v<T>, std::remove_cv_t<T>, T&> Captured(T& argument) {
    return argument;
}

// Handing each thread its arguments is no access of the kernel's, and hooks there would cost more than a short thread.
#ifdef __clang__
#define OPSBUILD_UNWATCHED __attribute__((no_sanitize_address))
#else
#define OPSBUILD_UNWATCHED __attribute__((no_sanitize_address, optimize("O1", "no-omit-frame-pointer")))
#endif

template <typename Body>
OPSBUILD_UNWATCHED void CallBody(void* body) {
    (*static_cast<Body*>(body))();
}

template <auto function, typename... Arguments>
void Start(dim3 threads, Arguments&&... arguments) {
    auto body = [&]() __attribute__((no_sanitize_address, always_inline)) { function(arguments...); };
    RunThreads(threads, CallBody<decltype(body)>, &body);
}

template <typename T>
struct alignas(2 * sizeof(T)) Vector2 {
    T x, y;
};
template <typename T>
struct Vector3 {
    T x, y, z;
};
template <typename T>
struct alignas(4 * sizeof(T)) Vector4 {
    T x, y, z, w;
};

template <int n>
using Pair16 = Vector2<Float16<n>>;

#define OPSBUILD_PAIR_OPERATOR(symbol)                                          \
    template <int n>                                                            \
    constexpr Pair16<n> operator symbol(Pair16<n> left, Pair16<n> right) {      \
        return {left.x symbol right.x, left.y symbol right.y};                  \
    }                                                                           \
    template <int n>                                                            \
    constexpr Pair16<n>& operator symbol##=(Pair16<n>& left, Pair16<n> right) { \
        return left = left symbol right;                                        \
    }
OPSBUILD_PAIR_OPERATOR(+)
OPSBUILD_PAIR_OPERATOR(-)
OPSBUILD_PAIR_OPERATOR(*)
OPSBUILD_PAIR_OPERATOR(/)
#undef OPSBUILD_PAIR_OPERATOR

#define OPSBUILD_PAIR_STEP(symbol)                              \
    template <int n>                                            \
    constexpr Pair16<n>& operator symbol(Pair16<n>& pair) {     \
        return symbol pair.x, symbol pair.y, pair;              \
    }                                                           \
    template <int n>                                            \
    constexpr Pair16<n> operator symbol(Pair16<n>& pair, int) { \
        return {pair.x symbol, pair.y symbol};                  \
    }
OPSBUILD_PAIR_STEP(++)
OPSBUILD_PAIR_STEP(--)
#undef OPSBUILD_PAIR_STEP

template <int n>
constexpr Pair16<n> operator-(Pair16<n> pair) {
    return {-pair.x, -pair.y};
}

// A device's division, root and powers take subnormal numbers for zero, and give none. Those of a half are normal
// floats.
template <typename T>
__attribute__((always_inline)) constexpr T Flushed(T value) {
    if constexpr (std::is_same_v<T, float>) {
        return value > -0x1p-126F && value < 0x1p-126F ? value * 0 : value;
    } else if constexpr (std::is_same_v<T, Bfloat>) {
        return (value.bits & 0x7f80) == 0 ? Bfloat::FromBits(value.bits & 0x8000) : value;
    } else if constexpr (std::is_same_v<T, Vector2<Bfloat>>) {
        return {Flushed(value.x), Flushed(value.y)};
    } else {
        return value;
    }
}

// The driver turns `a / b` into `a % Flush{} / Flushed(b) % Flush{}`, and `a /= b` into `a /= Flush{} = b`.
template <typename T>
struct Divisor {
    T value;
};
struct Flush {
    template <typename T>
    __attribute__((always_inline)) constexpr Divisor<T> operator=(T value) const {
        return {Flushed(value)};
    }
};

template <typename T>
__attribute__((always_inline)) constexpr T operator%(T value, Flush) {
    return Flushed(value);
}

template <typename T, typename U>
__attribute__((always_inline)) constexpr T& operator/=(T& target, Divisor<U> divisor) {
    auto value = Flushed(target);
    value /= divisor.value;
    target = Flushed(value);
    return target;
}

}  // namespace opsbuild::emu::simt

// Each stem of a short vector's name, with its element.
#define OPSBUILD_SHORT_VECTORS(each)                                                                                  \
    each(char, signed char) each(uchar, unsigned char) each(short, short) each(ushort, unsigned short) each(int, int) \
        each(uint, unsigned int) each(long, long) each(ulong, unsigned long) each(longlong, long long)                \
            each(ulonglong, unsigned long long) each(float, float)

namespace opsbuild::emu::builtins {

using cce::dim3;
using simt::blockDim;
using simt::blockIdx;
using simt::gridDim;
using simt::threadIdx;
constexpr int32_t warpSize = simt::kWarpThreads;

#define OPSBUILD_NAME_VECTORS(stem, T) \
    using stem##2 = simt::Vector2<T>;  \
    using stem##3 = simt::Vector3<T>;  \
    using stem##4 = simt::Vector4<T>;
OPSBUILD_SHORT_VECTORS(OPSBUILD_NAME_VECTORS)
#undef OPSBUILD_NAME_VECTORS

using half2 = simt::Vector2<Half>;
using bfloat16x2_t = simt::Vector2<Bfloat>;
using hifloat8x2_t = simt::Vector2<hifloat8_t>;
using float8_e4m3x2_t = simt::Vector2<float8_e4m3_t>;
using float8_e5m2x2_t = simt::Vector2<float8_e5m2_t>;

}  // namespace opsbuild::emu::builtins

namespace cce {

// The arguments are evaluated once, and each thread gets its own copy.
template <auto function, typename... Arguments>
void async_invoke(dim3 threads, Arguments&&... arguments) {
    opsbuild::emu::MarkCoreUse<opsbuild::emu::kUsesVector, decltype(function)>();
    opsbuild::emu::simt::Start<function>(threads, opsbuild::emu::simt::Captured(arguments)...);
}

}  // namespace cce
