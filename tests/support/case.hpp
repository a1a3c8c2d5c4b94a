#pragma once

#include "plan/judge.hpp"
#include "support/server.hpp"

namespace driftgate {

/// An upgrade of lab/app from 1.0.0 to 1.1.0 that is built up step by step, and then goes through every check.
/// It needs no cluster and no helm.
struct Case {
  Case();

  /// The chart changes the object. Null is absent.
  Case& changes(const Json& live, const Json& after);
  Case& keeps(const Json& object) { return changes(object, object); }
  Case& adds(const Json& object) { return changes(nullptr, object); }
  Case& hooks(Json object, const std::string& event, const std::string& weight = "0", const std::string& deletion = "");

  /// `manager` has changed the spec of `shipped` into that of `live`.
  Case& patched(const Json& shipped, Json live, const Json& target, const Json& after,
                const std::string& manager = "kubectl");

  /// The object is in the cluster, and not in the release.
  Case& beside(const Json& object);

  /// The values.yaml of the installed chart and of the next.
  Case& defaults(const std::string& installed, const std::string& next);

  /// The text of a policy file.
  Case& under(const std::string& file);

  /// For anything else.
  Case& with(const std::function<void(Case&)>& change);

  plan::Judgement judgement();
  Plan plan() { return judgement().plan; }

  /// The verdict and each finding: "hold patch-reverted:hold".
  std::string outcome();

  /// The action of each finding: "hold warn".
  std::string actions();

  Scenario scenario;
  predict::Inputs inputs;
  State state;
  redact::Redactor redactor;
  Policy policy = default_policy();
  std::shared_ptr<FakeServer> server = std::make_shared<FakeServer>();
  rules::Lookups::RenderFunction render;
  /// Unless a case says otherwise, a chart refuses any other values than the upgrade's.
  rules::Lookups::ProbeFunction probe = [](predict::Side /*side*/, const Json& /*values*/, bool /*anew*/) {
    return std::make_shared<const helm::Rendering>(helm::Rendering{.refusal = Refusal{"refused"}});
  };
  std::optional<rules::Future> future;    ///< Of any proposal.
  std::optional<rules::Future> baseline;  ///< Of the upgrade without the values that its line changes.
};

/// A row of a rule's table.
struct Row {
  const char* story;
  Case upgrade;
  const char* outcome;
};

void check_rows(std::vector<Row> rows);

/// `pod` is laid over a pod with the label app=web and one container, to which `container` adds.
Json workload_with(const std::string& pod, const std::string& container = "", const std::string& kind = "Deployment");

/// A chart whose one template prints the value `size`, and then `text`.
chart::Published chart_with(const std::string& version, const std::string& values, const std::string& text = "");

/// A Deployment that was shipped with one replica, and was scaled by `manager`.
Case scaled(int live, int target, int after, const std::string& manager = "kubectl");

/// A NetworkPolicy for the pods with app=web, and one that lets in only these ports.
Json network_policy(const std::string& spec);
Json letting_in(const std::string& ports);

/// The server gives `response` to each request whose "METHOD path" has `request` in it.
std::function<void(Case&)> answering(const std::string& request, const net::HttpResponse& response);

net::HttpResponse no_right();

}  // namespace driftgate
