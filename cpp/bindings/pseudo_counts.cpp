#include "core/pseudo_counts.hpp"

#include "arrays.hpp"

namespace brisklda {

void bind_pseudo_counts(py::module_& module) {
  module.def("pseudo_counts",
             [](const Table& table, const Array<double>& alpha, const Array<double>& eta,
                const Array<int32_t>& tokens, const Array<int64_t>& offsets, int max_passes,
                double tolerance, int n_threads) {
               require(max_passes > 0 && n_threads > 0, "a setting is out of range");
               const PseudoCountPlan plan{view(alpha), view(eta), max_passes, tolerance};
               const Texts texts = texts_of(tokens, offsets);
               Array<double> counts({py::ssize_t(texts.size()), py::ssize_t(table.n_topics())});
               double* out = counts.mutable_data();
               without_gil([&] { pseudo_counts(table, plan, texts, n_threads, out); });
               return counts;
             });
}

}  // namespace brisklda
