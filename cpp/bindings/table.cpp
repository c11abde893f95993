#include "arrays.hpp"
#include "core/phi.hpp"

namespace brisklda {
namespace {

py::tuple sparse_counts(const Table& table) {
  std::vector<int64_t> starts{0};
  std::vector<int32_t> topics, counts;
  without_gil([&] {
    for (int32_t word = 0; word < table.n_words(); ++word) {
      table.for_counts(table.rank_of(word), [&](int topic, int32_t count) {
        topics.push_back(topic);
        counts.push_back(count);
      });
      starts.push_back(topics.size());
    }
  });
  return py::make_tuple(to_array(counts), to_array(topics), to_array(starts));
}

Array<double> phi(const Table& table, const Array<double>& eta, const Array<double>& denominators,
                  int n_threads) {
  require(eta.size() == 1 || eta.size() == table.n_words(), "the priors do not fit the table");
  require(denominators.size() == table.n_topics(), "the denominators do not fit the table");
  require(n_threads > 0, "n_threads must be positive");
  Array<double> result({int64_t{table.n_topics()}, table.n_words()});
  const std::span<double> cells = writable(result);
  without_gil([&] { fill_phi(table, view(eta), view(denominators), cells, n_threads); });
  return result;
}

}  // namespace

void bind_table(py::module_& module) {
  module.attr("MAX_FLOAT_LANE_TOPICS") = kMaxFloatLaneTopics;
  module.attr("MAX_LANE_TOPICS") = kMaxLaneTopics;
  py::class_<Table>(module, "Table")
      .def(py::init([](int n_topics, const Array<int64_t>& frequencies, int64_t dense_from) {
        return without_gil([&] { return Table(n_topics, view(frequencies), dense_from); });
      }))
      .def_static("bytes_needed",
                  [](int n_topics, const Array<int64_t>& frequencies, int64_t dense_from) {
                    require(n_topics > 0, "n_topics out of range");
                    return Table::bytes_needed(n_topics, view(frequencies), dense_from);
                  })
      .def_property_readonly("n_dense", [](const Table& table) { return table.rows().n_dense; })
      .def("fill",
           [](Table& table, const Array<int32_t>& counts, const Array<int32_t>& topics,
              const Array<int64_t>& starts) {
             without_gil([&] { table.fill({view(starts), view(topics), view(counts)}); });
           })
      .def("counts", &sparse_counts)
      .def("phi", &phi)
      .def("totals", [](const Table& table) { return to_array(table.totals()); })
      .def("histogram", [](const Table& table, int n_threads) {
        require(n_threads > 0, "n_threads must be positive");
        return to_array(without_gil([&] { return word_histogram(table, n_threads); }));
      });
}

}  // namespace brisklda
