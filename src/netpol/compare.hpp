#pragma once

#include <set>
#include <string>
#include <vector>

#include "netpol/search.hpp"

namespace driftgate::netpol {

/// Connections that one network allows and another does not.
struct Flow {
  /// Each of its ports differs for some of its pods. What it has besides is in `except`, or is
  /// refused at the other end in both networks.
  Box box;
  std::vector<Box> except;
  End end = End::kFrom;                    ///< Where the other network refuses them.
  std::string policy;                      ///< Whose rule goes, or whose selection comes.
  std::string refused_by;                  ///< A policy that isolates them at that end.
  Box witness;                             ///< Connections that all differ.
  std::set<std::string> unresolved_ports;  ///< Port names that may make the difference smaller.
};

using Flows = std::vector<Flow>;

/// Connections that an edit of the policies at one end meant to allow, or to refuse: `region` less `holes`.
struct Intent {
  End end = End::kFrom;
  const Region* region = nullptr;
  Regions holes;
  bool by_isolation = false;  ///< Pods were left unselected, as opposed to a rule allowing.

  /// Whether a refusal at that end defeats it. A rule is for a connection; unselecting pods is only for their own end.
  bool reaches(End refusing) const { return refusing == end || !by_isolation; }
  /// Whether one hole is all of it, as when a rule is only spelled anew.
  bool is_void() const;
};

using Intents = std::vector<Intent>;

/// What `wider` allows at one end or the other that `narrower` may not. Points into both.
Intents intents_between(const Network& wider, const Network& narrower);

/// What `from` allows and `to` does not, apart from what `excluded` covers.
Flows lost_between(const Network& from, const Network& to, const Intents& excluded = {});

/// The same, but only inside `box`.
Flows lost_within(const Box& box, const Network& from, const Network& to);

/// The same, but only of what `intents` cover, and none of `impossible`. With `own_end`, only where `to`
/// refuses at the intent's own end.
Flows lost_of(const Intents& intents, const Network& from, const Network& to, bool own_end,
              const Regions& impossible = {});

}  // namespace driftgate::netpol
