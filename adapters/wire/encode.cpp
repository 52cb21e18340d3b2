#include <kinetrace_bfbs_generated.h>
#include <kinetrace_generated.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <span>

#include "adapters/wire/codec.hpp"
#include "lib/run/response_columns.hpp"

namespace kinetrace::wire {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class To, class From>
To same_code(From value) {
  return static_cast<To>(value);
}

fbs::InputChange packed(const InputChange& c) { return {c.sample, c.input, c.time, c.value}; }
fbs::Edge packed(const Edge& e) { return {e.source, e.target, e.probability, e.weight, e.sd}; }
fbs::EdgeEvent packed(const EdgeEvent& e) {
  return {same_code<fbs::EdgeChange>(e.kind), e.time, packed(e.edge)};
}
fbs::Coupling packed(const Coupling& c) { return {c.a, c.b, c.coupling, c.correlation}; }
fbs::Estimate packed(const Estimate& e) { return {e.series, e.species, e.time, e.mean, e.sd, e.reading}; }
fbs::Forecast packed(const Forecast& f) { return {f.series, f.species, f.time, f.mean, f.low, f.high}; }
fbs::HiddenInfluence packed(const HiddenInfluence& h) {
  return {h.series, h.species, h.from_time, h.to_time, h.score};
}
fbs::Action packed(const Action& a) {
  return {a.option, same_code<fbs::ActionKind>(a.kind), a.subject, a.amount, a.cost};
}
fbs::FlaggedSample packed(const FlaggedSample& f) { return {f.sample, f.missing, f.saturated, f.excluded}; }
fbs::PriorEdge packed(const PriorEdge& e) { return {e.source, e.target, e.confidence, e.sign}; }
fbs::KnownTarget packed(const KnownTarget& t) { return {t.input, t.species}; }
fbs::Bounded packed(const Bounded& b) { return {b.value, b.low, b.high}; }
fbs::DosePoint packed(const DosePoint& p) { return {p.dose, packed(p.effect)}; }
fbs::Response packed(const ResponseRow& r) {
  return {r.species,
          r.treatment,
          r.cluster,
          same_code<fbs::Course>(r.course),
          r.q,
          packed(r.effect),
          r.onset,
          packed(r.peak_time),
          packed(r.ec50),
          r.hill_slope,
          r.lasting,
          packed(r.removed),
          r.dose};
}
fbs::KinaseActivity packed(const KinaseActivity& k) {
  return {k.species, k.series, k.time, k.activity, k.sd, k.substrates};
}

class Encoder {
 public:
  template <class T>
  std::string message(const Header& header, const T& value, std::string_view topic = "results") {
    topic_ = topic;
    const Member member = body(value);
    const auto source = text(header.source);
    const auto run = text(header.run);
    fbs::FinishEnvelopeBuffer(out_, fbs::CreateEnvelope(out_, source, run, header.sequence, header.instance,
                                                        member.kind, member.table));
    std::string bytes;
    bytes.reserve(out_.GetSize() + sizeof(std::uint32_t));
    bytes.assign(reinterpret_cast<const char*>(out_.GetBufferPointer()), out_.GetSize());
    seal(bytes);
    return bytes;
  }

 private:
  template <class T>
  using Offset = flatbuffers::Offset<T>;
  template <class T>
  using List = Offset<flatbuffers::Vector<T>>;

  struct Member {
    Member() = default;
    template <class T>
    Member(Offset<T> offset) : kind(fbs::BodyTraits<T>::enum_value), table(offset.Union()) {}
    fbs::Body kind = fbs::Body::NONE;
    Offset<void> table;
  };

  Offset<flatbuffers::String> text(const std::string& value) {
    return value.empty() ? Offset<flatbuffers::String>() : out_.CreateString(value);
  }

  template <class Range, class Make>
  auto tables(const Range& values, Make make) {
    std::vector<decltype(make(*values.begin()))> offsets;
    offsets.reserve(values.size());
    for (const auto& value : values) offsets.push_back(make(value));
    return offsets.empty() ? decltype(out_.CreateVector(offsets))() : out_.CreateVector(offsets);
  }

  List<Offset<flatbuffers::String>> texts(const std::vector<std::string>& values) {
    return tables(values, [&](const std::string& value) { return out_.CreateString(value); });
  }

  template <class Range>
  auto structs(const Range& values, bool wanted = true) {
    using Packed = decltype(packed(*values.begin()));
    if (values.empty() || !wanted) return List<const Packed*>();
    Packed* first = nullptr;
    const auto list = out_.CreateUninitializedVectorOfStructs(values.size(), &first);
    for (const auto& value : values) *first++ = packed(value);
    return list;
  }

  List<Offset<fbs::Count>> counts(const Counters& counters) {
    return tables(counters, [&](const auto& c) { return fbs::CreateCount(out_, text(c.first), c.second); });
  }

  List<std::uint8_t> blob(const std::string& bytes) {
    return out_.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }

  List<Offset<fbs::Checksum>> checksums(const std::map<std::string, std::string>& sums) {
    return tables(sums,
                  [&](const auto& c) { return fbs::CreateChecksum(out_, text(c.first), text(c.second)); });
  }

  List<Offset<fbs::RunEntry>> run_entries(const std::vector<RunEntry>& runs) {
    return tables(runs, [&](const RunEntry& r) {
      return fbs::CreateRunEntry(out_, text(r.run), text(r.name), same_code<fbs::Phase>(r.phase), r.age_s,
                                 text(r.results_folder), checksums(r.files));
    });
  }

  /// One entry stands for all if they are the same to the bit.
  template <class Stored, class Field>
  List<Stored> column(const std::vector<Reading>& readings, Field Reading::* field, bool may_shrink = true) {
    const auto like_first = [&](const Reading& reading) {
      using Bits = std::array<std::byte, sizeof(Field)>;
      return std::bit_cast<Bits>(reading.*field) == std::bit_cast<Bits>(readings.front().*field);
    };
    const std::size_t count = may_shrink && std::ranges::all_of(readings, like_first) ? 1 : readings.size();
    Stored* first = nullptr;
    const auto list = out_.CreateUninitializedVector(count, &first);
    for (std::size_t i = 0; i < count; ++i) first[i] = same_code<Stored>(readings[i].*field);
    return list;
  }

  Offset<fbs::Readings> columns(const std::vector<Reading>& readings) {
    if (readings.empty()) return {};
    Index next = 0;
    const bool counting =
        std::ranges::all_of(readings, [&](const Reading& r) { return r.channel == next++; });
    return fbs::CreateReadings(out_, column<double>(readings, &Reading::value, false),
                               column<double>(readings, &Reading::time),
                               column<Index>(readings, &Reading::sample),
                               counting ? List<Index>() : column<Index>(readings, &Reading::channel),
                               column<fbs::Flag>(readings, &Reading::flag));
  }

  Offset<fbs::RunDescription> description(const RunDescription& d) {
    const auto samples = tables(d.samples, [&](const Sample& s) {
      return fbs::CreateSample(out_, text(s.name), text(s.plate), text(s.series), text(s.culture),
                               text(s.group), text(s.condition), text(s.species),
                               same_code<fbs::Role>(s.role), s.time.value_or(no_value), text(s.batch));
    });
    const auto units = tables(d.dose_units, [&](const InputUnit& u) {
      return fbs::CreateInputUnit(out_, text(u.input), text(u.unit), u.dose_per_level);
    });
    return fbs::CreateRunDescription(out_, text(d.name), same_code<fbs::Instrument>(d.instrument),
                                     text(d.time_unit), texts(d.channels), texts(d.inputs), samples,
                                     structs(d.planned_inputs), text(d.settings), units);
  }

  bool wants(std::string_view part) const { return topic_ == "results" || topic_ == part; }

  List<Offset<fbs::Suggestion>> suggestions(const GroupResults& group) {
    if (!wants("suggestions")) return {};
    std::size_t rank = 0;
    return tables(group.results.suggestions, [&](const Suggestion& s) {
      const SuggestionText& words = group.suggestion_texts.at(rank++);
      std::vector<double> times;
      for (const Action& action : std::span(s.actions).first(s.action_count)) times.push_back(action.time);
      return fbs::CreateSuggestion(out_, text(words.action), text(words.target), s.gain, text(words.reason),
                                   structs(std::span(s.actions).first(s.action_count)), s.target, s.source,
                                   s.rival, s.coherence, s.expected_coherence, text(words.treatment),
                                   s.to_obtain, s.read_at, s.if_present, s.if_absent,
                                   out_.CreateVector(times));
    });
  }

  Offset<fbs::Validation> validation(const Validation& v) {
    if (v.conditions.empty() || !wants("forecast")) return {};
    const auto score = [&](const Validation::Score& s) {
      return fbs::CreateScore(out_, text(s.name), s.error, s.look_up_error, s.covered);
    };
    return fbs::CreateValidation(out_, score(v.overall), tables(v.conditions, score),
                                 tables(v.species, score));
  }

  template <class Row, class EdgeOf>
  List<fbs::Support> supports(const std::vector<Row>& rows, EdgeOf edge_of, bool wanted) {
    const auto is_timing = [](const Edge& edge) { return edge.support == Support::timing; };
    if (!wanted || std::ranges::all_of(rows, is_timing, edge_of)) return {};
    fbs::Support* first = nullptr;
    const auto list = out_.CreateUninitializedVector(rows.size(), &first);
    for (const Row& row : rows) *first++ = same_code<fbs::Support>(std::invoke(edge_of, row).support);
    return list;
  }

  Offset<fbs::Responses> responses(const Responses& r, const Names& names) {
    if (r.rows.empty() || !wants("responses")) return {};
    const std::vector<TreatmentText> words = describe_treatments(r, names);
    const auto treatments = tables(r.treatments, [&](const TestedTreatment& t) {
      const TreatmentText& own = words[&t - r.treatments.data()];
      return fbs::CreateTreatment(out_, text(own.input), text(own.given), text(own.control),
                                  out_.CreateVector(t.inputs), out_.CreateVector(t.given),
                                  same_code<fbs::Control>(t.control), t.start);
    });
    const auto plots = tables(r.plots, [&](const ResponsePlot& p) {
      return fbs::CreateResponsePlot(out_, structs(p.curve), structs(p.doses), structs(p.hill_curve));
    });
    const auto clusters = tables(r.clusters, [&](const ResponseCluster& c) {
      return fbs::CreateResponseCluster(out_, c.size, text(c.label), out_.CreateVector(c.shape));
    });
    return fbs::CreateResponses(out_, r.in_log2, out_.CreateVector(r.times), treatments, r.tested,
                                structs(r.rows), plots, clusters, text(r.versus));
  }

  Offset<fbs::GroupResults> group_results(const GroupResults& group) {
    const Results& r = group.results;
    const auto sets = tables(r.indistinguishable, [&](const std::vector<Index>& species) {
      return fbs::CreateSpeciesSet(out_, out_.CreateVector(species));
    });
    const auto figures =
        tables(r.figures, [&](const auto& f) { return fbs::CreateFigure(out_, text(f.first), f.second); });
    return fbs::CreateGroupResults(
        out_, text(group.group), texts(group.names.species), texts(group.names.inputs),
        texts(group.names.series), r.observations, r.time, structs(r.edges, wants("network")),
        structs(group.edge_events, wants("edge_event")), structs(r.couplings, wants("couplings")),
        suggestions(group), structs(r.states, wants("state")), structs(r.forecasts, wants("forecast")),
        structs(r.hidden_influences, wants("network")), structs(r.outliers, wants("state")), sets,
        texts(r.caveats), figures, counts(r.counters), supports(r.edges, std::identity(), wants("network")),
        supports(group.edge_events, &EdgeEvent::edge, wants("edge_event")),
        responses(r.responses, group.names), responses(r.differences, group.names),
        structs(r.kinases, wants("responses")), validation(r.validation), text(group.names.time_unit));
  }

  Offset<fbs::Exclusion> exclusion(const Exclusion& e) {
    return fbs::CreateExclusion(out_, out_.CreateVector(e.samples), out_.CreateVector(e.channels),
                                e.from_time, e.to_time, text(e.reason));
  }

  Offset<fbs::Setup> setup(const RunSetup& s) {
    if (!wants("results")) return {};
    const auto exclusions = tables(s.exclusions, [&](const Exclusion& e) { return exclusion(e); });
    const auto derived = tables(s.derived, [&](const DerivedSpecies& d) {
      return fbs::CreateDerivedSpecies(out_, text(d.species), d.channel, d.divisor);
    });
    return fbs::CreateSetup(out_, out_.CreateVector(s.series), structs(s.additions), exclusions, derived,
                            structs(s.targets), text(s.scale), structs(s.prior), columns(s.readings));
  }

  template <class... Kinds>
  Member body(const std::variant<Kinds...>& value) {
    return std::visit([this](const auto& kind) { return this->body(kind); }, value);
  }

  static Member body(const Unknown&) { return {}; }
  Member body(const RunDescription& d) { return description(d); }
  Member body(const Amendment& a) { return fbs::CreateAmendment(out_, description(a.description), a.afresh); }
  Member body(const Frame& f) {
    return fbs::CreateFrame(out_, columns(f.readings), structs(f.inputs), f.follows_lost_hour);
  }
  Member body(const Perturbation& p) {
    return fbs::CreatePerturbation(out_, text(p.input), p.value, p.time, out_.CreateVector(p.samples));
  }
  Member body(const Correction& c) { return fbs::CreateCorrection(out_, columns(c.readings)); }
  Member body(const Exclusion& e) { return exclusion(e); }
  Member body(const EndOfRun&) { return fbs::CreateEndOfRun(out_); }
  Member body(const Provenance& p) {
    const auto sums = checksums(p.checksums);
    return fbs::CreateProvenance(out_, text(p.format), sums, counts(p.counters), texts(p.notes));
  }
  Member body(const LayoutFile& f) { return fbs::CreateLayoutFile(out_, text(f.name), blob(f.bytes)); }
  Member body(const Loss& l) { return fbs::CreateLoss(out_, l.events, texts(l.notes)); }
  Member body(const RunListRequest& r) { return fbs::CreateRunListRequest(out_, text(r.prefix)); }
  Member body(const RunList& l) { return fbs::CreateRunList(out_, run_entries(l.runs)); }
  Member body(const Heartbeat& h) { return fbs::CreateHeartbeat(out_, h.token, h.joins, h.defers_end); }
  Member body(const Acknowledgement& a) {
    return fbs::CreateAcknowledgement(out_, a.token, a.gap, a.described, a.ended, a.rejected,
                                      text(a.last_rejection), a.end_is_waiting);
  }
  Member body(const Refusal& r) {
    return fbs::CreateRefusal(out_, same_code<fbs::Cause>(r.cause), text(r.reason));
  }
  Member body(const SnapshotRequest&) { return fbs::CreateSnapshotRequest(out_); }
  Member body(const HistoryRequest& h) { return fbs::CreateHistoryRequest(out_, h.cursor); }
  Member body(const Bundle& b) {
    const auto messages =
        tables(b.messages, [&](const std::string& bytes) { return fbs::CreateEnclosure(out_, blob(bytes)); });
    return fbs::CreateBundle(out_, messages, b.cursor, b.next_cursor);
  }
  Member body(const PredictionRequest& r) {
    return fbs::CreatePredictionRequest(out_, r.token, text(r.run), text(r.file_name), blob(r.conditions));
  }
  Member body(const Predictions& p) { return fbs::CreatePredictions(out_, p.token, body(p.results).table.o); }
  Member body(const RunResults& r) {
    const auto groups = tables(r.groups, [&](const GroupResults& group) { return group_results(group); });
    return fbs::CreateResults(out_, same_code<fbs::Tempo>(r.tempo), r.frames, r.provisional, r.final, groups,
                              structs(r.flagged_samples), texts(r.notes), counts(r.counters), setup(r.setup));
  }
  Member body(const Status& s) {
    const auto sources = tables(s.sources, [&](const SourceStatus& source) {
      return fbs::CreateSourceStatus(out_, text(source.name), source.sequence, source.silent_s, source.stale);
    });
    return fbs::CreateStatus(out_, same_code<fbs::Phase>(s.phase), s.frames, s.frame_age_s, text(s.problem),
                             text(s.recording), text(s.results_folder), sources, counts(s.counters),
                             s.results_sequence, s.description_sequence, run_entries(s.other_runs));
  }
  Member body(const Build& b) {
    return fbs::CreateBuild(out_, text(b.version), text(b.kernels), b.program_crc);
  }
  Member body(const Step& s) { return fbs::CreateStep(out_, s.frames, s.digest); }
  Member body(const Rebuild& r) { return fbs::CreateRebuild(out_, r.events); }
  Member body(const Rejection& r) { return fbs::CreateRejection(out_, text(r.reason), r.conflicts); }

  flatbuffers::FlatBufferBuilder out_;
  std::string_view topic_;
};

}  // namespace

std::string encode(const Header& header, const Body& body) { return Encoder().message(header, body); }

std::string encode_event(const Header& header, const Event& event) {
  return Encoder().message(header, event);
}

std::string encode_results(const Header& header, const RunResults& results, std::string_view topic) {
  return Encoder().message(header, results, topic);
}

std::uint32_t crc32(std::string_view bytes, std::uint32_t so_far) {
  return bytes.empty() ? so_far : crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void seal(std::string& envelope) {
  const std::uint32_t crc = crc32(envelope);
  envelope.append(reinterpret_cast<const char*>(&crc), sizeof crc);
}

std::string_view binary_schema() {
  return {reinterpret_cast<const char*>(fbs::EnvelopeBinarySchema::data()),
          fbs::EnvelopeBinarySchema::size()};
}

}  // namespace kinetrace::wire
