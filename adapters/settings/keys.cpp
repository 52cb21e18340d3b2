#include "adapters/settings/keys.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "adapters/settings/suggest.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "lib/core/findings.hpp"
#include "lib/prepare/screen.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t menu_limit = 100'000;

/// A value and the key that it stands under.
struct Value {
  const toml::node& node;
  std::string_view key;

  [[noreturn]] void must_be(std::string_view what) const {
    throw InputError("{}: {} must be {}.", place_of(node.source()), key, what);
  }

  std::string text() const {
    if (!node.is_string()) must_be("text in quotes");
    return node.as_string()->get();
  }

  bool boolean() const {
    if (!node.is_boolean()) must_be("true or false");
    return node.as_boolean()->get();
  }

  double number(double least = -largest_number, double most = largest_number) const {
    const double value = node.is_number() ? node.value_or(no_value) : no_value;
    if (value >= least && value <= most) return value;
    if (most < largest_number) must_be(fmt::format("a number from {} to {}", least, most));
    must_be(least > -largest_number ? fmt::format("a number of at least {}", least) : "a number");
  }

  std::uint64_t whole(std::int64_t least, std::int64_t most) const {
    const std::int64_t value = node.is_integer() ? node.as_integer()->get() : -1;
    if (value < least || value > most) must_be(fmt::format("a whole number from {} to {}", least, most));
    return value;
  }

  Duration duration() const {
    if (node.is_number()) return {number(0), false};
    const std::string written = node.value_or(std::string());
    const auto bare = parse_number(written);
    const double value = bare ? *bare : parse_duration_s(written).value_or(no_value);
    if (!(value >= 0 && value < largest_number)) must_be("a time, such as \"30 min\"");
    return {value, !bare};
  }

  /// The word's position among the choices.
  std::size_t choice(const std::vector<std::string_view>& choices) const {
    const auto found = std::ranges::find(choices, folded(node.value_or(std::string())), folded);
    if (found == choices.end()) must_be(fmt::format("one of \"{}\"", fmt::join(choices, "\", \"")));
    return found - choices.begin();
  }

  /// One value alone counts as a list of one.
  std::vector<Value> list() const {
    if (!node.is_array()) return {*this};
    std::vector<Value> items;
    for (const toml::node& item : *node.as_array()) items.push_back({item, key});
    return items;
  }

  std::vector<std::string> texts() const {
    std::vector<std::string> items;
    for (const Value& item : list()) items.push_back(item.text());
    return items;
  }

  std::vector<Value> members() const {
    if (!node.is_table()) must_be("a section");
    std::vector<Value> items;
    for (const auto& [name, item] : *node.as_table()) items.push_back({item, name.str()});
    return items;
  }

  /// A list of lists, each with `least` to `most` items.
  std::vector<std::vector<Value>> rows(std::size_t least, std::size_t most, std::string_view form) const {
    std::vector<std::vector<Value>> items;
    for (const Value& row : list()) {
      items.push_back(row.list());
      if (items.back().size() < least || items.back().size() > most) row.must_be(form);
    }
    return items;
  }
};

struct Key {
  std::string_view section;
  std::string_view name;
  void (*read)(const Value&, Settings&);
};

std::map<std::string, std::string> text_map(const Value& value) {
  std::map<std::string, std::string> texts;
  for (const Value& member : value.members()) texts.emplace(member.key, member.text());
  return texts;
}

void read_table_columns(const Value& value, Settings& settings) {
  for (const Value& member : value.members()) {
    if (!input_name(member.text()) && !is_one_of(member.text(), {"series", "channel", "readings", "ignore"}))
      member.must_be(R"("series", "channel", "readings", "ignore", "stim:NAME" or "inhibit:NAME")");
    settings.load.table_columns.emplace(member.key,
                                        input_name(member.text()).value_or(folded(member.text())));
  }
}

std::vector<SpeciesEntry> species_entries(const Value& value, std::string_view form) {
  std::vector<SpeciesEntry> entries;
  for (const auto& row : value.rows(3, 3, form))
    entries.push_back({row[0].text(), row[1].text(), row[2].number()});
  return entries;
}

Reference reference_of(const Value& value) {
  return static_cast<Reference>(value.choice({"none", "subtract", "divide"}));
}

void read_prior(const Value& value, Settings& settings) {
  constexpr std::string_view form = R"(a list of [source, target, confidence, "activates" or "inhibits"])";
  for (const auto& row : value.rows(2, 4, form)) {
    NamedEdge& edge = settings.prior.emplace_back(NamedEdge{row[0].text(), row[1].text(), 0, {}});
    const bool has_sign = row.size() == 4 || (row.size() == 3 && row[2].node.is_string());
    if (has_sign) edge.sign = row.back().choice({"activates", "inhibits"}) == 0 ? 1 : -1;
    if (row.size() == (has_sign ? 4 : 3)) edge.confidence = row[2].number(0, 1);
  }
}

void read_forbidden(const Value& value, Settings& settings) {
  for (const auto& row : value.rows(2, 2, R"(a list of [source, target], such as [["ERK", "EGFR"]])"))
    settings.knowledge.forbidden.push_back({row[0].text(), row[1].text(), 0, {}});
}

void read_substrate_rows(const Value& value, Settings& settings) {
  for (const auto& row : value.rows(2, 2, R"(a list of [kinase, site], such as [["AKT1", "GSK3B_S9"]])"))
    settings.substrates.push_back({row[0].text(), row[1].text(), 0, {}});
}

void read_backgrounds(const Value& value, Settings& settings) {
  for (const Value& channel : value.members())
    settings.prepare.backgrounds.emplace_back(channel.key, channel.number());
}

void read_proteins(const Value& value, Settings& settings) {
  for (const Value& protein : value.members())
    settings.knowledge.proteins.push_back({std::string(protein.key), protein.texts()});
}

void read_drugs(const Value& value, Settings& settings) {
  for (const Value& entry : value.members()) {
    if (!entry.node.is_table())
      entry.must_be(R"(a table, such as { targets = ["EGFR"], beforehand = true })");
    KnowledgeSettings::Drug& drug = settings.knowledge.drugs.emplace_back();
    drug.name = entry.key;
    for (const Value& member : entry.members()) {
      if (member.key == "targets") {
        drug.targets = member.texts();
      } else if (member.key == "beforehand") {
        drug.beforehand = member.boolean();
      } else {
        throw InputError("{}: unknown key \"{}\" of a drug.{}", place_of(member.node.source()), member.key,
                         suggest_name(member.key, {"targets", "beforehand"}));
      }
    }
  }
}

void read_ratios(const Value& value, Settings& settings) {
  for (const Value& ratio : value.members()) {
    const std::vector<std::string> channels = ratio.texts();
    if (channels.size() != 2) ratio.must_be("two channels: [numerator, denominator]");
    settings.prepare.ratios.push_back({std::string(ratio.key), channels[0], channels[1]});
  }
}

void read_merge(const Value& value, Settings& settings) {
  auto& lists = settings.prepare.merge.emplace();
  for (const auto& row : value.rows(2, 32, R"(lists of channels, such as [["GFP low", "GFP high"]])")) {
    lists.emplace_back();
    for (const Value& channel : row) lists.back().push_back(channel.text());
  }
}

/// One option for each combination of the doses listed.
std::vector<MenuOption> menu_options(const Value& entry) {
  std::vector<MenuOption> options(1);
  for (const Value& member : entry.members()) {
    if (member.key == "cost") {
      for (MenuOption& option : options) option.cost = member.number(1e-9);
      continue;
    }
    const std::string kind = folded(member.key.substr(0, member.key.find(':') + 1));
    const std::string_view name = trimmed(member.key.substr(member.key.find(':') + 1));
    if (name.empty() || (kind != "stim:" && kind != "inhibit:" && kind != "kick:"))
      member.must_be(R"("stim:NAME", "inhibit:NAME", "kick:NAME" or cost)");
    const std::vector<Value> doses = member.list();
    if (doses.empty() || doses.size() * options.size() > menu_limit) member.must_be("a dose or a few doses");
    std::vector<MenuOption> longer;
    for (const MenuOption& option : options) {
      if (option.parts.size() == Suggestion::action_capacity) entry.must_be("at most 8 actions");
      for (const Value& dose : doses) {
        longer.push_back(option);
        longer.back().parts.push_back(
            {kind + std::string(name), kind == "inhibit:" ? dose.number(0, 1) : dose.number()});
      }
    }
    options = std::move(longer);
  }
  if (options[0].parts.empty()) entry.must_be(R"(at least one action, such as "stim:EGF" = 10)");
  return options;
}

void read_menu_options(const Value& value, Settings& settings) {
  for (const Value& entry : value.list()) {
    for (MenuOption& option : menu_options(entry)) settings.menu.push_back(std::move(option));
    if (settings.menu.size() > menu_limit)
      entry.must_be(fmt::format("at most {} choices in all", menu_limit));
  }
}

void read_menu_kind(const Value& value, Settings& settings) {
  settings.menu_kind = static_cast<MenuKind>(value.choice({"inputs", "kick", "listed"}));
}

// clang-format off
constexpr Key known_keys[] = {
  {"", "seed", [](const Value& v, Settings& s) { s.options.seed = v.whole(0, INT64_MAX); }},
  {"", "half_life", [](const Value& v, Settings& s) { s.half_life = v.duration(); }},
  {"", "time_unit", [](const Value& v, Settings& s) {
     s.load.time_unit = canonical_time_unit(v.text());
     if (s.load.time_unit.empty()) v.must_be(R"("s", "min", "h" or "d")");
   }},
  {"", "interval", [](const Value& v, Settings& s) {
     const Duration interval = v.duration();
     if (!interval.in_seconds || interval.value <= 0) v.must_be(R"(a time with its unit, such as "5 min")");
     s.load.interval_s = interval.value;
   }},
  {"", "layout", [](const Value& v, Settings&) { v.must_be("given by --layout or in experiment.toml"); }},
  {"", "samples", [](const Value& v, Settings&) { v.must_be("given by --samples or in experiment.toml"); }},
  {"", "prior", read_prior},
  {"", "readouts", [](const Value& v, Settings& s) { s.knowledge.readouts = v.texts(); }},
  {"", "forbidden", read_forbidden},
  {"", "recognise_sites", [](const Value& v, Settings& s) { s.knowledge.recognise_sites = v.boolean(); }},
  {"", "proteins", read_proteins},
  {"", "drugs", read_drugs},
  {"", "measurement_matrix", [](const Value& v, Settings& s) {
     s.measurement_matrix = species_entries(v, "a list of [channel, species, weight]");
   }},
  {"", "initial_state", [](const Value& v, Settings& s) {
     s.initial_state = species_entries(v, "a list of [series, species, value]");
   }},
  {"", "substrates", read_substrate_rows},
  {"", "memory_limit_mib", [](const Value& v, Settings& s) { s.memory_limit_mib = v.whole(1, 1 << 24); }},
  {"", "columns", [](const Value& v, Settings& s) { s.load.columns = text_map(v); }},
  {"", "table_columns", read_table_columns},
  {"", "names_are", [](const Value& v, Settings& s) { s.load.names_are = v.choice({"species", "conditions"}) == 0 ? "species" : "conditions"; }},
  {"", "layout_columns", [](const Value& v, Settings& s) { s.load.layout_columns = text_map(v); }},

  {"mass_spec", "least_localisation", [](const Value& v, Settings& s) { s.load.least_localisation = v.number(0, 1); }},
  {"mass_spec", "most_q_value", [](const Value& v, Settings& s) { s.load.most_q_value = v.number(0, 1); }},
  {"mass_spec", "scale", [](const Value& v, Settings& s) {
     v.choice({"linear", "log2", "log10", "ln"});
     s.load.scale = folded(v.text());
   }},
  {"mass_spec", "roll_up", [](const Value& v, Settings& s) {
     v.choice({"site", "peptide", "protein"});
     s.load.roll_up = folded(v.text());
   }},

  {"prepare", "instrument", [](const Value& v, Settings& s) {
     s.prepare.instrument =
         static_cast<RunDescription::Instrument>(v.choice({"table", "plate_reader", "mass_spectrometer"}));
   }},
  {"prepare", "ignore", [](const Value& v, Settings& s) { s.prepare.ignore = v.texts(); }},
  {"prepare", "subtract_blanks", [](const Value& v, Settings& s) { s.prepare.subtract_blanks = v.boolean(); }},
  {"prepare", "background", read_backgrounds},
  {"prepare", "density", [](const Value& v, Settings& s) { s.prepare.density = folded(v.text()) == "none" ? "" : v.text(); }},
  {"prepare", "density_floor", [](const Value& v, Settings& s) { s.prepare.density_floor = v.number(1e-9); }},
  {"prepare", "ratios", read_ratios},
  {"prepare", "merge", read_merge},
  {"prepare", "baseline", [](const Value& v, Settings& s) { s.prepare.baseline = reference_of(v); }},
  {"prepare", "baseline_until", [](const Value& v, Settings& s) { s.prepare.baseline_until = v.duration(); }},
  {"prepare", "vehicle", [](const Value& v, Settings& s) { s.prepare.vehicle = reference_of(v); }},
  {"prepare", "normalise", [](const Value& v, Settings& s) { s.prepare.normalise = v.boolean(); }},

  {"engine", "history_capacity", [](const Value& v, Settings& s) { s.options.history_capacity = v.whole(16, 1 << 24); }},
  {"engine", "window_frames", [](const Value& v, Settings& s) { s.options.window_frames = v.whole(3, 1 << 20); }},
  {"engine", "covariance_block", [](const Value& v, Settings& s) { s.options.covariance_block = v.whole(1, 1 << 14); }},
  {"engine", "couplings", [](const Value& v, Settings& s) {
     s.options.pseudo_inverse_couplings = v.choice({"regularised", "pseudo-inverse"}) == 1;
   }},

  {"menu", "kind", read_menu_kind},
  {"menu", "most_combined", [](const Value& v, Settings& s) { s.most_combined = v.whole(1, Suggestion::action_capacity); }},
  {"menu", "option", read_menu_options},
};
// clang-format on

[[noreturn]] void refuse_key(const Value& value, std::string_view section) {
  const std::string place = place_of(value.node.source());
  std::vector<std::string> names;
  for (const Key& key : known_keys) {
    if (key.name == value.key) {
      throw InputError(
          "{}: {} belongs {}.", place, key.name,
          key.section.empty() ? "at the top, above every [section]" : fmt::format("under [{}]", key.section));
    }
    const std::string name(key.section == section ? key.name : section.empty() ? key.section : "");
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  throw InputError("{}: unknown key \"{}\".{}", place, value.key, suggest_name(value.key, names));
}

void read_section(const Value& table, std::string_view section, Settings& settings) {
  for (const Value& value : table.members()) {
    const auto* key = std::ranges::find_if(
        known_keys, [&](const Key& known) { return known.section == section && known.name == value.key; });
    if (key != std::end(known_keys)) {
      key->read(value, settings);
    } else if (section.empty() && !value.key.empty() &&
               std::ranges::count(known_keys, value.key, &Key::section) > 0) {
      read_section(value, value.key, settings);
    } else {
      refuse_key(value, section);
    }
  }
}

}  // namespace

std::string place_of(const toml::source_region& source) {
  return source.path ? fmt::format("{} line {}", *source.path, source.begin.line) : "the command line";
}

Settings read_keys(const toml::table& document) {
  Settings settings;
  read_section({document, "settings"}, "", settings);
  if (settings.menu_kind == MenuKind::listed && settings.menu.empty())
    Value{*document.get("menu"), "a listed menu"}.must_be("followed by at least one [[menu.option]]");
  return settings;
}

}  // namespace kinetrace
