#include <fmt/format.h>

#include <algorithm>

#include "adapters/common/files.hpp"
#include "adapters/export/one_line.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/open/open_run.hpp"
#include "adapters/session/name_index.hpp"
#include "tools/cli/settings_arguments.hpp"

namespace kinetrace::cli {
namespace {

/// experiment.toml. Remarks start with "# ", and keys that are not in force with "#" alone.
class SettingsDraft {
 public:
  void remark(std::string text) { text_ += "# " + on_one_line(std::move(text)) + '\n'; }

  void section(std::string_view name) { text_ += fmt::format("\n[{}]\n", name); }
  void offer(std::string_view line) { text_ += fmt::format("#{}\n", line); }

  /// In force if a value is `given`; else offered with the example.
  void key(std::string_view name, const std::string& given, const std::string& example, std::string meaning) {
    text_ += '\n';
    remark(std::move(meaning));
    text_ += fmt::format("{}{} = {}\n", given.empty() ? "#" : "", name, given.empty() ? example : given);
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void draft_top(SettingsDraft& draft, const PreparedRun& run, const SettingsFlags& flags,
               const std::filesystem::path& folder) {
  using Instrument = RunDescription::Instrument;
  const auto path = [&](const std::string& flag) {
    return flag.empty() ? flag : toml_string(std::filesystem::proximate(flag, folder).string());
  };
  const Instrument instrument = run.description.instrument;
  if (instrument == Instrument::plate_reader || !flags.layout.empty())
    draft.key("layout", path(flags.layout), "\"layout.csv\"",
              "What is in each well. Paths start from this file's folder.");
  if (instrument == Instrument::mass_spectrometer || !flags.samples.empty())
    draft.key("samples", path(flags.samples), "\"samples.csv\"", "The series and time of each injection.");
  draft.key("time_unit", flags.time_unit.empty() ? "" : toml_string(flags.time_unit), "\"min\"",
            "The unit of times that are written without one: s, min, h or d.");
  if (!flags.names_are.empty())
    draft.key("names_are", toml_string(flags.names_are), "", "What the table's readings are named after.");
  if (!flags.interval.empty())
    draft.key("interval", toml_string(flags.interval), "", "The time between reads.");
  draft.key("half_life", "", "\"2 h\"",
            "For a network that changes: evidence loses half its weight in this time.");
  draft.key("prior", "", "\"pathway.sif\"", "Edges believed beforehand, which the data can overrule.");
  draft.key("seed", flags.seed ? std::to_string(*flags.seed) : "", "1",
            "The same seed gives the same results.");
}

/// It ends the keys of the top level.
void draft_knowledge(SettingsDraft& draft, const Names& names) {
  const std::string first = toml_string(names.species.front());
  const std::string last = toml_string(names.species.back());
  draft.key("readouts", "", "[" + last + "]", "Species that are only read, and drive nothing.");
  draft.key("forbidden", "", fmt::format("[[{}, {}]]", last, first),
            "Edges that cannot exist, as [source, target]; or the name of a file like the prior's.");
  draft.key("recognise_sites", "", "false",
            "By default, names such as AKT_pS473 and AKT_pT308 are taken as sites of the protein AKT.");
  draft.section("proteins");
  draft.remark("Sites of one protein. They are never linked, and inhibit:PROTEIN blocks them all.");
  draft.offer(fmt::format("PROTEIN = [{}, {}]", first, last));
  const auto drug = std::ranges::find_if(
      names.inputs, [](const std::string& name) { return name.starts_with("inhibit:"); });
  if (drug == names.inputs.end()) return;
  draft.section("drugs");
  draft.remark("What a drug blocks, where its name does not say, and whether it was added before time 0.");
  draft.offer(
      fmt::format("{} = {{ targets = [{}, {}], beforehand = true }}", toml_string(*drug), first, last));
}

void draft_layout_columns(SettingsDraft& draft, const LoadOptions& options) {
  const std::filesystem::path& path = options.layout.empty() ? options.samples : options.layout;
  if (path.empty()) return;
  draft.section("layout_columns");
  draft.remark(
      "What each column means, where its header does not say: \"stim:NAME\", \"inhibit:NAME\", \"role\",");
  draft.remark("\"condition\", \"series\", \"culture\", \"group\", \"species\", \"time\" or \"ignore\".");
  for (const std::string& column : read_layout(path, options).columns)
    draft.offer(fmt::format("{} = \"condition\"", toml_string(column)));
}

void draft_preparation(SettingsDraft& draft, const RunDescription& description) {
  const std::string first = toml_string(description.channels.front());
  const std::string last = toml_string(description.channels.back());
  if (description.instrument == RunDescription::Instrument::mass_spectrometer) {
    draft.section("mass_spec");
    draft.key("roll_up", "", "\"site\"", "What a species is: site, peptide or protein.");
    draft.key("least_localisation", "", "0.75", "Sites that are less surely localised are dropped.");
    draft.key("most_q_value", "", "0.01", "So are identifications with a higher q-value.");
  }
  draft.section("prepare");
  draft.key("ignore", "", "[" + last + "]", "Channels to leave out.");
  if (description.instrument == RunDescription::Instrument::plate_reader) {
    draft.key("density", "", first,
              "The optical density that the other channels are divided by, or \"none\".");
    draft.key("background", "", fmt::format("{{ {} = 0.04 }}", first),
              "Without blank wells: what a channel reads with no cells.");
    draft.key("density_floor", "", "0.02", "A lower density counts as this.");
    if (description.channels.size() > 1) {
      draft.key("ratios", "", fmt::format("{{ ratio = [{}, {}] }}", first, last),
                "BRET or FRET: a new species from [acceptor, donor].");
      draft.key("merge", "", fmt::format("[[{}, {}]]", first, last),
                "Channels that read one thing, as at two gains; [] for none.");
    }
  } else if (description.instrument == RunDescription::Instrument::mass_spectrometer) {
    draft.key("normalise", "", "true",
              "Scale injections by their unchanged analytes. By default in full from 50 analytes on.");
  }
  draft.key("baseline", "", "\"subtract\"",
            "Set each series against its values before the first addition: subtract or divide.");
  draft.key("vehicle", "", "\"subtract\"",
            "Set each series against the vehicle samples: subtract or divide.");
}

void draft_menu(SettingsDraft& draft, const Names& names) {
  constexpr std::size_t inputs_offered = 3;
  draft.section("menu");
  draft.key("most_combined", "", "2", "How many options one suggestion may combine.");
  draft.remark(
      "What the lab can do. Without options: this run's inputs. New inhibitors are then listed apart.");
  std::vector<std::string> actions = names.inputs;
  actions.resize(std::min(actions.size(), inputs_offered));
  actions.push_back("inhibit:" + names.species.back());
  for (const std::string& action : sorted_names(actions)) {
    draft.offer("[[menu.option]]");
    draft.offer(fmt::format("{} = {}", toml_string(action), action.starts_with("stim:") ? "[0.1, 1]" : "1"));
    draft.offer("cost = 1");
  }
}

class Init : public Command {
 public:
  CommandHelp help() const override {
    return {
        "init",
        "Write a commented experiment.toml for a data file",
        {"kinetrace init timecourse.csv", "kinetrace init plate.xlsx --layout layout.csv --out plate.toml"}};
  }

  std::vector<Argument> arguments() override {
    std::vector<Argument> all = with_reading_arguments(
        {{"FILE", "The readings", &file_, true},
         {"--out", "The file to write (default experiment.toml), or - for standard output", &out_}},
        flags_);
    std::erase_if(all, [](const Argument& argument) { return argument.name == "--config"; });
    return all;
  }

  int run() override {
    if (out_ != "-" && std::filesystem::exists(out_))
      throw InputError("{} exists already. Remove it, or give another --out.", out_);
    const std::string text = draft_settings();
    if (out_ == "-") {
      fmt::print("{}", text);
      return 0;
    }
    replace_file(out_, text);
    fmt::print(stderr, "Wrote {0}. Edit it, then run:\n  kinetrace infer {1} --config {0} --out results\n",
               out_, file_);
    return 0;
  }

 private:
  std::string draft_settings() const {
    const Settings settings = load_settings(flags_);
    const Run source = open_run(file_, settings);
    const PreparedRun prepared = prepare_run(source.replay);
    const RunDescription& description = prepared.description;
    SettingsDraft draft;
    draft.remark(fmt::format("Kinetrace settings for {} ({}).",
                             std::filesystem::path(file_).filename().string(), source.provenance.format));
    draft.remark("None is needed. To use one, remove the # before it.");
    draft.remark("Channels: " + list_some(description.channels));
    draft.remark("Inputs: " + (description.inputs.empty() ? "none" : list_some(description.inputs)));
    draft.remark("Series: " + list_some(prepared.groups.front().names.series));
    for (const std::string& note : source.provenance.notes) draft.remark(note);
    for (const std::string& note : prepared.notes) draft.remark(note);
    draft_top(draft, prepared, flags_, std::filesystem::absolute(out_).parent_path());
    draft_knowledge(draft, prepared.groups.front().names);
    draft_layout_columns(draft, settings.load);
    draft_preparation(draft, description);
    draft_menu(draft, prepared.groups.front().names);
    return draft.text();
  }

  std::string file_;
  std::string out_ = "experiment.toml";
  SettingsFlags flags_;
};

const Registered<Init> init_command;

}  // namespace
}  // namespace kinetrace::cli
