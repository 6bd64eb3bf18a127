#include "machine/vector_function.h"

namespace opsbuild::emu {

VectorFunction& OwnVectorFunction() { return CoreLocal<VectorFunction>(); }

}  // namespace opsbuild::emu
