// Writes the place of each assertion that a case reaches to $OPSBUILD_UNIT_ASSERTIONS, once.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <mutex>
#include <set>
#include <utility>

namespace opsbuild_unit {
int Asserted(const char* file, int line) {
    static auto& mutex = *new std::mutex;
    static auto& seen = *new std::set<std::pair<const char*, int>>;
    const std::lock_guard<std::mutex> lock(mutex);
    if (seen.count({file, line}) || !testing::UnitTest::GetInstance()->current_test_info()) {
        return 0;
    }
    seen.emplace(file, line);
    if (const char* record = std::getenv("OPSBUILD_UNIT_ASSERTIONS")) {
        std::ofstream(record, std::ios::app) << line << ' ' << file << '\n';
    }
    return 0;
}
}  // namespace opsbuild_unit

// For tests that bring no main of their own.
__attribute__((weak)) int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
