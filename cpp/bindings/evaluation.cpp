#include "arrays.hpp"
#include "core/completion.hpp"
#include "core/cooccurrence.hpp"

namespace brisklda {

void bind_evaluation(py::module_& module) {
  py::class_<Cooccurrence>(module, "Cooccurrence")
      .def(py::init([](const Array<int32_t>& lists, int64_t n_words, int64_t window) {
        require(lists.ndim() == 2, "there must be a row of words for each topic");
        return Cooccurrence(view(lists), lists.shape(1), n_words, window);
      }))
      .def("add",
           [](Cooccurrence& counter, const Array<int32_t>& tokens, const Array<int64_t>& offsets) {
             const Texts texts = texts_of(tokens, offsets);
             without_gil([&] { counter.add(texts); });
           })
      .def("counts", [](const Cooccurrence& counter) { return to_array(counter.counts()); })
      .def_property_readonly("n_windows", &Cooccurrence::n_windows);

  module.def("shuffle_by_content", [](const Array<int32_t>& tokens, const Array<int64_t>& offsets) {
    const Texts texts = texts_of(tokens, offsets);
    return to_array(without_gil([&] { return shuffle_by_content(texts); }));
  });
  module.def("log_mixtures", [](const Array<int32_t>& tokens, const Array<int64_t>& offsets,
                                const Array<double>& weights, const Array<int32_t>& counts,
                                const Array<int32_t>& topics, const Array<int64_t>& starts,
                                const Array<double>& eta) {
    const Texts texts = texts_of(tokens, offsets);
    require(weights.ndim() == 2 && weights.shape(0) == texts.size(),
            "there must be a row of weights for each document");
    const WordRows rows{view(counts), view(topics), view(starts)};
    return to_array(
        without_gil([&] { return log_mixtures(texts, view(weights), rows, view(eta)); }));
  });
}

}  // namespace brisklda
