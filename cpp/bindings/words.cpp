// Making and counting tokens, without the interpreter's cost for each.
#include "arrays.hpp"
#include "core/tokens.hpp"

namespace brisklda {
namespace {

// Packed 32-bit ids. A word that the dictionary lacks goes to its __missing__, or else gets -1.
py::bytes word_ids(const py::dict& index, const py::tuple& words) {
  const bool grows = !PyDict_CheckExact(index.ptr());
  std::vector<int32_t> ids;
  ids.reserve(words.size());
  for (const py::handle word : words) {
    if (!PyUnicode_Check(word.ptr())) throw py::type_error("a word is not a string");
    if (PyObject* found = PyDict_GetItemWithError(index.ptr(), word.ptr())) {
      ids.push_back(PyLong_AsLong(found));
    } else if (PyErr_Occurred()) {
      throw py::error_already_set();
    } else {
      ids.push_back(grows ? index[word].cast<int32_t>() : -1);
    }
  }
  return {reinterpret_cast<const char*>(ids.data()), ids.size() * sizeof(int32_t)};
}

}  // namespace

void bind_words(py::module_& module) {
  module.def("word_ids", &word_ids);
  module.def("repeat_words",
             [](const Array<int32_t>& words, const Array<int64_t>& counts, py::ssize_t total) {
               Array<int32_t> tokens(total);
               repeat_words(view(words), view(counts), writable(tokens));
               return tokens;
             });
  module.def(
      "count_words",
      [](const Array<int32_t>& tokens, Array<int64_t> totals) {
        count_words(view(tokens), writable(totals));
      },
      py::arg("tokens"), py::arg("totals").noconvert());
}

}  // namespace brisklda
