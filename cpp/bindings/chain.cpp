#include "core/chain.hpp"

#include "arrays.hpp"

namespace brisklda {
namespace {

// A chain, and the arrays that it borrows. Python runs one call at a time on it.
class BoundChain {
 public:
  BoundChain(Table& table, const Schedule& schedule, Array<int32_t> tokens, Array<int64_t> offsets,
             Array<uint8_t> memory, uint64_t seed, int n_threads, int lanes_from,
             const RowCosts* row_costs)
      : tokens_(tokens), offsets_(offsets), memory_(memory), texts_(texts_of(tokens_, offsets_)) {
    require(n_threads > 0 && texts_.size() == std::ssize(schedule.positions),
            "the schedule was made for another corpus");
    const std::span<uint8_t> lent = writable(memory_);
    without_gil([&] {
      assignments_.emplace(table, schedule, texts_, lent, n_threads);
      chain_.emplace(table, schedule, *assignments_, seed, n_threads, lanes_from,
                     row_costs ? std::optional(*row_costs) : std::nullopt);
    });
  }

  // The next round, counted through the sweeps. It is kept here because Ctrl-C can strike between
  // any two lines of Python.
  int64_t round = 0;

  Chain& chain() { return *chain_; }

  void run(Pass pass, int64_t count, const py::object& exchange) {
    Array<uint32_t> words, slots;
    Exchange through_python;
    if (!exchange.is_none()) {
      through_python = [&](Changes& changes) {
        py::gil_scoped_acquire held;
        swap_changes(changes, exchange, words, slots);
      };
    }
    without_gil([&] { chain_->run(pass, round, count, through_python); });
    round += count;
  }

  void set_topics(const Array<Topic>& topics) {
    require(topics.size() == n_tokens(0, texts_.size()), "there must be one topic for each token");
    without_gil([&] { assignments_->set_topics(texts_, 0, texts_.size(), view(topics)); });
  }

  Array<Topic> topics(int64_t first, int64_t last, bool ordered) const {
    Array<Topic> topics = zeros<Topic>(py::make_tuple(n_tokens(first, last)));
    const std::span<Topic> out = writable(topics);
    without_gil([&] {
      ordered ? assignments_->get_topics(texts_, first, last, out)
              : assignments_->get_unordered_topics(texts_, first, last, out);
    });
    return topics;
  }

  Array<int64_t> histogram() const {
    return to_array(without_gil([&] { return assignments_->histogram(); }));
  }

 private:
  int64_t n_tokens(int64_t first, int64_t last) const {
    require(0 <= first && first <= last && last <= texts_.size(), "no such documents");
    return texts_.offsets[last] - texts_.offsets[first];
  }

  // exchange(words, slots, shift) returns the same three for all processes together.
  static void swap_changes(Changes& changes, const py::object& exchange, Array<uint32_t>& words,
                           Array<uint32_t>& slots) {
    py::ssize_t size = 0;
    for (const Moves& log : changes.logs) size += log.size;
    words = Array<uint32_t>(size), slots = Array<uint32_t>(size);
    size = 0;
    for (const Moves& log : changes.logs) {
      std::copy_n(log.words, log.size, words.mutable_data() + size);
      std::copy_n(log.slots, log.size, slots.mutable_data() + size);
      size += log.size;
    }
    const py::tuple all = exchange(words, slots, to_array(changes.shift));
    words = all[0].cast<Array<uint32_t>>(), slots = all[1].cast<Array<uint32_t>>();
    const auto shift = all[2].cast<Array<int64_t>>();
    require(words.size() == slots.size() && shift.size() == std::ssize(changes.shift),
            "the exchange returned arrays of the wrong lengths");
    changes.logs = {{words.mutable_data(), slots.mutable_data(), words.size()}};
    changes.shift.assign(shift.data(), shift.data() + shift.size());
  }

  Array<int32_t> tokens_;
  Array<int64_t> offsets_;
  Array<uint8_t> memory_;
  Texts texts_;
  std::optional<Assignments> assignments_;
  std::optional<Chain> chain_;
};

}  // namespace

void bind_chain(py::module_& module) {
  py::class_<Schedule>(module, "Schedule")
      .def(py::init([](const Array<int64_t>& offsets, bool sequential, int share, int n_shares) {
        return without_gil([&] { return Schedule(view(offsets), sequential, {share, n_shares}); });
      }))
      .def_property_readonly("n_rounds", &Schedule::n_rounds)
      .def_property_readonly("n_tokens", &Schedule::n_tokens);
  module.def("token_bytes", &PackedTokens::bytes_each);

  py::enum_<Pass>(module, "Pass")
      .value("RESAMPLE", Pass::kResample)
      .value("OVERRELAX", Pass::kOverrelax)
      .value("PLACE", Pass::kPlace)
      .value("REPLAY", Pass::kReplay);

  py::class_<RowCosts>(module, "RowCosts").def(py::init<double, double>());

  py::class_<BoundChain>(module, "Chain")
      .def(py::init<Table&, const Schedule&, Array<int32_t>, Array<int64_t>, Array<uint8_t>,
                    uint64_t, int, int, const RowCosts*>(),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def("set_priors",
           [](BoundChain& bound, const Array<double>& alpha, const Array<double>& eta,
              double eta_share) { bound.chain().set_priors(view(alpha), view(eta), eta_share); })
      .def("run", &BoundChain::run)
      .def("set_topics", &BoundChain::set_topics)
      .def("topics", &BoundChain::topics, py::arg(), py::arg(), py::arg("ordered") = true)
      .def_readwrite("round", &BoundChain::round)
      .def("histogram", &BoundChain::histogram)
      .def_property_readonly("isa", [](BoundChain& bound) { return bound.chain().isa(); })
      .def_property_readonly("lane_tokens",
                             [](BoundChain& bound) { return bound.chain().lane_tokens(); });
}

}  // namespace brisklda
