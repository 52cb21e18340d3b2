#include "adapters/massspec/mzml.hpp"

#include <openssl/evp.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "adapters/tables/text.hpp"
#include "adapters/tables/xml.hpp"

namespace kinetrace {
namespace {

static_assert(std::endian::native == std::endian::little, "mzML's arrays are little-endian");

constexpr double mzml_array_limit = 5e6;
/// Numbers in all arrays, beyond two for each byte of the file.
constexpr std::size_t mzml_number_allowance = 10'000'000;
constexpr std::size_t mzml_group_term_limit = 100;

/// A cvParam: a term of the PSI-MS vocabulary.
struct MzmlTerm {
  std::string accession;
  std::string name;
  std::string value;
  std::string unit;
};

struct BinaryArray {
  enum class Holds { other, times, intensities };
  Holds holds = Holds::other;
  std::size_t length = 0;
  std::size_t number_bytes = 0;
  bool is_integer = false;
  bool is_zlib = false;
  double unit_s = 0;
  std::string base64;
};

template <class Number>
std::vector<double> as_doubles(const std::vector<unsigned char>& bytes) {
  std::vector<double> values(bytes.size() / sizeof(Number));
  for (std::size_t at = 0; at < values.size(); ++at) {
    Number number;
    std::memcpy(&number, bytes.data() + at * sizeof(Number), sizeof(Number));
    values[at] = static_cast<double>(number);
  }
  return values;
}

class MzmlParser : private XmlHandler {
 public:
  explicit MzmlParser(const SourceFile& file)
      : file_(file),
        numbers_left_(mzml_number_allowance + 2 * file.bytes().size()),
        parser_(*this, file.name(), "Convert the raw file again with msconvert.") {}

  std::vector<Chromatogram> parse() {
    constexpr std::size_t block_bytes = 1U << 20U;
    for (std::string_view rest = file_.bytes(); !rest.empty();) {
      const std::size_t size = rest.copy(parser_.room(block_bytes).data(), block_bytes);
      rest.remove_prefix(size);
      parser_.parse(size, rest.empty());
    }
    return std::move(chromatograms_);
  }

 private:
  InputError error(std::string_view message) const { return parser_.error(message); }

  void text(std::string_view piece) override {
    if (in_binary_) array_.base64 += trimmed(piece);
  }

  std::size_t array_length(std::string_view text) const {
    const double length = parse_number(text).value_or(-1);
    if (length < 0 || length > mzml_array_limit) {
      throw error(
          fmt::format("an array's length must be from 0 to {:.0f}, not \"{:.20}\"", mzml_array_limit, text));
    }
    return static_cast<std::size_t>(length);
  }

  void open(std::string_view name, Attributes attributes) override {
    const auto attribute = [&](std::string_view key) { return std::string(attributes[key]); };
    if (name == "chromatogram") {
      chromatogram_ = Chromatogram{attribute("id")};
      default_length_ = array_length(attribute("defaultArrayLength"));
    } else if (name == "referenceableParamGroup") {
      group_ = &groups_[attribute("id")];
    } else if (name == "cvParam" && (group_ != nullptr || chromatogram_)) {
      const MzmlTerm term{attribute("accession"), attribute("name"), attribute("value"),
                          attribute("unitAccession")};
      if (group_ == nullptr) return take(term);
      if (group_->size() == mzml_group_term_limit) throw error("a group of parameters is too long");
      group_->push_back(term);
    } else if (!chromatogram_) {
      return;
    } else if (name == "referenceableParamGroupRef") {
      for (const MzmlTerm& term : groups_[attribute("ref")]) take(term);
    } else if (name == "userParam" && attribute("name") == "peptide_sequence") {
      chromatogram_->peptide = attribute("value");
    } else if (name == "precursor" || name == "product") {
      in_product_ = name == "product";
    } else if (name == "binaryDataArray") {
      array_ = {.length = attribute("arrayLength").empty() ? default_length_
                                                           : array_length(attribute("arrayLength"))};
    }
    in_binary_ = name == "binary";
  }

  void take(const MzmlTerm& term) {
    static const std::map<std::string_view, double> units_s = {{"UO:0000010", 1},
                                                               {"UO:0000031", 60},
                                                               {"MS:1000038", 60},
                                                               {"UO:0000032", 3600},
                                                               {"UO:0000028", 1e-3}};
    if (!chromatogram_) return;
    const auto is = [&](std::initializer_list<std::string_view> accessions) {
      return is_one_of(term.accession, accessions);
    };
    if (is({"MS:1000521", "MS:1000523", "MS:1000519", "MS:1000522"})) {
      array_.number_bytes = is({"MS:1000521", "MS:1000519"}) ? 4 : 8;
      array_.is_integer = is({"MS:1000519", "MS:1000522"});
    } else if (is({"MS:1000574"})) {
      array_.is_zlib = true;
    } else if (!is({"MS:1000576"}) && contains_ignoring_case(term.name, "compression")) {
      throw error(fmt::format("\"{}\" is not read; only zlib or none is", term.name));
    } else if (is({"MS:1000595"})) {
      if (!units_s.contains(term.unit)) throw error("the time array has no known unit");
      array_.holds = BinaryArray::Holds::times;
      array_.unit_s = units_s.at(term.unit);
    } else if (is({"MS:1000515"})) {
      array_.holds = BinaryArray::Holds::intensities;
    } else if (is({"MS:1001473", "MS:1001472", "MS:1000627"})) {
      chromatogram_->is_targeted = true;
    } else if (is({"MS:1000827"})) {
      const auto mz = parse_ungrouped(term.value);
      if (!mz) throw error(fmt::format("the m/z \"{:.20}\" is not a number", term.value));
      if (*mz > 0) (in_product_ ? chromatogram_->product_mz : chromatogram_->precursor_mz) = mz;
    }
  }

  void close(std::string_view name) override {
    in_binary_ = false;
    if (name == "referenceableParamGroup") group_ = nullptr;
    if (!chromatogram_) return;
    if (name == "binaryDataArray" && array_.holds == BinaryArray::Holds::times) {
      chromatogram_->times_s = decode();
      for (double& time : chromatogram_->times_s) time *= array_.unit_s;
      if (!std::ranges::all_of(chromatogram_->times_s, [](double time) { return std::isfinite(time); })) {
        throw error("a time is not a number");
      }
    } else if (name == "binaryDataArray" && array_.holds == BinaryArray::Holds::intensities) {
      chromatogram_->intensities = decode();
    } else if (name == "chromatogram") {
      // Traces of pressure and flow have times but no intensities.
      if (!chromatogram_->intensities.empty() &&
          chromatogram_->intensities.size() != chromatogram_->times_s.size()) {
        throw error("a chromatogram has not as many times as intensities");
      }
      if (!chromatogram_->intensities.empty()) chromatograms_.push_back(*std::move(chromatogram_));
      chromatogram_.reset();
    }
  }

  std::vector<double> decode() {
    if (array_.length == 0) return {};
    if (array_.number_bytes == 0) throw error("an array does not say what kind of numbers it holds");
    if (array_.length > numbers_left_)
      throw error("the arrays unpack to more than the limit for a file of this size");
    numbers_left_ -= array_.length;
    const std::string& text = array_.base64;
    if (text.size() > 16 * array_.length + 1024) throw error("an array is longer than it states");
    std::vector<unsigned char> bytes(text.size());
    const int size = EVP_DecodeBlock(bytes.data(), reinterpret_cast<const unsigned char*>(text.data()),
                                     static_cast<int>(text.size()));
    if (size < 3) throw error("an array is not base64");
    bytes.resize(size - (text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0));
    if (array_.is_zlib) {
      std::vector<unsigned char> plain(array_.length * array_.number_bytes);
      uLongf plain_size = plain.size();
      if (uncompress(plain.data(), &plain_size, bytes.data(), bytes.size()) != Z_OK)
        throw error("an array does not unpack to its stated length");
      plain.resize(plain_size);
      bytes = std::move(plain);
    }
    if (bytes.size() != array_.length * array_.number_bytes)
      throw error("an array is not of its stated length");
    if (array_.is_integer)
      return array_.number_bytes == 4 ? as_doubles<std::int32_t>(bytes) : as_doubles<std::int64_t>(bytes);
    return array_.number_bytes == 4 ? as_doubles<float>(bytes) : as_doubles<double>(bytes);
  }

  const SourceFile& file_;
  std::size_t numbers_left_;
  XmlParser parser_;
  std::map<std::string, std::vector<MzmlTerm>> groups_;
  std::vector<MzmlTerm>* group_ = nullptr;
  std::optional<Chromatogram> chromatogram_;
  std::size_t default_length_ = 0;
  BinaryArray array_;
  bool in_product_ = false;
  bool in_binary_ = false;
  std::vector<Chromatogram> chromatograms_;
};

constexpr std::size_t mzml_end_bytes = 4096;

bool begins_with_element(const SourceFile& file, std::string_view tag) {
  return file.bytes().substr(0, mzml_end_bytes).find(tag) != std::string_view::npos;
}

}  // namespace

bool is_mzml(const SourceFile& file) {
  return begins_with_element(file, "<mzML") || begins_with_element(file, "<indexedmzML");
}

std::vector<Chromatogram> read_chromatograms(const SourceFile& file) {
  const std::string_view bytes = trimmed(file.bytes());
  const std::string_view tail = bytes.substr(bytes.size() - std::min(bytes.size(), mzml_end_bytes));
  if (tail.find(begins_with_element(file, "<indexedmzML") ? "</indexedmzML>" : "</mzML>") == tail.npos) {
    throw UnfinishedInput("{}: the mzML has no end. Wait until it is written, or copy it again.",
                          file.name());
  }
  std::vector<Chromatogram> chromatograms = MzmlParser(file).parse();
  if (chromatograms.empty()) {
    throw InputError(
        "{}: holds no chromatograms. Quantify its spectra with a search engine, and give that report.",
        file.name());
  }
  return chromatograms;
}

}  // namespace kinetrace
