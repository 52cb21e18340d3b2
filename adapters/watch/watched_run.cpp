#include "adapters/watch/watched_run.hpp"

#include <algorithm>

#include "adapters/tables/times.hpp"
#include "adapters/wire/clock.hpp"

namespace kinetrace {
namespace {

/// No file stays half written for this long.
constexpr double longest_write_s = 30;

/// The mean time from one frame to the next, if that says when the next will come.
std::optional<double> cycle_s_of(const Dataset& dataset) {
  const auto unit_s = seconds_per(dataset.description.time_unit);
  const std::vector<Frame>& frames = dataset.frames;
  if (!unit_s || frames.size() < 2 || frames.front().readings.empty() || frames.back().readings.empty() ||
      dataset.description.instrument == RunDescription::Instrument::mass_spectrometer) {
    return std::nullopt;
  }
  return *unit_s * (frames.back().readings[0].time - frames.front().readings[0].time) / (frames.size() - 1);
}

}  // namespace

void RecordedRun::note(const wire::Message& message) {
  if (message.header.source != watch_source) return;
  sent.record(std::make_shared<wire::Body>(message.body));
  if (const auto* file = message.as<wire::LayoutFile>()) layout = *file;
  if (const auto* provenance = message.as<Provenance>()) {
    for (const auto& [name, sum] : provenance->checksums) exports[name] = sum;
    if (layout) exports.erase(layout->name);
  }
}

std::string WatchedRun::name() const {
  return sent_.is_described() || files_.empty() ? sent_.name() : files_.first().file.path.stem().string();
}

void WatchedRun::add(RunFiles::Member file, const SourceFile* source, double changed_s) {
  const std::filesystem::path path = file.file.path;
  seen_.insert(path.filename().string());
  if (!files_.add(std::move(file))) {
    return remarks_.make(path.string(), fmt::format("Skipping {}: it is a copy of what run {} has.",
                                                    path.filename().string(), name()));
  }
  restored();
  // A kinetic export's first cycle passes for a single read, and so may have joined another plate's.
  if (!options_.take_all && files_.has_kinetic_export()) {
    std::vector<RunFiles::Member> rivals = files_.remove_rivals();
    if (!rivals.empty() && sent_.is_described()) sent_.distrust();
    std::ranges::move(rivals, std::back_inserter(foreign_));
  }
  growing_ = source != nullptr && files_.is_only(path) ? GrowingTable::of(*source, files_.first().file)
                                                       : std::nullopt;
  is_changed_ = true;
  changed_s_ = std::max(changed_s_, changed_s);
}

bool WatchedRun::add_rows(const std::filesystem::path& path, std::string_view bytes) {
  if (!growing_ || !files_.is_only(path)) return false;
  const auto added = growing_->read_added(bytes, files_.first().file, options_.load);
  if (!added) return false;
  files_.first().file.checksum = added->checksum;
  std::ranges::copy(added->dataset()->frames, std::back_inserter(files_.first().frames()));
  changed_s_ = steady_s();
  const bool was_all_given = sent_.is_described() && !is_changed_ && !release_s_ && problem_.empty();
  is_changed_ = true;
  auto dataset =
      was_all_given ? attempt([&] { return with_layout(merge({&*added}), layout_.kept()); }) : std::nullopt;
  if (!dataset) return true;
  Provenance provenance = dataset->provenance;
  is_changed_ = !sent_.append(*std::move(dataset), news_);
  if (is_changed_) return true;
  give_provenance(std::move(provenance));
  keep_outline(*files_.first().file.dataset());
  return true;
}

bool WatchedRun::is_quiet() const {
  return steady_s() - changed_s_ > std::clamp(3 * cycle_s_, 2 * longest_write_s, 2 * longest_cycle_s);
}

/// A table that only grows is never merged again, so its frames would lie unused beside those that were sent.
void WatchedRun::keep_outline(const Dataset& table) {
  files_.first().frames() = GrowingTable::outline(table);
  files_.first().is_outline = true;
}

Dataset WatchedRun::take_table() {
  restored();
  std::vector<Frame> frames = std::exchange(files_.first().frames(), {});
  Dataset dataset = merge(files_.files());
  dataset.frames = std::move(frames);
  keep_outline(dataset);
  return dataset;
}

const RunFiles& WatchedRun::restored() {
  if (RunFiles::Member& first = files_.first(); first.is_outline) {
    first.frames() = growing_.value().read_again(first.file, options_.load);
    first.is_outline = false;
  }
  return files_;
}

Dataset WatchedRun::merge(const Parts& parts) const {
  LoadOptions load = options_.load;
  if (!has_sample_sheet()) load.layout = load.samples = "";
  Dataset dataset = merge_exported_files(parts, load);
  dataset.description.settings = options_.settings;
  return dataset;
}

Dataset WatchedRun::with_layout(Dataset dataset, const std::optional<wire::LayoutFile>& layout) const {
  if (layout && !has_sample_sheet()) layout_.apply(*layout, dataset);
  return dataset;
}

std::optional<Dataset> WatchedRun::attempt(const std::function<Dataset()>& work) {
  problem_.clear();
  try {
    return work();
  } catch (const InputError& error) {
    problem_ = error.what();
    return std::nullopt;
  }
}

std::optional<Dataset> WatchedRun::unlaid() {
  auto dataset = attempt([&] { return growing_ ? take_table() : merge(files_.files()); });
  is_changed_ = dataset.has_value();
  if (!dataset) remarks_.make("problem", "Waiting for a change: " + problem_);
  return dataset;
}

/// A correction that cannot be used does not hold up the readings.
std::optional<Dataset> WatchedRun::laid_out(std::optional<Dataset> unlaid) {
  auto dataset = attempt([&] {
    std::optional<wire::LayoutFile> wanted = layout_.wanted(name(), has_sample_sheet());
    Dataset merged = with_layout(unlaid ? *std::move(unlaid) : merge(restored().files()), wanted);
    layout_.keep(std::move(wanted));
    return merged;
  });
  remarks_.make("problem", dataset ? "" : "Waiting for a change: " + problem_);
  if (dataset || !layout_.kept()) return dataset;
  return attempt([&] { return with_layout(merge(restored().files()), layout_.kept()); });
}

void WatchedRun::resume(RecordedRun recorded) {
  sent_ = std::move(recorded.sent);
  layout_.keep(layout_given_ = std::move(recorded.layout));
  checksums_given_ = std::move(recorded.exports);
  for (const auto& [file_name, sum] : checksums_given_) absent_.insert(file_name);
}

void WatchedRun::note_refusal(const std::string& reason, bool is_described) {
  problem_ = reason;
  remarks_.make("refusal", fmt::format("The engine cannot take {} as it is: {}", name(), reason));
  sent_.distrust();
  if (is_described) return;
  sent_ = {};
  layout_.keep(layout_given_ = std::nullopt);
  checksums_given_.clear();
}

/// A table may have been written over by one that began alike, and a sample sheet by the next experiment's.
bool WatchedRun::shed_foreign(const Dataset& dataset) {
  const bool is_one_undated_file = files_.files().size() == 1 && dataset.started_s.empty() &&
                                   !files_.first().file.is_untimed_read() && !options_.take_all;
  if (!(has_sample_sheet() || is_one_undated_file) || sent_.matches(dataset)) return false;
  std::set<std::string> listed;
  for (const ExportedFile* file : restored().files()) {
    if (attempt([&] { return merge({file}); })) listed.insert(file->checksum);
  }
  problem_.clear();
  const auto is_listed = [&](const RunFiles::Member& each) { return listed.contains(each.file.checksum); };
  std::ranges::move(files_.remove_if(is_listed), std::back_inserter(foreign_));
  return true;
}

/// Beside a kinetic export, a file that is still there and is not its own was never part of the run.
void WatchedRun::mind_absent_files() {
  std::erase_if(absent_, [&](const std::string& file_name) {
    std::error_code unreadable;
    return seen_.contains(file_name) ||
           (files_.has_kinetic_export() && exists(options_.folder / file_name, unreadable));
  });
  sent_.expect_gaps(!absent_.empty());
}

std::vector<SharedBody> WatchedRun::news(bool is_patient, std::optional<Dataset> unlaid) {
  const bool is_released = release_s_ && (!is_patient || (!is_changed_ && steady_s() >= *release_s_));
  if ((std::exchange(is_changed_, false) || is_released) && !files_.empty()) {
    release_s_.reset();
    mind_absent_files();
    if (auto dataset = laid_out(std::move(unlaid)); dataset && !shed_foreign(*dataset))
      give(*std::move(dataset), is_patient && !is_released);
  }
  return std::exchange(news_, {});
}

void WatchedRun::give(Dataset dataset, bool is_patient) {
  const bool has_new_layout = layout_.kept() != layout_given_;
  for (const ExportedFile* file : files_.files()) {
    const std::string file_name = file->path.filename().string();
    remarks_.make(file->path.string(), fmt::format("Taking {} ({}).", file_name, file->format));
  }
  if (has_new_layout && layout_.kept())
    options_.say(fmt::format("Run {} is laid out by {}.", name(), layout_.kept()->name));
  if (has_new_layout || !sent_.is_described()) std::ranges::for_each(dataset.provenance.notes, options_.say);
  cycle_s_ = cycle_s_of(dataset).value_or(longest_cycle_s);
  Provenance provenance = dataset.provenance;

  SentRun::Update update = sent_.update(std::move(dataset), is_patient);
  if (sent_.is_complete()) absent_.clear();
  if (update.needs_restating) {
    options_.say(fmt::format("Run {} has been corrected, and is worked out anew.", name()));
    update.events = sent_.restate(with_layout(merge(restored().files()), layout_.kept()));
  }
  if (update.holds_cycle)
    release_s_ = steady_s() + std::clamp(2 * cycle_s_, longest_write_s, 2 * longest_cycle_s);
  if (update.holds_loss) release_s_ = steady_s() + longest_write_s;
  const std::size_t first = news_.size();
  std::ranges::move(update.events, std::back_inserter(news_));
  if (has_new_layout && layout_.kept()) {
    // Straight after the description, so that a restart finds it.
    news_.insert(news_.begin() + std::min(first + 1, news_.size()),
                 std::make_shared<wire::Body>(*layout_.kept()));
  }
  layout_given_ = layout_.kept();
  give_provenance(std::move(provenance));
}

/// The engine keeps the checksums that it was given, so a run with a file for each read sends each once.
void WatchedRun::give_provenance(Provenance provenance) {
  std::erase_if(provenance.checksums, [&](const auto& entry) {
    return std::exchange(checksums_given_[entry.first], entry.second) == entry.second;
  });
  if (!provenance.checksums.empty() || !news_.empty())
    news_.push_back(std::make_shared<wire::Body>(std::move(provenance)));
}

}  // namespace kinetrace
