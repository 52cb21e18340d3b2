#pragma once
// XML as events, within limits. Everything here throws InputError.
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "adapters/common/error.hpp"

struct XML_ParserStruct;

namespace kinetrace {

/// Names come without their namespace prefix.
class XmlHandler {
 public:
  class Attributes {
   public:
    explicit Attributes(const char** pairs) : pairs_(pairs) {}
    /// Empty if absent.
    std::string_view operator[](std::string_view name) const;

   private:
    const char** pairs_;
  };

  virtual ~XmlHandler() = default;
  virtual void open(std::string_view element, Attributes attributes) = 0;
  virtual void close(std::string_view /*element*/) {}
  virtual void text(std::string_view /*piece*/) {}
};

class XmlParser {
 public:
  /// `place` starts its messages, and the sentence `remedy` ends them.
  XmlParser(XmlHandler& handler, std::string place, std::string remedy);
  XmlParser(const XmlParser&) = delete;
  XmlParser& operator=(const XmlParser&) = delete;

  /// Room for the document's next bytes, of which there are fewer than 2 GiB.
  std::span<char> room(std::size_t size);
  /// Parses the first `size` bytes of that room.
  void parse(std::size_t size, bool is_last);

  /// At the line that is being parsed.
  InputError error(std::string_view message) const;

 private:
  template <class Work>
  static void guarded(void* parser, const Work& work);

  XmlHandler& handler_;
  std::string place_;
  std::string remedy_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> expat_;
  std::exception_ptr failure_;
  int depth_ = 0;
};

}  // namespace kinetrace
