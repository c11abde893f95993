#include "arrays.hpp"

namespace brisklda {

void bind_statistics(py::module_& module) {
  module.def("tidy_histogram", [](const Array<int64_t>& bins) {
    const std::span<const Bin> given = bins_of(bins);
    return to_array(tidy({given.begin(), given.end()}));
  });
  module.def("log_rising_sum", [](const Array<int64_t>& bins, const Array<double>& priors) {
    return log_rising_sum(bins_of(bins), view(priors));
  });
  module.def(
      "learn_prior", [](const Array<double>& prior, int64_t copies, const Array<int64_t>& counts,
                        const Array<int64_t>& sizes, int n_steps, double floor, double ceiling) {
        return to_array(learn_prior({prior.data(), prior.data() + prior.size()}, copies,
                                    bins_of(counts), bins_of(sizes), n_steps, floor, ceiling));
      });
}

}  // namespace brisklda
