#include <kinetrace_generated.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "adapters/common/error.hpp"
#include "adapters/wire/codec.hpp"

namespace kinetrace::wire {
namespace {

/// Many offsets may point at one string or table, so a small message can describe a huge value.
constexpr std::size_t decoded_limit_bytes = std::size_t{512} << 20U;
constexpr flatbuffers::uoffset_t table_limit = 8'000'000;

template <class To, class From>
To known_code(From value, const char* field) {
  if (value > From::MAX) throw InputError("{} has the unknown value {}.", field, static_cast<int>(value));
  return static_cast<To>(value);
}

/// The verifier does not check that elements are aligned, so they are copied out.
template <class T, class Vector>
T element(const Vector& vector, std::size_t index) {
  T value;
  std::memcpy(static_cast<void*>(&value), vector.Data() + index * sizeof(T), sizeof(T));
  return value;
}

template <class Vector>
std::size_t length(const Vector* vector) {
  return vector == nullptr ? 0 : vector->size();
}

template <class Row, class EdgeOf>
void set_supports(const flatbuffers::Vector<fbs::Support>* supports, const char* field,
                  std::vector<Row>& rows, EdgeOf edge_of) {
  if (length(supports) == 0) return;
  if (length(supports) != rows.size()) {
    throw InputError("Results.{} has {} entries for {} edges. Give none, or one each.", field,
                     length(supports), rows.size());
  }
  for (std::size_t i = 0; i < rows.size(); ++i)
    std::invoke(edge_of, rows[i]).support = known_code<Support>(element<fbs::Support>(*supports, i), field);
}

InputChange unpacked(const fbs::InputChange& c) { return {c.sample(), c.input(), c.time(), c.value()}; }
Edge unpacked(const fbs::Edge& e) { return {e.source(), e.target(), e.probability(), e.weight(), e.sd()}; }
EdgeEvent unpacked(const fbs::EdgeEvent& e) {
  return {known_code<EdgeEvent::Kind>(e.kind(), "EdgeEvent.kind"), e.time(), unpacked(e.edge())};
}
Coupling unpacked(const fbs::Coupling& c) { return {c.a(), c.b(), c.coupling(), c.correlation()}; }
Estimate unpacked(const fbs::Estimate& e) {
  return {e.series(), e.species(), e.time(), e.mean(), e.sd(), e.reading()};
}
Forecast unpacked(const fbs::Forecast& f) {
  return {f.series(), f.species(), f.time(), f.mean(), f.low(), f.high()};
}
HiddenInfluence unpacked(const fbs::HiddenInfluence& h) {
  return {h.series(), h.species(), h.from_time(), h.to_time(), h.score()};
}
Action unpacked(const fbs::Action& a) {
  return {a.option(), known_code<Action::Kind>(a.kind(), "Action.kind"), a.subject(), a.amount(), a.cost()};
}
FlaggedSample unpacked(const fbs::FlaggedSample& f) {
  return {f.sample(), f.missing(), f.saturated(), f.excluded()};
}
PriorEdge unpacked(const fbs::PriorEdge& e) { return {e.source(), e.target(), e.confidence(), e.sign()}; }
KnownTarget unpacked(const fbs::KnownTarget& t) { return {t.input(), t.species()}; }
Index unpacked(Index index) { return index; }
double unpacked(double number) { return number; }
Bounded unpacked(const fbs::Bounded& b) { return {b.value(), b.low(), b.high()}; }
DosePoint unpacked(const fbs::DosePoint& p) { return {p.dose(), unpacked(p.effect())}; }
ResponseRow unpacked(const fbs::Response& r) {
  return {r.species(),
          r.treatment(),
          r.q(),
          r.dose(),
          unpacked(r.effect()),
          r.onset(),
          unpacked(r.peak_time()),
          r.lasting(),
          known_code<Persistence>(r.course(), "Response.course"),
          r.cluster(),
          unpacked(r.ec50()),
          r.hill_slope(),
          unpacked(r.removed())};
}
KinaseActivity unpacked(const fbs::KinaseActivity& k) {
  return {k.series(), k.species(), k.time(), k.activity(), k.sd(), k.substrates()};
}

void check_indices(const GroupResults& group) {
  const std::size_t species = group.names.species.size();
  const std::size_t sources = species + group.names.inputs.size();
  const auto check = [](const auto& values, const char* field, const auto& is_named) {
    if (!std::ranges::all_of(values, is_named))
      throw InputError("Results.{} has an index without a name.", field);
  };
  const auto edge = [&](const Edge& e) { return e.source < sources && e.target < species; };
  const auto curve = [&](const auto& e) {
    return e.series < group.names.series.size() && e.species < species;
  };
  const Results& r = group.results;
  check(r.edges, "edges", edge);
  check(group.edge_events, "edge_events", [&](const EdgeEvent& e) { return edge(e.edge); });
  check(r.couplings, "couplings", [&](const Coupling& c) { return c.a < species && c.b < species; });
  check(r.states, "states", curve);
  check(r.forecasts, "forecasts", curve);
  check(r.hidden_influences, "hidden_influences", curve);
  check(r.outliers, "outliers", curve);
  check(r.kinases, "kinases", curve);
  for (const Responses* found : {&r.responses, &r.differences}) {
    check(found->rows, "responses", [&](const ResponseRow& row) {
      return row.species < species && row.treatment < found->treatments.size() &&
             (row.cluster == no_index || row.cluster < found->clusters.size());
    });
    check(found->treatments, "responses", [&](const TestedTreatment& t) {
      const std::size_t inputs = group.names.inputs.size();
      return t.given.size() <= inputs &&
             std::ranges::all_of(t.inputs, [&](Index input) { return input < inputs; });
    });
    if (found->plots.size() > found->rows.size())
      throw InputError("Results.responses has more plots than rows.");
  }
  for (const auto& set : r.indistinguishable)
    check(set, "indistinguishable", [&](Index i) { return i < sources; });
}

class Decoder {
 public:
  Message message(const fbs::Envelope& e) {
    return {{text(e.source()), text(e.run()), e.sequence(), e.instance()}, body(e)};
  }

 private:
  template <class T>
  using Tables = flatbuffers::Vector<flatbuffers::Offset<T>>;

  void claim(std::size_t bytes) {
    if ((claimed_bytes_ += bytes) > decoded_limit_bytes)
      throw InputError("The message unpacks to more than the limit of {} MiB.", decoded_limit_bytes >> 20U);
  }

  template <class Bytes>
  std::string text(const Bytes* value) {
    claim(length(value));
    return value == nullptr ? "" : std::string(reinterpret_cast<const char*>(value->Data()), value->size());
  }

  template <class Make>
  auto list(std::size_t count, Make make) {
    std::vector<decltype(make(0))> values;
    claim(count * sizeof(values[0]));
    values.reserve(count);
    for (std::size_t i = 0; i < count; ++i) values.push_back(make(i));
    return values;
  }

  template <class T, class Make>
  auto tables(const Tables<T>* vector, Make make) {
    return list(length(vector), [&](std::size_t i) { return make(*vector->Get(i)); });
  }

  template <class T>
  auto structs(const flatbuffers::Vector<T>* vector) {
    using Stored = std::remove_cv_t<std::remove_pointer_t<T>>;
    return list(length(vector), [&](std::size_t i) { return unpacked(element<Stored>(*vector, i)); });
  }

  std::vector<std::string> texts(const Tables<flatbuffers::String>* vector) {
    return tables(vector, [&](const flatbuffers::String& value) { return text(&value); });
  }

  template <class T>
  auto named(const Tables<T>* vector) {
    const auto pairs =
        tables(vector, [&](const T& entry) { return std::pair(text(entry.name()), entry.value()); });
    return std::map(pairs.begin(), pairs.end());
  }

  std::vector<Reading> readings(const fbs::Readings* r) {
    if (r == nullptr) return {};
    const std::size_t count = length(r->value());
    const auto column = [count]<class T>(const flatbuffers::Vector<T>* entries, const char* name) {
      const std::size_t size = length(entries);
      if (size > 1 && size != count)
        throw InputError("Readings.{} has {} entries for {} values. Give one, or one each.", name, size,
                         count);
      return [entries, size](std::size_t i, T absent) {
        return size == 0 ? absent : element<T>(*entries, size == 1 ? 0 : i);
      };
    };
    const auto sample = column(r->sample(), "sample");
    const auto channel = column(r->channel(), "channel");
    const auto time = column(r->time(), "time");
    const auto flag = column(r->flag(), "flag");
    return list(count, [&](std::size_t i) {
      return Reading{sample(i, 0), channel(i, i), time(i, no_value), element<double>(*r->value(), i),
                     known_code<Flag>(flag(i, fbs::Flag::ok), "Readings.flag")};
    });
  }

  Sample sample(const fbs::Sample& s) {
    return {text(s.name()),
            text(s.plate()),
            text(s.series()),
            text(s.culture()),
            text(s.group()),
            text(s.condition()),
            text(s.species()),
            known_code<Sample::Role>(s.role(), "Sample.role"),
            std::isnan(s.time()) ? std::nullopt : std::optional(s.time()),
            text(s.batch())};
  }

  RunDescription description(const fbs::RunDescription* d) {
    if (d == nullptr) throw InputError("Amendment.description is absent.");
    return {text(d->name()),
            known_code<RunDescription::Instrument>(d->instrument(), "RunDescription.instrument"),
            text(d->time_unit()),
            texts(d->channels()),
            texts(d->inputs()),
            tables(d->samples(), [&](const fbs::Sample& s) { return sample(s); }),
            structs(d->planned_inputs()),
            text(d->settings()),
            tables(d->dose_units(), [&](const fbs::InputUnit& u) {
              return InputUnit{text(u.input()), text(u.unit()), u.dose_per_level()};
            })};
  }

  Suggestion suggestion(const fbs::Suggestion& s) {
    const std::vector<Action> actions = structs(s.actions());
    if (actions.size() > Suggestion::action_capacity) throw InputError("Suggestion.actions is too long.");
    Suggestion value{{},
                     static_cast<Index>(actions.size()),
                     s.gain(),
                     s.driven(),
                     s.source(),
                     s.rival(),
                     s.coherence(),
                     s.expected_coherence(),
                     s.read_at(),
                     s.if_present(),
                     s.if_absent(),
                     s.to_obtain()};
    std::ranges::copy(actions, value.actions.begin());
    for (std::size_t i = 0; i < std::min(actions.size(), length(s.action_times())); ++i)
      value.actions[i].time = element<double>(*s.action_times(), i);
    return value;
  }

  Responses responses(const fbs::Responses* r) {
    if (r == nullptr) return {};
    const auto treatment = [&](const fbs::Treatment& t) {
      return TestedTreatment{structs(t.inputs()), structs(t.given_doses()),
                             known_code<Control>(t.control_kind(), "Treatment.control_kind"), t.start()};
    };
    const auto plot = [&](const fbs::ResponsePlot& p) {
      return ResponsePlot{structs(p.curve()), structs(p.doses()), structs(p.hill_curve())};
    };
    const auto cluster = [&](const fbs::ResponseCluster& c) {
      return ResponseCluster{c.size(), text(c.label()), structs(c.shape())};
    };
    return {
        r->in_log2(),       structs(r->times()),      tables(r->treatments(), treatment), r->tested(),
        structs(r->rows()), tables(r->plots(), plot), tables(r->clusters(), cluster),     text(r->versus())};
  }

  Validation validation(const fbs::Validation* v) {
    if (v == nullptr || v->overall() == nullptr) return {};
    const auto score = [&](const fbs::Score& s) {
      return Validation::Score{text(s.name()), s.error(), s.look_up_error(), s.covered()};
    };
    return {score(*v->overall()), tables(v->conditions(), score), {}, tables(v->species(), score)};
  }

  GroupResults group_results(const fbs::GroupResults& g, Tempo tempo) {
    GroupResults group{
        .group = text(g.group()),
        .names = {texts(g.species()), texts(g.inputs()), texts(g.series()), text(g.time_unit())},
        .results = {.tempo = tempo,
                    .observations = g.observations(),
                    .time = g.time(),
                    .edges = structs(g.edges()),
                    .couplings = structs(g.couplings()),
                    .suggestions = tables(g.suggestions(), [&](const auto& s) { return suggestion(s); }),
                    .states = structs(g.states()),
                    .forecasts = structs(g.forecasts()),
                    .hidden_influences = structs(g.hidden_influences()),
                    .outliers = structs(g.outliers()),
                    .indistinguishable = tables(g.indistinguishable(),
                                                [&](const auto& set) { return structs(set.species()); }),
                    .caveats = texts(g.caveats()),
                    .figures = named(g.figures()),
                    .counters = named(g.counters()),
                    .responses = responses(g.responses()),
                    .differences = responses(g.differences()),
                    .kinases = structs(g.kinases()),
                    .validation = validation(g.validation())},
        .suggestion_texts = tables(g.suggestions(),
                                   [&](const auto& s) {
                                     return SuggestionText{text(s.action()), text(s.target()),
                                                           text(s.reason()), text(s.treatment())};
                                   }),
        .edge_events = structs(g.edge_events())};
    set_supports(g.edge_supports(), "edge_supports", group.results.edges, std::identity());
    set_supports(g.edge_event_supports(), "edge_event_supports", group.edge_events, &EdgeEvent::edge);
    check_indices(group);
    return group;
  }

  Exclusion exclusion(const fbs::Exclusion& x) {
    return {structs(x.samples()), structs(x.channels()), x.from_time(), x.to_time(), text(x.reason())};
  }

  RunSetup setup(const fbs::Setup* s) {
    if (s == nullptr) return {};
    const auto derived = [&](const fbs::DerivedSpecies& d) {
      return DerivedSpecies{text(d.species()), d.channel(), d.divisor()};
    };
    return {structs(s->series()),
            structs(s->additions()),
            tables(s->exclusions(), [&](const auto& x) { return exclusion(x); }),
            tables(s->derived(), derived),
            structs(s->targets()),
            text(s->scale()),
            structs(s->prior()),
            readings(s->readings())};
  }

  RunResults results(const fbs::Results& r) {
    const auto tempo = known_code<Tempo>(r.tempo(), "Results.tempo");
    return {.tempo = tempo,
            .frames = r.frames(),
            .provisional = r.provisional(),
            .final = r.is_final(),
            .groups = tables(r.groups(), [&](const auto& g) { return group_results(g, tempo); }),
            .flagged_samples = structs(r.flagged_samples()),
            .notes = texts(r.notes()),
            .counters = named(r.counters()),
            .setup = setup(r.setup())};
  }

  std::map<std::string, std::string> checksums(const Tables<fbs::Checksum>* vector) {
    const auto sums =
        tables(vector, [&](const auto& c) { return std::pair(text(c.file()), text(c.sha256())); });
    return {sums.begin(), sums.end()};
  }

  std::vector<RunEntry> run_entries(const Tables<fbs::RunEntry>* vector) {
    return tables(vector, [&](const fbs::RunEntry& r) {
      return RunEntry{text(r.run()), text(r.name()),           known_code<Phase>(r.phase(), "RunEntry.phase"),
                      r.age_s(),     text(r.results_folder()), checksums(r.files())};
    });
  }

  Status status(const fbs::Status& s) {
    const auto source = [&](const fbs::SourceStatus& one) {
      return SourceStatus{text(one.name()), one.sequence(), one.silent_s(), one.stale()};
    };
    return {known_code<Phase>(s.phase(), "Status.phase"),
            s.frames(),
            s.frame_age_s(),
            text(s.problem()),
            text(s.recording()),
            text(s.results_folder()),
            tables(s.sources(), source),
            named(s.counters()),
            s.results_sequence(),
            s.description_sequence(),
            run_entries(s.other_runs())};
  }

  Provenance provenance(const fbs::Provenance& p) {
    return {.format = text(p.format()),
            .checksums = checksums(p.checksums()),
            .counters = named(p.counters()),
            .notes = texts(p.notes())};
  }

  Body body(const fbs::Envelope& e) {
    if (const auto* f = e.body_as_Frame())
      return Event(Frame{readings(f->readings()), structs(f->inputs()), f->follows_lost_hour()});
    if (const auto* s = e.body_as_Step()) return Step{s->frames(), s->digest()};
    if (const auto* d = e.body_as_RunDescription()) return Event(description(d));
    if (const auto* a = e.body_as_Amendment())
      return Event(Amendment{description(a->description()), a->afresh()});
    if (const auto* p = e.body_as_Perturbation())
      return Event(Perturbation{text(p->input()), p->value(), p->time(), structs(p->samples())});
    if (const auto* c = e.body_as_Correction()) return Event(Correction{readings(c->readings())});
    if (const auto* x = e.body_as_Exclusion()) return Event(exclusion(*x));
    if (e.body_as_EndOfRun() != nullptr) return Event(EndOfRun{});
    if (const auto* p = e.body_as_Provenance()) return provenance(*p);
    if (const auto* h = e.body_as_Heartbeat()) return Heartbeat{h->token(), h->joins(), h->defers_end()};
    if (const auto* a = e.body_as_Acknowledgement())
      return Acknowledgement{a->token(),         a->gap(),      a->described(),
                             a->ended(),         a->rejected(), text(a->last_rejection()),
                             a->end_is_waiting()};
    if (const auto* r = e.body_as_Refusal())
      return Refusal{known_code<Refusal::Cause>(r->cause(), "Refusal.cause"), text(r->reason())};
    if (e.body_as_SnapshotRequest() != nullptr) return SnapshotRequest{};
    if (const auto* h = e.body_as_HistoryRequest()) return HistoryRequest{h->cursor()};
    if (const auto* b = e.body_as_Bundle()) {
      return Bundle{tables(b->messages(), [&](const auto& enclosure) { return text(enclosure.bytes()); }),
                    b->cursor(), b->next_cursor()};
    }
    if (const auto* r = e.body_as_Results()) return results(*r);
    if (const auto* s = e.body_as_Status()) return status(*s);
    if (const auto* b = e.body_as_Build())
      return Build{text(b->version()), text(b->kernels()), b->program_crc()};
    if (const auto* r = e.body_as_Rebuild()) return Rebuild{r->events()};
    if (const auto* r = e.body_as_Rejection()) return Rejection{text(r->reason()), r->conflicts()};
    if (const auto* f = e.body_as_LayoutFile()) return LayoutFile{text(f->name()), text(f->bytes())};
    if (const auto* l = e.body_as_Loss()) return Loss{l->events(), texts(l->notes())};
    if (const auto* r = e.body_as_RunListRequest()) return RunListRequest{text(r->prefix())};
    if (const auto* l = e.body_as_RunList()) return RunList{run_entries(l->runs())};
    if (const auto* r = e.body_as_PredictionRequest())
      return PredictionRequest{r->token(), text(r->run()), text(r->file_name()), text(r->conditions())};
    if (const auto* p = e.body_as_Predictions())
      return Predictions{p->token(), p->results() == nullptr ? RunResults() : results(*p->results())};
    return Unknown{};
  }

  std::size_t claimed_bytes_ = 0;
};

}  // namespace

Message decode(std::string_view bytes) {
  std::uint32_t crc = 0;
  if (bytes.size() <= sizeof crc || bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    throw InputError("{} bytes cannot be a Kinetrace message.", bytes.size());
  std::memcpy(&crc, bytes.data() + bytes.size() - sizeof crc, sizeof crc);
  bytes.remove_suffix(sizeof crc);
  if (crc != crc32(bytes)) throw InputError("The message does not end with its CRC-32.");

  const std::vector<std::uint8_t> aligned(bytes.begin(), bytes.end());
  constexpr flatbuffers::uoffset_t depth_limit = 16;
  flatbuffers::Verifier verifier(aligned.data(), aligned.size(), depth_limit, table_limit);
  if (!fbs::VerifyEnvelopeBuffer(verifier))
    throw InputError("The message is not a FlatBuffers Envelope (KTR1).");
  return Decoder().message(*fbs::GetEnvelope(aligned.data()));
}

}  // namespace kinetrace::wire
