// What probes.py puts before a preprocessed unit, after opsbuildNotes and opsbuildSpare. It can include nothing.
// The counts live in a shared file, so they add up over threads and processes, and outlast a crash.
extern "C" {
char* OpsbuildGetenv(const char*) __asm__("getenv");
int OpsbuildOpen(const char*, int, ...) __asm__("open");
int OpsbuildOpenAt(int, const char*, int, ...) __asm__("openat");
long OpsbuildWrite(int, const void*, unsigned long) __asm__("write");
int OpsbuildTruncate(int, long) __asm__("ftruncate");
void* OpsbuildMap(void*, unsigned long, int, int, int, long) __asm__("mmap");
int OpsbuildClose(int) __asm__("close");
}

static unsigned long* opsbuildCounts = opsbuildSpare;

__attribute__((constructor(101), no_sanitize_address)) static void OpsbuildOpenCounts() {
    const int kReadWriteCreate = 0102, kReadAndWrite = 3, kShared = 1;
    const char* name = OpsbuildGetenv(opsbuildVariable);
    if (!name) return;
    const int folder = OpsbuildOpen(name, 0);
    const int file = OpsbuildOpenAt(folder, opsbuildUnit, kReadWriteCreate, 0600);
    const long notes = sizeof opsbuildNotes, size = notes + sizeof opsbuildSpare;
    if (OpsbuildTruncate(file, size) == 0 && OpsbuildWrite(file, opsbuildNotes, notes) == notes) {
        char* mapped = static_cast<char*>(OpsbuildMap(nullptr, size, kReadAndWrite, kShared, file, 0));
        if (reinterpret_cast<long>(mapped) != -1) opsbuildCounts = reinterpret_cast<unsigned long*>(mapped + notes);
    }
    OpsbuildClose(file);
    OpsbuildClose(folder);
}

// The checker takes what a kernel's sanitizer sees for the kernel's own accesses.
__attribute__((no_sanitize_address)) static bool OpsbuildCount(int probe) {
    __atomic_fetch_add(opsbuildCounts + probe, 1, 0);
    return false;
}
