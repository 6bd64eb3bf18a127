"""What the host's size functions ask for dav-3510's sorts."""

from pathlib import Path

from support.programs import build, shell

SOURCE = """
#include <cstdio>
#include "tiling/tiling_api.h"
using namespace AscendC;

int main() {
    uint32_t most = 0, least = 0;
    const auto show = [&](bool answered) { std::printf("%d %u %u\\n", answered, most, least); };
    const TopKConfig sorted{TopKAlgo::RADIX_SELECT};
    const TopKConfig unsorted{TopKAlgo::RADIX_SELECT, TopKOrder::UNSET, false};
    const auto normal = TopKMode::TOPK_NORMAL, small = TopKMode::TOPK_NSMALL;
    show(GetTopKMaxMinTmpSize(64, 3, 65, false, false, normal, true, ge::DT_FLOAT, sorted, most, least));
    show(GetTopKMaxMinTmpSize(64, 3, 9, false, false, normal, true, ge::DT_FLOAT, sorted, most, least));
    show(GetTopKMaxMinTmpSize(32, 3, 9, false, false, small, true, ge::DT_UINT64, unsorted, most, least));
    const SortConfig named{SortType::RADIX_SORT, false, true, true};
    GetSortMaxMinTmpSize(ge::Shape({100}), ge::DT_FLOAT16, ge::DT_INT64, false, named, most, least);
    show(true);
    most = least = 7;
    GetSortMaxMinTmpSize(ge::Shape({100}), ge::DT_BOOL, ge::DT_INT64, false, named, most, least);
    show(true);
}
"""


def test_sizes_are_those_of_cann():
    Path("sizes.asc").write_text(SOURCE)
    program = build(Path("sizes.asc").absolute(), "--npu-arch=dav-3510", "-ltiling_api", "-lplatform")
    assert shell(program).stdout.splitlines() == [
        "0 0 0",
        "1 2272 2272",
        "1 2944 2944",
        "1 2688 2688",
        "1 7 7",
    ]
