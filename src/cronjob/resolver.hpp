#pragma once

#include "cronjob/cronjob.hpp"
#include "cronjob/releases.hpp"

namespace driftgate::cronjob {

/// Works out the Task of one release.
class TaskResolver {
 public:
  TaskResolver(const source::Request& request, const Json& cron_job, Script& script, const UpgradedRelease& release,
               source::Task& task, redact::Redactor& redactor);

  /// Needs nothing that may fail to be read.
  void resolve_release();
  /// Throws at the first setting that cannot be worked out.
  void resolve_rest();

 private:
  // resolver.cpp: where a setting comes from, the release and its Helm.
  bool has_upgrader() const { return !cron_job_.is_null(); }
  /// `annotations` is KEY=VALUE, or several with a space between them.
  std::string annotating(const std::string& annotations) const;
  Error unknown(const std::string& setting, const std::string& flag, const std::string& annotations,
                const std::string& why = "") const;
  Error unknown_release() const;
  bool is_stated(const std::string& name) const;
  void require_known(const std::string& name, const std::optional<shell::ShellWord>& word, const std::string& setting,
                     const std::string& flag, const std::string& annotation) const;
  Setting annotation(const std::string& key, bool line_tells = false) const;
  Setting variable(const std::string& name) const;
  static Setting in_command(const std::string& value) { return {value, "command of the upgrader"}; }
  Setting in_command_or(const std::string& name, const std::optional<shell::ShellWord>& word) const;
  std::string choose(const std::string& name, const std::vector<Setting>& candidates);
  bool is_line_whole() const;
  std::vector<const helm::HelmLine*> earlier_lines(Keys start) const;
  void require_known_release() const;
  void resolve_helm();

  // resolver_flags.cpp
  using FlagsAndValues = std::pair<UpgradeFlags, helm::ValuesSources>;
  FlagsAndValues flags_of(const helm::HelmLine& line, bool is_whole);
  void require_this_cluster() const;
  FlagsAndValues flags_on_lines();
  bool lines_tell_flags();
  Error unknown_flags(const std::string& why) const;
  void resolve_flags();

  // resolver_commands.cpp
  void require_no_other_change() const;

  // resolver_chart.cpp
  std::optional<shell::ShellWord> added_repository(const std::string& alias) const;
  Error unknown_source(const std::string& on_line, bool is_file) const;
  void resolve_chart();
  std::string chart_on(const helm::HelmLine& line) const;
  shell::ShellWord range_of_line() const;
  void resolve_version(bool is_file);
  void resolve_installs();
  void resolve_access();

  const source::Request& request_;
  const Json& cron_job_;
  Script& script_;
  const UpgradedRelease& release_;
  const std::vector<helm::HelmLine>& upgrades_;
  source::Task& task_;
  redact::Redactor& redactor_;
  helm::HelmLine line_;  ///< The first of `upgrades_`, with the annotation's flags where those count.
  bool states_flags_ = false;
  std::optional<shell::ShellWord> release_word_;
  std::optional<shell::ShellWord> chart_word_;
};

}  // namespace driftgate::cronjob
