#pragma once

#include "model/object.hpp"
#include "netpol/compare.hpp"
#include "netpol/question.hpp"

// The output of `driftgate netpol`.
namespace driftgate::report {

struct NetworkDifference {
  netpol::Flows cut;
  netpol::Flows opened;
  const netpol::Facts& facts;
  std::string home;
  std::set<std::string> unmodelled;
  std::vector<ObjectRef> depends_on;  ///< Policies of other APIs, which may make any other difference.
};

std::string difference_text(const NetworkDifference& difference);
Json difference_json(const NetworkDifference& difference);

struct ConnectionCheck {
  std::string question;
  netpol::Answer answer;
  Strings unmodelled;
  std::vector<ObjectRef> depends_on;  ///< Policies of other APIs, which may overturn the answer.
};

std::string check_text(const ConnectionCheck& check);
Json check_json(const ConnectionCheck& check);

}  // namespace driftgate::report
