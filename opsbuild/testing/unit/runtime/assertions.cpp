// Writes a line to $OPSBUILD_UNIT_ASSERTIONS for each assertion that a case reaches, once: its file, line and
// operands, with tabs between.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <utility>

namespace opsbuild_unit {
namespace {

thread_local std::pair<const char*, const char*> operands{"", ""};

// A raw string literal keeps its tabs and line ends.
std::string OnOneLine(std::string text) {
    for (char& each : text) each = each == '\t' || each == '\n' ? ' ' : each;
    return text;
}

}  // namespace

int Operands(const char* first, const char* second) {
    operands = {first, second};
    return 0;
}

int Asserted(const char* file, int line) {
    static auto& mutex = *new std::mutex;
    static auto& seen = *new std::set<std::tuple<const char*, int, const char*, const char*>>;
    const auto [first, second] = std::exchange(operands, {"", ""});
    const std::lock_guard<std::mutex> lock(mutex);
    if (!testing::UnitTest::GetInstance()->current_test_info() || !seen.emplace(file, line, first, second).second) {
        return 0;
    }
    if (const char* record = std::getenv("OPSBUILD_UNIT_ASSERTIONS")) {
        std::ofstream(record, std::ios::app)
            << OnOneLine(file) << '\t' << line << '\t' << OnOneLine(first) << '\t' << OnOneLine(second) << '\n';
    }
    return 0;
}

}  // namespace opsbuild_unit

// For tests that bring no main of their own.
__attribute__((weak)) int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
