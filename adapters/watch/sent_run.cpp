#include "adapters/watch/sent_run.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "adapters/massspec/report.hpp"

namespace kinetrace {
namespace {

using Instrument = RunDescription::Instrument;

/// What has become of the latest place so far of one sample's channel.
enum class Course : std::uint8_t { empty, kept, gained, lost };

/// Within one sample.
std::pair<double, Index> place_of(const Reading& reading) { return {reading.time, reading.channel}; }

bool is_same_value(const Reading& left, const Reading& right) {
  return left.flag == right.flag &&
         (left.value == right.value || (std::isnan(left.value) && std::isnan(right.value)));
}

/// No file gives a missing reading a value, so this tells one that was taken back.
bool is_withdrawn(const Reading& reading) { return reading.flag == Flag::missing && reading.value == -1; }
Reading withdrawn(const Reading& reading) {
  return {reading.sample, reading.channel, reading.time, -1, Flag::missing};
}

/// Puts the items behind those known, unless they are known. Returns where each went.
template <class Item, class Name>
std::vector<Index> place_behind(std::vector<Item> known, std::vector<Item>& items, const Name& name) {
  ExactNumbering numbers;
  for (const Item& item : known) numbers.add(name(item));
  std::vector<Index> places;
  for (Item& item : items) {
    const auto [place, is_new] = numbers.add(name(item));
    (is_new ? known.emplace_back() : known[place]) = std::move(item);
    places.push_back(place);
  }
  items = std::move(known);
  return places;
}

}  // namespace

struct SentRun::Comparison {
  /// For each frame of the dataset, its readings that were never sent, by sample and place.
  std::vector<std::vector<Reading>> fresh;
  Correction changed;
  std::vector<Reading> gone;
  /// A sample's channel has gained or lost a reading before its last, or has both gained and lost one.
  bool is_edited = false;
  /// A sample's channel has its first readings.
  bool has_new_course = false;
};

void SentRun::record(const SharedBody& body) {
  const Event* const event = std::get_if<Event>(body.get());
  if (const auto* description = std::get_if<RunDescription>(event)) description_ = *description;
  if (const auto* amendment = std::get_if<Amendment>(event)) {
    if (amendment->afresh) *this = {};
    description_ = amendment->description;
  }
  if (!description_) return;
  readings_.resize(description_->samples.size());
  if (const auto* frame = std::get_if<Frame>(event)) {
    unlisted_frames_.emplace_back(body, frame);
    if (!frame->readings.empty()) {
      latest_time_ = std::max(latest_time_, std::ranges::max(frame->readings, {}, &Reading::time).time);
      last_frame_size_ = frame->readings.size();
    }
    for (const InputChange& change : frame->inputs) {
      levels_[{change.sample, change.input, change.time}] = change.value;
      latest_time_ = std::max(latest_time_, change.time);
    }
    if (first_frames_.size() < Opening::frames) first_frames_.emplace_back(body, frame);
  } else if (const auto* correction = std::get_if<Correction>(event)) {
    list_by_sample();
    withdraw(*correction);
    for (const Reading& reading : correction->readings) {
      if (!is_withdrawn(reading)) readings_[reading.sample].push_back(reading);
    }
  }
}

void SentRun::give(Event event, std::vector<SharedBody>& events) {
  record(events.emplace_back(std::make_shared<wire::Body>(std::move(event))));
}

void SentRun::list_by_sample() {
  for (auto& frame : std::exchange(unlisted_frames_, {})) {
    for (const Reading& reading : frame->readings) readings_.at(reading.sample).push_back(reading);
    frame.reset();
  }
}

void SentRun::withdraw(const Correction& correction) {
  std::map<Index, std::set<std::pair<double, Index>>> places;
  for (const Reading& reading : correction.readings) places[reading.sample].insert(place_of(reading));
  for (const auto& entry : places) {
    std::erase_if(readings_.at(entry.first),
                  [&](const Reading& sent) { return entry.second.contains(place_of(sent)); });
  }
}

bool SentRun::matches(const Dataset& dataset) const {
  if (!description_) return true;
  if (first_frames_.empty()) return dataset.description.name == description_->name;
  if (dataset.description.instrument != description_->instrument) return false;
  if (description_->instrument == Instrument::mass_spectrometer) {
    std::set<std::string_view> listed;
    for (const Sample& sample : dataset.description.samples) listed.insert(sample.name);
    const std::vector<Sample>& sent = description_->samples;
    const auto shared =
        std::ranges::count_if(sent, [&](const Sample& each) { return listed.contains(each.name); });
    // The next experiment's sheet may list a few of the same injections, such as a standard.
    const auto used = std::ssize(sent) - std::ranges::count(sent, Sample::Role::unused, &Sample::role);
    return shared > 0 && (!is_complete_ || 2 * shared >= used);
  }
  std::vector<Frame> first_frames;
  for (const auto& frame : first_frames_) first_frames.push_back(*frame);
  const Opening sent(*description_, first_frames);
  const Opening now(dataset.description, dataset.frames);
  return sent.compare(now) == Opening::Likeness::same ||
         (dataset.description.name == description_->name && sent.shares_values(now));
}

bool SentRun::align(Dataset& dataset) const {
  RunDescription& run = dataset.description;
  RunDescription known = description_.value_or(RunDescription{run.name});
  run.name = known.name;
  // A plate's well may be absent from a half-written file. An injection is absent only if the sheet leaves it
  // out.
  const bool is_injections = run.instrument == Instrument::mass_spectrometer;
  for (Sample& sample : known.samples) {
    if (is_injections && is_complete_) sample = {.name = sample.name, .role = Sample::Role::unused};
  }
  const auto itself = [](const std::string& name) { return name; };
  const auto channels = place_behind(known.channels, run.channels, itself);
  const auto inputs = place_behind(known.inputs, run.inputs, itself);
  const auto samples = place_behind(known.samples, run.samples,
                                    [](const Sample& each) { return each.plate + '\n' + each.name; });
  const auto renumber = [&](std::vector<InputChange>& changes) {
    for (InputChange& change : changes)
      change = {samples[change.sample], inputs[change.input], change.time, change.value};
  };
  renumber(run.planned_inputs);
  if (!is_complete_) {
    const std::set<Index> present(samples.begin(), samples.end());
    std::ranges::copy_if(known.planned_inputs, std::back_inserter(run.planned_inputs),
                         [&](const InputChange& change) { return !present.contains(change.sample); });
  }
  for (Frame& frame : dataset.frames) {
    renumber(frame.inputs);
    for (Reading& reading : frame.readings) {
      reading.sample = samples[reading.sample];
      reading.channel = channels[reading.channel];
      // An injection's time is its sample's, which a sheet can then change without touching the readings.
      if (is_injections) reading.time = 0;
    }
  }
  // The order of inputs, samples and analytes leaves no trace in the results.
  return inputs.size() == run.inputs.size() &&
         (is_injections || (channels.size() == run.channels.size() && std::ranges::is_sorted(channels) &&
                            samples.size() == run.samples.size()));
}

std::vector<Reading>& SentRun::sorted_readings(Index sample) {
  std::vector<Reading>& sent = readings_[sample];
  if (!std::ranges::is_sorted(sent, {}, place_of)) std::ranges::stable_sort(sent, {}, place_of);
  return sent;
}

SentRun::Comparison SentRun::compare(const Dataset& dataset) {
  struct Framed {
    const Reading* reading;
    std::size_t frame;
  };
  readings_.resize(dataset.description.samples.size());
  list_by_sample();
  std::vector<std::vector<Framed>> by_sample(readings_.size());
  for (std::size_t frame = 0; frame < dataset.frames.size(); ++frame) {
    for (const Reading& reading : dataset.frames[frame].readings)
      by_sample[reading.sample].push_back({&reading, frame});
  }
  const auto framed_place = [](const Framed& each) { return place_of(*each.reading); };
  Comparison found{std::vector<std::vector<Reading>>(dataset.frames.size())};
  for (Index sample = 0; sample < by_sample.size(); ++sample) {
    std::vector<Framed>& now = by_sample[sample];
    if (!std::ranges::is_sorted(now, {}, framed_place)) std::ranges::stable_sort(now, {}, framed_place);
    const std::vector<Reading>& sent = sorted_readings(sample);
    auto old = sent.begin();
    std::vector<Course> courses(dataset.description.channels.size(), Course::empty);
    const auto note = [&](Index channel, Course step) {
      const Course before = std::exchange(courses[channel], step);
      found.has_new_course = found.has_new_course || (before == Course::empty && step == Course::gained);
      found.is_edited =
          found.is_edited || (before != step && (before == Course::gained || before == Course::lost));
    };
    const auto lose = [&](const Reading& reading) {
      note(reading.channel, Course::lost);
      found.gone.push_back(reading);
    };
    // Readings of one place are replicates, and are compared and corrected together.
    for (auto first = now.begin(); first != now.end();) {
      const auto place = framed_place(*first);
      const auto last =
          std::find_if(first, now.end(), [&](const Framed& each) { return framed_place(each) != place; });
      for (; old != sent.end() && place_of(*old) < place; ++old) lose(*old);
      const auto old_last =
          std::find_if(old, sent.end(), [&](const Reading& each) { return place_of(each) != place; });
      if (!std::ranges::equal(first, last, old, old_last, is_same_value,
                              [](const Framed& each) { return *each.reading; })) {
        std::vector<Reading>& target = old == old_last ? found.fresh[first->frame] : found.changed.readings;
        for (auto each = first; each != last; ++each) target.push_back(*each->reading);
      }
      note(place.second, old == old_last ? Course::gained : Course::kept);
      first = last;
      old = old_last;
    }
    if (dataset.description.samples[sample].role != Sample::Role::unused)
      std::for_each(old, sent.end(), lose);
  }
  return found;
}

std::vector<InputChange> SentRun::take_changed_inputs(Dataset& dataset, const Comparison& found) const {
  std::vector<InputChange> changed;
  std::map<std::tuple<Index, Index, double>, double> levels;
  for (std::size_t at = 0; at < dataset.frames.size(); ++at) {
    for (const InputChange& change : std::exchange(dataset.frames[at].inputs, {})) {
      levels[{change.sample, change.input, change.time}] = change.value;
      const auto sent = levels_.find({change.sample, change.input, change.time});
      if (sent != levels_.end() && sent->second == change.value) continue;
      (found.fresh[at].empty() ? changed : dataset.frames[at].inputs).push_back(change);
    }
  }
  if (!found.gone.empty()) return changed;
  // A change that the table no longer has is overwritten with the level that now holds there.
  for (const auto& [key, sent] : levels_) {
    const auto [sample, input, time] = key;
    if (levels.contains(key)) continue;
    const auto later = levels.lower_bound(key);
    const bool has_earlier =
        later != levels.begin() && std::prev(later)->first > std::tuple(sample, input, -HUGE_VAL);
    const double level = has_earlier ? std::prev(later)->second : 0;
    if (level != sent) changed.push_back({sample, input, time, level});
  }
  return changed;
}

bool SentRun::give_if_all_new(std::vector<Frame>& frames, std::vector<SharedBody>& events) {
  const bool is_plate = description_->instrument == Instrument::plate_reader;
  const auto is_whole_and_new = [&](const Frame& frame) {
    return frame.readings.size() >= (is_plate ? last_frame_size_ : 1) &&
           std::ranges::all_of(frame.readings, [&](const Reading& each) { return each.time > latest_time_; });
  };
  if (!std::ranges::all_of(frames, is_whole_and_new)) return false;
  for (Frame& frame : frames) give(std::move(frame), events);
  return true;
}

bool SentRun::append(Dataset added, std::vector<SharedBody>& events) {
  return is_trusted_ && align(added) && added.description == description_ &&
         give_if_all_new(added.frames, events);
}

SentRun::Update SentRun::update(Dataset dataset, bool is_patient) {
  Update update;
  const bool is_described_alike = align(dataset);
  const Instrument instrument = dataset.description.instrument;
  if (!description_) give(dataset.description, update.events);
  const bool is_first_table = instrument == Instrument::table && first_frames_.empty();
  if (is_first_table && dataset.description == description_ && give_if_all_new(dataset.frames, update.events))
    return update;

  Comparison found = compare(dataset);
  const std::vector<InputChange> changed_inputs = take_changed_inputs(dataset, found);
  is_complete_ = is_complete_ || found.gone.empty();
  if (instrument == Instrument::mass_spectrometer) {
    // Sites come and go as a report is worked out anew.
    if (is_complete_)
      std::ranges::transform(found.gone, std::back_inserter(found.changed.readings), withdrawn);
    update.needs_restating = !is_described_alike;
  } else if (!found.gone.empty() && is_trusted_ && dataset.frames.size() < first_frames_.size()) {
    // So little is left that it may as well be the beginning of another experiment.
    return update;
  } else if (!found.gone.empty()) {
    update.needs_restating = !is_patient || found.is_edited || found.has_new_course;
    update.holds_loss = is_complete_;
  } else {
    std::size_t cycles_sent_in_part = 0;
    for (std::size_t at = 0; instrument == Instrument::plate_reader && at < dataset.frames.size(); ++at)
      cycles_sent_in_part +=
          !found.fresh[at].empty() && found.fresh[at].size() < dataset.frames[at].readings.size() ? 1 : 0;
    update.needs_restating =
        !is_described_alike || found.is_edited || !changed_inputs.empty() || cycles_sent_in_part > 1;
  }
  if (is_complete_ && (update.needs_restating || !is_trusted_)) return {.needs_restating = true};
  update.needs_restating = false;

  if (!std::exchange(is_trusted_, true) || dataset.description != description_)
    give(Amendment{dataset.description}, update.events);
  if (!found.changed.readings.empty()) give(std::move(found.changed), update.events);
  std::size_t end = dataset.frames.size();
  if (is_patient && instrument == Instrument::plate_reader && end > 0) {
    const std::size_t whole = last_frame_size_ > 0 ? last_frame_size_ : dataset.frames[0].readings.size();
    while (end > 0 && !found.fresh[end - 1].empty() && dataset.frames[end - 1].readings.size() < whole) --end;
  }
  update.holds_cycle = end < dataset.frames.size();
  give_frames(dataset, found, end, update.events);
  if (!changed_inputs.empty()) give(Frame{{}, changed_inputs}, update.events);
  return update;
}

void SentRun::give_frames(Dataset& dataset, Comparison& found, std::size_t count,
                          std::vector<SharedBody>& events) {
  for (std::size_t at = 0; at < count; ++at) {
    Frame& frame = dataset.frames[at];
    std::vector<Reading>& fresh = found.fresh[at];
    if (fresh.empty()) continue;
    const bool was_sent_in_part = fresh.size() < frame.readings.size();
    if (was_sent_in_part && dataset.description.instrument != Instrument::plate_reader) {
      frame.readings = std::move(fresh);
    } else if (was_sent_in_part) {
      // A cycle is prepared as one, so a cycle that was sent in part is taken back and sent whole.
      Correction taken_back;
      const auto by_sample = [](const Reading& reading) {
        return std::pair(reading.sample, place_of(reading));
      };
      for (const Reading& reading : frame.readings) {
        if (!std::ranges::binary_search(fresh, by_sample(reading), {}, by_sample))
          taken_back.readings.push_back(withdrawn(reading));
      }
      give(std::move(taken_back), events);
    }
    give(std::move(frame), events);
  }
}

std::vector<SharedBody> SentRun::restate(Dataset dataset) {
  dataset.description.name = name();
  *this = {};
  std::vector<SharedBody> events = update(std::move(dataset), false).events;
  events.front() = std::make_shared<wire::Body>(
      Amendment{std::get<RunDescription>(std::get<Event>(*events.front())), true});
  return events;
}

}  // namespace kinetrace
