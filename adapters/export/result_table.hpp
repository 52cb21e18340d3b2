#pragma once
#include <algorithm>
#include <span>

#include "adapters/tables/csv_writer.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

/// CSV with a last column `group` if any group has a name.
class ResultTable : public CsvWriter {
 public:
  ResultTable(std::span<const GroupResults> groups, std::initializer_list<std::string_view> header)
      : ResultTable(groups, std::span(header)) {}
  ResultTable(std::span<const GroupResults> groups, std::span<const std::string_view> header)
      : has_groups_(
            std::ranges::any_of(groups, [](const GroupResults& group) { return !group.group.empty(); })) {
    for (const std::string_view name : header) text(name);
    if (has_groups_) text("group");
    end_row();
  }

  void end_row_of(const GroupResults& group) {
    if (has_groups_) text(group.group);
    end_row();
  }

 private:
  bool has_groups_;
};

/// One table, to which write(table, findings[g], groups[g]) adds each group's rows.
template <class Findings, class Write>
std::string table_of_groups(std::span<const GroupResults> groups, std::span<const Findings> findings,
                            std::initializer_list<std::string_view> header, Write write) {
  ResultTable table(groups, header);
  for (std::size_t g = 0; g < groups.size(); ++g) write(table, findings[g], groups[g]);
  return table.take();
}

}  // namespace kinetrace
