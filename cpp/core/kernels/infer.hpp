// Gibbs sampling of new documents with the topic-word side frozen:
//
//   p(z = k)  is proportional to  (n_dk + alpha_k) * phi_kw
//
// After the burn-in it adds up these probabilities, which vary far less than the draws do.
#pragma once

#include "../kernels.hpp"
#include "draw.hpp"
#include "entries.hpp"

namespace brisklda {
namespace {

constexpr int kQueryArrays = 4;
// Floats add up the probabilities of this many tokens or sweeps, and doubles the rest.
constexpr int kFlushTokens = 1024, kFlushSweeps = 8;

size_t inference_bytes(int n_topics, int cached_words) {
  return (kQueryArrays + size_t(cached_words)) * whole_lines(n_topics) * 4;
}

class QueryLane {
 public:
  void open(const InferencePlan& plan, const Query& query, char* scratch) {
    plan_ = &plan;
    query_ = query;
    size_ = whole_lines(plan.rows.n_topics);
    smoothed_ = reinterpret_cast<float*>(scratch);
    counts_ = reinterpret_cast<int32_t*>(smoothed_ + size_);
    expected_ = smoothed_ + 2 * size_;
    sums_ = smoothed_ + 3 * size_;
    cache_ = smoothed_ + kQueryArrays * size_;
    last_row_ = cache_ + size_t(plan.cached_words - 1) * size_;
    std::memcpy(smoothed_, plan.weights.alpha, size_ * sizeof(float));
    std::memset(counts_, 0, 2 * size_ * sizeof(float));
    std::memset(query.expected_counts, 0, plan.rows.n_topics * sizeof(double));
  }

  // Before a sweep. No word has this rank, so the first token steps on to the cache's first row.
  BRISKLDA_INLINE void rewind() { phi_ = cache_ - size_, word_ = kNewEntry; }

  // The cache's last row is refilled for every word that does not fit before it.
  BRISKLDA_INLINE const float* phi_of(int32_t i, bool first_sweep) {
    const Rank word = query_.words[i];
    const size_t step = either<size_t>(word != word_, size_, 0);
    word_ = word;
    phi_ += step;
    if (__builtin_expect(first_sweep | (phi_ >= last_row_), 0) && step) {
      phi_ = smaller(phi_, last_row_);
      prefetch(query_.words[smaller(i + 3, query_.length - 1)]);
      expand(word, phi_);
    }
    return phi_;
  }

  // kLines is the number of lines of topics, where it is small enough to unroll, and else 0.
  template <int kLines>
  BRISKLDA_INLINE void weigh(int32_t i, bool first_sweep) {
    const float *phi = phi_of(i, first_sweep), *smoothed = smoothed_;
    add_down_columns(kLines ? kLines * kLine : size_, sums_,
                     [=](size_t k) { return load<Floats>(smoothed + k) * load<Floats>(phi + k); });
  }

  BRISKLDA_INLINE const float* columns() const { return sums_ + size_ - kLine; }

  // Returns the total weight.
  template <int kLines>
  BRISKLDA_INLINE float draw_alone(int32_t i, float u_column, float u_line) {
    const Line columns = load<Line>(this->columns());
    const Drawn drawn =
        draw_from(columns, sums_, kLines ? kLines * kLine : size_, u_column, u_line);
    query_.topics[i] = drawn.index;
    return drawn.total;
  }

  // A whole step for a lone document, whose every draw waits for the one before. A vector load also
  // waits for a store to one of its elements, so here the counts change by whole vectors: the last
  // token goes in as this one comes out.
  template <int kLines>
  BRISKLDA_INLINE void step_alone(int32_t i, bool first_sweep, float u_column, float u_line,
                                  Drawn& last) {
    const float *phi = phi_of(i, first_sweep), *alpha = plan_->weights.alpha;
    const Ints out = splat<Ints>(first_sweep ? kNoTopic : query_.topics[i]);
    const Line columns =
        add_down_columns(kLines * kLine, sums_, [=, counts = counts_, &last](size_t k) {
          const Ints topics = lane_numbers() + int(k), before = load<Ints>(counts + k);
          const Ints others = topics == out ? before - 1 : before;
          const Ints is_in = topics == last.in_column[k / kWidth % kParts];
          const Ints n_dk = is_in ? others + 1 : others;
          store(counts + k, n_dk);
          return (to_floats(n_dk) + load<Floats>(alpha + k)) * load<Floats>(phi + k);
        });
    last = draw_from(columns, sums_, kLines * kLine, u_column, u_line);
    query_.topics[i] = last.index;
  }

  template <int kLines>
  BRISKLDA_INLINE void draw(int32_t i, const Columns& columns, int lane) {
    const uint32_t column = columns.numbers[lane], target = columns.targets[lane];
    if constexpr (kLines > 0) {
      query_.topics[i] = find_in_short_column<kLines>(sums_, column, target);
    } else {
      query_.topics[i] = find_in_column(sums_, size_, column, target);
    }
  }

  // Like the weights, they stay added down their columns, until the flush.
  template <int kLines>
  BRISKLDA_INLINE void add_probabilities(int32_t i, float total) {
    const size_t size = kLines ? kLines * kLine : size_;
    const float* sums = sums_;
    const float scale = 1 / total;
    float* expected = expected_;
#pragma GCC unroll 16
    for (size_t k = 0; k < size; k += kWidth) {
      store(expected + k, load<Floats>(expected + k) + load<Floats>(sums + k) * scale);
    }
    if (__builtin_expect((i + 1) % kFlushTokens == 0, 0)) flush();
  }

  BRISKLDA_INLINE void add(int32_t i, int change) {
    const int k = query_.topics[i];
    smoothed_[k] = (counts_[k] += change) + plan_->weights.alpha[k];
  }

  void flush() {
    const double scale = 1.0 / plan_->n_samples;
    for (int k = 0; k < plan_->rows.n_topics; ++k) {
      query_.expected_counts[k] += (expected_[k] - (k < kLine ? 0 : expected_[k - kLine])) * scale;
    }
    std::memset(expected_, 0, size_ * sizeof(float));
  }

 private:
  BRISKLDA_INLINE void prefetch(Rank word) const {
    const Rows& rows = plan_->rows;
    if (word >= rows.n_dense) return __builtin_prefetch(list_of(rows, word));
    for (int k = 0; k < size_; k += 2 * kLine) __builtin_prefetch(low_row(rows, word) + k);
  }

  void expand(Rank word, float* phi) const {
    const Rows& rows = plan_->rows;
    const float* inverse = plan_->inverse_denominators;
    const float eta = plan_->weights.eta ? plan_->weights.eta[word] : plan_->weights.common_eta;
    const auto weigh = [=](size_t k, Ints n_kw) {
      store(phi + k, (to_floats(n_kw) + eta) * load<Floats>(inverse + k));
    };
    if (word < rows.n_dense) return read_grid_row(rows, word, weigh);
    for (int k = 0; k < size_; k += kWidth) weigh(k, Ints{});
    const uint32_t* row = list_of(rows, word);
    for (uint32_t slot = 0; slot < rows.listed[word].length; ++slot) {
      const uint32_t k = row[slot] >> 16;
      phi[k] = (float(row[slot] & 0xFFFF) + eta) * inverse[k];
    }
  }

  const InferencePlan* plan_;
  Query query_;
  float* smoothed_;  // n_dk + alpha_k
  int32_t* counts_;
  float *expected_, *sums_, *cache_, *last_row_, *phi_;
  Rank word_;
  int size_;
};

// Random numbers depend on the sweep and the token's place alone, so neighbours change nothing.
struct Sweep {
  uint64_t key;
  bool first, sampling;
};

// Past this many vectors of counts, storing them all costs more than the wait that it saves.
constexpr int kMostVectorsAlone = 16;

template <int kLines>
BRISKLDA_INLINE void sweep_alone(const Sweep sweep, int32_t length, QueryLane& lane, Drawn& last) {
  Uniforms uniforms;
  for (int32_t i = 0; i < length; ++i) {
    if (i % kLine == 0) uniforms.fill(sweep.key, i);
    lane.step_alone<kLines>(i, sweep.first, uniforms.column[i % kLine], uniforms.line[i % kLine],
                            last);
    if (sweep.sampling) lane.add_probabilities<kLines>(i, last.total);
  }
}

template <int kLines>
BRISKLDA_INLINE void sweep_in_lanes(const Sweep sweep, const Query* queries, QueryLane* lanes,
                                    int n_queries) {
  Uniforms uniforms;
  float totals[whole_lines(kQueryLanes)];
  for (int j = 0; j < n_queries && !sweep.first; ++j) lanes[j].add(0, -1);
  for (int32_t i = 0, active = n_queries; active > 0; ++i) {
    if (i % kLine == 0) uniforms.fill(sweep.key, i);
    const float u_column = uniforms.column[i % kLine], u_line = uniforms.line[i % kLine];
    const int n_drawn = active;
    const bool together = kDrawsTogether && active > 1;
    for (int j = 0; j < active; ++j) lanes[j].weigh<kLines>(i, sweep.first);
    for (int j = 0; j < active && !together; ++j) {
      totals[j] = lanes[j].draw_alone<kLines>(i, u_column, u_line);
    }
    for (int base = 0; base < active && together; base += kWidth) {
      QueryLane* set = lanes + base;
      const int n = smaller(kWidth, active - base);
      Columns columns;
      draw_columns([&](int j) { return set[smaller(j, n - 1)].columns(); }, splat<Floats>(u_column),
                   splat<Floats>(u_line), nullptr, columns);
      for (int j = 0; j < n; ++j) set[j].draw<kLines>(i, columns, j);
      store(totals + base, load<Floats>(columns.totals));
    }
    while (active > 0 && queries[active - 1].length == i + 1) --active;
    for (int j = 0; j < active && !sweep.first; ++j) lanes[j].add(i + 1, -1);
    for (int j = 0; j < n_drawn; ++j) lanes[j].add(i, +1);
    for (int j = 0; j < n_drawn && sweep.sampling; ++j) {
      lanes[j].add_probabilities<kLines>(i, totals[j]);
    }
  }
}

template <int kLines>
void sweep_queries(const InferencePlan& plan, const Query* queries, QueryLane* lanes,
                   int n_queries) {
  Drawn last{};  // of a lone document
  for (Ints& part : last.in_column) part -= 1;
  for (int number = 0, n_sweeps = plan.burn_in + plan.n_samples; number < n_sweeps; ++number) {
    const Sweep sweep{subkey(plan.seed, number), number == 0, number >= plan.burn_in};
    for (int j = 0; j < n_queries; ++j) lanes[j].rewind();
    if (kLines > 0 && kLines * kLine <= kMostVectorsAlone * kWidth && n_queries == 1) {
      sweep_alone<kLines>(sweep, queries[0].length, lanes[0], last);
    } else {
      sweep_in_lanes<kLines>(sweep, queries, lanes, n_queries);
    }
    for (int j = 0; j < n_queries && sweep.sampling; ++j) {
      if (number + 1 == n_sweeps || number % kFlushSweeps == 0) lanes[j].flush();
    }
  }
}

void infer(const InferencePlan& plan, const Query* queries, int n_queries, char* scratch) {
  QueryLane lanes[kQueryLanes];
  const size_t lane_bytes = inference_bytes(plan.rows.n_topics, plan.cached_words);
  for (int j = 0; j < n_queries; ++j) lanes[j].open(plan, queries[j], scratch + j * lane_bytes);
  constexpr decltype(&sweep_queries<0>) kByLines[] = {
      sweep_queries<0>, sweep_queries<1>, sweep_queries<2>, sweep_queries<3>, sweep_queries<4>,
      sweep_queries<5>, sweep_queries<6>, sweep_queries<7>, sweep_queries<8>};
  const int n_lines = whole_lines(plan.rows.n_topics) / kLine;
  kByLines[n_lines <= 8 ? n_lines : 0](plan, queries, lanes, n_queries);
}

}  // namespace
}  // namespace brisklda
