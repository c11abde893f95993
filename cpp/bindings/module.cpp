#include "arrays.hpp"
#include "core/dispatch.hpp"
#include "core/smoothing.hpp"
#include "core/team.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace brisklda;
  module.doc() = "The compiled core of brisklda. Private.";
  module.attr("MAX_TOPICS") = kMaxTopics;
  module.attr("MIN_PRIOR") = kMinPrior;
  module.attr("MAX_PRIOR") = kMaxPrior;
  module.def("thread_limit", &thread_limit);
  module.def("instruction_sets", [] {
    py::list names;
    for (const Kernels* kernels : supported_kernels()) names.append(kernels->name);
    return names;
  });
  bind_table(module);
  bind_chain(module);
  bind_inference(module);
  bind_statistics(module);
  bind_draws(module);
  bind_pseudo_counts(module);
  bind_evaluation(module);
  bind_words(module);
}
