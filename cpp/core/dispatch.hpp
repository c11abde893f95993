// Choosing among the builds of the kernels at run time.
#pragma once

#include <string>
#include <vector>

#include "kernels.hpp"

namespace brisklda {

// The builds that this processor can run, slowest first.
std::vector<const Kernels*> supported_kernels();

// The build that BRISKLDA_ISA names, or else the fastest.
const Kernels& choose_kernels();

}  // namespace brisklda
