#include "machine/libraries.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string>
#include <utility>

#include "machine/embedding.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kNamedFunctions = 128;
const char* missingNames[kNamedFunctions + 1];

template <size_t kIndex>
void CallMissing() {
    const char* const symbol = missingNames[kIndex] != nullptr ? missingNames[kIndex] : "a function of CANN's";
    const char* const name = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
    Unsupported(name != nullptr ? name : symbol, "no library defines it");
}

template <size_t... kIndexes>
constexpr auto MissingFunctions(std::index_sequence<kIndexes...>) {
    return std::array{CallMissing<kIndexes>...};
}

auto StandInFor(const char* symbol) {
    static constexpr auto kStandIns = MissingFunctions(std::make_index_sequence<kNamedFunctions + 1>());
    static std::atomic<size_t> count{0};
    for (size_t index = 0; index < std::min(count.load(), kNamedFunctions); ++index) {
        if (missingNames[index] != nullptr && strcmp(missingNames[index], symbol) == 0) return kStandIns[index];
    }
    const size_t index = std::min(count++, kNamedFunctions);
    if (index < kNamedFunctions) missingNames[index] = symbol;
    return kStandIns[index];
}

// A library may name built-in operators that the emulator lacks. The loader would end the process at the first call.
void BindMissingFunctions(void* library) {
    const link_map* image = nullptr;
    if (dlinfo(library, RTLD_DI_LINKMAP, &image) != 0) return;
    ElfW(Addr) table[DT_NUM] = {};
    for (const ElfW(Dyn)* entry = image->l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag < DT_NUM) table[entry->d_tag] = entry->d_un.d_ptr;
    }
    const auto* slots = reinterpret_cast<const ElfW(Rela)*>(table[DT_JMPREL]);
    for (size_t index = 0; index < table[DT_PLTRELSZ] / sizeof(*slots); ++index) {
        const auto& symbol = reinterpret_cast<const ElfW(Sym)*>(table[DT_SYMTAB])[ELF64_R_SYM(slots[index].r_info)];
        const char* name = reinterpret_cast<const char*>(table[DT_STRTAB]) + symbol.st_name;
        if (symbol.st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL) continue;
        if (dlsym(library, name) != nullptr || dlsym(RTLD_DEFAULT, name) != nullptr) continue;
        *reinterpret_cast<void (**)()>(image->l_addr + slots[index].r_offset) = StandInFor(name);
    }
    dlerror();
}

// The loader's message starts with the name of the library that it did not find.
bool OpenOwnLibrary(const std::string& failure) {
    Dl_info own;
    if (failure.rfind("libopsbuild_", 0) != 0 || dladdr(missingNames, &own) == 0) return false;
    const std::string path = own.dli_fname;
    const std::string file = path.substr(0, path.rfind('/') + 1) + failure.substr(0, failure.find(':'));
    return dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr;
}

}  // namespace

void* OpenLibrary(const char* file, int flags) {
    for (std::string failure, last;; last = failure) {
        if (void* library = dlopen(file, flags)) {
            if ((flags & RTLD_LAZY) != 0 && CurrentEmbedding() != nullptr) BindMissingFunctions(library);
            return library;
        }
        failure = dlerror();
        if (failure == last || !OpenOwnLibrary(failure)) return dlopen(file, flags);
    }
}

// After a failure, `reason` lasts until the thread next uses the loader.
extern "C" OPSBUILD_EMU_API void* OpsbuildOpen(const char* file, const char** reason) {
    void* const library = OpenLibrary(file, RTLD_LAZY);
    if (library == nullptr) *reason = dlerror();
    return library;
}

}  // namespace opsbuild::emu
