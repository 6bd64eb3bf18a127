// The vector that op::FVector stands for.
#pragma once

#include <algorithm>
#include <iterator>
#include <memory>

#include "fast_vector.h"

namespace op {
namespace internal {

template <typename T, size_t N, typename Allocator = void>
using SmallVector = FVector<T, N>;

}  // namespace internal
}  // namespace op
