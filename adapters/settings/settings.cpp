#include "adapters/settings/settings.hpp"

#include <algorithm>
#include <sstream>

#include "adapters/common/files.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/settings/species_tables.hpp"
#include "adapters/settings/substrates.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// toml++ limits the nesting of brackets, but follows dotted keys until the stack runs out.
void check_dotted_keys(std::string_view text, const std::string& name) {
  constexpr std::ptrdiff_t dot_limit = 100;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!trimmed(line).starts_with('#') && std::ranges::count(line, '.') > dot_limit)
      throw InputError("{} line {}: more than {} dots. Break the line.", name, number, dot_limit);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

toml::table parse_document(std::string_view text, const std::string& name) {
  constexpr std::size_t size_limit = std::size_t{32} << 20U;
  if (text.size() > size_limit) throw InputError("{}: larger than the limit of 32 MiB.", name);
  check_dotted_keys(text, name);
  toml::table document;
  try {
    document = toml::parse(text, std::string_view(name));
  } catch (const toml::parse_error& error) {
    throw InputError("{}: {}.", place_of(error.source()), error.description());
  }
  // Options imply the menu's kind. It is spelled out so that it too takes precedence in a merge.
  if (toml::table* menu = document["menu"].as_table(); menu != nullptr && menu->contains("option"))
    menu->insert("kind", "listed");
  return document;
}

toml::table read_document(const std::filesystem::path& path) {
  return parse_document(decode_text(read_file(path), path.string()), path.string());
}

std::string text_of(const toml::table& document) {
  if (document.empty()) return {};
  std::ostringstream text;
  text << toml::toml_formatter(
              document, toml::format_flags::allow_unicode_strings | toml::format_flags::indent_array_elements)
       << '\n';
  return text.str();
}

/// Moving a value keeps its place in its file.
void overlay(toml::table& base, toml::table& over) {
  for (auto&& [key, node] : over) {
    toml::table* section = base[key].as_table();
    if (section != nullptr && node.is_table()) {
      overlay(*section, *node.as_table());
    } else {
      base.insert_or_assign(key, std::move(node));
    }
  }
}

toml::array as_rows(const std::vector<NamedEdge>& edges) {
  toml::array rows;
  for (const NamedEdge& edge : edges) {
    toml::array row{edge.source, edge.target};
    if (edge.confidence) row.push_back(*edge.confidence);
    if (edge.sign != 0) row.push_back(edge.sign > 0 ? "activates" : "inhibits");
    rows.push_back(std::move(row));
  }
  return rows;
}

toml::array as_rows(const std::vector<SpeciesEntry>& entries) {
  toml::array rows;
  for (const SpeciesEntry& entry : entries)
    rows.push_back(toml::array{entry.row, entry.species, entry.value});
  return rows;
}

std::vector<NamedEdge> read_bare_edges(const std::filesystem::path& path) {
  std::vector<NamedEdge> edges = read_edge_list(path);
  for (NamedEdge& edge : edges) edge = {edge.source, edge.target, 0, {}};
  return edges;
}

/// experiment.toml with the flags over it, and the files that they name in place of their names.
class Resolver {
 public:
  explicit Resolver(const std::filesystem::path& config) : folder_(config.parent_path()) {
    if (config.empty()) return;
    document = read_document(config);
    files.push_back(config);
  }

  /// Empty if neither names a file. The document's paths start from its own folder.
  std::filesystem::path take_path(std::string_view key, const std::string& flag) {
    const auto written = document[key].value_exact<std::string>();
    if (written || !flag.empty()) document.erase(key);
    if (!flag.empty()) return flag;
    return written && !written->empty() ? folder_ / *written : std::filesystem::path();
  }

  template <class Read>
  void embed(std::string_view key, const std::string& flag, Read read) {
    const std::filesystem::path path = take_path(key, flag);
    if (path.empty()) return;
    document.insert(key, as_rows(read(path)));
    files.push_back(path);
  }

  void embed_menu(const std::string& flag) {
    const std::string word = flag.empty() ? document["menu"].value_or(std::string()) : flag;
    if (word.empty()) return;
    toml::table over{{"menu", toml::table{{"kind", word}}}};
    if (word != "inputs" && word != "kick") {
      const std::filesystem::path path = flag.empty() ? folder_ / word : std::filesystem::path(word);
      if (!std::filesystem::exists(path))
        throw InputError("The menu \"{}\" is not \"inputs\", \"kick\" or a TOML file.", word);
      over = read_document(path);
      if (over.size() != 1 || !over["menu"].is_table())
        throw InputError("{}: a menu file holds [menu] and [[menu.option]], and nothing else.",
                         path.string());
      files.push_back(path);
    }
    overlay(document, over);
  }

  toml::table document;
  std::vector<std::filesystem::path> files;

 private:
  std::filesystem::path folder_;
};

}  // namespace

double Duration::in_unit(std::string_view time_unit, std::string_view key) const {
  if (!in_seconds) return value;
  const std::optional<double> seconds = seconds_per(time_unit);
  if (!seconds) {
    throw InputError(
        "{} has a unit, but the run's times have none. Give --time-unit, or {} as a bare number.", key, key);
  }
  return value / *seconds;
}

Settings load_settings(const SettingsFlags& flags) {
  Resolver resolver(flags.config);
  toml::table& document = resolver.document;
  if (flags.seed) document.insert_or_assign("seed", static_cast<std::int64_t>(*flags.seed));
  if (!flags.half_life.empty()) document.insert_or_assign("half_life", flags.half_life);
  if (!flags.interval.empty()) document.insert_or_assign("interval", flags.interval);
  if (!flags.names_are.empty()) document.insert_or_assign("names_are", flags.names_are);
  if (!flags.time_unit.empty()) document.insert_or_assign("time_unit", flags.time_unit);
  const std::filesystem::path layout = resolver.take_path("layout", flags.layout);
  const std::filesystem::path samples = resolver.take_path("samples", flags.samples);
  resolver.embed("prior", flags.prior, read_edge_list);
  resolver.embed("forbidden", "", read_bare_edges);
  resolver.embed("measurement_matrix", flags.measurement_matrix, read_measurement_matrix);
  resolver.embed("initial_state", flags.initial_state, read_initial_state);
  resolver.embed("substrates", flags.substrates, read_substrates);
  resolver.embed_menu(flags.menu);

  Settings settings = read_keys(document);
  settings.load.layout = layout;
  settings.load.samples = samples;
  settings.text = text_of(document);
  settings.files = resolver.files;
  return settings;
}

Settings parse_settings(std::string_view text, const std::string& name) {
  Settings settings = read_keys(parse_document(text, name));
  settings.text = text;
  return settings;
}

std::string toml_string(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

std::string merge_settings(std::string_view base, std::string_view over) {
  if (base.empty() || over.empty()) return std::string(base.empty() ? over : base);
  toml::table document = parse_document(base, "the run's settings");
  toml::table top = parse_document(over, "the settings");
  overlay(document, top);
  return text_of(document);
}

std::string merge_sender_settings(std::string_view sender, std::string_view server) {
  toml::table document = parse_document(sender, "the sender's settings");
  if (document.erase("memory_limit_mib") == 0) return merge_settings(sender, server);
  return merge_settings(text_of(document), server);
}

}  // namespace kinetrace
