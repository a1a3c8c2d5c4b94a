#pragma once

#include <utility>

#include "base/time.hpp"
#include "model/object.hpp"
#include "model/remedy.hpp"
#include "model/sentence.hpp"
#include "netpol/keep.hpp"

namespace driftgate::inline model {

/// From the gravest down. `kUnknown` is for harm that could not be looked for.
enum class Action : uint8_t { kHold, kUnknown, kWarn, kInfo };

/// All that the engine and the reports know of a rule. Each is declared in the folder of its check.
struct Rule {
  /// Where a page of the report puts its findings.
  enum class Topic : uint8_t { kOther, kPatches, kValues, kVersions };

  /// For a rule about harm that has happened already. Its findings are always shown and announced.
  struct News {
    std::string_view reason;  ///< Of the Event and the notice.
    std::string_view title;
    std::string_view metric;  ///< Counts the findings.
    std::string_view metric_help;
  };

  std::string_view name;
  Action action = Action::kHold;  ///< Unless the rule's own code or a policy gives a finding another.
  Topic topic = Topic::kOther;
  bool fails_upgrade = false;  ///< Helm would stop with an error.
  bool is_by_hand = false;     ///< It tells of a person's decision, which the state holds.
  std::pair<std::string_view, std::string_view> counted_as = {"remark", "remarks"};  ///< How hidden info is counted.
  std::optional<News> news;

  bool operator==(const Rule& other) const { return name == other.name; }
};
using Rules = std::vector<Rule>;

std::string to_string(Action action);
const Strings& action_names();

/// Who did something, when, and why.
struct Signature {
  std::string by;
  Time at;
  std::string reason;
  std::optional<Time> until;  ///< When it ends by itself.
};

/// Lets the upgrade go ahead despite one finding.
struct Acceptance {
  std::string finding;
  Signature signature;
  /// The release's revision then. The upgrade that it lets through uses it up, so that the same patch made
  /// again is guarded again.
  int64_t revision = 0;

  bool is_in_force(int64_t deployed_revision, Time now) const {
    return revision == deployed_revision && (!signature.until || now < *signature.until);
  }
};

/// What is known of a patch. Its values are as a person may see them.
struct PatchFacts {
  std::string manager;  ///< Empty where the server does not know, as for a removed field.
  std::optional<Time> time;
  Json shipped;
  Json live;
  Json after;
  redact::FieldPosition position;  ///< Where they stand.
};

struct ConnectionChange {
  enum class Kind : uint8_t { kCut, kOpened, kKeptOpen, kKeptClosed };
  Kind kind = Kind::kCut;
  Json flow;  ///< As netpol::flow_json writes it.

  std::string text() const { return text_at(flow, {"text"}); }
};

/// "cut", "opened", "kept-open" or "kept-closed".
std::string to_string(ConnectionChange::Kind kind);

template <typename Words>
struct BasicFinding {
  Rule rule;
  Action action = Action::kHold;
  std::string id;
  std::optional<ObjectRef> object;
  Words path;
  Words summary;  ///< What, in one line.
  Words detail;   ///< Who, when and why.
  std::vector<BasicRemedy<Words>> remedy;
  std::optional<PatchFacts> patch;
  std::vector<ConnectionChange> connections;
  netpol::Keep keep;          ///< What `driftgate keep` prints for it.
  Json facts;                 ///< Structured details for the report. In a Draft, a Text can stand in it.
  Words cause;                ///< Warnings with the same cause are shown as one, and this is its summary.
  std::string policy_reason;  ///< Why a policy rule changed the action.
  std::optional<Acceptance> acceptance;
  bool is_keyed = false;  ///< Its id takes in an object's uid, so that no value can be guessed from it.
  std::string former_id;  ///< The id without that key, which an acceptance may name too.

  // Only of a Draft.
  bool is_removal = false;  ///< A person may have asked for it: nothing is lost but what they took away.
  Strings causes;           ///< The changes that it follows from, as `change_at` names them.
  Strings covers;           ///< The changes that it tells of. A finding that follows from one is folded into it,
  Words effect;             ///< and then this is all that is said of that finding.

  /// Whether it keeps the verdict from being a permit.
  bool blocks() const { return action <= Action::kUnknown; }
};

/// A finding as a rule writes it: of typed pieces, with nothing taken out yet.
using Draft = BasicFinding<Text>;
using Drafts = std::vector<Draft>;
/// A finding as a reader gets it.
using Finding = BasicFinding<std::string>;

/// For Screened. All the words of a Finding, such as one from a stored report, count as foreign.
template <typename Words>
Finding redacted(const BasicFinding<Words>& raw, const redact::Redactor& redactor, redact::Reader reader);

/// Names a change to that field and all within it, or with no path, to the whole object.
inline std::string change_at(const ObjectRef& object, const std::string& path = "") {
  return object.identity() + " " + path;
}

/// A finding with the rule's default action. Its id changes with the object, the path and `content`.
Draft make_finding(const Rule& rule, const std::optional<ObjectRef>& object, const Text& path,
                   const std::string& content);

}  // namespace driftgate::inline model
