#pragma once

#include "helm/release.hpp"
#include "source/task.hpp"

namespace driftgate::predict {

/// The Helm that upgrades a release, and the program that stands in for it here.
struct HelmChoice {
  HelmSpan upgraders;
  std::string program;
  std::optional<Setting> setting;  ///< Where it is the program that tells the version.
};

/// `identify` starts a program, so it is called only where the settings leave the version open.
HelmChoice choose_helm(const source::Task& task, const helm::Release& release,
                       const std::function<HelmSpan(const std::string&)>& identify);

/// Says so where the two are not the same release; else empty.
std::string note_on_helms(const HelmSpan& upgraders, const HelmSpan& rendering);

}  // namespace driftgate::predict
