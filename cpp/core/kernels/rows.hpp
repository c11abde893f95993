// The kernel for any number of topics: a token's weights are c[k] * (n_kw + eta_w), vectorised
// along its word's row. A sparse row leaves eta out; that part, eta_w * sum(c), is a second bucket
// which is seldom drawn (Yao, Mimno and McCallum 2009).
//
// One draw is a long chain of dependent steps, so several documents take each step in turn.
#pragma once

#include "coefficients.hpp"
#include "draw.hpp"

namespace brisklda {
namespace {

constexpr int kCursors = 8;

// A document being sampled, and its present token.
struct alignas(64) Cursor {
  Line columns;
  Uniforms uniforms;
  Document document;
  uint32_t* row;  // a copy of the word's row, with this document's moves in it
  float* sums;
  Rank word;
  int length;  // of `row`
  int old_slot;
  int slot;  // as drawn
  uint64_t stamp;
  Coefficients c;
};

constexpr size_t cursor_bytes(int n_topics) {
  // An odd number of lines spreads the cursors over the cache's sets.
  return (sizeof(Cursor) + 5 * sizeof(float) * padded(n_topics)) | 64;
}

size_t scratch_bytes(int n_topics) { return kCursors * cursor_bytes(n_topics); }

template <bool kManyBlocks>
class RowSampler {
 public:
  RowSampler(const Round& round, Moves& moves)
      : round_(round), rows_(round.rows), weights_(round.weights), moves_(moves) {}

  BRISKLDA_INLINE Moves sample(const Document* documents, int n_documents) {
    Cursor* cursors[kCursors];
    for (int j = 0; j < n_documents; ++j) cursors[j] = open(j, documents[j]);
    for (int32_t i = 0, active = n_documents; active > 0; ++i) {
      if (i % kLine == 0) {
        for (int j = 0; j < active; ++j) cursors[j]->uniforms.fill(documents[j].key, i);
      }
      for (int j = 0; j < active; ++j) weigh(*cursors[j], i);
      for (int j = 0; j < active; ++j) draw_slot(*cursors[j], i);
      for (int j = 0; j < active; ++j) {
        put_back(*cursors[j], i);
        if (i + 1 < documents[j].length) take_out(*cursors[j], i + 1);
      }
      while (active > 0 && documents[active - 1].length == i + 1) --active;
    }
    for (int j = 0; j < n_documents; ++j) cursors[j]->c.close(round_, documents[j]);
    return moves_;
  }

 private:
  BRISKLDA_INLINE Cursor* open(int number, const Document& document) {
    auto* cursor =
        reinterpret_cast<Cursor*>(round_.scratch + number * cursor_bytes(rows_.n_topics));
    if (cursor->stamp != round_.stamp) {
      const int size = padded(rows_.n_topics);
      float* arrays = reinterpret_cast<float*>(cursor + 1);
      cursor->c.values = arrays;
      cursor->c.elsewhere = arrays + size;
      cursor->c.counts = reinterpret_cast<int32_t*>(arrays + 2 * size);
      cursor->row = reinterpret_cast<uint32_t*>(arrays + 3 * size);
      cursor->sums = arrays + 4 * size;
      cursor->c.reset(round_);
      cursor->stamp = round_.stamp;
    }
    cursor->document = document;
    cursor->word = ~Rank{0};
    cursor->c.open(round_, document);
    take_out(*cursor, 0);
    return cursor;
  }

  BRISKLDA_INLINE float eta_of(Rank word) const {
    return weights_.eta ? weights_.eta[word] : weights_.common_eta;
  }

  BRISKLDA_INLINE int old_topic(const Cursor& cursor, int32_t i) const {
    return round_.placing ? kNoTopic : cursor.document.topics[i];
  }

  // Out of the document's counts; weigh() takes it out of the word's as it copies the row.
  BRISKLDA_INLINE void take_out(Cursor& cursor, int32_t i) {
    const Document& document = cursor.document;
    if (!round_.placing) cursor.c.add<kManyBlocks>(weights_.alpha, document.topics[i], -1);
    const SparseRow ahead = rows_.sparse[document.words[smaller(i, document.length - 2) + 1]];
    const uint32_t* cells = rows_.cells + size_t{ahead.line} * kLine;
    __builtin_prefetch(cells);
    __builtin_prefetch(cells + (ahead.length > kLine) * kLine);
  }

  BRISKLDA_INLINE void weigh(Cursor& cursor, int32_t i) {
    const Rank word = cursor.document.words[i];
    const bool repeats = word == cursor.word;
    const int old = old_topic(cursor, i), n_topics = rows_.n_topics;
    const float* c = cursor.c.values;
    uint32_t* copy = cursor.row;
    cursor.word = word;
    if (word < rows_.n_dense) {
      const uint32_t* row =
          either<const uint32_t*>(repeats, copy, rows_.cells + size_t{word} * rows_.stride);
      const float eta = eta_of(word);
      cursor.length = n_topics;
      cursor.old_slot = old;
      cursor.columns = add_down_columns(n_topics, cursor.sums, [&](int k) {
        Ints n_kw = load<Ints>(row + k);
        n_kw = lane_numbers() == old - k ? n_kw - 1 : n_kw;
        store(copy + k, n_kw);
        return load<Floats>(c + k) * (to_floats(n_kw) + eta);
      });
    } else {
      const SparseRow frozen = rows_.sparse[word];
      const uint32_t* row =
          either<const uint32_t*>(repeats, copy, rows_.cells + size_t{frozen.line} * kLine);
      const int length = cursor.length = either(repeats, cursor.length, int(frozen.length));
      int old_slot = kNoTopic;
      cursor.columns = add_down_columns(length, cursor.sums, [&](int slot) {
        Bits entries = load<Bits>(row + slot);
        const Ints topics = (Ints)(entries >> 16);
        const uint32_t own = equal_bits(topics, splat<Ints>(old));
        old_slot = either(own != 0, slot + __builtin_ctz(own | 1u << kWidth), old_slot);
        entries = topics == old ? entries - 1 : entries;
        store(copy + slot, entries);
        return look_up(c, n_topics, topics) * to_floats(entries & 0xFFFF);
      });
      cursor.old_slot = old_slot;
    }
  }

  BRISKLDA_INLINE void draw_slot(Cursor& cursor, int32_t i) {
    const float u_column = cursor.uniforms.column[i % kLine];
    const float u_line = cursor.uniforms.line[i % kLine];
    if (cursor.word < rows_.n_dense) {
      cursor.slot = draw_from(cursor.columns, cursor.sums, cursor.length, u_column, u_line);
      return;
    }
    const Line running = running_sums(cursor.columns);
    const float total = last_of(running) + eta_of(cursor.word) * float(cursor.c.mass);
    const int column = find_column(cursor.columns, running, u_column * total);
    cursor.slot = __builtin_expect(column < kLine, 1)
                      ? find_in_column(cursor.sums, cursor.length, column, u_line)
                      : slot_of(cursor, draw_smoothed(cursor, i, rows_.n_topics), rows_.n_topics);
  }

  // The second bucket: a topic in proportion to c[k] alone.
  static int draw_smoothed(Cursor& cursor, int32_t i, int n_topics) {
    const uint64_t key = cursor.document.key;
    int first = 0;
    if (kManyBlocks) {
      double target = uniform(key, i, 3) * cursor.c.mass;
      while (first + kBlockTopics < n_topics &&
             (target -= cursor.c.block_masses[first / kBlockTopics]) >= 0) {
        first += kBlockTopics;
      }
    }
    return first + draw(cursor.c.values + first, smaller(kBlockTopics, n_topics - first),
                        uniform(key, i, 2), cursor.uniforms.line[i % kLine], cursor.sums);
  }

  // The topic's slot in the cursor's sparse row, which grows at its end if need be.
  static int slot_of(Cursor& cursor, int topic, int n_topics) {
    for (int slot = 0; slot < cursor.length; slot += kWidth) {
      const Ints topics = (Ints)(load<Bits>(cursor.row + slot) >> 16);
      if (const uint32_t found = equal_bits(topics, splat<Ints>(topic))) {
        return slot + __builtin_ctz(found);
      }
    }
    uint32_t* end = cursor.row + cursor.length;
    if (cursor.length % kLine == 0) {
      for (int i = 0; i < kLine; ++i) end[i] = uint32_t(n_topics) << 16;
    }
    *end = uint32_t(topic) << 16;
    return cursor.length++;
  }

  BRISKLDA_INLINE void put_back(Cursor& cursor, int32_t i) {
    const Rank word = cursor.word;
    const uint32_t slot = cursor.slot, entry = ++cursor.row[slot];
    const uint32_t topic = either(word < rows_.n_dense, slot, entry >> 16);
    const bool is_new = slot >= rows_.sparse[word].length;
    cursor.c.add<kManyBlocks>(weights_.alpha, topic, +1);
    cursor.document.topics[i] = topic;
    moves_.words[moves_.size] = word | is_new * kNewEntry;
    moves_.slots[moves_.size] = cursor.old_slot | either(is_new, topic, slot) << 16;
    moves_.size += int(slot) != cursor.old_slot;
  }

  const Round round_;
  const Rows rows_;
  const Weights weights_;
  Moves moves_;
};

template <bool kManyBlocks>
void sample_rows_with(const Round& round, const Slice& slice, Moves& moves) {
  const int together = round.rows.n_topics <= 512 ? kCursors : 4;  // what the L1 cache holds
  for (int first = 0; first < slice.size; first += together) {
    moves = RowSampler<kManyBlocks>(round, moves)
                .sample(slice.documents + first, smaller(together, slice.size - first));
  }
}

void sample_rows(const Round& round, const Slice& slice, Moves& moves) {
  const bool many_blocks = round.rows.n_topics > kBlockTopics;
  (many_blocks ? sample_rows_with<true> : sample_rows_with<false>)(round, slice, moves);
}

}  // namespace
}  // namespace brisklda
