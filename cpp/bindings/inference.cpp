#include "core/inference.hpp"

#include "arrays.hpp"

namespace brisklda {

void bind_inference(py::module_& module) {
  py::class_<Inference>(module, "Inference")
      .def(py::init([](const Table& table, const Array<double>& alpha, const Array<double>& eta) {
             return Inference(table, view(alpha), view(eta));
           }),
           py::keep_alive<1, 2>())
      .def("expected_counts", [](const Inference& inference, const Array<int32_t>& tokens,
                                 const Array<int64_t>& offsets, uint64_t seed, int burn_in,
                                 int n_samples, int n_threads) {
        require(burn_in >= 0 && n_samples > 0 && n_threads > 0, "a setting is out of range");
        const Texts texts = texts_of(tokens, offsets);
        Array<double> counts(
            {py::ssize_t(texts.size()), py::ssize_t(inference.table().n_topics())});
        double* out = counts.mutable_data();
        without_gil(
            [&] { inference.expected_counts(texts, seed, burn_in, n_samples, n_threads, out); });
        return counts;
      });
}

}  // namespace brisklda
