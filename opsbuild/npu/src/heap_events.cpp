#include "heap_events.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace opsbuild::npu {
namespace {

void* FollowedNew(size_t bytes) {
    void* const start = ::operator new(bytes);
    return AfterNew(start, bytes), start;
}
void FollowedDelete(void* start) { BeforeFree(start), ::operator delete(start); }
void FollowedFree(void* start) { BeforeFree(start), std::free(start); }

void* FollowerOf(std::string_view symbol) {
    if (symbol == "free") return reinterpret_cast<void*>(FollowedFree);
    // A preloaded allocator's operator delete does not call free.
    if (symbol == "_ZdlPv" || symbol == "_ZdlPvm") return reinterpret_cast<void*>(FollowedDelete);
    return symbol == "_Znwm" ? reinterpret_cast<void*>(FollowedNew) : nullptr;
}

bool IsImport(const Elf64_Rela& relocation) {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT ||
           type == R_AARCH64_GLOB_DAT;
}

void RewriteImports(const link_map& library) {
    std::map<Elf64_Sxword, uintptr_t> entries;
    for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry)
        entries[entry->d_tag] = entry->d_un.d_val;
    const auto* symbols = reinterpret_cast<const Elf64_Sym*>(entries[DT_SYMTAB]);
    const auto* names = reinterpret_cast<const char*>(entries[DT_STRTAB]);
    const uintptr_t pageBytes = getpagesize();
    for (const auto& [table, bytes] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
        const auto* relocation = reinterpret_cast<const Elf64_Rela*>(entries[table]);
        for (size_t left = entries[bytes] / sizeof(Elf64_Rela); left != 0; --left, ++relocation) {
            if (!IsImport(*relocation)) continue;
            void* const follower = FollowerOf(names + symbols[ELF64_R_SYM(relocation->r_info)].st_name);
            if (follower == nullptr) continue;
            const uintptr_t slot = library.l_addr + relocation->r_offset;
            if (mprotect(reinterpret_cast<void*>(slot - slot % pageBytes), pageBytes, PROT_READ | PROT_WRITE) == 0)
                *reinterpret_cast<void**>(slot) = follower;
        }
    }
}

// The program, the loader and this library keep their slots, since the followers' own calls may pass through them.
int NoteLibrary(dl_phdr_info* library, size_t, void* paths) {
    const std::string_view path = library->dlpi_name;
    if (!path.empty() && path.find("/ld-linux") == path.npos)
        static_cast<std::vector<std::string>*>(paths)->emplace_back(path);
    return 0;
}

}  // namespace

void FollowHeap() {
    static std::atomic<int> followedLoads = 0;
    const int loads =
        dl_iterate_phdr([](dl_phdr_info* first, size_t, void*) { return int(first->dlpi_adds); }, nullptr);
    if (followedLoads == loads) return;
    std::vector<std::string> paths;
    dl_iterate_phdr(NoteLibrary, &paths);
    for (const std::string& path : paths) {
        // This waits for a library that another thread is still loading.
        void* const handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
        if (handle == nullptr) continue;
        link_map* library = nullptr;
        if (dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 && library->l_ld != _DYNAMIC) RewriteImports(*library);
        dlclose(handle);
    }
    followedLoads = loads;
}

}  // namespace opsbuild::npu
