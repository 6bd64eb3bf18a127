// Included before each test file. It is gtest, with every assertion that runs reported to opsbuild.
#ifndef OPSBUILD_GTEST_H
#define OPSBUILD_GTEST_H

#include <gtest/gtest.h>

namespace opsbuild_unit {
// Returns 0.
int Asserted(const char* file, int line);
}  // namespace opsbuild_unit

// Every EXPECT_ and ASSERT_ macro starts with this one. SUCCEED() does not.
#undef GTEST_AMBIGUOUS_ELSE_BLOCKER_
#define GTEST_AMBIGUOUS_ELSE_BLOCKER_                      \
    switch (::opsbuild_unit::Asserted(__FILE__, __LINE__)) \
    case 0:                                                \
    default:

#endif
