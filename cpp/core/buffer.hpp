// Zeroed memory aligned to a cache line. Pages cost nothing until they are touched.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#ifdef __linux__
#include <sys/mman.h>
#endif

namespace brisklda {

template <class T>
class Buffer {
 public:
  Buffer() = default;

  // Huge pages suit a table that is read at random all over.
  explicit Buffer(size_t size, bool huge_pages = false) {
    constexpr size_t kHugePage = size_t{2} << 20;
    const size_t bytes = size * sizeof(T);
    const size_t alignment = huge_pages && bytes > kHugePage / 4 ? kHugePage : 64;
    const size_t rounded = (bytes + alignment) / alignment * alignment;
    memory_.reset(static_cast<char*>(std::calloc(rounded + alignment, 1)));
    if (!memory_) throw std::bad_alloc();
    const size_t skip = -reinterpret_cast<uintptr_t>(memory_.get()) % alignment;
    data_ = reinterpret_cast<T*>(memory_.get() + skip);
#ifdef MADV_HUGEPAGE
    if (alignment == kHugePage) madvise(data_, rounded, MADV_HUGEPAGE);
#endif
  }

  T* data() const { return data_; }
  T& operator[](size_t i) const { return data_[i]; }

 private:
  struct Free {
    void operator()(char* memory) const { std::free(memory); }
  };
  std::unique_ptr<char, Free> memory_;
  T* data_ = nullptr;
};

}  // namespace brisklda
