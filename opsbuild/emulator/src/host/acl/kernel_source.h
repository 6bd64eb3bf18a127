// Kernels that are compiled at run time. What aclrtc calls a binary is their source, since only the name that
// aclrtBinaryGetFunction is given tells which kernel needs code to launch it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace opsbuild::emu::acl {

struct KernelSource {
    std::string name;
    std::string text;
    std::vector<std::string> headers;  // A name, then its text.
    std::vector<std::string> options;
};

std::string Pack(const KernelSource& source);
std::optional<KernelSource> Unpack(const std::string& bytes);

// aclrtcGetLoweredName puts this before the expression.
constexpr const char* kLoweredPrefix = "_Zrtc:";

// The source's files, in a temporary folder. Findings read their lines from the libraries there.
class SourceFolder {
public:
    explicit SourceFolder(const KernelSource& source);
    SourceFolder(const SourceFolder&) = delete;
    ~SourceFolder();

    // Builds a library with a function opsbuildLaunch<index> for each kernel. Returns its path, or else "".
    std::string Build(const std::vector<std::string>& kernels, std::string& log);

private:
    const KernelSource source_;
    std::string path_;
    int builds_ = 0;
};

}  // namespace opsbuild::emu::acl
