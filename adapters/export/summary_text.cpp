#include <fmt/format.h>

#include <algorithm>

#include "adapters/export/one_line.hpp"
#include "adapters/export/response_tables.hpp"
#include "adapters/export/summary.hpp"
#include "lib/run/describe.hpp"

namespace kinetrace {
namespace {

/// Lines for a terminal.
class Page {
 public:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += on_one_line(fmt::format(format, std::forward<Arguments>(arguments)...)) + '\n';
  }

  void list(std::string_view title, const std::vector<std::string>& sentences) {
    constexpr std::size_t shown = 12;
    if (sentences.empty()) return;
    line("");
    line("{}", title);
    for (std::size_t index = 0; index < std::min(sentences.size(), shown); ++index)
      line("  - {}", sentences[index]);
    if (sentences.size() > shown) line("  and {} more in summary.json", sentences.size() - shown);
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void show_edges(Page& page, const GroupResults& group, bool from_inputs, std::size_t most) {
  std::vector<Edge> likely;
  std::ranges::copy_if(group.results.edges, std::back_inserter(likely), [&](const Edge& edge) {
    return edge.probability >= 0.5 && (edge.source >= group.names.species.size()) == from_inputs;
  });
  const std::string_view kind = from_inputs ? "from an input" : "between species";
  if (likely.empty()) return page.line("No edge {} is more likely than not.", kind);
  page.line("Edges {}: {} more likely than not, {} with a probability of 0.9 or more.", kind, likely.size(),
            std::ranges::count_if(likely, [](const Edge& edge) { return edge.probability >= 0.9; }));
  likely.resize(std::min(likely.size(), most));
  const auto source_of = [&](const Edge& edge) {
    return from_inputs ? input_in_words(group.names.source(edge.source)) : group.names.source(edge.source);
  };
  std::size_t width = 0;
  for (const Edge& edge : likely) width = std::max(width, source_of(edge).size());
  for (const Edge& edge : likely) {
    page.line("  {:.2f}  {:<{}}  {:<9}  {}", edge.probability, source_of(edge), width,
              edge.weight < 0 ? "inhibits" : "activates", group.names.species[edge.target]);
  }
}

void show_model(Page& page, const GroupResults& group) {
  if (!group.results.predictor) return;
  const std::string validation = describe_validation(group.results.validation);
  const char* untested =
      group.names.inputs.empty()
          ? "Its predictions are untested, because the run has no treatment to leave out."
          : "Its predictions are untested. To leave a condition out of the fit takes three conditions or "
            "more, and a stimulus that is in two of them, as at a second dose or with an inhibitor.";
  std::vector<std::string> sentences{validation.empty() ? untested : validation};
  if (!has_rate_equations(*group.results.predictor))
    sentences.emplace_back("No rate equations fit this run well, so it has no model.sbml.");
  page.list("The model:", sentences);
}

/// The best of those that can be done now, and of those that need a new inhibitor.
void show_suggestions(Page& page, const GroupResults& group) {
  const std::vector<Suggestion>& all = group.results.suggestions;
  for (const bool to_obtain : {false, true}) {
    const auto best = std::ranges::find(all, to_obtain, &Suggestion::to_obtain);
    if (best != all.end())
      page.list(to_obtain ? "Worth obtaining:" : "Try next:",
                {group.suggestion_texts.at(best - all.begin()).reason});
  }
}

}  // namespace

std::string summary_text(const RunDescription& description, const Provenance& provenance,
                         const RunResults& results) {
  constexpr std::size_t groups_shown = 6;
  Page page;
  page.line("{}{}", description.name,
            provenance.format.empty() ? "" : fmt::format(" ({})", provenance.format));
  page.list("Assumed:", all_notes(description, provenance, results));
  for (const GroupResults& group :
       std::span(results.groups).first(std::min(results.groups.size(), groups_shown))) {
    page.line("");
    page.line("{}{} species, {} input{}, {} series, {} time point{} in all.",
              group.group.empty() ? "" : group.group + ": ", group.names.species.size(),
              group.names.inputs.size(), group.names.inputs.size() == 1 ? "" : "s", group.names.series.size(),
              group.results.observations, group.results.observations == 1 ? "" : "s");
    for (const Responses* found : {&group.results.responses, &group.results.differences}) {
      for (const std::string& line : response_lines(*found, group.names, results.groups.size() == 1 ? 8 : 3))
        page.line("{}", line);
    }
    if (group.names.species.size() > 1) show_edges(page, group, false, results.groups.size() == 1 ? 10 : 5);
    if (!group.names.inputs.empty()) show_edges(page, group, true, 5);
    page.list("Caveats:", group.results.caveats);
    show_model(page, group);
    show_suggestions(page, group);
  }
  if (results.groups.size() > groups_shown)
    page.line("and {} more groups", results.groups.size() - groups_shown);
  return page.text();
}

}  // namespace kinetrace
