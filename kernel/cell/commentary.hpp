#pragma once

#include <chrono>

#include "kernel/model/chat.hpp"
#include "kernel/output/frontend.hpp"

namespace bancada::cell {

/// What the kernel shows above a prose cell's own output: notices that stay, and one progress
/// line that changes in place until the code takes its spot.
class Commentary {
public:
    explicit Commentary(output::Frontend& frontend) : frontend_(frontend) {}

    model::Progress progress();
    /// Updates the progress line, unless it was updated a moment ago.
    void show_progress(const std::string& status, const std::string& detail);
    /// Shows `display` for good, in the progress line's place if there is one.
    void keep(output::Display display);
    /// Clears a failed attempt's output.
    void clear_output();
    /// The same, and folds the last code shown into `instead`.
    void start_over(const output::Display& instead);
    /// Ends a progress line that an error left standing.
    void abandon();

private:
    output::Frontend& frontend_;
    std::vector<output::Display> kept_;
    std::string status_, detail_, status_id_;
    std::chrono::steady_clock::time_point last_shown_;
};

}  // namespace bancada::cell
