#pragma once

#include "source/source.hpp"

namespace driftgate::cronjob {

/// A CronJob that was found. It is kept as text, so that a fleet takes little memory.
class ListedCronJob : public source::Source {
 public:
  ListedCronJob() = default;
  explicit ListedCronJob(ObjectRef found, std::string text = "") : ref_(std::move(found)), text_(std::move(text)) {}

  std::vector<source::Task> tasks(kube::ApiClient& api, const source::Request& request) const override;
  ObjectRef ref() const override { return ref_; }
  std::string user() const override;
  std::shared_ptr<const source::Switch> find_switch() const override;
  std::shared_ptr<const source::Source> read_again(kube::ApiClient& api) const override;
  std::string obstacle() const override {
    return text_.empty() && !ref_.name.empty() ? "it does not exist" : obstacle_;
  }

  Json object() const { return parse_json_or_null(text_); }
  std::string name() const { return ref_.namespace_name + "/" + ref_.name; }

  bool has_neighbours = false;  ///< Its namespace has other upgraders.
  Strings opt_in;               ///< For one that was found only by what it does: the command that marks it.

 private:
  ObjectRef ref_;     ///< Empty for a release that has no CronJob.
  std::string text_;  ///< Empty for that too, and for one that was expected and is not there.
  std::string obstacle_;
};

}  // namespace driftgate::cronjob
