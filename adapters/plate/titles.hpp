#pragma once
// The channel of a block that does not name it itself. People type remarks beside the instrument's titles.
#include "adapters/plate/scan.hpp"

namespace kinetrace {

/// Whether a line reads like "Plate looked dry", rather than like a channel's name.
bool is_prose(std::string_view text);

class BlockTitles {
 public:
  /// Finds the block's channel among the lines from `floor` on and the header's names, and notes any line
  /// that it chose against. Throws InputError if `rules.strict_titles` and two lines are equally likely.
  void read(const Grid& grid, const Block& block, std::size_t floor, const BlockRules& rules,
            RunHeader& header, std::vector<std::string>& notes);

  /// Of the latest block; empty if nothing has named it.
  const std::string& channel() const { return channel_; }

  void start_sheet() {
    channel_.clear();
    single_wells_.reset();
  }

 private:
  bool continues_channel(const Block& block, bool may_be_named) const;

  std::string channel_;
  double last_s_ = 0;
  std::set<std::string, std::less<>> earlier_channels_;
  /// The wells that have had a block of their own in this channel.
  WellSet single_wells_;
};

}  // namespace kinetrace
