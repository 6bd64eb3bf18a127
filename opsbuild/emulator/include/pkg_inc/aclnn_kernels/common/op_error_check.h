// Checks of an aclnn function's arguments. Each logs what is wrong, and then runs `leave`.

// Repositories extend their own copies, so such a copy wins wherever it is on the search path.
#if __has_include_next(<aclnn_kernels/common/op_error_check.h>)
#include_next <aclnn_kernels/common/op_error_check.h>
#elif !defined(OP_CHECK_DTYPE_NOT_SUPPORT)

#include "aclnn/opdev/op_log.h"
#include "aclnn/opdev/shape_utils.h"

constexpr int32_t NCHW_N_DIM = 0, NCHW_C_DIM = 1, NHWC_N_DIM = 0, NHWC_C_DIM = 3;

#define OPSBUILD_EXPECT(condition, leave, ...) OP_CHECK(condition, OPSBUILD_LOG(DLOG_ERROR, "", __VA_ARGS__), leave)
#define OPSBUILD_SHOWN(value) op::ToString(value).GetString()
// `holds` is a test of the two values, which the message shows.
#define OPSBUILD_EXPECT_PAIR(holds, name, actual, relation, other, leave) \
    OPSBUILD_EXPECT(holds, leave, "%s: %s " relation " %s", name, OPSBUILD_SHOWN(actual), OPSBUILD_SHOWN(other))
#define OPSBUILD_EXPECT_RANK(tensor, sign, rank, leave)                                         \
    OPSBUILD_EXPECT((tensor)->GetViewShape().GetDimNum() sign static_cast<size_t>(rank), leave, \
                    "%s has the shape %s; expected a rank " #sign " %zu", #tensor,              \
                    OPSBUILD_SHOWN((tensor)->GetViewShape()), static_cast<size_t>(rank))

template <typename T>
bool IsNullptr(const T* pointer, const char* name) {
    OPSBUILD_EXPECT(pointer != nullptr, return true, "%s is null", name);
    return false;
}

inline bool CheckDims(const aclTensor* tensor) {
    for (const int64_t dim : op::ToShapeVector(tensor->GetViewShape())) {
        OPSBUILD_EXPECT(dim <= INT32_MAX, return false, "a dimension does not fit in 32 bits");
    }
    return true;
}

// Any two shapes of one element agree.
inline bool CheckReduceOutShape(const aclTensor* inferred, const aclTensor* out) {
    const op::Shape &expected = inferred->GetViewShape(), &given = out->GetViewShape();
    const bool single = expected.GetShapeSize() == 1 && given.GetShapeSize() == 1;
    OPSBUILD_EXPECT_PAIR(single || given == expected, "out", given, "is not", expected, return false);
    return true;
}

inline bool CheckNCDimValid(const aclTensor* self, const aclTensor* out) {
    const op::Format format = self->GetStorageFormat();
    OPSBUILD_EXPECT(format == ge::FORMAT_NCHW || format == ge::FORMAT_NHWC, return false, "self is not NCHW or NHWC");
    const size_t channel = format == ge::FORMAT_NCHW ? NCHW_C_DIM : NHWC_C_DIM;
    const op::Shape &from = self->GetViewShape(), &to = out->GetViewShape();
    OPSBUILD_EXPECT_PAIR(from[0] == to[0] && from[channel] == to[channel], "out", to, "differs in N or C from", from,
                         return false);
    return true;
}

#define OP_CHECK_NULL(pointer, leave)   \
    if (IsNullptr(pointer, #pointer)) { \
        leave;                          \
    }
#define OP_CHECK_COMM_INPUT(workspaceSize, executor)                                                     \
    OPSBUILD_EXPECT((workspaceSize) != nullptr && (executor) != nullptr, return ACLNN_ERR_PARAM_NULLPTR, \
                    "workspaceSize or executor is null")

#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, dtypes, leave)                                              \
    OPSBUILD_EXPECT_PAIR(CheckType((tensor)->GetDataType(), dtypes), #tensor, (tensor)->GetDataType(), \
                         "is not one of", dtypes, leave)
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, dtype, leave) \
    OPSBUILD_EXPECT_PAIR((tensor)->GetDataType() == (dtype), #tensor, (tensor)->GetDataType(), "is not", dtype, leave)
#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, leave) OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), leave)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(from, to, leave) \
    OPSBUILD_EXPECT_PAIR(op::CanCast(from, to), "result", from, "cannot be cast to", to, leave)

#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, leave)                                                           \
    OPSBUILD_EXPECT_PAIR(op::CheckBroadcastShape((tensor)->GetViewShape(), shape), #tensor, (tensor)->GetViewShape(), \
                         "does not broadcast with", shape, leave)
#define OP_CHECK_BROADCAST(tensor, other, leave) OP_CHECK_BROADCAST_WITH_SHAPE(tensor, (other)->GetViewShape(), leave)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, result, leave)                                              \
    OPSBUILD_EXPECT_PAIR(op::BroadcastInferShape((tensor)->GetViewShape(), (other)->GetViewShape(), result), #tensor, \
                         (tensor)->GetViewShape(), "does not broadcast with", (other)->GetViewShape(), leave)
#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, leave) \
    OPSBUILD_EXPECT_PAIR((tensor)->GetViewShape() == (shape), #tensor, (tensor)->GetViewShape(), "is not", shape, leave)
#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, leave) \
    OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, (other)->GetViewShape(), leave)
#define OP_CHECK_SHAPE_AND_SCALAR_EQUAL(tensor, other, leave) OP_CHECK(CheckReduceOutShape(tensor, other), , leave)

#define OP_CHECK_WRONG_DIMENSION(tensor, rank, leave) OPSBUILD_EXPECT_RANK(tensor, ==, rank, leave)
#define OP_CHECK_MAX_DIM(tensor, rank, leave) OPSBUILD_EXPECT_RANK(tensor, <=, rank, leave)
#define OP_CHECK_MIN_DIM(tensor, rank, leave) OPSBUILD_EXPECT_RANK(tensor, >=, rank, leave)
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(list, other, leave) \
    OPSBUILD_EXPECT((list)->Size() == (other)->Size(), leave, "%s and %s differ in length", #list, #other)

#define OP_CHECK_INFERSHAPE(failed, leave, ...) OPSBUILD_EXPECT(!(failed), leave, __VA_ARGS__)
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE OP_CHECK_INFERSHAPE

#endif
