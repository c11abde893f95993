// NumPy arrays as the core's spans, and the parts of the module.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <span>
#include <stdexcept>

#include "core/ordering.hpp"
#include "core/statistics.hpp"

namespace brisklda {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

inline void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), size_t(array.size())};
}

template <class T>
std::span<T> writable(Array<T>& array) {
  return {array.mutable_data(), size_t(array.size())};
}

template <class T>
Array<T> zeros(py::tuple shape) {
  return py::module_::import("numpy").attr("zeros")(shape, py::dtype::of<T>());
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(py::ssize_t(values.size()), values.data());
}

// Histograms cross as arrays of (group, value, times) rows.
inline Array<int64_t> to_array(const Histogram& bins) {
  return Array<int64_t>({py::ssize_t(bins.size()), py::ssize_t{3}},
                        reinterpret_cast<const int64_t*>(bins.data()));
}

inline std::span<const Bin> bins_of(const Array<int64_t>& array) {
  require(array.ndim() == 2 && array.shape(1) == 3, "a histogram has three columns");
  return {reinterpret_cast<const Bin*>(array.data()), size_t(array.shape(0))};
}

inline Texts texts_of(const Array<int32_t>& tokens, const Array<int64_t>& offsets) {
  const Texts texts{view(tokens), view(offsets)};
  require(offsets.size() > 0 && texts.offsets[0] >= 0 && texts.offsets.back() <= tokens.size() &&
              std::is_sorted(texts.offsets.begin(), texts.offsets.end()),
          "the offsets do not divide the tokens into documents");
  for (int64_t d = 0; d < texts.size(); ++d) {
    require(texts.length(d) <= INT32_MAX, "a document may have at most 2^31 - 1 tokens");
  }
  return texts;
}

template <class Work>
auto without_gil(Work work) {
  py::gil_scoped_release released;
  return work();
}

void bind_table(py::module_& module);
void bind_chain(py::module_& module);
void bind_inference(py::module_& module);
void bind_statistics(py::module_& module);
void bind_draws(py::module_& module);
void bind_pseudo_counts(py::module_& module);
void bind_evaluation(py::module_& module);
void bind_words(py::module_& module);

}  // namespace brisklda
