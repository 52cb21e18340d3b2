// Every table and plate-reader format, through the list that recognises them.
#include <cstdint>

#include "adapters/sources/load.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const kinetrace::SourceFile file({reinterpret_cast<const char*>(data), size}, "fuzz");
  try {
    kinetrace::load_listing(file).replay([](auto /*readings*/) {});
    kinetrace::load_dataset(file);
  } catch (const kinetrace::InputError&) {
  }
  return 0;
}
