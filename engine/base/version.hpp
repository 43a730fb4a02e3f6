#pragma once

namespace wavelens {

/// The release, as "major.minor.patch".
const char* version();
/// "year-month-day".
const char* release_date();

}  // namespace wavelens
