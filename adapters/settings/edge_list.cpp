#include "adapters/settings/edge_list.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "adapters/common/error.hpp"
#include "adapters/common/files.hpp"
#include "adapters/tables/grid.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

int sign_of_relation(std::string_view relation) {
  if (const auto number = parse_number(relation))
    return static_cast<int>(*number > 0) - static_cast<int>(*number < 0);
  const auto says = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return starts_ignoring_case(relation, word); });
  };
  if (relation == "-" ||
      says({"inhibit", "repress", "inactivat", "down", "-|", "negativ", "suppress", "block"}))
    return -1;
  return says({"activat", "stimulat", "up", "+", "->", "positiv", "induc"}) ? 1 : 0;
}

/// Names may hold spaces only where tabs separate them.
std::vector<std::string_view> sif_fields(std::string_view line) {
  const char separator = line.find('\t') == std::string_view::npos ? ' ' : '\t';
  std::vector<std::string_view> fields;
  while (!line.empty()) {
    const std::size_t end = std::min(line.find(separator), line.size());
    if (const auto field = trimmed(line.substr(0, end)); !field.empty()) fields.push_back(field);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return fields;
}

/// CellNOptR writes "A and B drive C" as edges through a node named and1, and2 and so on. It is no protein,
/// so each of its inputs is joined to each of its targets.
std::vector<NamedEdge> without_gates(std::vector<NamedEdge> edges, const std::string& file_name) {
  const auto is_gate = [](std::string_view name) {
    return name.size() > 3 && starts_ignoring_case(name, "and") &&
           name.find_first_not_of("0123456789", 3) == std::string_view::npos;
  };
  std::multimap<std::string, NamedEdge> inputs;
  for (const NamedEdge& edge : edges) {
    constexpr std::size_t most_inputs = 16;
    if (!is_gate(edge.target)) continue;
    if (is_gate(edge.source) || inputs.count(edge.target) == most_inputs)
      throw InputError("{}: the gate {} must have at most {} inputs, and none of them a gate.", file_name,
                       edge.target, most_inputs);
    inputs.emplace(edge.target, edge);
  }
  std::vector<NamedEdge> joined;
  for (NamedEdge& edge : edges) {
    const auto [first, last] = inputs.equal_range(edge.source);
    for (auto input = first; input != last; ++input)
      joined.push_back({input->second.source, edge.target, input->second.sign * edge.sign, {}});
    if (first == last && !is_gate(edge.target)) joined.push_back(std::move(edge));
  }
  return joined;
}

std::vector<NamedEdge> parse_sif(std::string_view text, const std::string& file_name) {
  std::vector<NamedEdge> edges;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto fields = sif_fields(take_line(text));
    if (fields.size() < 2 || fields[0].starts_with('#')) continue;
    if (folded(fields[0]) == "source" && folded(fields.back()) == "target") continue;
    const bool ends_in_weight = parse_number(fields.back()) && !parse_number(fields[0]);
    if (fields.size() == 2 || ends_in_weight) {
      throw InputError(
          "{} line {}: SIF is \"source relation target\". A table of edges needs the header "
          "source,target,confidence.",
          file_name, number);
    }
    for (std::size_t target = 2; target < fields.size(); ++target)
      edges.push_back({std::string(fields[0]), std::string(fields[target]), sign_of_relation(fields[1]), {}});
  }
  return without_gates(std::move(edges), file_name);
}

std::vector<NamedEdge> parse_edge_table(const Grid& grid, const Header& header) {
  const std::size_t source = *header.column({"source", "regulator", "from"});
  const std::size_t target = *header.column({"target", "to"});
  const auto relation = header.column({"sign", "interaction", "relation", "effect"});
  const auto strength = header.column({"confidence", "probability", "similarity", "score", "weight"});
  const bool is_similarity = strength && strength == header.column({"similarity"});
  std::vector<NamedEdge> edges;
  double largest = 1;
  for (std::size_t row = header.row() + 1; row < grid.rows(); ++row) {
    if (grid.row_is_empty(row)) continue;
    NamedEdge edge{std::string(grid.cell(row, source)), std::string(grid.cell(row, target)), 0, {}};
    if (edge.source.empty() || edge.target.empty())
      throw InputError("{}: an edge needs a source and a target.", grid.place(row));
    if (relation) edge.sign = sign_of_relation(grid.cell(row, *relation));
    if (const double value = strength ? grid.number(row, *strength) : NAN; std::isfinite(value)) {
      edge.confidence = std::abs(value);
      largest = std::max(largest, std::abs(value));
      if (value < 0) edge.sign = -1;
    }
    edges.push_back(edge);
    std::swap(edge.source, edge.target);
    if (is_similarity) edges.push_back(edge);
  }
  for (NamedEdge& edge : edges) {
    if (edge.confidence) *edge.confidence /= largest;
  }
  return edges;
}

std::vector<NamedEdge> parse_table_or_sif(std::string_view bytes, const std::string& file_name) {
  const std::string extension = folded(std::filesystem::path(file_name).extension().string());
  if (extension != "sif") {
    const std::vector<Grid> grids = parse_grids(bytes, file_name);
    for (const Grid& grid : grids) {
      for (const auto& [from, to] :
           {std::pair("source", "target"), {"regulator", "target"}, {"from", "to"}}) {
        if (const auto header = Header::find(grid, {from, to})) return parse_edge_table(grid, *header);
      }
    }
    if (extension == "csv" || extension == "xlsx") Header::require(grids.front(), {"source", "target"});
  }
  return parse_sif(decode_text(bytes, file_name), file_name);
}

}  // namespace

std::vector<NamedEdge> parse_edge_list(std::string_view bytes, const std::string& file_name) {
  std::vector<NamedEdge> edges = parse_table_or_sif(bytes, file_name);
  if (edges.empty())
    throw InputError("{}: no edges. Give SIF, or a table with the columns source and target.", file_name);
  return edges;
}

std::vector<NamedEdge> read_edge_list(const std::filesystem::path& path) {
  return parse_edge_list(read_file(path), path.string());
}

}  // namespace kinetrace
