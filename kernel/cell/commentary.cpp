#include "kernel/cell/commentary.hpp"

#include "base/bytes.hpp"
#include "kernel/output/views.hpp"

namespace bancada::cell {
namespace {

constexpr std::chrono::milliseconds kRefresh{150};
constexpr std::size_t kShownBytes = 4000;

}  // namespace

model::Progress Commentary::progress() {
    const auto due = [this] { return std::chrono::steady_clock::now() - last_shown_ >= kRefresh; };
    return {[this, due](const std::string& status) {
                // A count that goes up can wait; a new stage cannot.
                const bool same_stage = status.substr(0, 8) == status_.substr(0, 8);
                status_ = status;
                if (status_id_.empty() || !same_stage || due()) show_status("");
            },
            [this](const std::string& text) { keep(output::notice(text)); },
            [this, due](const std::string& text) {
                if (due()) show_status(shorten(text, kShownBytes));
            }};
}

void Commentary::show_status(const std::string& detail) {
    const bool first = status_id_.empty();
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
    kept_.back() = instead;
    frontend_.clear(true);
    for (const auto& display : kept_) frontend_.display(display);
}

void Commentary::abandon() {
    if (!status_id_.empty()) keep(output::aside("progress", status_ + " stopped."));
}

}  // namespace bancada::cell
