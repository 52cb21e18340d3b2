#include "adapters/tables/xml.hpp"

#include <expat.h>

namespace kinetrace {
namespace {

constexpr int xml_depth_limit = 64;

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace

std::string_view XmlHandler::Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == name) return pair[1];
  }
  return {};
}

/// Exceptions must not pass through expat, so they are kept and thrown after it returns.
template <class Work>
void XmlParser::guarded(void* parser, const Work& work) {
  auto& self = *static_cast<XmlParser*>(parser);
  try {
    if (!self.failure_) work(self);
  } catch (...) {
    self.failure_ = std::current_exception();
    XML_StopParser(self.expat_.get(), XML_FALSE);
  }
}

XmlParser::XmlParser(XmlHandler& handler, std::string place, std::string remedy)
    : handler_(handler),
      place_(std::move(place)),
      remedy_(std::move(remedy)),
      expat_(XML_ParserCreate(nullptr), XML_ParserFree) {
  XML_SetUserData(expat_.get(), this);
  XML_SetStartElementHandler(expat_.get(), [](void* parser, const char* name, const char** attributes) {
    guarded(parser, [&](XmlParser& self) {
      if (++self.depth_ > xml_depth_limit)
        throw self.error(fmt::format("nested deeper than the limit of {} levels", xml_depth_limit));
      self.handler_.open(local_name(name), XmlHandler::Attributes(attributes));
    });
  });
  XML_SetEndElementHandler(expat_.get(), [](void* parser, const char* name) {
    guarded(parser, [&](XmlParser& self) {
      --self.depth_;
      self.handler_.close(local_name(name));
    });
  });
  XML_SetCharacterDataHandler(expat_.get(), [](void* parser, const char* piece, int size) {
    guarded(parser, [&](XmlParser& self) { self.handler_.text({piece, static_cast<std::size_t>(size)}); });
  });
  XML_SetStartDoctypeDeclHandler(expat_.get(), [](void* parser, const char*, const char*, const char*, int) {
    guarded(parser, [](XmlParser& self) { throw self.error("a document type (DOCTYPE) is not read"); });
  });
}

std::span<char> XmlParser::room(std::size_t size) {
  void* const buffer = XML_GetBuffer(expat_.get(), static_cast<int>(size));
  if (buffer == nullptr) throw std::bad_alloc();
  return {static_cast<char*>(buffer), size};
}

void XmlParser::parse(std::size_t size, bool is_last) {
  if (XML_ParseBuffer(expat_.get(), static_cast<int>(size), is_last ? XML_TRUE : XML_FALSE) == XML_STATUS_OK)
    return;
  if (failure_) std::rethrow_exception(failure_);
  throw error(XML_ErrorString(XML_GetErrorCode(expat_.get())));
}

InputError XmlParser::error(std::string_view message) const {
  return InputError("{} line {}: {}. {}", place_, XML_GetCurrentLineNumber(expat_.get()), message, remedy_);
}

}  // namespace kinetrace
