#include "adapters/watch/run_layout.hpp"

#include "adapters/common/files.hpp"
#include "adapters/sources/load.hpp"

namespace kinetrace {

std::optional<wire::LayoutFile> RunLayout::wanted(const std::string& run_name, bool is_sample_sheet) const {
  const auto saved = [](const std::filesystem::path& path) {
    return wire::LayoutFile{path.filename().string(), read_file(path)};
  };
  if (options_.layout().empty()) return is_sample_sheet ? std::nullopt : kept_;
  if (is_sample_sheet)
    return saved(options_.load.samples.empty() ? options_.layout() : options_.load.samples);
  std::error_code absent;
  if (const auto path = options_.own_layout(run_name); !is_retired_ && is_regular_file(path, absent)) {
    if (wire::LayoutFile own = saved(path); !disowned_.contains(checksum(own.bytes))) return own;
  }
  return kept_ ? *kept_ : saved(options_.layout());
}

void RunLayout::apply(const wire::LayoutFile& layout, Dataset& dataset) const {
  const SourceFile source(layout.bytes, (options_.layout().parent_path() / layout.name).string());
  dataset.provenance.checksums[layout.name] = checksum(layout.bytes);
  apply_layout(dataset, read_layout(source, options_.load), options_.load);
}

}  // namespace kinetrace
