#pragma once

#include <map>
#include <set>
#include <string>

#include "helm/record.hpp"
#include "model/object.hpp"

namespace driftgate::checks::values {

/// The values of all fields as one text to search, with the data of Secrets decoded.
std::string text_of(const helm::Manifest& manifest);

/// All that a manifest says: each field, and each line of a text, with the kind of its object and its own name. That
/// makes two versions of a chart comparable, even if they name and order their objects differently. It holds secrets.
class Statements {
 public:
  explicit Statements(const helm::Manifest& manifest);

  /// Forgets what a second render with the same values does not repeat.
  void keep_stable(const Statements& again);

  /// Whether `other` lacks something of this, or says more.
  bool differs_from(const Statements& other) const;
  /// What only this says.
  Statements without(const Statements& other) const;
  /// Whether `other` says at least half of this.
  bool is_mostly_in(const Statements& other) const;
  /// Whether some of it differs from render to render.
  bool has_random_part() const { return has_random_part_; }
  bool empty() const { return said_.empty(); }

  /// The objects that say any of it, or that have this text in them.
  std::vector<ObjectRef> objects(const std::string& with_text = "") const;

 private:
  Statements() = default;
  void add(const ObjectRef& object, const std::string& field, const Json& value);

  struct Said {
    ObjectRef first_by;
    size_t times = 0;
  };
  std::map<std::string, Said> said_;
  std::set<std::string> placed_;  ///< The same, each with the name of its object.
  bool has_random_part_ = false;
  size_t count_ = 0;  ///< With the repeats, and with what is not stable.
};

}  // namespace driftgate::checks::values
