#include "adopt/adopt.hpp"

#include <filesystem>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/reader.hpp"

namespace driftgate::cli {
namespace {

/// Where the shell has sent standard output, if that is a file.
std::string name_of_output() {
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/fd/1", ignored);
  if (!std::filesystem::is_regular_file(path, ignored)) return "";
  return path.parent_path() == std::filesystem::current_path(ignored) ? path.filename() : path;
}

}  // namespace

int run_adopt(const Options& options) {
  const adopt::Adopted adopted = adopt::adopt(
      options.scope, {options.output == "kustomize", name_of_output(), reader_of_run(options.shows_values)});
  print(adopted.file);
  for (const std::string& warning : adopted.warnings) log_warning(warning);
  if (adopted.lacks_values) log_progress(kValuesLeftOut);
  for (const std::string& step : adopted.next_steps) log_progress(step);
  return adopted.keeps_all ? kExitOk : kExitHold;
}

}  // namespace driftgate::cli
