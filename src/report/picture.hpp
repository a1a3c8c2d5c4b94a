#pragma once

#include "report/document.hpp"
#include "report/markup.hpp"

// The two drawings of the HTML page.
namespace driftgate::report {

/// Boxes and arrows, grouped by source.
Markup connection_picture(const doc::Picture& picture);

/// Shipped, live and after side by side, with the lines marked that the patch and the upgrade change.
Markup three_versions(doc::ThreeVersions patch);

}  // namespace driftgate::report
