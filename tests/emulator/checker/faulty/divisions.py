"""Integer divisions by zero, whose result a kernel uses or does not."""

from support.faulty import FAULT, SILENT, faulty

USES = {
    "in-a-branch": "if (FIXED) { tiles = 0; } else if (tiles < 9) {\nzGm.SetValue(next, 1);  // here\n}",
    "in-a-condition": "if (tiles == 9) { tiles = 0; } else if (next == 3) { tiles = 1; }  // here",
    "without-braces": "if (tiles == 9) tiles = 0; else zGm.SetValue(next, 1);  // here",
    "after-a-return": "zGm.SetValue(next, 1);  // here",
    "after-a-branch": "if (tiles == 9) { zGm.SetValue(next, 1); }\nzGm.SetValue(next, 2);  // here",
    "in-a-loop": "for (int i = 0; i < 2; ++i) {\nif (i == 0) continue;\nzGm.SetValue(next, 1);  // here\n}",
    "by-a-lambda": "if (tiles < 9) {\n[&] { zGm.SetValue(next, 1); }();  // here\n}",
}
FAULTY = [
    faulty("remainder-unused", "division-by-zero/unused", SILENT, """
        const uint32_t tiles = FIXED ? 4 : 0;
        const uint32_t next = 7 % tiles;  // here
        const int size = 8 / kTwo;
        for (int i = 0; i < 2; ++i) {
            if (tiles != 0) {
                int room[size] = {};
                zGm.SetValue(next + room[i], 1);
            }
        }"""),
    *(faulty(f"quotient-used-{name}", "division-by-zero", FAULT, f"""
        uint32_t tiles = FIXED ? 4 : 0;
        auto next = (tiles + 7) / tiles;
        if (tiles == 9) return;
        {use}""") for name, use in USES.items()),
    *(faulty(f"assigned-remainder-{name}", rule, ending, f"""
        const uint32_t tiles = FIXED ? 4 : 0;
        uint32_t first = 0;
        if constexpr (kTwo == 2) {{
            first = GetBlockIdx() % tiles;  {at_division}
        }}
        for (uint32_t i = 0; i < {turns}; ++i) {{
            zGm.SetValue(first + i, 1);  {at_use}
        }}""") for name, rule, ending, turns, at_division, at_use in [
            ("unused", "division-by-zero/unused", SILENT, "tiles", "// here", ""),
            ("used", "division-by-zero", FAULT, "2", "", "// here"),
        ]),
]  # fmt: skip
PRELUDE = "constexpr int kTwo = 2;\n"
