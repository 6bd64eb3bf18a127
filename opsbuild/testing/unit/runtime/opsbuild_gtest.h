// Included before each test file. It is gtest, with every assertion that runs reported to opsbuild.
#ifndef OPSBUILD_GTEST_H
#define OPSBUILD_GTEST_H

#include <gtest/gtest.h>

namespace opsbuild_unit {
// Both return 0. The operands' text belongs to the thread's next assertion.
int Operands(const char* first, const char* second);
int Asserted(const char* file, int line);
}  // namespace opsbuild_unit

// Every EXPECT_ and ASSERT_ macro starts with this one. SUCCEED() does not.
#undef GTEST_AMBIGUOUS_ELSE_BLOCKER_
#define GTEST_AMBIGUOUS_ELSE_BLOCKER_                      \
    switch (::opsbuild_unit::Asserted(__FILE__, __LINE__)) \
    case 0:                                                \
    default:

#define OPSBUILD_OPERANDS_(first, second)             \
    switch (::opsbuild_unit::Operands(first, second)) \
    case 0:                                           \
    default:

#undef GTEST_PRED_FORMAT2_
#define GTEST_PRED_FORMAT2_(format, v1, v2, on_failure) \
    OPSBUILD_OPERANDS_(#v1, #v2) GTEST_ASSERT_(format(#v1, #v2, v1, v2), on_failure)
#undef GTEST_PRED_FORMAT3_
#define GTEST_PRED_FORMAT3_(format, v1, v2, v3, on_failure) \
    OPSBUILD_OPERANDS_(#v1, #v2) GTEST_ASSERT_(format(#v1, #v2, #v3, v1, v2, v3), on_failure)

#define OPSBUILD_CONDITION_(condition, sign, actual, expected, on_failure) \
    OPSBUILD_OPERANDS_(#condition, "") GTEST_TEST_BOOLEAN_(sign(condition), #condition, actual, expected, on_failure)
#undef EXPECT_TRUE
#undef EXPECT_FALSE
#undef ASSERT_TRUE
#undef ASSERT_FALSE
#define EXPECT_TRUE(condition) OPSBUILD_CONDITION_(condition, , false, true, GTEST_NONFATAL_FAILURE_)
#define EXPECT_FALSE(condition) OPSBUILD_CONDITION_(condition, !, true, false, GTEST_NONFATAL_FAILURE_)
#define ASSERT_TRUE(condition) OPSBUILD_CONDITION_(condition, , false, true, GTEST_FATAL_FAILURE_)
#define ASSERT_FALSE(condition) OPSBUILD_CONDITION_(condition, !, true, false, GTEST_FATAL_FAILURE_)

#endif
