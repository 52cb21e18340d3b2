#pragma once
// A message's bytes are a FlatBuffers Envelope followed by its CRC-32.
#include <cstddef>
#include <string>
#include <string_view>

#include "adapters/wire/messages.hpp"

namespace kinetrace::wire {

/// The most that the engine takes in one message.
inline constexpr std::size_t message_limit_bytes = std::size_t{64} << 20U;

std::string encode(const Header& header, const Body& body);
/// These two spare copying the event or results into a Body.
std::string encode_event(const Header& header, const Event& event);
/// `topic` is one of result_topics.
std::string encode_results(const Header& header, const RunResults& results,
                           std::string_view topic = "results");

/// "results" has everything; each of the others has the names and that one part.
inline constexpr std::array<std::string_view, 8> result_topics = {
    "results", "network", "edge_event", "state", "forecast", "couplings", "suggestions", "responses"};

/// What the topics of one run begin with. Those of the run in front, which has no name here, are bare.
inline std::string topic_prefix(const std::string& run) { return run.empty() ? "" : '/' + run + '/'; }

/// Takes any bytes at any alignment. Throws InputError, naming the field, unless they are a whole message
/// whose results refer only to their own names. Session::check judges an event.
Message decode(std::string_view bytes);

/// zlib's CRC-32, which MCAP uses too.
std::uint32_t crc32(std::string_view bytes, std::uint32_t so_far = 0);
/// Appends the CRC-32 of an Envelope to it.
void seal(std::string& envelope);

/// The schema as FlatBuffers reflection data (.bfbs).
std::string_view binary_schema();

}  // namespace kinetrace::wire
