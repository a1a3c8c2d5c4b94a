#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>

#include <memory>

#include "base/json.hpp"
#include "base/text.hpp"

namespace driftgate::inline base {
namespace {

const auto kSink = std::make_shared<spdlog::sinks::ansicolor_stderr_sink_mt>(spdlog::color_mode::never);
spdlog::logger logger("driftgate", kSink);
bool logs_json = false;
thread_local int debug_mutes = 0;

void log_at(spdlog::level::level_enum level, const std::string& message) {
  const std::string line = logs_json ? to_text(Json(printable(message))) : printable(message);
  logger.log(level, spdlog::string_view_t(line));
}

}  // namespace

void start_logging(bool verbose, bool colour) {
  kSink->set_color_mode(colour ? spdlog::color_mode::always : spdlog::color_mode::never);
  logger.set_pattern("%^%l%$: %v");
  logger.set_level(verbose ? spdlog::level::debug : spdlog::level::info);
}

void log_as_json() {
  logs_json = true;
  logger.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})", spdlog::pattern_time_type::utc);
}

MutedDebugLog::MutedDebugLog() { ++debug_mutes; }
MutedDebugLog::~MutedDebugLog() { --debug_mutes; }

void log_debug(const std::string& message) {
  if (debug_mutes == 0) log_at(spdlog::level::debug, message);
}

void log_progress(const std::string& message) { log_at(spdlog::level::info, message); }
void log_warning(const std::string& message) { log_at(spdlog::level::warn, message); }
void log_error(const std::string& message) { log_at(spdlog::level::err, message); }

}  // namespace driftgate::inline base
