// The generator and the draw on their own, for the tests.
#include "arrays.hpp"
#include "core/dispatch.hpp"
#include "core/random.hpp"

namespace brisklda {

void bind_draws(py::module_& module) {
  module.def("uniforms", [](uint64_t seed, uint64_t sweep, uint64_t document, uint32_t n_tokens,
                            uint32_t draw) {
    const uint64_t key = subkey(subkey(seed, sweep), document);
    std::vector<float> values(n_tokens);
    for (uint32_t place = 0; place < n_tokens; ++place) values[place] = uniform(key, place, draw);
    return to_array(values);
  });
  module.def("draw", [](const Array<float>& weights, float u_column, float u_line) {
    const Buffer<float> padded(weights.size() + kLine), sums(weights.size() + kLine);
    std::copy_n(weights.data(), weights.size(), padded.data());
    return choose_kernels().draw(padded.data(), weights.size(), u_column, u_line, sums.data());
  });
}

}  // namespace brisklda
