// The sweep's side of Matmul's tiling: which choice is in force, and what came of it.
#include "opsbuild_emu/matmul_choices.h"

#include <stdlib.h>

#include "machine/findings.h"
#include "machine/journal.h"

namespace opsbuild::emu {

uint32_t MatmulTilingChoice() {
    const char* text = getenv("OPSBUILD_EMU_MATMUL_TILING");
    if (text == nullptr) return 0;
    char* end;
    const unsigned long choice = strtoul(text, &end, 10);
    if (*end == '\0' && choice <= UINT32_MAX) return choice;
    ReportHostError("argument", Format("OPSBUILD_EMU_MATMUL_TILING is '%s'", text).c_str(),
                    "Give it the number that the sweep reported, or leave it unset.");
    return 0;
}

void NoteMatmulTiling(const TCubeTiling& t) {
    Journal("matmul_tiling")
        .Text("text", Format("%dx%dx%d: usedCoreNum %d, singleCore %dx%dx%d, base %dx%dx%d, stepM %d, stepN %d, "
                             "iterateOrder %d",
                             t.M, t.N, t.Ka, t.usedCoreNum, t.singleCoreM, t.singleCoreN, t.singleCoreK, t.baseM,
                             t.baseN, t.baseK, t.stepM, t.stepN, t.iterateOrder))
        .Write();
}

void NoteOwnMatmulTiling() { Journal("own_matmul_tiling").Write(); }

}  // namespace opsbuild::emu
