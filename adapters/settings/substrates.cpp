#include "adapters/settings/substrates.hpp"

#include <algorithm>
#include <set>

#include "adapters/common/error.hpp"
#include "adapters/tables/grid.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// Where a table keeps each part of a row. One that it lacks is a column beyond its end.
struct SubstrateColumns {
  static constexpr std::size_t absent = SIZE_MAX;
  std::size_t first_row = 0;
  std::size_t kinase = absent;
  /// A whole name, or else the parts of one.
  std::size_t site = absent;
  std::size_t gene = absent;
  std::size_t accession = absent;
  std::size_t residue = absent;
  std::size_t position = absent;
  /// Rows count only where it says "phosphorylation".
  std::size_t mechanism = absent;
  /// PhosphoSitePlus mixes organisms, which spell one gene in different cases.
  bool in_capitals = false;
};

std::optional<SubstrateColumns> substrate_columns(const Grid& grid) {
  std::optional<Header> header;
  const auto has = [&](const std::vector<std::string_view>& names) {
    return (header = Header::find(grid, names)).has_value();
  };
  const auto column = [&](const std::vector<std::string_view>& names) {
    return header->column(names).value_or(SubstrateColumns::absent);
  };
  SubstrateColumns found;
  if (has({"GENE", "SUB_GENE", "SUB_MOD_RSD"})) {
    found = {.kinase = column({"GENE"}),
             .gene = column({"SUB_GENE"}),
             .accession = column({"SUB_ACC_ID"}),
             .residue = column({"SUB_MOD_RSD"}),
             .in_capitals = true};
  } else if (has({"residue_type", "residue_offset"})) {
    found = {.kinase = column({"enzyme_genesymbol", "enzyme"}),
             .gene = column({"substrate_genesymbol"}),
             .accession = column({"substrate"}),
             .residue = column({"residue_type"}),
             .position = column({"residue_offset"}),
             .mechanism = column({"modification"})};
  } else if (has({"ENTITYA", "ENTITYB", "RESIDUE"})) {
    found = {.kinase = column({"ENTITYA"}),
             .gene = column({"ENTITYB"}),
             .accession = column({"IDB"}),
             .residue = column({"RESIDUE"}),
             .mechanism = column({"MECHANISM"})};
  } else if (has({"kinase", "site"})) {
    found = {.kinase = column({"kinase"}), .site = column({"site"})};
  } else if (is_one_of(grid.cell(0, 3),
                       {"UNIPROT", "SIGNOR", "ChEBI", "PUBCHEM", "RNAcentral", "DRUGBANK"})) {
    // SIGNOR's web service gives the columns of its download without their header.
    return SubstrateColumns{.kinase = 0, .gene = 4, .accession = 6, .residue = 10, .mechanism = 9};
  } else {
    return std::nullopt;
  }
  found.first_row = header->row() + 1;
  return found;
}

/// SIGNOR lists several residues in one cell.
std::vector<std::string> sites_of_row(const Grid& grid, std::size_t row, const SubstrateColumns& columns) {
  if (columns.site != SubstrateColumns::absent) {
    if (grid.cell(row, columns.kinase).empty() || grid.cell(row, columns.site).empty())
      throw InputError("{}: each row needs a kinase and a site.", grid.place(row));
    return {std::string(grid.cell(row, columns.site))};
  }
  const std::string_view position = grid.cell(row, columns.position);
  std::vector<std::string> sites;
  for (const std::string_view residue : words_of(grid.cell(row, columns.residue))) {
    std::string names;
    for (const std::size_t column : {columns.gene, columns.accession}) {
      if (grid.cell(row, column).empty()) continue;
      names += fmt::format("{}{}_{}{}", names.empty() ? "" : "|", grid.cell(row, column), residue, position);
    }
    if (!names.empty()) sites.push_back(std::move(names));
  }
  return sites;
}

}  // namespace

std::vector<NamedEdge> read_substrates(const std::filesystem::path& path) {
  const Grid grid = read_grids(path).front();
  const std::optional<SubstrateColumns> columns = substrate_columns(grid);
  if (!columns) {
    throw InputError(
        "{}: no table of substrates. Give the columns kinase and site, or a download of OmniPath's enzsub, "
        "of "
        "SIGNOR or of PhosphoSitePlus's Kinase_Substrate_Dataset.",
        path.string());
  }
  std::set<std::pair<std::string, std::string>> pairs;
  for (std::size_t row = columns->first_row; row < grid.rows(); ++row) {
    if (grid.row_is_empty(row) ||
        (columns->mechanism != SubstrateColumns::absent &&
         !equals_ignoring_case(grid.cell(row, columns->mechanism), "phosphorylation")))
      continue;
    std::string kinase(grid.cell(row, columns->kinase));
    for (char& letter : kinase) {
      if (columns->in_capitals && letter >= 'a' && letter <= 'z')
        letter = static_cast<char>(letter - 'a' + 'A');
    }
    for (std::string& site : sites_of_row(grid, row, *columns)) {
      if (!kinase.empty()) pairs.emplace(kinase, std::move(site));
    }
  }
  if (pairs.empty())
    throw InputError("{}: no row gives a kinase and a site that it phosphorylates.", path.string());
  std::vector<NamedEdge> edges;
  edges.reserve(pairs.size());
  for (const auto& [kinase, site] : pairs) edges.push_back({kinase, site, 0, {}});
  return edges;
}

}  // namespace kinetrace
