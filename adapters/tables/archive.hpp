#pragma once
// The XML parts of a zip archive, within limits.
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "adapters/tables/xml.hpp"

struct zip;

namespace kinetrace {

/// Refers to the caller's bytes. Everything here throws InputError.
class Archive {
 public:
  Archive(std::string_view bytes, std::string file_name);

  /// False if the archive has no such part.
  bool parse(const std::string& part, XmlHandler& handler);

 private:
  std::string file_name_;
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::uint64_t bytes_left_;
};

}  // namespace kinetrace
