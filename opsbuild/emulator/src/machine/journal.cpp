#include "machine/journal.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "machine/findings.h"

namespace opsbuild::emu {

std::string JsonText(const std::string& text) {
    std::string quoted = "\"";
    for (const unsigned char character : text) {
        if (character < ' ' || character == '"' || character == '\\') {
            quoted += Format("\\u%04x", character);
        } else {
            quoted += static_cast<char>(character);
        }
    }
    return quoted + '"';
}

Journal::Journal(const char* event) : line_("{\"event\":" + JsonText(event)) {}

Journal& Journal::Json(const char* key, const std::string& value) {
    line_ += ',' + JsonText(key) + ':' + value;
    return *this;
}

void Journal::Write() const {
    const char* path = getenv("OPSBUILD_EMU_JOURNAL");
    if (path == nullptr || *path == '\0') return;
    // One appending write for each line, since a program's children share the file.
    const std::string line = Line();
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    if (file < 0 || write(file, line.data(), line.size()) < 0) perror(path);
    if (file >= 0) close(file);
}

void NoteHostKernel(const char* kind, const char* name) {
    Journal("host_kernel").Text("kind", kind).Text("name", name).Write();
}

}  // namespace opsbuild::emu
