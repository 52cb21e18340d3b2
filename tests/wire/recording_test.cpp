#include "adapters/recording/recording.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "adapters/common/files.hpp"
#include "adapters/recording/writer.hpp"
#include "adapters/server/audit.hpp"
#include "adapters/server/live_run.hpp"
#include "adapters/server/rebuild.hpp"
#include "adapters/session/run.hpp"
#include "adapters/wire/codec.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/wire/examples.hpp"

namespace kinetrace::testing {
namespace {

using Messages = std::vector<std::string>;
constexpr auto golden_recording = "tests/wire/golden/recording.mcap";

std::shared_ptr<RecordingFile> to_write(const std::filesystem::path& path) {
  return std::make_shared<RecordingFile>(path, RecordingFile::Access::write);
}

/// The examples that a recording can hold, in several commits.
Messages record_examples(const std::filesystem::path& path, bool close) {
  RecordingWriter writer(to_write(path));
  Messages written;
  for (const wire::Message& message : example_messages()) {
    const bool is_event = message.as<Event>() != nullptr || message.as<Provenance>() != nullptr;
    if ((!is_event && message.header.sequence < 19) || message.header.sequence > 22) continue;
    written.push_back(wire::encode(message.header, message.body));
    writer.append(is_event ? mcap::Channel::events : mcap::Channel::engine, written.back(),
                  1'700'000'000'000'000'000 + 1'000'000'000 * written.size());
    if (written.size() % 3 == 0) writer.commit();
  }
  close ? writer.close() : writer.commit();
  return written;
}

struct Outcome {
  Messages messages;
  std::string error;
  std::uint64_t torn_bytes = 0;
};

Outcome read_back(const RecordingFile& file, std::uint64_t size = -1) {
  Outcome outcome;
  try {
    RecordingReader reader(file, 0, size);
    while (const mcap::Chunk* chunk = reader.next()) {
      for (const mcap::Entry& entry : chunk->entries) outcome.messages.emplace_back(entry.bytes);
    }
    outcome.torn_bytes = reader.torn_bytes();
  } catch (const InputError& error) {
    outcome.error = error.what();
  }
  return outcome;
}

bool is_prefix(const Messages& part, const Messages& whole) {
  return part.size() <= whole.size() && std::equal(part.begin(), part.end(), whole.begin());
}

/// A real run of `frames` frames, each its own commit.
void record_small_run(const std::filesystem::path& path, int frames) {
  server::LiveRun run(to_write(path), [] {});
  for (int number = 0; number <= frames; ++number) {
    const wire::Message message{{"test", "small", static_cast<std::uint64_t>(number) + 1},
                                number == 0 ? Event(small_description()) : Event(small_frame(number))};
    run.accept(message, wire::encode(message.header, message.body));
    run.recording().commit();
  }
  run.recording().close();
}

/// Copies a recording through `change`, with right checksums.
void rewrite(const std::filesystem::path& from, const std::filesystem::path& to,
             const std::function<void(wire::Message&)>& change) {
  RecordingWriter writer(to_write(to));
  RecordingReader(RecordingFile(from, RecordingFile::Access::read))
      .read_all([&](const mcap::Entry& entry, wire::Message message) {
        change(message);
        writer.append(entry.channel, wire::encode(message.header, message.body));
      });
  writer.close();
}

}  // namespace

TEST_CASE("the golden recording still holds the examples") {
  const ScratchFolder folder;
  Messages read;
  RecordingReader(RecordingFile(source_path(golden_recording), RecordingFile::Access::read))
      .read_all([&](const auto&, const wire::Message& m) { read.push_back(wire::encode(m.header, m.body)); });
  CHECK(read.size() == 14);
  CHECK(is_prefix(read, record_examples(folder.path() / "fresh.mcap", true)));
  const Recording recording(source_path(golden_recording));
  CHECK(recording.run() == "golden");
  CHECK(recording.description() == *example_messages()[0].as<RunDescription>());
  CHECK(recording.replay([](const Event&) {}).checksums.at("a.csv") == "00ff");
}

TEST_CASE("the writer's lock covers no byte of the recording, since on a share that would bar all readers") {
  const ScratchFolder folder;
  const auto path = folder.path() / "r.mcap";
  const auto writing = to_write(path);
  CHECK_THROWS_WITH(to_write(path), mentions("another engine"));
  const int other = open(path.c_str(), O_RDWR | O_CLOEXEC);
  struct flock all_bytes = {};
  all_bytes.l_type = F_WRLCK;
  all_bytes.l_len = off_t{1} << 60U;
  CHECK(fcntl(other, F_OFD_SETLK, &all_bytes) == 0);
  CHECK(flock(other, LOCK_EX | LOCK_NB) == 0);
  close(other);
  CHECK_THROWS_WITH(to_write(path), mentions("another engine"));
}

TEST_CASE("a recording that holds a second description, as older engines took them, opens whole") {
  const ScratchFolder folder;
  const auto path = folder.path() / "r.mcap";
  RunDescription second = small_description();
  second.inputs = {"stim:x"};
  {
    RecordingWriter writer(to_write(path));
    std::uint64_t sequence = 0;
    for (const Event& event : std::vector<Event>{small_description(), second, small_frame(2), small_frame(1)})
      writer.append(mcap::Channel::events, wire::encode_event({"test", "small", ++sequence}, event));
    writer.close();
  }
  const Recording recording(path);
  CHECK(run_steps([&](const auto& take) { recording.replay(take); }, Workers())->frames() == 2);
  const server::LiveRun resumed(to_write(path), [] {});
  CHECK(resumed.session().frames() == 2);
  CHECK(server::rebuilt_session(RecordingFile(path, RecordingFile::Access::read), 4, false)->frames() == 2);
  CHECK(server::verify(path).same);
}

TEST_CASE("a run that went back, and took a frame just after a restart, is verified") {
  const ScratchFolder folder;
  const auto path = folder.path() / "r.mcap";
  record_small_run(path, 5);
  std::uint64_t sequence = 0;
  const auto accept = [&](server::LiveRun& run, const Event& event) {
    const wire::Header header{"later", "small", ++sequence};
    run.accept({header, event}, wire::encode_event(header, event));
    run.recording().commit();
  };
  {
    server::LiveRun run(to_write(path), [] {});
    accept(run, Correction{{{0, 0, 2, 9}}});
    while (!run.tend_rebuild()) std::this_thread::yield();
    run.recording().commit();
  }
  server::LiveRun restarted(to_write(path), [] {});
  accept(restarted, small_frame(6));
  CHECK(server::verify(path).same);
}

TEST_CASE("write the golden recording if it is missing", "[.golden]") {
  if (!std::filesystem::exists(source_path(golden_recording)))
    record_examples(source_path(golden_recording), true);
}

TEST_CASE("a recording cut at every byte gives a correct prefix") {
  const ScratchFolder folder;
  const Messages written = record_examples(folder.path() / "r.mcap", true);
  const auto file = to_write(folder.path() / "r.mcap");
  std::size_t most = written.size();
  for (std::uint64_t size = file->size() + 1; size-- > 0;) {
    file->truncate(size);
    const Outcome outcome = read_back(*file);
    if (!outcome.error.empty() || !is_prefix(outcome.messages, written) || outcome.messages.size() > most)
      FAIL("cut at " << size << ": " << outcome.error);
    most = outcome.messages.size();
  }
  CHECK(most == 0);
}

TEST_CASE("a recording with any one bit flipped gives all, or a correct prefix and says so") {
  const ScratchFolder folder;
  const bool closed = GENERATE(true, false);
  const Messages written = record_examples(folder.path() / "r.mcap", closed);
  const std::string good = read_file(folder.path() / "r.mcap");
  const auto file = to_write(folder.path() / "r.mcap");
  const std::string_view schema = wire::binary_schema();
  std::size_t errors = 0;
  for (std::size_t at = 0; at < good.size(); ++at) {
    // The schema is most of this file, and all its bytes are alike to the reader.
    if (good.compare(at, schema.size(), schema) == 0) at += schema.size() - 64;
    for (int bit = 0; bit < 8; ++bit) {
      file->write(at, std::string(1, static_cast<char>(good[at] ^ (1 << bit))));
      const Outcome outcome = read_back(*file);
      const bool said =
          outcome.error.find("r.mcap") != std::string::npos || (!closed && outcome.torn_bytes > 0);
      if (!is_prefix(outcome.messages, written) || (outcome.messages.size() < written.size() && !said))
        FAIL("byte " << at << " bit " << bit);
      errors += said ? 1 : 0;
    }
    file->write(at, good.substr(at, 1));
  }
  CHECK(errors > 10'000);
}

TEST_CASE("a torn tail is set aside, and the recording goes on from the last whole commit") {
  const ScratchFolder folder;
  const Messages written = record_examples(folder.path() / "whole.mcap", true);
  const std::string whole = read_file(folder.path() / "whole.mcap");
  for (std::size_t size = 0; size <= whole.size(); size += size < 40 ? 7 : 397) {
    const auto file = to_write(folder.write("cut.mcap", whole.substr(0, size)));
    std::size_t kept = 0;
    RecordingWriter writer(file, [&](const auto&, const auto&) { ++kept; });
    const auto aside = writer.torn_path();
    const std::string torn = whole.substr(writer.committed_bytes(), writer.torn_bytes());
    for (; kept < written.size(); ++kept) writer.append(mcap::Channel::engine, written[kept]);
    writer.close();
    CHECK(read_back(*file).messages == written);
    if (!torn.empty()) CHECK(read_file(aside) == torn);
  }
}

TEST_CASE("a chunk that is taken out or repeated is damage") {
  const ScratchFolder folder;
  record_examples(folder.path() / "r.mcap", false);
  const std::string good = read_file(folder.path() / "r.mcap");
  const RecordingFile file(folder.path() / "r.mcap", RecordingFile::Access::read);
  std::vector<std::size_t> ends;
  for (RecordingReader reader(file); reader.next() != nullptr;) ends.push_back(reader.offset());
  for (const std::string& bad :
       {good.substr(0, ends[1]) + good.substr(ends[2]), good.substr(0, ends[2]) + good.substr(ends[1])})
    CHECK_THAT(read_back(*to_write(folder.write("bad.mcap", bad))).error, mentions("is damaged from byte"));
}

TEST_CASE("a recording is never shared, and another kind of file is never written to") {
  const ScratchFolder folder;
  const auto held = to_write(folder.path() / "r.mcap");
  CHECK_THROWS_WITH(to_write(folder.path() / "r.mcap"), mentions("another engine"));
  CHECK_THROWS_WITH(RecordingWriter(to_write(folder.write("t.csv", "time,A\n"))),
                    mentions("is not a recording"));
  CHECK(read_file(folder.path() / "t.csv") == "time,A\n");
}

TEST_CASE("a recording that is being written reads as it was when opened") {
  const ScratchFolder folder;
  RecordingWriter writer(to_write(folder.path() / "r.mcap"));
  writer.append(mcap::Channel::events, wire::encode_event({}, small_description()));
  writer.commit();
  const Recording recording(folder.path() / "r.mcap");
  writer.append(mcap::Channel::events, wire::encode_event({}, small_frame(1)));
  writer.commit();
  int events = 0;
  recording.replay([&](const Event&) { ++events; });
  CHECK(events == 1);
}

TEST_CASE("damage anywhere costs at most one commit, even in the description") {
  const ScratchFolder folder;
  record_small_run(folder.path() / "r.mcap", 10);
  const std::string good = read_file(folder.path() / "r.mcap");
  int losses = 0;
  const std::size_t first = good.find("small") - 100;
  for (std::size_t at = first; at < first + 4000; at += 53) {
    std::string bad = good;
    bad[at] ^= 4;
    std::filesystem::remove(folder.path() / "saved.mcap");
    const server::Recovery recovery =
        server::recover(folder.write("bad.mcap", bad), folder.path() / "saved.mcap");
    CHECK(recovery.frames >= 9);
    CHECK((recovery.frames == 10 || !recovery.losses.empty()));
    CHECK(server::verify(folder.path() / "saved.mcap").same);
    losses += recovery.frames == 9 ? 1 : 0;
  }
  CHECK(losses > 10);
}

TEST_CASE("verifying names the first frame that differs, and another build") {
  const ScratchFolder folder;
  record_small_run(folder.path() / "r.mcap", 30);
  CHECK(server::verify(folder.path() / "r.mcap").same);
  const bool other_build = GENERATE(false, true);
  rewrite(folder.path() / "r.mcap", folder.path() / "changed.mcap", [&](wire::Message& message) {
    if (message.as<Frame>() != nullptr && message.header.sequence == 21)
      std::get<Frame>(std::get<Event>(message.body)).readings[0].value += 0.1;
    if (other_build && message.as<wire::Build>() != nullptr) message.body = wire::Build{"0.0.1"};
  });
  const server::Verification outcome = server::verify(folder.path() / "changed.mcap");
  CHECK_FALSE(outcome.same);
  CHECK(outcome.frames == 20);
  CHECK((outcome.build == this_build()) == !other_build);
}

}  // namespace kinetrace::testing
