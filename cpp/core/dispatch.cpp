#include "dispatch.hpp"

#include <cstdlib>
#include <stdexcept>

namespace brisklda {

namespace isa {
extern const Kernels baseline, avx2, avx512;
}

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> found{&isa::baseline};
#ifdef BRISKLDA_X86_KERNELS
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return found;
  found.push_back(&isa::avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    found.push_back(&isa::avx512);
  }
#endif
  return found;
}

const Kernels& choose_kernels() {
  static const std::vector<const Kernels*> supported = supported_kernels();
  const char* wanted = std::getenv("BRISKLDA_ISA");
  if (!wanted || !*wanted) return *supported.back();
  std::string names;
  for (const Kernels* kernels : supported) {
    if (std::string(wanted) == kernels->name) return *kernels;
    names += std::string(names.empty() ? "" : ", ") + kernels->name;
  }
  throw std::invalid_argument("BRISKLDA_ISA is '" + std::string(wanted) +
                              "', but this machine runs only " + names);
}

}  // namespace brisklda
