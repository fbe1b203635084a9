#include "kernel/cell/commentary.hpp"

#include "base/bytes.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

constexpr std::chrono::milliseconds kRefresh{150};
constexpr std::size_t kShownBytes = 4000;

}  // namespace

model::Progress Commentary::progress() {
    return {
        [this](const std::string& status) { show_progress(status, ""); },
        [this](const std::string& text) { keep(output::notice(text)); },
        [this](const std::string& text) { show_progress(status_, shorten(text, kShownBytes)); }};
}

void Commentary::show_progress(const std::string& status, const std::string& detail) {
    const bool first = status_id_.empty();
    // A count that goes up can wait; a new stage cannot.
    const bool same_stage = !first && status.substr(0, 8) == status_.substr(0, 8);
    if (same_stage && (std::chrono::steady_clock::now() - last_shown_ < kRefresh ||
                       (status == status_ && detail == detail_)))
        return;
    status_ = status;
    detail_ = detail;
    if (first) status_id_ = random_hex(8);
    auto display = output::aside("progress", status_, detail);
    display.id = status_id_;
    (first ? frontend_.display : frontend_.update)(display);
    last_shown_ = std::chrono::steady_clock::now();
}

void Commentary::keep(output::Display display) {
    kept_.push_back(display);
    display.id = std::exchange(status_id_, "");
    (display.id.empty() ? frontend_.display : frontend_.update)(display);
}

void Commentary::start_over(const output::Display& instead) {
    *std::ranges::find_if(kept_.rbegin(), kept_.rend(), [](const output::Display& kept) {
        return kept.tag() == "bancada-code";
    }) = instead;
    clear_output();
}

void Commentary::clear_output() {
    frontend_.clear(true);
    for (const auto& display : kept_) frontend_.display(display);
}

void Commentary::abandon() {
    if (!status_id_.empty()) keep(output::aside("progress", status_ + " stopped."));
}

}  // namespace bancada::cell
